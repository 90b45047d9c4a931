#include "plan/materialized/views.h"

#include <set>

#include "catalog/catalog.h"
#include "common/error.h"
#include "formats/class_names.h"
#include "plan/materialized/block.h"
#include "plan/materialized/match.h"
#include "plan/rewrite/rewrite.h"
#include "sql/parser.h"

namespace skep::plan {

const Setting kUseMaterializedViews{"hive.materializedview.rewriting", SettingType::Boolean, "true",
                                    "Answer queries from materialized views that are up to date."};

namespace {

/// For reads that the user did not write, and that need no privilege of their own.
AnalyzerContext unobserved(AnalyzerContext context) {
  context.observer = nullptr;
  return context;
}

PlanPtr definition_of(const catalog::Table& view, Analysis& analysis) {
  Environment environment(analysis);
  environment.database = &view.database;
  return bind_query(*sql::parse_query(view.view_expanded_text), environment).plan;
}

/// Whether its files give back the values that were written. Text splits a string at a line end,
/// Avro cuts a timestamp to milliseconds, and Parquet moves one that its time zone skips.
bool has_exact_files(const catalog::Table& view) {
  using formats::SerDeClass;
  const std::optional<SerDeClass> serde = formats::find_serde_class(view.storage.serde);
  if (!serde || serde == SerDeClass::Orc) return serde.has_value();
  return std::ranges::all_of(view.storage.columns, [&](const Field& column) {
    const Type& type = column.type;
    if (type.is_numeric() || type.is(TypeKind::Boolean) || type.is(TypeKind::Date)) return true;
    return type.storage() == Storage::Bytes &&
           (serde == SerDeClass::Parquet || serde == SerDeClass::Avro);
  });
}

/// A text key's default partition holds both NULL and '', and reads as neither.
bool has_exact_keys(const catalog::Table& view, catalog::Catalog& catalog) {
  const auto is_text = [](const Field& key) { return key.type.storage() == Storage::Bytes; };
  if (std::ranges::none_of(view.partition_keys, is_text)) return true;
  for (const catalog::PartitionValues& values : catalog.partition_values(view, {})) {
    for (size_t i = 0; i < values.size(); ++i) {
      if (is_text(view.partition_keys[i]) && values[i] == catalog::kDefaultPartition) return false;
    }
  }
  return true;
}

/// Whether reading the view gives the very rows that its query gave.
bool is_exact(const catalog::Table& view, const AnalyzerContext& context) {
  return has_exact_files(view) && has_exact_keys(view, context.catalog());
}

/// In the columns of `definition`; null if those are no longer the view's.
PlanPtr stored_rows(const catalog::TablePtr& view, const Plan& definition, Analysis& analysis) {
  const PlanPtr scan = bind_table(view, view->name, {}, Environment(analysis)).plan;
  std::vector<Column> columns;
  for (const Column& wanted : definition.output) {
    const auto found = std::ranges::find(scan->output, wanted.name, &Column::name);
    if (found == scan->output.end() || found->type != wanted.type) return nullptr;
    columns.push_back(*found);
  }
  return make_selection(scan, std::move(columns));
}

/// Those in the databases of the plan's transactional tables and in the current one, smallest
/// first.
std::vector<catalog::TablePtr> candidates_for(const Plan& plan, const AnalyzerContext& context) {
  std::set<std::string> databases;
  bool costly = false;
  for_each_node(plan, [&](const Plan& node) {
    costly |= node.as<Aggregate>() || node.as<Join>();
    const Scan* scan = node.as<Scan>();
    if (scan && catalog::is_transactional(*scan->table)) databases.insert(scan->table->database);
  });
  if (!costly || databases.empty()) return {};
  databases.insert(context.functions.database);
  std::vector<catalog::TablePtr> views;
  for (const std::string& database : databases) {
    for (const catalog::TableSummary& summary : context.catalog().tables(database)) {
      if (summary.type != catalog::TableType::MaterializedView) continue;
      catalog::TablePtr view = context.catalog().find_table(database, summary.name);
      if (view && view->rewrite_enabled) views.push_back(std::move(view));
    }
  }
  std::ranges::stable_sort(views, {}, [](const catalog::TablePtr& view) {
    return std::strtod(std::string(property_or(view->parameters, "totalSize", "inf")).c_str(),
                       nullptr);
  });
  return views;
}

class Rewriter {
 public:
  Rewriter(const Plan& root, std::span<const catalog::TablePtr> views,
           const AnalyzerContext& context)
      : context_(unobserved(context)), analysis_(context_) {
    analysis_.avoid_ids_of(root);
    for (const catalog::TablePtr& view : views) {
      try {
        candidates_.push_back({view, definition_of(*view, analysis_)});
      } catch (const Error& error) {
        // Another view's broken query is no fault of this statement.
        if (error.kind() == ErrorKind::Cancelled) throw;
      }
    }
  }

  PlanPtr rewrite(const PlanPtr& original) {
    if (original->inputs.empty()) return original;
    if (original->as<Aggregate>() || original->as<Project>()) {
      for (Candidate& candidate : candidates_) {
        if (PlanPtr found = try_view(*original, candidate)) return found;
      }
    }
    Plan plan = *original;
    for_each_expression(plan, [&](ExprPtr& value) {
      value = replace_subqueries(value, [&](const Subquery& inner) { return rewrite(inner.plan); });
    });
    for (PlanPtr& input : plan.inputs) input = rewrite(input);
    return make_plan(std::move(plan));
  }

 private:
  struct Candidate {
    catalog::TablePtr view;
    PlanPtr definition;
    std::optional<bool> fresh;
  };

  PlanPtr try_view(const Plan& node, Candidate& candidate) {
    if (candidate.fresh == false) return nullptr;
    const PlanPtr stored = stored_rows(candidate.view, *candidate.definition, analysis_);
    PlanPtr found =
        stored ? compute_from_view(node, candidate.definition, stored, false, analysis_) : nullptr;
    if (found && !candidate.fresh) {
      candidate.fresh =
          is_exact(*candidate.view, context_) && context_.can_answer_from(*candidate.view);
    }
    return candidate.fresh == true ? found : nullptr;
  }

  const AnalyzerContext context_;
  Analysis analysis_;
  std::vector<Candidate> candidates_;
};

PlanPtr with_node_replaced(const PlanPtr& root, const PlanPtr& node, const PlanPtr& replacement) {
  if (root == node) return replacement;
  Plan plan = *root;
  for (PlanPtr& input : plan.inputs) input = with_node_replaced(input, node, replacement);
  return make_plan(std::move(plan));
}

PlanPtr only_files(const PlanPtr& scan, const std::vector<std::string>& files, ExprBuilder& build) {
  const auto& columns = scan->as<Scan>()->columns;
  const auto name = std::ranges::find(columns, ScanColumn::Kind::FileName, &ScanColumn::kind);
  if (name == columns.end()) return nullptr;
  Exprs paths;
  std::ranges::transform(files, std::back_inserter(paths), make_string);
  return make_filter(scan, build.in(make_reference(scan->output[name - columns.begin()]), paths));
}

}  // namespace

PlanPtr use_materialized_views(const PlanPtr& plan, const AnalyzerContext& context) {
  if (!context.can_answer_from || !context.functions.settings.boolean(kUseMaterializedViews))
    return plan;
  const std::vector<catalog::TablePtr> views = candidates_for(*plan, context);
  return views.empty() ? plan : Rewriter(*plan, views, context).rewrite(plan);
}

PlanPtr bind_definition(const catalog::Table& view, const AnalyzerContext& context) {
  const AnalyzerContext own = unobserved(context);
  Analysis analysis(own);
  return definition_of(view, analysis);
}

std::optional<Increment> increment_of(const catalog::TablePtr& view, const std::string& table,
                                      const std::vector<std::string>& new_files,
                                      const AnalyzerContext& context) {
  Analysis analysis(context);
  const PlanPtr definition = definition_of(*view, analysis);
  const PlanPtr core = under_projections(definition);
  const std::optional<Block> block =
      Block::of(core->as<Aggregate>() ? core->inputs[0] : definition);
  if (!block) return {};
  const PlanPtr& scan = block->scans.at(table);
  const PlanPtr added = only_files(scan, new_files, analysis.build);
  const PlanPtr stored = stored_rows(view, *definition, analysis);
  if (!added || !stored) return {};
  const PlanPtr news = with_node_replaced(definition, scan, added);
  if (!core->as<Aggregate>()) return Increment{optimize(news, context), false};
  if (!is_exact(*view, context)) return {};

  // The view's query, answered from its old rows and the new ones together.
  Plan both{SetOperation{}, {stored, news}};
  for (const Column& column : stored->output) {
    both.output.push_back(analysis.new_column(column.name, column.type));
  }
  const PlanPtr query = definition_of(*view, analysis);
  const PlanPtr groups = under_projections(query);
  const PlanPtr merged =
      compute_from_view(*groups, definition, make_plan(std::move(both)), true, analysis);
  if (!merged) return {};
  return Increment{optimize(with_node_replaced(query, groups, merged), context), true};
}

}  // namespace skep::plan
