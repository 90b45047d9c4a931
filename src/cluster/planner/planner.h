#pragma once

// Cuts a logical plan at its shuffles. A stage runs as soon as its fragment is complete, so what
// comes after it is planned from its true size.

#include <array>

#include "cluster/planner/estimates.h"
#include "cluster/planner/stages.h"

namespace skep::cluster {

class Planner {
 public:
  Planner(Stages& stages, const Sizing& sizing, Listings& listings, Estimates& estimates,
          NewColumns& new_columns, const functions::Context& context)
      : stages_(stages),
        sizing_(sizing),
        listings_(listings),
        estimates_(estimates),
        new_columns_(new_columns),
        context_(context) {}

  /// The last fragment of a plan, with exactly its output.
  Fragment rows_of(const plan::PlanPtr& plan);
  /// The same, arranged so that no two tasks write one bucket.
  Fragment rows_for(const plan::PlanPtr& plan, const engine::SinkTarget& target);
  /// Runs a plan, and returns a Spool of KeptRows.
  plan::PlanPtr keep(const plan::PlanPtr& plan);

 private:
  using Columns = std::vector<plan::Column>;

  /// What a plan's consumer needs of it.
  struct Wanted {
    plan::ColumnSet columns;
    std::vector<KeyFilter> filters;
  };

  /// One of two plans whose rows must meet where their keys are equal.
  struct Side {
    plan::PlanPtr plan;
    Wanted wanted;
    plan::Exprs keys;
    bool may_repeat = false;  // Its rows may be seen by several tasks.
    bool may_filter = false;  // Its rows that match nothing do not matter.
  };

  /// Which of a join's keys place the rows, and how.
  struct Layout {
    Bucketing bucketing;
    std::vector<size_t> keys;
  };

  /// A side, once it is built.
  struct Built {
    Fragment fragment;
    Columns keys;
    DatasetPtr rows;  // If it has run.
  };

  // planner.cpp. The output has the wanted columns, in any order, and perhaps others.
  Fragment build(const plan::PlanPtr& plan, const Wanted& wanted);
  Fragment build_input(const plan::Plan& plan, const Wanted& wanted);
  Fragment scan(const plan::PlanPtr& plan, const Wanted& wanted);
  Fragment values(const plan::PlanPtr& plan);
  Fragment spool(const plan::PlanPtr& plan);
  Fragment read_on_driver(const plan::PlanPtr& plan);
  Fragment project(const plan::Plan& plan, const Wanted& wanted);
  Fragment distribute(const plan::Plan& plan, const Wanted& wanted);
  Fragment transform(const plan::Plan& plan, const Wanted& wanted);
  Fragment set_operation(const plan::Plan& plan, const Wanted& wanted);
  Fragment append(const plan::Plan& plan, const Wanted& wanted);

  // exchanges.cpp
  /// Adds the columns that are not there yet.
  Columns add_keys(Fragment& fragment, const plan::Exprs& keys);
  static void narrow(Fragment& fragment, const plan::ColumnSet& wanted, const Columns& keys = {});
  static void select(Fragment& fragment, const Columns& columns);
  DatasetPtr shuffle(Fragment fragment, const Columns& keys, Bucketing bucketing = {});
  /// Runs a fragment for others to read whole.
  DatasetPtr collect(Fragment fragment);
  /// By its partitions, unless it is small.
  Fragment read(const DatasetPtr& rows) const;
  Fragment gather(Fragment fragment, std::string why);
  std::optional<Layout> layout_of(const Fragment& fragment, const Columns& keys) const;
  /// Brings rows with equal keys together.
  Fragment group(Fragment fragment, const Columns& keys);

  // joins.cpp
  Fragment join(const plan::Plan& plan, const Wanted& wanted);
  /// Builds both, so that `merge` can make one fragment of them.
  std::array<Fragment, 2> pair(std::array<Side, 2> sides);
  std::array<Fragment, 2> pair_with_keys(const Side& first, Side second);
  std::array<Fragment, 2> pair_without_keys(const Side& first, const Side& second);
  size_t choose_first(const std::array<Side, 2>& sides);
  Built build_side(const Side& side);
  double estimated_bytes(const Side& side);
  std::optional<Layout> bucket_layout(const Side& side);
  void add_key_filters(Side& side, const Side& other, const Built& known);
  bool conforms(Built& side, const Layout& layout) const;
  void run_side(Built& side, const Layout& layout);
  void split_hot_keys(std::array<Fragment, 2>& fragments, std::array<bool, 2> may_split) const;
  /// A side keeps its keying if its columns are never filled with NULLs.
  static Fragment merge(std::array<Fragment, 2> fragments, plan::PlanPtr plan,
                        std::array<bool, 2> keeps_keying);

  // subqueries.cpp
  Fragment subquery(const plan::Plan& plan, const Wanted& wanted);

  // aggregates.cpp
  Fragment aggregate(const plan::Plan& plan, const Wanted& wanted);

  // ordering.cpp
  Fragment window(const plan::Plan& plan, const Wanted& wanted);
  Fragment sort(const plan::Plan& plan, const Wanted& wanted);
  Fragment limit(const plan::Plan& plan, const Wanted& wanted);
  /// The sort, on columns that it adds to the fragment.
  plan::Sort sort_on_columns(Fragment& fragment, plan::Sort sort, const plan::ColumnSet& wanted);

  Stages& stages_;
  const Sizing& sizing_;
  Listings& listings_;
  Estimates& estimates_;
  NewColumns& new_columns_;
  const functions::Context& context_;
};

/// Puts a node of one input on top of a fragment, and follows its keying through.
void extend(Fragment& fragment, const plan::Plan& node);

}  // namespace skep::cluster
