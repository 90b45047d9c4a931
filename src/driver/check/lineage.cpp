#include "driver/check/lineage.h"

#include <unordered_map>
#include <unordered_set>

#include "common/overloaded.h"
#include "plan/trees.h"

namespace skep::driver::check {
namespace {

using Origins = std::set<std::string>;

/// Follows the columns of one plan down to its scans.
class ColumnTracer {
 public:
  void trace(const plan::Plan& node) {
    if (!traced_.insert(&node).second) return;
    for (const plan::PlanPtr& input : node.inputs) trace(*input);
    const size_t passed = node.inputs.empty() ? 0 : node.inputs[0]->output.size();
    const auto column = [&](size_t i) -> Origins& { return origins_[node.output[i].id]; };
    std::visit(Overloaded{
                   [&](const plan::Scan& scan) {
                     for (size_t i = 0; i < scan.columns.size(); ++i) {
                       add(column(i), *scan.table, scan.columns[i]);
                     }
                   },
                   [&](const plan::Project& project) {
                     for (size_t i = 0; i < node.output.size(); ++i) {
                       add(column(i), project.expressions[i]);
                     }
                   },
                   [&](const plan::Aggregate& aggregate) {
                     size_t i = 0;
                     for (const plan::ColumnId key : aggregate.keys) add(column(i++), key);
                     for (const plan::AggregateCall& call : aggregate.calls) add(column(i++), call);
                   },
                   [&](const plan::Window& window) {
                     size_t i = passed;
                     for (const plan::WindowCall& call : window.calls) add(column(i++), call);
                   },
                   [&](const plan::SetOperation&) {
                     for (const plan::PlanPtr& input : node.inputs) {
                       for (size_t i = 0; i < node.output.size(); ++i) {
                         add(column(i), input->output[i].id);
                       }
                     }
                   },
                   [&](const plan::Generate& generate) {
                     for (size_t i = passed; i < node.output.size(); ++i) {
                       add(column(i), generate.rows);
                     }
                   },
                   [&](const plan::Transform&) {
                     for (size_t i = 0; i < node.output.size(); ++i) {
                       for (const plan::Column& sent : node.inputs[0]->output)
                         add(column(i), sent.id);
                     }
                   },
                   [](const auto&) {},  // It passes on its inputs' columns, or has constants.
               },
               node.node);
  }

  const Origins& origins(const plan::Column& column) { return origins_[column.id]; }

 private:
  static void add(Origins& to, const catalog::Table& table, const plan::ScanColumn& column) {
    using Kind = plan::ScanColumn::Kind;
    if (column.kind != Kind::Data && column.kind != Kind::Partition) return;
    const auto& fields = column.kind == Kind::Data ? table.storage.columns : table.partition_keys;
    to.insert(fmt::format("{}.{}", table.qualified_name(), fields[column.index].name));
  }

  void add(Origins& to, plan::ColumnId id) {
    const Origins& from = origins_[id];
    if (&from != &to) to.insert(from.begin(), from.end());
  }

  void add(Origins& to, const plan::ExprPtr& expression) {
    if (!expression) return;
    if (const auto* column = expression->as<plan::ColumnRef>()) add(to, column->id);
    if (const auto* subquery = expression->as<plan::Subquery>()) {
      trace(*subquery->plan);
      for (const plan::Column& column : subquery->plan->output) add(to, column.id);
    }
    // An expression may share its parts, so that it has far more paths than nodes.
    for (const plan::ExprPtr& argument : expression->arguments) {
      const auto [known, is_new] = expressions_.try_emplace(argument.get());
      Origins& part = known->second;
      if (is_new) add(part, argument);
      to.insert(part.begin(), part.end());
    }
  }

  void add(Origins& to, const plan::AggregateCall& call) {
    for (const plan::ExprPtr& argument : call.arguments) add(to, argument);
    add(to, call.filter);
  }

  void add(Origins& to, const plan::WindowCall& call) {
    add(to, call.call);
    for (const plan::ExprPtr& key : call.partition_by) add(to, key);
    for (const plan::SortKey& key : call.order_by) add(to, key.expression);
  }

  std::unordered_set<const plan::Plan*> traced_;
  std::unordered_map<plan::ColumnId, Origins> origins_;
  std::unordered_map<const plan::Expr*, Origins> expressions_;
};

Origins names_of(const std::vector<access::Entity>& entities) {
  Origins names;
  for (const access::Entity& entity : entities) names.insert(entity.name());
  return names;
}

bool moves_files(std::string_view operation) {
  return operation == "LOAD" || operation == "IMPORT" || operation == "EXPORT" ||
         operation.ends_with("_RENAME") || operation.ends_with("_EXCHANGEPARTITION");
}

}  // namespace

std::vector<Lineage> lineage_of(const access::Footprint& footprint,
                                std::span<const access::Flow> flows) {
  std::vector<Lineage> all;
  if (moves_files(footprint.operation)) {
    Origins targets = names_of(footprint.outputs);
    const Origins sources = names_of(footprint.inputs);
    for (const std::string& source : sources) targets.erase(source);
    for (const std::string& target : targets) all.push_back({target, sources});
  }
  const bool has_one_target = footprint.outputs.size() <= 1;
  for (const access::Flow& flow : flows) {
    if (all.empty() || all.back().target != flow.target) all.push_back({flow.target});
    Lineage& lineage = all.back();
    if (has_one_target) lineage.sources = names_of(footprint.inputs);
    plan::for_each_node(*flow.plan, [&](const plan::Plan& node) {
      if (const auto* scan = node.as<plan::Scan>()) {
        lineage.sources.insert(scan->table->qualified_name());
      }
    });
    ColumnTracer tracer;
    tracer.trace(*flow.plan);
    const bool adds_to_earlier = !lineage.columns.empty();
    for (size_t i = 0; i < flow.columns.size(); ++i) {
      auto& columns = lineage.columns;
      auto column = adds_to_earlier ? std::ranges::find(columns, flow.columns[i],
                                                        &std::pair<std::string, Origins>::first)
                                    : columns.end();
      if (column == columns.end()) column = columns.insert(column, {flow.columns[i], {}});
      const Origins& origins = tracer.origins(flow.plan->output[i]);
      column->second.insert(origins.begin(), origins.end());
    }
  }
  std::erase_if(all, [](const Lineage& one) { return one.target.empty() && one.sources.empty(); });
  return all;
}

}  // namespace skep::driver::check
