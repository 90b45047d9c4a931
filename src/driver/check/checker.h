#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "common/error.h"
#include "driver/access/footprint.h"
#include "driver/check/findings.h"
#include "driver/check/scratch.h"
#include "driver/check/stand_ins.h"
#include "sql/ast.h"

namespace skep::driver::check {

/// Tells whether statements would run, one after another. Their DDL takes effect in a copy of the
/// metastore; no file changes, and no query, script, hook or user's class runs.
class Checker {
 public:
  /// With an empty `home`, the copy starts empty.
  Checker(const std::string& home, Settings settings) : scratch_(home, std::move(settings)) {}

  /// Starts a script, in a new session that lasts until the next call.
  Session& begin_script();

  /// Fails as Session::execute would. `place` is what later errors call this statement.
  void check(std::string_view text, const std::string& place);
  /// For a command of the shell's own: substitutes its variables, and notes them.
  std::string substitute(std::string_view text);
  /// After something that may make files, a missing one is no longer a sure failure.
  void expect_new_files() { files_may_appear_ = true; }

  /// What was found since the last call.
  Findings take_findings() { return std::exchange(findings_, {}); }

 private:
  /// About a table whose definition is not fully known.
  struct Doubt {
    std::string reason;
    bool of_names = true;  // Else only of its columns' types.
  };

  void begin(std::string_view text);
  void note_variable(std::string_view name);
  void check_setting(std::string_view text);
  void check_command(std::string_view text);
  void check_statement(sql::Statement statement, const std::string& place);
  bool is_sure(const Error& failure, const std::string& doubted_table);
  void try_guesses(const sql::Statement& statement, const access::Footprint& footprint);
  void attempt(const sql::Statement& statement, const access::Footprint& footprint);
  void prepare_partitions(const sql::Statement& statement);
  void replace_unknowns(sql::Statement& statement);
  void note_resource(Need::Kind kind, const std::string& text);
  void note_class(const std::string& name);
  void require_file(std::string_view verb, const std::string& path);

  // apply.cpp
  /// Does to the catalog what the statement would, and makes the checks that planning does not.
  void apply(const sql::Statement& statement);
  void apply(const sql::Ddl& definition, const sql::Statement& statement);
  void apply_load(const sql::Load& load);
  void apply_writes();
  void create(catalog::Table table);
  /// Unless it is there.
  void add_partition(const catalog::Table& table, const catalog::PartitionValues& values);

  Scratch scratch_;
  Findings findings_;
  bool files_may_appear_ = false;
  std::set<std::string> written_folders_;
  std::map<std::string, Doubt> doubted_;
  std::map<std::string, std::string> unmade_;  // The statement that failed to make a table.
  std::set<std::string> open_ended_;           // Tables that rows or files give partitions.

  // Of the script.
  std::unique_ptr<Session> session_;
  std::shared_ptr<StandIns> stand_ins_;
  std::set<std::string, std::less<>> assigned_;  // Variables, each with its prefix.
  std::vector<std::string> jars_;
  std::set<std::string, std::less<>> added_files_;  // Their names, without folders.
};

}  // namespace skep::driver::check
