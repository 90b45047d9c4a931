// Binds FROM: names of tables, subqueries, joins and lateral views.

#include <algorithm>

#include "catalog/catalog.h"
#include "common/error.h"
#include "plan/barriers.h"
#include "plan/bind/expression_binder.h"
#include "sql/parser.h"

namespace skep::plan {
namespace {

Join::Kind join_kind(sql::JoinKind kind) {
  switch (kind) {
    case sql::JoinKind::Left:
      return Join::Kind::Left;
    case sql::JoinKind::Right:
      return Join::Kind::Right;
    case sql::JoinKind::Full:
      return Join::Kind::Full;
    case sql::JoinKind::LeftSemi:
      return Join::Kind::Semi;
    case sql::JoinKind::LeftAnti:
      return Join::Kind::Anti;
    default:
      return Join::Kind::Inner;
  }
}

/// Gives the columns a table alias, and the first of them new names.
Scope rename(const Scope& scope, const std::string& table, std::span<const sql::Name> names) {
  const size_t count = scope.star("").size();
  if (names.size() > count) {
    fail_at(names[count].offset, "{} has {} columns, but {} names are given for them", table, count,
            names.size());
  }
  Scope renamed;
  for (Named column : scope.columns()) {
    column.table = table;
    if (!names.empty() && column.visibility == Named::Visibility::Normal) {
      column.name = names[0].text;
      names = names.subspan(1);
    }
    renamed.add(std::move(column));
  }
  return renamed;
}

class FromBinder {
 public:
  FromBinder(const sql::TableRef& from, const Environment& environment)
      : from_(from),
        environment_(environment),
        analysis_(environment.analysis),
        build_(analysis_.build) {}

  Relation operator()(const sql::NamedTable& named) const {
    const sql::TableName& name = named.name;
    const std::string& alias = from_.alias.empty() ? name.name : from_.alias.text;
    bool recursive = false;
    for (const CommonTables* with = environment_.common_tables; with && name.database.empty();
         with = with->parent) {
      const auto found = with->by_name.find(name.name);
      if (found == with->by_name.end()) continue;
      if (std::ranges::count(analysis_.open_common_tables, found->second) > 0) {
        recursive = true;
        continue;
      }
      return aliased(sampled(common_table(*found->second, *with), named), alias);
    }

    catalog::TablePtr table;
    try {
      table = analysis_.source(named, *environment_.database);
    } catch (const Error& error) {
      if (!recursive || error.kind() != ErrorKind::User) throw;
      fail("The WITH query {} refers to itself, and HiveQL has no recursive queries. {}", name.name,
           error.what());
    }
    analysis_.reads.push_back(table);
    environment_.edit(
        name.offset, name.end,
        sql::quote_identifier(table->database) + "." + sql::quote_identifier(table->name));
    if (table->type == catalog::TableType::View)
      return aliased(sampled(view(*table), named), alias);
    if (!named.properties.empty()) table = with_properties(*table, named.properties);
    Relation scan = bind_table(table, alias, named.sample, environment_);
    return from_.column_aliases.empty() ? scan : aliased(std::move(scan), alias);
  }

  Relation operator()(const sql::DerivedTable& derived) const {
    Environment inner = environment_;
    inner.sees_outer = false;
    return aliased(bind_query(*derived.query, inner), from_.alias.text);
  }

  Relation operator()(const sql::Join& join) const {
    Relation left = bind_from(*join.left, environment_);
    Relation right = bind_from(*join.right, environment_);
    const Join::Kind kind = join_kind(join.kind);
    const bool filters = kind == Join::Kind::Semi || kind == Join::Kind::Anti;
    Scope both = filters || !join.using_columns.empty() ? left.scope : std::move(left.scope);
    locate_errors(join.right->offset, [&] { join_scopes(both, right.scope); });
    ExprPtr condition;
    if (join.on) {
      condition = ExprBinder(environment_, {.name = "ON", .scope = &both, .subqueries = true})
                      .condition(*join.on);
      if (kind != Join::Kind::Inner) {
        condition = locate_errors(join.on->offset, [&] {
          return compute_subqueries_first(condition, left.plan, right.plan);
        });
      }
    } else if (!join.using_columns.empty()) {
      both = merge_using(join, left.scope, right.scope, condition);
    }
    return {make_join(kind, left.plan, right.plan, condition),
            std::move(filters ? left.scope : both)};
  }

  Relation operator()(const sql::LateralView& lateral) const {
    Relation input =
        lateral.input ? bind_from(*lateral.input, environment_) : Relation{make_single_row()};
    const ExprPtr rows =
        ExprBinder(environment_, {"LATERAL VIEW", &input.scope}).table_function(lateral.function);
    const size_t first = input.plan->output.size();
    input.plan = locate_errors(lateral.function.offset, [&] {
      return make_generate(input.plan, rows, lateral.outer, from_.column_aliases, analysis_);
    });
    // The alias may be that of an earlier table, which then gains these columns.
    for (const Column& column : std::span(input.plan->output).subspan(first)) {
      input.scope.add({from_.alias.text, column.name, make_reference(column)});
    }
    return input;
  }

  /// A key is kept if every table has it, or any table marked PRESERVE does.
  Relation operator()(const sql::UniqueJoin& join) const {
    Relation all;
    Exprs keys;
    Exprs in_every;
    Exprs kept;
    for (const sql::UniqueJoin::Input& input : join.inputs) {
      const Relation next = bind_from(*input.table, environment_);
      const Exprs own = ExprBinder(environment_, {"UNIQUEJOIN", &next.scope}).bind_all(input.keys);
      const Column marker = analysis_.new_column("present", TypeKind::Boolean);
      const PlanPtr marked = make_extension(next.plan, {make_boolean(true)}, {&marker, 1});
      in_every.push_back(make_predicate(Operator::IsNotNull, {make_reference(marker)}));
      if (input.preserve) kept.push_back(in_every.back());
      join_scopes(all.scope, next.scope);
      if (!all.plan) {
        all.plan = marked;
        keys = own;
        continue;
      }
      if (own.size() != keys.size()) {
        fail_at(input.table->offset, "Each table of a UNIQUEJOIN needs the same number of keys");
      }
      Exprs terms;
      for (size_t i = 0; i < keys.size(); ++i) {
        terms.push_back(build_.compare(Operator::Equal, keys[i], own[i]));
        keys[i] = build_.coalesce({keys[i], own[i]});
      }
      all.plan =
          make_join(Join::Kind::Full, all.plan, marked, make_predicate(Operator::And, terms));
    }
    kept.push_back(make_predicate(Operator::And, in_every));
    all.plan = make_filter(all.plan, make_predicate(Operator::Or, kept));
    return all;
  }

  Relation operator()(const sql::PartitionedFunction& function) const {
    const std::string& name = function.name.text;
    if (name != "noop" && name != "noopwithmap" && name != "noopstreaming" &&
        name != "noopwithmapstreaming") {
      unsupported("The partitioned table function {} is not supported; use window functions", name);
    }
    Relation input = bind_from(*function.input, environment_);
    ExprBinder binder(environment_, {"a partitioned table function", &input.scope});
    Sort sort{.total = false};
    for (const ExprPtr& key : binder.bind_all(function.partition_by)) sort.keys.push_back({key});
    for (const sql::SortItem& item : function.order_by) {
      sort.keys.push_back(make_sort_key(binder.bind(item.expr), item, analysis_.settings()));
    }
    if (!sort.keys.empty()) input.plan = make_over(input.plan, std::move(sort));
    return from_.alias.empty() ? input : aliased(std::move(input), from_.alias.text);
  }

  Relation operator()(const sql::SharedSource&) const { return *analysis_.shared_source; }

 private:
  /// The engine tests the condition of an outer or semi join on a pair of rows and nothing else. So
  /// each subquery in it becomes a column of the side that it uses.
  ExprPtr compute_subqueries_first(const ExprPtr& condition, PlanPtr& left, PlanPtr& right) const {
    const auto uses = [](const ExprPtr& subquery, const Plan& side) {
      ColumnSet columns;
      add_references(subquery, columns);
      return std::ranges::any_of(side.output,
                                 [&](const Column& column) { return columns.contains(column.id); });
    };
    const ExprPtr plain = replace(condition, [&](const ExprPtr& node) -> ExprPtr {
      if (!node->as<Subquery>()) return nullptr;
      const bool of_left = uses(node, *left);
      if (of_left && uses(node, *right)) {
        unsupported("Except in an inner join, a subquery in ON can use only one side's columns");
      }
      PlanPtr& side = of_left ? left : right;
      const Column column = analysis_.new_column("subquery", node->type);
      side = make_extension(side, {node}, {&column, 1});
      return make_reference(column);
    });
    if (environment_.outer) {
      ColumnSet own = output_ids(*left);
      own.merge(output_ids(*right));
      if (!refers_only_to(plain, own)) {
        unsupported("Except in an inner join, ON cannot use the columns of an enclosing query");
      }
    }
    return plain;
  }

  Relation aliased(Relation relation, const std::string& alias) const {
    return {std::move(relation.plan), rename(relation.scope, alias, from_.column_aliases)};
  }

  /// Only a count of rows has a meaning for what is not stored.
  static Relation sampled(Relation relation, const sql::NamedTable& named) {
    if (!named.sample) return relation;
    if (named.sample->kind != sql::Sample::Kind::Rows) {
      fail_at(named.sample->offset, "TABLESAMPLE needs a table, and {} is not one",
              named.name.name);
    }
    relation.plan = make_over(relation.plan, Limit{static_cast<uint64_t>(named.sample->amount)});
    return relation;
  }

  static catalog::TablePtr with_properties(catalog::Table table, const Properties& properties) {
    for (const auto& [key, value] : properties) {
      table.parameters[key] = table.storage.serde_parameters[key] = value;
    }
    return std::make_shared<const catalog::Table>(std::move(table));
  }

  Relation common_table(const sql::CommonTable& table, const CommonTables& siblings) const {
    Environment inner = environment_;
    inner.common_tables = &siblings;
    inner.sees_outer = false;
    analysis_.open_common_tables.push_back(&table);
    Relation relation = bind_query(*table.query, inner);
    analysis_.open_common_tables.pop_back();
    relation.scope = rename(relation.scope, table.name.text, table.columns);
    return relation;
  }

  Relation view(const catalog::Table& table) const {
    const std::string name = table.qualified_name();
    if (std::ranges::count(analysis_.open_views, name, &catalog::Table::qualified_name) > 0) {
      fail("The view {} refers to itself", name);
    }
    std::vector<Field> columns = table.storage.columns;
    columns.insert(columns.end(), table.partition_keys.begin(), table.partition_keys.end());
    Relation relation;
    const size_t first_read = analysis_.reads.size();
    analysis_.open_views.push_back(&table);
    within_definition("view " + name, from_.offset, [&] {
      Environment inner(analysis_);
      inner.database = &table.database;
      relation.plan = bind_query(*sql::parse_query(table.view_expanded_text), inner).plan;
      if (relation.plan->output.size() < columns.size()) {
        fail("The query gives {} columns, not {}", relation.plan->output.size(), columns.size());
      }
    });
    analysis_.open_views.pop_back();
    const auto is_closed = [observer = analysis_.context.observer](const catalog::TablePtr& read) {
      return observer && !observer->may_select(*read);
    };
    if (std::ranges::any_of(std::span(analysis_.reads).subspan(first_read), is_closed)) {
      relation.plan = with_barrier(relation.plan);
    }
    for (size_t i = 0; i < columns.size(); ++i) {
      relation.scope.add({"", columns[i].name, make_reference(relation.plan->output[i])});
    }
    return relation;
  }

  /// The USING columns come first, once each. Also gives the join's condition.
  Scope merge_using(const sql::Join& join, const Scope& left, const Scope& right,
                    ExprPtr& condition) const {
    Scope merged;
    Exprs terms;
    std::unordered_set<const Named*> sides;
    for (const sql::Name& name : join.using_columns) {
      locate_errors(name.offset, [&] {
        const Named* a = left.find("", name.text);
        const Named* b = right.find("", name.text);
        if (!a || !b) (a ? right : left).unknown_column("", name.text);
        if (!sides.insert(a).second) fail("USING names {} twice", name.text);
        sides.insert(b);
        build_.check_comparison(a->value->type, b->value->type);
        terms.push_back(build_.compare(Operator::Equal, a->value, b->value));
        if (join.kind == sql::JoinKind::Full) {
          merged.add({"", name.text, build_.coalesce({a->value, b->value})});
          merged.add({a->table, a->name, a->value, Named::Visibility::Qualified});
        } else {
          merged.add(join.kind == sql::JoinKind::Right ? *b : *a);
        }
      });
    }
    condition = make_predicate(Operator::And, std::move(terms));
    for (const Scope* side : {&left, &right}) {
      for (const Named& column : side->columns()) {
        Named copy = column;
        if (sides.contains(&column)) copy.visibility = Named::Visibility::Merged;
        merged.add(std::move(copy));
      }
    }
    return merged;
  }

  const sql::TableRef& from_;
  const Environment& environment_;
  Analysis& analysis_;
  ExprBuilder& build_;
};

}  // namespace

void join_scopes(Scope& left, const Scope& right) {
  for (const Named& column : right.columns()) {
    if (left.has_table(column.table)) {
      fail("Ambiguous table alias {}: give one of the two tables another alias", column.table);
    }
  }
  for (const Named& column : right.columns()) left.add(column);
}

PlanPtr make_generate(PlanPtr input, ExprPtr rows, bool outer, std::span<const sql::Name> names,
                      Analysis& analysis) {
  const std::span<const Field> fields = rows->type.element().fields();
  if (!names.empty() && names.size() != fields.size()) {
    fail_at(names[0].offset, "The table function gives {} column{}, but AS names {}", fields.size(),
            fields.size() == 1 ? "" : "s", names.size());
  }
  std::vector<Column> output = input->output;
  std::unordered_set<std::string> seen;
  for (size_t i = 0; i < fields.size(); ++i) {
    std::string name = names.empty() ? to_lower(fields[i].name) : names[i].text;
    if (!seen.insert(name).second) fail("Two columns of the table function are named {}", name);
    output.push_back(analysis.new_column(std::move(name), fields[i].type));
  }
  return make_plan({Generate{std::move(rows), outer}, {std::move(input)}, std::move(output)});
}

Relation bind_from(const sql::TableRef& from, const Environment& environment) {
  return locate_errors(from.offset, [&] {
    const Analysis::Step step(environment.analysis, Analysis::Step::ForQuery);
    environment.quote(from.alias);
    for (const sql::Name& name : from.column_aliases) environment.quote(name);
    return std::visit(FromBinder(from, environment), from.node);
  });
}

}  // namespace skep::plan
