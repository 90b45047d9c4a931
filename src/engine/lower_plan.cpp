#include "common/error.h"
#include "common/overloaded.h"
#include "engine/join_condition.h"
#include "engine/lowering.h"
#include "engine/optimizer.h"
#include "engine/script.h"
#include "engine/spool.h"
#include "engine/table_scan.h"
#include "engine/vectors.h"

namespace skep::engine {
namespace {

/// Layers of views that each use a column several times would otherwise take exponential time.
constexpr size_t kMostInlined = 500;

constexpr uint64_t kMostRowsWithFixedTies = 50'000;

/// With no more on one side, trying every pair is as quick as hashing twice.
constexpr uint64_t kMostRowsForNestedLoop = 50;

/// `sources` are those that the plan was lowered to.
uint64_t rows_read(const plan::Plan& plan, std::span<const SourcePtr> sources) {
  uint64_t rows = 0;
  plan::for_each_node(plan, [&](const plan::Plan& part) {
    const auto* spool = part.as<plan::Spool>();
    const auto* collected = spool ? dynamic_cast<const CollectedRows*>(spool->rows.get()) : nullptr;
    if (collected) rows += collected->collection->Count();
  });
  for (const SourcePtr& input : sources) rows += input->estimated_rows();
  return rows;
}

bool has_few_rows(const plan::Plan& plan, std::span<const SourcePtr> sources) {
  bool grows = false;
  plan::for_each_node(plan, [&](const plan::Plan& part) {
    const auto* values = part.as<plan::Values>();
    grows |= part.as<plan::Generate>() || part.as<plan::Join>() || part.as<plan::Transform>() ||
             (values && values->rows.size() > kMostRowsForNestedLoop);
  });
  return !grows && rows_read(plan, sources) <= kMostRowsForNestedLoop;
}

duck::JoinType join_type(plan::Join::Kind kind) {
  switch (kind) {
    case plan::Join::Kind::Inner:
      return duck::JoinType::INNER;
    case plan::Join::Kind::Left:
      return duck::JoinType::LEFT;
    case plan::Join::Kind::Right:
      return duck::JoinType::RIGHT;
    case plan::Join::Kind::Full:
      return duck::JoinType::OUTER;
    case plan::Join::Kind::Semi:
      return duck::JoinType::SEMI;
    case plan::Join::Kind::Anti:
      break;
  }
  return duck::JoinType::ANTI;
}

duck::SetOperationType set_operation_type(plan::SetOperation::Kind kind) {
  if (kind == plan::SetOperation::Kind::Union) return duck::SetOperationType::UNION;
  return kind == plan::SetOperation::Kind::Except ? duck::SetOperationType::EXCEPT
                                                  : duck::SetOperationType::INTERSECT;
}

plan::ExprPtr all_of(plan::Exprs terms) {
  return make_predicate(plan::Operator::And, std::move(terms));
}

/// Gives its argument, but is not said to, so that no filter is pushed through it.
ScalarCall barrier(const Type& type, const functions::Context& context) {
  auto copy = std::make_shared<functions::BoundScalar>(functions::bind_cast(type, type, context));
  copy->name = "barrier";
  copy->deterministic = false;
  return {std::move(copy)};
}

}  // namespace

void Lowering::add_output(duck::SelectNode& select, Expression value, std::string name) {
  value->SetAlias(std::move(name));
  select.select_list.push_back(std::move(value));
}

void Lowering::add_columns(duck::SelectNode& select, const plan::Plan& plan) {
  for (const plan::Column& output : plan.output) select.select_list.push_back(column(output.id));
}

duck::unique_ptr<duck::SelectStatement> Lowering::statement(const plan::Plan& plan) {
  auto select = duck::make_uniq<duck::SelectStatement>();
  select->node = query(plan);
  return select;
}

/// Has exactly the plan's columns, in order; or one filler if the plan has none.
Lowering::Query Lowering::query(const plan::Plan& plan) {
  Query result =
      std::visit(Overloaded{
                     [&](const plan::Project& node) { return project(node, plan); },
                     [&](const plan::Aggregate& node) { return aggregate(node, plan); },
                     [&](const plan::Window& node) { return window(node, plan); },
                     [&](const plan::Sort& node) { return sort(node, plan); },
                     [&](const plan::Limit& node) { return limit(node, plan); },
                     [&](const plan::Generate& node) { return generate(node, plan); },
                     [&](const plan::SetOperation& node) { return set_operation(node, plan); },
                     [&](const plan::Filter&) -> Query {
                       Select select = select_from(plan);
                       add_columns(*select, plan);
                       return select;
                     },
                     [&](const auto&) -> Query { return select_output(table(plan), plan); },
                 },
                 plan.node);
  auto& select = result->Cast<duck::SelectNode>();
  if (select.select_list.empty()) add_output(select, constant(true), kFillerColumn);
  return result;
}

/// Has the plan's columns by name, in any order and perhaps among others.
Lowering::Table Lowering::table(const plan::Plan& plan) {
  return std::visit(
      Overloaded{
          [&](const plan::Scan&) { return source(make_table_scan(plan, execution_), plan); },
          [&](const plan::Transform&) { return source(make_script(plan, execution_), plan); },
          [&](const plan::Values& node) { return values(node, plan); },
          [&](const plan::Spool& node) { return spool(node, plan); },
          [&](const plan::Join& node) { return join(node, plan); },
          // Only a sink or a script that reads these rows has anything to distribute them over.
          [&](const plan::Distribute&) { return table(*plan.inputs[0]); },
          [&](const auto&) { return nest(query(plan)); },
      },
      plan.node);
}

Lowering::Table Lowering::nest(Query inner) {
  auto select = duck::make_uniq<duck::SelectStatement>();
  select->node = std::move(inner);
  return named(duck::make_uniq<duck::SubqueryRef>(std::move(select)));
}

Lowering::Table Lowering::named(Table relation) {
  relation->alias = fmt::format("t{}", aliases_++);
  return relation;
}

/// A SELECT with an empty list. A filter becomes its WHERE, which saves a level of nesting.
Lowering::Select Lowering::select_from(const plan::Plan& input) {
  const auto* filter = input.as<plan::Filter>();
  const plan::Plan& rows = filter ? *input.inputs[0] : input;
  plan::Exprs terms;
  if (filter) add_conjuncts(filter->condition, terms);
  const plan::Exprs random = take_random_terms(terms, rows);
  return select_where(table(rows), input, std::move(terms), random);
}

/// DuckDB would push a random term below joins, groups and windows, where one draw decides for
/// other rows. It moves no filter through the computing of a random column.
Lowering::Select Lowering::select_where(Table from, const plan::Plan& input, plan::Exprs terms,
                                        const plan::Exprs& random) {
  auto select = duck::make_uniq<duck::SelectNode>();
  select->from_table = std::move(from);
  if (!terms.empty()) select->where_clause = condition(all_of(std::move(terms)));
  if (random.empty()) return select;

  const std::string drawn = fmt::format("drawn{}", aliases_++);
  add_columns(*select, input);
  add_output(*select, condition(all_of(random)), drawn);
  auto kept = duck::make_uniq<duck::SelectNode>();
  kept->from_table = nest(std::move(select));
  kept->where_clause = duck::make_uniq<duck::ColumnRefExpression>(drawn);
  return kept;
}

Lowering::Select Lowering::select_output(Table from, const plan::Plan& plan) {
  auto select = duck::make_uniq<duck::SelectNode>();
  select->from_table = std::move(from);
  add_columns(*select, plan);
  return select;
}

Lowering::Table Lowering::source(SourcePtr rows, const plan::Plan& plan) {
  auto reference = duck::make_uniq<duck::TableFunctionRef>();
  const char* name = rows->takes_filters() ? kFilteringSource : kPlainSource;
  sources_.push_back(rows);
  reference->function = function(name, constant(execution_.keep(std::move(rows))));
  reference->column_name_alias.emplace_back(kFillerColumn);
  for (const plan::Column& output : plan.output) {
    reference->column_name_alias.push_back(column_name(output.id));
  }
  return named(std::move(reference));
}

Lowering::Table Lowering::collection(duck::ColumnDataCollection& rows,
                                     duck::vector<std::string> names) {
  return named(duck::make_uniq<duck::ColumnDataRef>(rows, std::move(names)));
}

Lowering::Table Lowering::values(const plan::Values& node, const plan::Plan& plan) {
  const std::vector<Type> types = output_types(plan);
  duck::vector<duck::LogicalType> duck_types = to_duck(types);
  duck_types.emplace_back(duck::LogicalType::BOOLEAN);  // A collection needs a column.
  auto& allocator = duck::Allocator::DefaultAllocator();
  const auto rows = std::make_shared<duck::ColumnDataCollection>(allocator, duck_types);
  execution_.keep(rows);

  duck::DataChunk chunk;
  chunk.Initialize(allocator, duck_types);
  for (size_t first = 0; first < node.rows.size(); first += kBatchRows) {
    chunk.Reset();
    chunk.SetCardinality(std::min(kBatchRows, node.rows.size() - first));
    for (size_t i = 0; i < types.size(); ++i) {
      VectorWriter writer(chunk.data[i], types[i]);
      for (size_t row = 0; row < chunk.size(); ++row) {
        writer.set_value(row, node.rows[first + row][i]);
      }
    }
    chunk.data.back().Reference(duck::Value(true));
    rows->Append(chunk);
  }

  duck::vector<std::string> names;
  for (const plan::Column& output : plan.output) names.push_back(column_name(output.id));
  names.emplace_back(kFillerColumn);
  return collection(*rows, std::move(names));
}

Lowering::Table Lowering::spool(const plan::Spool& node, const plan::Plan& plan) {
  const auto* collected = dynamic_cast<const CollectedRows*>(node.rows.get());
  if (!collected) return source(make_supplied_source(plan), plan);
  duck::ColumnDataCollection& rows = *collected->collection;
  duck::vector<std::string> names;
  for (size_t i = 0; i < rows.ColumnCount(); ++i) names.push_back(fmt::format("spooled{}", i));

  auto select = duck::make_uniq<duck::SelectNode>();
  add_output(*select, constant(true), kFillerColumn);
  for (size_t i = 0; i < plan.output.size(); ++i) {
    add_output(*select, duck::make_uniq<duck::ColumnRefExpression>(names[node.columns[i]]),
               column_name(plan.output[i].id));
  }
  select->from_table = collection(rows, std::move(names));
  return nest(std::move(select));
}

Lowering::Table Lowering::join(const plan::Join& node, const plan::Plan& plan) {
  using Kind = plan::Join::Kind;
  const bool cross = node.kind == Kind::Inner && !node.condition;
  auto joined =
      duck::make_uniq<duck::JoinRef>(cross ? duck::JoinRefType::CROSS : duck::JoinRefType::REGULAR);
  joined->type = join_type(node.kind);
  bool has_small_side = false;
  const auto side = [&](const plan::Plan& input) {
    const size_t first_source = sources_.size();
    Table rows = table(input);
    has_small_side |= has_few_rows(input, std::span(sources_).subspan(first_source));
    return rows;
  };
  joined->left = side(*plan.inputs[0]);
  joined->right = side(*plan.inputs[1]);
  if (cross) return joined;
  if (node.kind == Kind::Inner) {
    plan::Exprs terms;
    add_conjuncts(node.condition, terms);
    const plan::Exprs random = take_random_terms(terms, plan);
    joined->condition = condition(all_of(std::move(terms)));
    if (random.empty()) return joined;
    Select kept = select_where(std::move(joined), plan, {}, random);
    add_columns(*kept, plan);
    if (plan.output.empty()) add_output(*kept, constant(true), kFillerColumn);
    return nest(std::move(kept));
  }

  const JoinCondition on = hashable_condition(plan);
  if (!on.has_residue || has_small_side || node.kind == Kind::Full) {
    joined->condition = condition(on.whole);
    return joined;
  }

  // As a correlated subquery, the matches are found by an inner join, which can hash and filter.
  const bool swapped = node.kind == Kind::Right;
  if (swapped) std::swap(joined->left, joined->right);
  Select matches = select_output(std::move(joined->right), *plan.inputs[swapped ? 0 : 1]);
  matches->where_clause = condition(on.plain);
  if (swapped || node.kind == Kind::Left) {
    joined->type = duck::JoinType::LEFT;
    joined->right = nest(std::move(matches));
    joined->condition = constant(true);
    return joined;
  }
  auto exists = duck::make_uniq<duck::SubqueryExpression>();
  exists->subquery_type = duck::SubqueryType::EXISTS;
  exists->subquery = duck::make_uniq<duck::SelectStatement>();
  exists->subquery->node = std::move(matches);
  Select kept = select_output(std::move(joined->left), *plan.inputs[0]);
  kept->where_clause = std::move(exists);
  if (node.kind == Kind::Anti) {
    kept->where_clause = duck::make_uniq<duck::OperatorExpression>(
        duck::ExpressionType::OPERATOR_NOT, std::move(kept->where_clause));
  }
  return nest(std::move(kept));
}

Lowering::Query Lowering::project(const plan::Project& node, const plan::Plan& plan) {
  Select select = select_from(*plan.inputs[0]);
  for (size_t i = 0; i < plan.output.size(); ++i) {
    const plan::Column& output = plan.output[i];
    Expression value = expression(*node.expressions[i]);
    if (const size_t copies = inlined_references(node.expressions[i]); copies > kMostInlined) {
      Expressions arguments;
      arguments.push_back(std::move(value));
      value = call(barrier(output.type, execution_.context().functions), std::move(arguments));
    } else if (copies > 1) {
      inlined_references_[output.id] = copies;
    }
    add_output(*select, std::move(value), column_name(output.id));
  }
  return select;
}

/// DuckDB pushes a filter down by putting each column's expression in the column's place, layer
/// after layer. This is how many uses of columns the expression would grow to.
size_t Lowering::inlined_references(const plan::ExprPtr& value) const {
  if (const auto* reference = value->as<plan::ColumnRef>()) {
    return inlined_references(reference->id);
  }
  size_t count = 0;
  for (const plan::ExprPtr& argument : value->arguments) count += inlined_references(argument);
  return count;
}

size_t Lowering::inlined_references(plan::ColumnId id) const {
  const auto found = inlined_references_.find(id);
  return found == inlined_references_.end() ? 1 : found->second;
}

Lowering::Query Lowering::aggregate(const plan::Aggregate& node, const plan::Plan& plan) {
  Select select = select_from(*plan.inputs[0]);
  const auto add = [&](Expression expression) {
    const size_t index = select->select_list.size();
    add_output(*select, std::move(expression),
               index < plan.output.size() ? column_name(plan.output[index].id) : kFillerColumn);
  };

  duck::GroupingSet all_keys;
  Expressions grouping_arguments;
  for (const plan::ColumnId key : node.keys) {
    inlined_references_[plan.output[all_keys.size()].id] = inlined_references(key);
    all_keys.insert(all_keys.size());
    select->groups.group_expressions.push_back(column(key));
    grouping_arguments.push_back(column(key));
    add(column(key));
  }
  for (const plan::AggregateCall& call : node.calls) {
    auto [name, arguments] = aggregate_call(call);
    Expression result = duck::make_uniq<duck::FunctionExpression>(
        name, std::move(arguments), call.filter ? expression(*call.filter) : nullptr, nullptr,
        call.distinct);
    if (call.function->name == "count" && call.arguments.size() > 1) {
      // In a correlated subquery, DuckDB gives 0 for no rows only from a count of its own.
      result = duck::make_uniq<duck::OperatorExpression>(duck::ExpressionType::OPERATOR_COALESCE,
                                                         std::move(result),
                                                         constant(duck::Value::BIGINT(0)));
    }
    add(std::move(result));
  }

  for (const auto& set : node.grouping_sets) {
    select->groups.grouping_sets.emplace_back(set.begin(), set.end());
  }
  if (!node.grouping_sets.empty()) {
    add(node.keys.empty()
            ? constant(duck::Value::BIGINT(0))
            : duck::make_uniq<duck::OperatorExpression>(duck::ExpressionType::GROUPING_FUNCTION,
                                                        std::move(grouping_arguments)));
  } else if (!node.keys.empty()) {
    select->groups.grouping_sets.push_back(std::move(all_keys));
  }
  if (node.keys.empty() && node.calls.empty()) {
    // Something must make this an aggregation, of one row.
    select->having = duck::make_uniq<duck::OperatorExpression>(
        duck::ExpressionType::OPERATOR_IS_NOT_NULL,
        duck::make_uniq<duck::FunctionExpression>("count_star", Expressions()));
  }
  return select;
}

Lowering::Query Lowering::window(const plan::Window& node, const plan::Plan& plan) {
  const size_t first_source = sources_.size();
  Select select = select_from(*plan.inputs[0]);
  const size_t passed = plan.output.size() - node.calls.size();
  for (size_t i = 0; i < passed; ++i) select->select_list.push_back(column(plan.output[i].id));

  // Few rows arrive in a fixed order. Breaking ties by it gives the same answer on every run, and
  // the one that Hive gives on a small sample.
  std::string arrival;
  if (rows_read(plan, std::span(sources_).subspan(first_source)) <= kMostRowsWithFixedTies) {
    arrival = fmt::format("arrival{}", aliases_++);
    add_output(*select,
               duck::make_uniq<duck::WindowExpression>(duck::ExpressionType::WINDOW_ROW_NUMBER, "",
                                                       "", "row_number"),
               arrival);
    auto& numbering = select->select_list.back()->Cast<duck::WindowExpression>();
    numbering.start = duck::WindowBoundary::UNBOUNDED_PRECEDING;
    numbering.end = duck::WindowBoundary::CURRENT_ROW_RANGE;
    select = select_output(nest(std::move(select)), *plan.inputs[0]);
  }

  for (size_t i = passed; i < plan.output.size(); ++i) {
    add_output(*select, window_call(node.calls[i - passed], plan.output[i].type, arrival),
               column_name(plan.output[i].id));
  }
  return select;
}

Lowering::Query Lowering::set_operation(const plan::SetOperation& node, const plan::Plan& plan) {
  duck::unique_ptr<duck::SetOperationNode> operation;
  for (const plan::PlanPtr& input : plan.inputs) {
    // Only UNION takes more than two inputs.
    if (!operation ||
        (node.kind != plan::SetOperation::Kind::Union && operation->children.size() == 2)) {
      auto outer = duck::make_uniq<duck::SetOperationNode>();
      outer->setop_type = set_operation_type(node.kind);
      outer->setop_all = node.all;
      if (operation) outer->children.push_back(std::move(operation));
      operation = std::move(outer);
    }
    operation->children.push_back(query(*input));
    for (size_t i = 0; i < plan.output.size(); ++i) {
      size_t& most = inlined_references_[plan.output[i].id];
      most = std::max(most, inlined_references(input->output[i].id));
    }
  }
  Table rows = nest(std::move(operation));
  for (const plan::Column& output : plan.output) {
    rows->column_name_alias.push_back(column_name(output.id));
  }
  return select_output(std::move(rows), plan);
}

Lowering::Query Lowering::sort(const plan::Sort& node, const plan::Plan& plan, bool top_n) {
  Select select = select_output(table(*plan.inputs[0]), plan);
  auto modifier = duck::make_uniq<duck::OrderModifier>();
  modifier->orders = order(node.keys, top_n);
  if (!modifier->orders.empty()) select->modifiers.push_back(std::move(modifier));
  return select;
}

Lowering::Query Lowering::limit(const plan::Limit& node, const plan::Plan& plan) {
  constexpr uint64_t kAlwaysTopN = 2000;  // Up to here DuckDB keeps a heap, and does not sort.
  const bool top_n = std::max(node.count, node.offset) <= kAlwaysTopN;
  const plan::Plan& input = *plan.inputs[0];
  Query select = input.as<plan::Sort>() ? sort(*input.as<plan::Sort>(), input, top_n)
                                        : Query(select_output(table(input), plan));
  auto modifier = duck::make_uniq<duck::LimitModifier>();
  modifier->limit = constant(duck::Value::UBIGINT(std::min(node.count, kEndlessLimit)));
  modifier->offset = constant(duck::Value::UBIGINT(std::min(node.offset, kEndlessLimit)));
  select->modifiers.push_back(std::move(modifier));
  return select;
}

}  // namespace skep::engine
