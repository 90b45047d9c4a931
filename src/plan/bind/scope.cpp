#include "plan/bind/scope.h"

#include <algorithm>

#include "common/error.h"
#include "plan/trees.h"

namespace skep::plan {

Scope::Scope(const Plan& plan, const std::string& table) {
  for (const Column& column : plan.output) add({table, column.name, make_reference(column)});
}

void Scope::add(Named column) {
  by_name_.emplace(column.name, columns_.size());
  if (!column.table.empty()) tables_.insert(column.table);
  columns_.push_back(std::move(column));
}

const Named* Scope::find(const std::string& table, const std::string& name,
                         const std::function<bool(const Named&)>& skip) const {
  const Named* found = nullptr;
  for (auto [at, end] = by_name_.equal_range(name); at != end; ++at) {
    const Named& column = columns_[at->second];
    const bool needs_table = column.visibility == Named::Visibility::Qualified ||
                             column.visibility == Named::Visibility::Merged;
    if (table.empty() ? needs_table : column.table != table) continue;
    if (skip && skip(column)) continue;
    if (found && !ExprEqual{}(found->value, column.value)) {
      if (found->table == column.table || found->table.empty() || column.table.empty()) {
        fail("Ambiguous column reference {}: two columns have that name; give one an alias", name);
      }
      const auto [first, second] = std::minmax(found->table, column.table);
      fail("Ambiguous column reference {0}: write {1}.{0} or {2}.{0}", name, first, second);
    }
    found = &column;
  }
  return found;
}

std::vector<const Named*> Scope::star(const std::string& table) const {
  if (!table.empty() && !has_table(table)) {
    if (!by_name_.contains(table)) unknown_table(table);
    fail("{0} is a column, and * needs a table; for a struct's fields, use inline(array({0}))",
         table);
  }
  std::vector<const Named*> all;
  for (const Named& column : columns_) {
    const bool shown = column.visibility == Named::Visibility::Normal ||
                       (column.visibility == Named::Visibility::Qualified && !table.empty());
    if (shown && (table.empty() || column.table == table)) all.push_back(&column);
  }
  return all;
}

void Scope::unknown_column(const std::string& table, const std::string& name) const {
  std::vector<std::string> names;
  for (const Named& column : columns_) {
    if (table.empty() || column.table == table) names.push_back(column.name);
  }
  fail("Invalid column reference {}{}{}{}", table, table.empty() ? "" : ".", name,
       suggest(name, names));
}

void Scope::unknown_table(const std::string& table) const {
  std::vector<std::string> names(tables_.begin(), tables_.end());
  std::ranges::sort(names);
  for (const Named& column : columns_) names.push_back(column.name);
  fail("Invalid table alias or column reference {}{}", table, suggest(table, names));
}

}  // namespace skep::plan
