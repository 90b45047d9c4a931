#pragma once

#include <vector>

#include "formats/orc/column_plan.h"
#include "formats/orc/stripe.h"

namespace skep::formats::orc_io {

/// Tests a scan's filters against a file's statistics and bloom filters. It reads those of the
/// filtered columns only.
class StatisticsFilter {
 public:
  /// The arguments must outlive it.
  StatisticsFilter(const Footer& footer, const std::vector<ColumnFilter>& filters,
                   const std::vector<Field>& columns, const std::vector<ColumnPlan>& plans,
                   bool proleptic);

  bool file_may_match() const;
  /// Removes from a stripe's row groups those in which no row can match.
  void prune(const Stripe& stripe, std::vector<uint64_t>& groups) const;

 private:
  struct Test {
    const ColumnFilter* filter;
    const Type* type;
    const Node* source;
  };

  bool may_match(const Test& test, std::string_view statistics) const;
  bool trusts_bounds(const Type& type, std::string_view bounds) const;
  std::optional<Value> read_bound(const Type& type, std::string_view bounds, bool is_most) const;

  const Footer& footer_;
  bool proleptic_;
  std::vector<Test> tests_;
};

}  // namespace skep::formats::orc_io
