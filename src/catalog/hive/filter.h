#pragma once

#include <memory>
#include <string_view>

#include "catalog/catalog.h"

namespace skep::catalog::hive {

/// A partition filter in the metastore's own small language, which is not HiveQL:
///
///   day >= 2020-01-01 and (country = "fr" or country like "d.*") and (hour) not in (1, 2)
///
/// A key is compared by value in its own type. The default partition of a key that is not text is
/// NULL, and matches only its own name.
class Filter {
 public:
  static constexpr int kMaxDepth = 1000;  // Of parentheses.

  /// Fails, with the place, on bad syntax, an unknown key, or a value of another type than its
  /// key. An empty text matches all.
  Filter(std::string_view text, const std::vector<Field>& keys);
  ~Filter();

  /// For Catalog::partition_values. It may let through more than `matches` does.
  PartitionFilter narrowing() const;
  bool matches(const PartitionValues& values) const;
  /// A key with no text matches nothing.
  bool matches(std::span<const std::optional<std::string_view>> texts) const;

  struct Node;

 private:
  std::vector<Type> types_;  // That the keys are compared in.
  std::unique_ptr<Node> root_;
};

}  // namespace skep::catalog::hive
