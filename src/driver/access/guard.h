#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "driver/access/authority.h"
#include "driver/access/footprint.h"
#include "driver/session.h"

namespace skep::driver::access {

/// Holds a session to its user's rights, and keeps the running statement's footprint. What the
/// syntax shows is checked by `admit`; what queries reach is checked as the analyzer binds them.
class Guard final : public plan::Observer {
 public:
  explicit Guard(Session& session) : session_(session) {}

  /// Forgets the last statement, and what was known of roles and grants.
  void reset();
  /// Forgets only the latter, so a reference from `authority` dangles.
  void refresh() { authority_.reset(); }

  bool is_admin();
  /// The user's, with the roles that are on.
  Authority& authority();
  /// SET ROLE; empty for the user's usual roles.
  void set_role(std::string role);
  /// Whether SET SESSION AUTHORIZATION may be used, and the user and access that it began with.
  const std::optional<std::pair<std::string, Access>>& true_identity();

  /// Checks a statement before it runs.
  void admit(Footprint footprint);
  /// Null until a statement is admitted, which an admin's is only if something wants to know.
  Footprint* footprint() { return footprint_ ? &*footprint_ : nullptr; }
  /// Until the next statement, a missing privilege is added to `denials` and does not fail.
  void collect_denials() { collecting_ = true; }
  const std::vector<std::string>& denials() const { return denials_; }

  /// Whether the planner may read a table that the statement does not name. It may unless that
  /// would show the user a table that it cannot see.
  bool may_read_unnamed(const catalog::Table& table);
  /// Whether the statement reads in that way, or through a view, a table that its user cannot see.
  bool reads_hidden_table() const { return reads_hidden_table_; }

  /// `what` reads as the subject of "needs the admin role".
  void require_admin(std::string_view what);
  void require(const catalog::Table& table, Rights needs);
  void require(const catalog::Database& database, Rights needs);
  /// Checks a table that the statement names again, in case another has taken its name since.
  void recheck(const catalog::Table& table);
  /// Called before new files are committed to a table, or to a partition of it.
  void writes(const catalog::Table& table, const catalog::PartitionValues& values);
  /// Records in a view who vouches for its reads. An admin's view needs nobody.
  void sign(catalog::Table& view);

  /// As the catalog's, but what the user cannot see fails as if it were missing.
  catalog::Database database(const std::string& name);
  catalog::TablePtr table(const std::string& database, const std::string& name);

  catalog::TablePtr read(const std::string& database, const std::string& name,
                         const Properties& overrides, const catalog::Table* view) override;
  bool may_select(const catalog::Table& table) override;
  void call(const std::string& name, const catalog::Table* view) override;
  void run_script(const std::string& command) override;

 private:
  void deny(std::string reason);
  void require(Rights held, Rights needs, std::string_view object);
  void check(const Entity& entity);
  void check_new(const Entity& entity);
  void check_unused(const std::string& folder, const Entity& entity);
  catalog::TablePtr read_under(const catalog::Table& view, const std::string& database,
                               const std::string& name);

  Session& session_;
  std::string role_;
  std::optional<std::pair<std::string, Access>> true_identity_;

  // Of the running statement.
  std::optional<Authority> authority_;
  std::map<std::string, Authority> definers_;
  std::optional<Footprint> footprint_;
  bool collecting_ = false;
  bool reads_hidden_table_ = false;
  std::vector<std::string> denials_;
};

}  // namespace skep::driver::access
