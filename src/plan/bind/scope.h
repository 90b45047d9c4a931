#pragma once

// The names that an expression can see.

#include <functional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "plan/plan.h"

namespace skep::plan {

struct Named {
  enum class Visibility {
    Normal,
    Virtual,    // Left out of stars.
    Qualified,  // Reached only through its table: `t.c` or `t.*`.
    Merged,     // One side of a USING column: reached only as `t.c`.
  };

  std::string table;  // Its alias; may be empty.
  std::string name;
  ExprPtr value;
  Visibility visibility = Visibility::Normal;
};

class Scope {
 public:
  Scope() = default;
  /// The plan's output, under the names that it has there.
  Scope(const Plan& plan, const std::string& table);

  void add(Named column);
  const std::vector<Named>& columns() const { return columns_; }
  bool has_table(const std::string& table) const { return tables_.contains(table); }

  /// `table` may be empty. Null if there is no such column; fails if there are several. Columns
  /// that `skip` accepts are not seen.
  const Named* find(const std::string& table, const std::string& name,
                    const std::function<bool(const Named&)>& skip = {}) const;
  /// What `*` or `table.*` stands for. Fails on an unknown table.
  std::vector<const Named*> star(const std::string& table) const;

  /// These fail with the nearest name.
  [[noreturn]] void unknown_column(const std::string& table, const std::string& name) const;
  [[noreturn]] void unknown_table(const std::string& table) const;

 private:
  std::vector<Named> columns_;
  std::unordered_multimap<std::string, size_t> by_name_;
  std::unordered_set<std::string> tables_;
};

struct Relation {
  PlanPtr plan;
  Scope scope;
};

}  // namespace skep::plan
