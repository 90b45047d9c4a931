#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "driver/check/findings.h"
#include "driver/session.h"
#include "functions/user_function.h"
#include "sql/ast_ddl.h"

namespace skep::driver::check {

/// Takes the place of a session's own functions, whose classes a check must not load. Only a class
/// could tell what its function takes and gives, so a stand-in takes anything, and gives a guess.
class StandIns final : public SettingsAttachment, public functions::UserFunctions {
 public:
  struct Guess {
    Type result;
    bool aggregate = false;
  };
  /// Likeliest first.
  static std::span<const Guess> guesses();

  /// in_file has a stand-in too, which reads nothing and gives its path to `on_file`.
  StandIns(Session& session, std::function<void(const std::string&)> on_file);
  ~StandIns() override;

  /// Begins an attempt at the session's statement.
  void assume(const Guess& guess);
  /// Whether the attempt has met a stand-in; one whose columns the statement does not name.
  bool were_used() const { return !in_use_.empty(); }
  bool columns_are_unknown() const { return columns_unknown_; }
  /// What the functions that the attempt has met need.
  const std::vector<Need>& needs() const { return needs_; }

  /// These change the session's functions or the catalog's, and fail as the statement would.
  void create(const sql::CreateFunction& statement);
  void drop(const sql::DropFunction& statement);

  const functions::UserFunction* find(std::string_view name,
                                      const functions::Context& context) override;
  std::vector<std::string> names() override { return {temporary_.begin(), temporary_.end()}; }

 private:
  class StandIn;
  const StandIn* stand_in(const std::string& full_name, std::string_view written);

  Session& session_;
  std::unique_ptr<functions::UserFunction> in_file_;
  std::set<std::string, std::less<>> temporary_;
  Guess guess_;
  std::map<std::string, std::unique_ptr<StandIn>, std::less<>> in_use_;
  bool columns_unknown_ = false;
  std::vector<Need> needs_;
};

}  // namespace skep::driver::check
