#pragma once

#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace skep::driver::check {

/// Something outside the scripts that a statement relies on.
struct Need {
  enum class Kind : uint8_t { Variable, Jar, Class, File, Script };

  Kind kind = Kind::Variable;
  std::string name;
  std::optional<bool> found;  // None where that cannot be told from here.
};

/// Where rows come from. Tables are "database.table", and their columns "database.table.column".
struct Lineage {
  std::string target;  // A table, a view or a path; empty for a query's result.
  std::set<std::string> sources;
  /// Each column of the target, with the stored columns that its values are computed from.
  std::vector<std::pair<std::string, std::set<std::string>>> columns;
};

/// What one statement showed, whether or not it would fail.
struct Findings {
  std::vector<Need> needs;
  std::vector<Lineage> lineage;
  std::vector<std::string> warnings;
  std::string unchecked;  // If set, why it is not known whether the statement would succeed.
};

}  // namespace skep::driver::check
