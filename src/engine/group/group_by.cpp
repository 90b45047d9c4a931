#include "engine/group/group_by.h"

#include "engine/group/group_merge.h"
#include "engine/group/group_overflow.h"
#include "engine/own_operator.h"
#include "engine/parallel.h"

namespace skep::engine {
namespace {

using ExpressionPtr = duck::unique_ptr<duck::Expression>;

constexpr size_t kGroupsForThread = 4 * kBatchRows;

/// Rows that left one table in the order of its hashes would pile up in another with the same.
uint64_t new_seed() {
  static std::atomic<uint64_t> last = 0;
  return ++last;
}

/// What all threads of one aggregation share.
struct Groups final : duck::GlobalSinkState {
  Groups(duck::ClientContext& owner, const GroupLayout& rows)
      : client(owner), layout(rows), overflow(rows, duck::BufferManager::GetBufferManager(owner)) {}

  std::unique_ptr<GroupTable> new_table(uint64_t table_seed) const {
    return std::make_unique<GroupTable>(layout, duck::BufferAllocator::Get(client), table_seed);
  }

  bool is_full(const GroupTable& table) {
    return table.size() > kBatchRows &&
           (table.size() + kBatchRows > GroupTable::kMostGroups || !memory.allows(table.bytes()));
  }

  duck::ClientContext& client;
  const GroupLayout& layout;
  const uint64_t seed = new_seed();
  MemoryGrant memory{client};
  GroupOverflow overflow;
  std::atomic<const char*> spilling = "";  // For the profile.

  std::mutex mutex;
  std::vector<FinishedGroupsPtr> tables;  // Each is dropped once its rows are handed out.
  size_t next_group = 0;                  // In the first of them.
  std::vector<GroupOverflow::Part> parts;
};

struct Gatherer final : duck::LocalSinkState {
  std::unique_ptr<GroupTable> table;
};

struct Handout final : duck::GlobalSourceState {
  explicit Handout(size_t count) : threads(count) {}
  duck::idx_t MaxThreads() override { return threads; }
  size_t threads;
};

/// One thread's way through the finished groups.
class Emitter final : public duck::LocalSourceState {
 public:
  explicit Emitter(Groups& groups) : groups_(groups) {}

  /// Empty at the end. The rows last until the next call.
  std::span<const GroupRow> next() {
    rows_.clear();
    while (rows_.empty() && (next_ < end_ || take_finished() || take_part())) {
      for (const size_t end = std::min(end_, next_ + kBatchRows); next_ < end; ++next_) {
        if (!current_->absorbed[next_]) rows_.push_back(current_->table->row(next_ + 1));
      }
    }
    return rows_;
  }

 private:
  bool take_finished() {
    current_.reset();
    const std::scoped_lock lock(groups_.mutex);
    if (groups_.tables.empty()) return false;
    current_ = groups_.tables.front();
    next_ = groups_.next_group;
    end_ = groups_.next_group = std::min(next_ + kGroupsForThread, current_->table->size());
    if (end_ == current_->table->size()) {
      groups_.tables.erase(groups_.tables.begin());
      groups_.next_group = 0;
    }
    return true;
  }

  /// Groups a part of the overflow again. One that is still too large is parted further.
  bool take_part() {
    GroupOverflow::Part part;
    if (const std::scoped_lock lock(groups_.mutex); !groups_.parts.empty()) {
      part = std::move(groups_.parts.back());
      groups_.parts.pop_back();
    }
    if (!part) return false;

    const uint64_t seed = new_seed();
    GroupOverflow further(groups_.layout, duck::BufferManager::GetBufferManager(groups_.client));
    std::unique_ptr<GroupTable> table = groups_.new_table(seed);
    while (part->move_into(*table)) {
      if (groups_.client.IsInterrupted()) throw duck::InterruptException();
      if (groups_.is_full(*table)) further.add(std::exchange(table, groups_.new_table(seed)));
    }
    next_ = end_ = 0;
    if (further.empty()) {
      end_ = table->size();
      current_ = std::make_shared<FinishedGroups>(std::move(table), std::vector<uint8_t>(end_));
    } else {
      further.add(std::move(table));
      groups_.spilling = "spilled more than once";
      const std::scoped_lock lock(groups_.mutex);
      std::ranges::move(further.take_parts(), std::back_inserter(groups_.parts));
    }
    return true;
  }

  Groups& groups_;
  FinishedGroupsPtr current_;
  size_t next_ = 0;
  size_t end_ = 0;
  std::vector<GroupRow> rows_;
};

/// Each thread fills a table of its own, and the tables are merged in place.
class GroupBy final : public duck::PhysicalOperator {
 public:
  GroupBy(duck::PhysicalPlan& plan, const duck::LogicalOperator& logical, GroupLayout layout)
      : PhysicalOperator(plan, duck::PhysicalOperatorType::EXTENSION, logical.types,
                         logical.estimated_cardinality),
        layout_(std::move(layout)) {}
  ~GroupBy() override { sink_state.reset(); }  // It needs the layout to destroy its states.

  duck::InsertionOrderPreservingMap<std::string> ParamsToString() const override {
    return profile_labels(*this, "Aggregate");
  }
  duck::InsertionOrderPreservingMap<std::string> ExtraSourceParams(
      duck::GlobalSourceState&, duck::LocalSourceState&) const override {
    duck::InsertionOrderPreservingMap<std::string> labels;
    labels[kDetailLabel] = sink_state->Cast<Groups>().spilling.load();
    return labels;
  }

  bool IsSink() const override { return true; }
  bool ParallelSink() const override { return true; }
  duck::unique_ptr<duck::GlobalSinkState> GetGlobalSinkState(
      duck::ClientContext& client) const override {
    return duck::make_uniq<Groups>(client, layout_);
  }
  duck::unique_ptr<duck::LocalSinkState> GetLocalSinkState(duck::ExecutionContext&) const override {
    return duck::make_uniq<Gatherer>();
  }

  duck::SinkResultType Sink(duck::ExecutionContext&, duck::DataChunk& chunk,
                            duck::OperatorSinkInput& input) const override {
    auto& groups = input.global_state.Cast<Groups>();
    auto& table = input.local_state.Cast<Gatherer>().table;
    if (!table) table = groups.new_table(groups.seed);
    layout_.update(chunk, table->find_or_add(chunk));
    if (groups.is_full(*table)) groups.overflow.add(std::move(table));
    return duck::SinkResultType::NEED_MORE_INPUT;
  }

  duck::SinkCombineResultType Combine(duck::ExecutionContext&,
                                      duck::OperatorSinkCombineInput& input) const override {
    auto& groups = input.global_state.Cast<Groups>();
    if (auto& table = input.local_state.Cast<Gatherer>().table) {
      const std::scoped_lock lock(groups.mutex);
      groups.tables.push_back(std::make_shared<FinishedGroups>(std::move(table)));
    }
    return duck::SinkCombineResultType::FINISHED;
  }

  duck::SinkFinalizeType Finalize(duck::Pipeline&, duck::Event&, duck::ClientContext& client,
                                  duck::OperatorSinkFinalizeInput& input) const override {
    auto& groups = input.global_state.Cast<Groups>();
    if (groups.overflow.empty()) {
      merge_groups(client, layout_, groups.tables);
    } else {
      in_parallel(client, groups.tables.size(),
                  [&](size_t i) { groups.overflow.add(std::move(groups.tables[i]->table)); });
      groups.tables.clear();
      groups.parts = groups.overflow.take_parts();
      groups.spilling = "spilled";
    }
    return duck::SinkFinalizeType::READY;
  }

  bool IsSource() const override { return true; }
  bool ParallelSource() const override { return true; }
  duck::OrderPreservationType SourceOrder() const override {
    return duck::OrderPreservationType::NO_ORDER;
  }
  duck::unique_ptr<duck::GlobalSourceState> GetGlobalSourceState(
      duck::ClientContext&) const override {
    size_t count = 0;
    if (!sink_state) return duck::make_uniq<Handout>(1);
    const auto& groups = sink_state->Cast<Groups>();
    for (const FinishedGroupsPtr& finished : groups.tables) count += finished->table->size();
    return duck::make_uniq<Handout>(1 + count / kGroupsForThread + groups.parts.size());
  }
  duck::unique_ptr<duck::LocalSourceState> GetLocalSourceState(
      duck::ExecutionContext&, duck::GlobalSourceState&) const override {
    return duck::make_uniq<Emitter>(sink_state->Cast<Groups>());
  }

 private:
  duck::SourceResultType GetDataInternal(duck::ExecutionContext&, duck::DataChunk& chunk,
                                         duck::OperatorSourceInput& input) const override {
    const std::span<const GroupRow> rows = input.local_state.Cast<Emitter>().next();
    if (rows.empty()) {
      sink_state->Cast<Groups>().memory.release();
      return duck::SourceResultType::FINISHED;
    }
    layout_.read_keys(rows, chunk);
    layout_.read_results(rows, chunk);
    return duck::SourceResultType::HAVE_MORE_OUTPUT;
  }

  GroupLayout layout_;
};

duck::PhysicalOperator& plan_group_by(duck::PhysicalPlanGenerator& planner,
                                      duck::LogicalOperator& logical) {
  auto& aggregation = logical.Cast<duck::LogicalAggregate>();
  duck::vector<duck::LogicalType> key_types;
  duck::vector<ExpressionPtr> values = std::move(aggregation.groups);
  for (const ExpressionPtr& key : values) key_types.push_back(key->return_type);
  std::vector<GroupLayout::Call> calls;
  for (ExpressionPtr& expression : aggregation.expressions) {
    const auto& call =
        calls.emplace_back(duck::unique_ptr_cast<duck::Expression, duck::BoundAggregateExpression>(
            std::move(expression)));
    for (const ExpressionPtr& argument : call->children) values.push_back(argument->Copy());
    if (call->filter) values.push_back(call->filter->Copy());
  }
  auto& grouped =
      planner.Make<GroupBy>(aggregation, GroupLayout(std::move(key_types), std::move(calls)));
  grouped.children.push_back(
      project(planner, planner.CreatePlan(*aggregation.children[0]), std::move(values)));
  return grouped;
}

}  // namespace

bool groups_by_all_keys(const duck::LogicalAggregate& aggregation) {
  const auto& sets = aggregation.grouping_sets;
  return sets.empty() || (sets.size() == 1 && sets[0].size() == aggregation.groups.size());
}

void choose_group_by(duck::unique_ptr<duck::LogicalOperator>& op) {
  if (op->type != duck::LogicalOperatorType::LOGICAL_AGGREGATE_AND_GROUP_BY) return;
  const auto& aggregation = op->Cast<duck::LogicalAggregate>();
  if (aggregation.groups.empty() || !groups_by_all_keys(aggregation) ||
      !aggregation.grouping_functions.empty()) {
    return;
  }
  for (const ExpressionPtr& key : aggregation.groups) {
    if (!GroupLayout::can_hold(key->return_type)) return;
  }
  for (const ExpressionPtr& call : aggregation.expressions) {
    if (!GroupLayout::can_hold(call->Cast<duck::BoundAggregateExpression>())) return;
  }
  plan_with(plan_group_by, op);
}

}  // namespace skep::engine
