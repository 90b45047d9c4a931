#include "catalog/remote/module/changes.h"

#include <algorithm>
#include <ranges>

#include "catalog/encoding.h"
#include "catalog/remote/module/fetch.h"

namespace skep::catalog::remote {
namespace {

using Kind = Step::Kind;
using Strings = std::vector<std::string>;

// Hive 4 marks so the tables that it made external, and moves their folders when they are renamed.
constexpr char kTranslated[] = "TRANSLATED_TO_EXTERNAL";

template <class Holder>
Strings encoded(const Holder& object) {
  return object ? Strings{encode(*object)} : Strings();
}

/// The table with just these constraints.
Strings encoded_with(Table table, std::vector<Constraint> constraints = {}) {
  table.constraints = std::move(constraints);
  return {encode(table)};
}

/// Those of `table` that `other` lacks, keys before the foreign keys that may refer to them.
std::vector<Constraint> constraints_beyond(const Table& table, const Table* other) {
  std::vector<Constraint> extra = table.constraints;
  std::erase_if(extra, [&](const Constraint& constraint) {
    return other && std::ranges::any_of(other->constraints, [&](const Constraint& kept) {
             return encoded_with({}, {kept}) == encoded_with({}, {constraint});
           });
  });
  std::ranges::stable_partition(extra, [](const Constraint& constraint) {
    return constraint.kind != ConstraintKind::ForeignKey;
  });
  return extra;
}

class Planner {
 public:
  std::vector<Step> plan(const Changes& changes) && {
    for (const auto& [name, change] : changes.databases) {
      if (change.after) add(Kind::Database, encoded(change.before), encoded(change.after));
    }
    const auto is_name_reused = [&](const Table& dropped) {
      return std::ranges::any_of(changes.tables, [&](const auto& entry) {
        const TablePtr& table = entry.second.after;
        return table && table->qualified_name() == dropped.qualified_name();
      });
    };
    const auto drop_tables = [&](bool reused) {
      for (const auto& [id, change] : changes.tables) {
        if (change.before && !change.after && is_name_reused(*change.before) == reused)
          drop(change);
      }
    };
    const auto for_each_kept = [&](auto plan_part) {
      for (const auto& [id, change] : changes.tables) {
        if (change.after) (this->*plan_part)(change);
      }
    };
    drop_tables(true);
    for_each_kept(&Planner::define);
    for_each_kept(&Planner::add_and_alter_partitions);
    for_each_kept(&Planner::set_statistics);
    for_each_kept(&Planner::drop_partitions);
    for (const auto& [name, change] : changes.functions) {
      add(Kind::Function, encoded(change.before), {});
      add(Kind::Function, {}, encoded(change.after));
    }
    drop_tables(false);
    for (const auto& [name, change] : changes.databases) {
      if (!change.after) add(Kind::Database, encoded(change.before), {});
    }
    return std::move(steps_);
  }

 private:
  void add(Kind kind, Strings before, Strings after) {
    if (before != after) steps_.push_back({kind, {}, std::move(before), std::move(after)});
  }

  /// Adds to the last step if that is of the same sort and has room.
  void gather(Kind kind, const Table& table, const Strings& before, const Strings& after) {
    const auto fits = [&](const Step& last) {
      return last.kind == kind && last.table.id == table.id &&
             last.before.empty() == before.empty() && last.after.empty() == after.empty() &&
             std::max(last.before.size(), last.after.size()) < kBatchSize;
    };
    if (steps_.empty() || !fits(steps_.back())) steps_.push_back({kind, table});
    std::ranges::copy(before, std::back_inserter(steps_.back().before));
    std::ranges::copy(after, std::back_inserter(steps_.back().after));
  }

  void define(const TableChange& change) {
    Table after = *change.after;
    if (!change.before) {
      after.create_time = 0;
      add(Kind::Table, {}, encoded_with(after));
    } else {
      Table before = *change.before;
      auto dropped = constraints_beyond(before, &after);
      for (const Constraint& constraint : dropped | std::views::reverse) {
        add(Kind::Constraint, encoded_with(before, {constraint}), {});
      }
      if (before.qualified_name() != after.qualified_name()) {
        for (const auto& [values, columns] : change.statistics) {
          if (values.empty()) continue;
          gather(Kind::Statistics, before, {},
                 {partition_name(before, values), encode(std::vector<ColumnStatistics>())});
        }
        Table unmarked = before;
        unmarked.parameters.erase(kTranslated);
        add(Kind::Table, encoded_with(before), encoded_with(unmarked));
        Table renamed = after;
        renamed.parameters.erase(kTranslated);
        add(Kind::Table, encoded_with(unmarked), encoded_with(renamed));
        before = std::move(renamed);
      }
      add(Kind::Table, encoded_with(before), encoded_with(after));
    }
    for (const Constraint& constraint : constraints_beyond(after, change.before.get())) {
      add(Kind::Constraint, {}, encoded_with(after, {constraint}));
    }
  }

  void add_and_alter_partitions(const TableChange& change) {
    for (const auto& [values, partition] : change.partitions) {
      if (partition.before || !partition.after) continue;
      Partition added = *partition.after;
      added.create_time = 0;
      gather(Kind::Partitions, *change.after, {}, {encode(added)});
    }
    for (const auto& [values, partition] : change.partitions) {
      if (!partition.before || !partition.after) continue;
      const Strings before = encoded(partition.before);
      const Strings after = encoded(partition.after);
      if (before != after) gather(Kind::Partitions, *change.after, before, after);
    }
  }

  void drop_partitions(const TableChange& change) {
    for (const auto& [values, partition] : change.partitions) {
      if (partition.before && !partition.after) {
        gather(Kind::Partitions, *change.after, encoded(partition.before), {});
      }
    }
  }

  void set_statistics(const TableChange& change) {
    for (const auto& [values, columns] : change.statistics) {
      const auto partition = change.partitions.find(values);
      const bool is_changed = partition != change.partitions.end();
      if (is_changed && !partition->second.after) continue;
      const bool is_new = !change.before || (is_changed && !partition->second.before);
      if (is_new && columns.empty()) continue;
      gather(Kind::Statistics, *change.after, {},
             {partition_name(*change.after, values), encode(columns)});
    }
  }

  void drop(const TableChange& change) {
    for (const auto& [values, partition] : change.partitions) {
      if (!partition.before) continue;
      gather(Kind::PartitionsOfDropped, *change.before, encoded(partition.before), {});
    }
    add(Kind::Table, encoded_with(*change.before), {});
  }

  std::vector<Step> steps_;
};

}  // namespace

std::vector<Step> plan_steps(const Changes& changes) { return Planner().plan(changes); }

}  // namespace skep::catalog::remote
