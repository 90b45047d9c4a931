#pragma once

#include "plan/analyzer.h"
#include "plan/trees.h"

namespace skep::plan {

/// Where a partition key is joined to a small table, reads that table's keys while planning. The
/// partitions with other keys are then never fetched from the metastore, nor their folders listed.
class DimensionKeys {
 public:
  DimensionKeys(const Plan& root, const AnalyzerContext& context);

  /// A FactFinder. Its facts stand for "is one of the keys" until `resolve` replaces them.
  void add_facts(const Plan& other, Exprs& facts) const;
  /// Notes the conditions that reached a scan.
  void record(const PlanPtr& scan, const Exprs& conditions);
  /// Once every scan is recorded: those conditions, with lists of keys where they are of use.
  Exprs resolve(const Plan& scan, const Exprs& conditions);

 private:
  struct Dimension {
    PlanPtr scan;
    Exprs conditions;
  };

  /// Null if there are too many, or they cannot be read yet.
  const std::optional<std::vector<Value>>& keys_of(const Column& column);

  const AnalyzerContext& context_;
  std::unordered_map<ColumnId, std::shared_ptr<Dimension>> dimensions_;  // By each column.
  std::unordered_map<ColumnId, std::optional<std::vector<Value>>> keys_;
};

}  // namespace skep::plan
