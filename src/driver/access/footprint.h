#pragma once

// What a statement reads and changes. Access control, hooks, EXPLAIN AUTHORIZATION and `skep check`
// all go by this.

#include <set>
#include <string>
#include <vector>

#include "driver/access/rights.h"
#include "driver/session.h"
#include "sql/ast.h"

namespace skep::driver::access {

/// A database (no `table`), a table or a view, or else a `path`.
struct Entity {
  enum class Presence : uint8_t {
    Required,
    Optional,  // As in DROP ... IF EXISTS.
    New,       // The statement makes it. Its `needs` are on its database.
  };

  std::string database;
  std::string table;
  Rights needs = kSee;
  size_t offset = 0;
  Presence presence = Presence::Required;
  bool has_folder = true;                 // False for a new view.
  std::vector<sql::PartitionSpec> specs;  // As the statement names them.
  std::set<std::string> partitions;       // By name.
  std::string view;                       // Set if it is read only through views: one of them.
  std::string path;

  bool is_database() const { return table.empty() && path.empty(); }
  /// "database", "database.table" or the path.
  std::string name() const;
};

/// A part of a statement that only the admin role may use.
struct AdminUse {
  std::string what;
  size_t offset = 0;
};

struct Footprint {
  std::string operation;  // Hive's name for it, such as QUERY or ALTERTABLE_TOUCH.
  std::vector<Entity> inputs;
  std::vector<Entity> outputs;
  std::vector<AdminUse> admin_uses;
  Rights read_needs = kSelect;  // On the tables that its queries name.
  bool shows_plan = false;      // So it tells of the tables under views.
};

/// What the syntax shows. The Guard adds the tables that queries read, as they are bound.
Footprint footprint_of(Session& session, const sql::Statement& statement);

/// None unless `text` is dfs, or a command about jars and files.
std::optional<Footprint> footprint_of_command(std::string_view text);

/// Null if there is none.
Entity* find_entity(std::vector<Entity>& entities, std::string_view database,
                    std::string_view table);

}  // namespace skep::driver::access
