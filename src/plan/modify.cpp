// Plans UPDATE, DELETE and MERGE as rows to delete and rows to insert.

#include <algorithm>
#include <numeric>

#include "catalog/catalog.h"
#include "common/error.h"
#include "plan/bind/expression_binder.h"
#include "plan/bind/table_writer.h"
#include "plan/rewrite/rewrite.h"

namespace skep::plan {
namespace {

using Action = sql::MergeClause::Action;

const Setting kCheckCardinality{"hive.merge.cardinality.check", SettingType::Boolean, "true",
                                "Fail a MERGE in which two source rows match one target row."};

/// The table that a statement changes.
class Target {
 public:
  Target(const sql::TableName& name, const std::string& alias, const Environment& environment)
      : environment_(environment),
        analysis_(environment.analysis),
        table_(analysis_.table(name, *environment.database)),
        writer_(table_, analysis_),
        relation_(bind_table(table_, alias.empty() ? name.name : alias, {}, environment)) {
    // A MERGE that only inserts needs no ids, just a column that is NULL for an unmatched row.
    const char* marker = catalog::is_fully_transactional(*table_) ? "row__id" : "input__file__name";
    const Named* id = relation_.scope.find("", marker);
    if (id->visibility != Named::Visibility::Virtual) {
      fail_at(name.offset, "{} has a column called {}; rename it", table_->qualified_name(),
              marker);
    }
    row_id_ = id->value;
  }

  const Relation& relation() const { return relation_; }
  const ExprPtr& row_id() const { return row_id_; }

  ExprBinder binder(std::string_view clause, const Scope& scope) const {
    return {environment_, {.name = clause, .scope = &scope, .subqueries = true}};
  }

  PlanPtr rows_where(const std::optional<sql::Expr>& where) const {
    if (!where) return relation_.plan;
    return make_filter(relation_.plan, binder("WHERE", relation_.scope).condition(*where));
  }

  Exprs old_values() const {
    Exprs values;
    for (const Named* column : relation_.scope.star("")) values.push_back(column->value);
    return values;
  }

  /// The columns that tell one stored row from all others.
  Exprs identity() const {
    Exprs columns = old_values();
    columns.erase(columns.begin(), columns.begin() + writer_.first_key());
    columns.insert(columns.begin(), row_id_);
    return columns;
  }

  Exprs updated_values(std::span<const sql::Assignment> assignments, const Scope& scope) const {
    std::vector<sql::Name> names;
    for (const sql::Assignment& assignment : assignments) names.push_back(assignment.column);
    const std::vector<size_t> positions = writer_.positions_of(names);
    Exprs values = old_values();
    for (size_t i = 0; i < names.size(); ++i) {
      const bool key = positions[i] >= writer_.first_key();
      if (key || std::ranges::count(table_->storage.bucket_columns, names[i].text) > 0) {
        fail_at(names[i].offset, "The {} column {} cannot be updated", key ? "partition" : "bucket",
                names[i].text);
      }
      values[positions[i]] = stored_value(assignments[i].value, positions[i], scope);
    }
    return values;
  }

  Exprs inserted_values(const sql::MergeClause& clause, const Scope& scope) const {
    std::vector<size_t> positions = writer_.positions_of(clause.columns);
    if (positions.empty()) {
      positions.resize(writer_.columns().size());
      std::iota(positions.begin(), positions.end(), 0);
    }
    if (positions.size() != clause.values.size()) {
      fail_at(clause.offset, "INSERT takes {} values here, not {}", positions.size(),
              clause.values.size());
    }
    Exprs values;
    for (const TargetColumn& column : writer_.columns()) values.push_back(column.default_value);
    for (size_t i = 0; i < positions.size(); ++i) {
      values[positions[i]] = stored_value(clause.values[i], positions[i], scope);
    }
    return values;
  }

  /// Deletes the `rows` for which `deleted` holds, and stores `values` where `inserted` does.
  Modification plan(const PlanPtr& rows, const ExprPtr& deleted, const ExprPtr& inserted,
                    const Exprs& values, const SpoolFunction& spool,
                    bool count_updates = false) const {
    const bool shared = spool && deleted && inserted;
    const PlanPtr source = shared ? stand_in_for(*rows) : rows;
    Modification modification{table_};
    if (deleted) {
      if (!catalog::is_fully_transactional(*table_)) {
        fail(
            "Only rows of an ORC table with 'transactional'='true' can be updated or deleted, but "
            "{} is {}. Rewrite its rows with INSERT OVERWRITE, or copy it with CREATE "
            "TRANSACTIONAL TABLE ... STORED AS ORC AS SELECT",
            table_->qualified_name(),
            catalog::is_transactional(*table_) ? "insert-only" : "not transactional");
      }
      Exprs columns = identity();
      std::vector<std::string> names{"row__id"};
      for (const Field& key : table_->partition_keys) {
        columns[names.size()] = writer_.key_text(columns[names.size()]);
        names.push_back(key.name);
      }
      modification.deletes = optimize(
          project(make_filter(source, deleted), columns, names, analysis_), analysis_.context);
    }
    if (inserted) {
      Write& write =
          modification.inserts.emplace(writer_.write(make_filter(source, inserted), values, {}));
      write.plan = optimize(write.plan, analysis_.context);
    }
    if (shared) {
      std::vector<PlanPtr*> readers{&modification.deletes, &modification.inserts->plan};
      if (count_updates) {
        modification.update_count =
            count_of(make_filter(source, make_predicate(Operator::And, {deleted, inserted})));
        readers.push_back(&modification.update_count);
      }
      share_source(rows, readers, spool, analysis_.context);
    }
    return modification;
  }

 private:
  PlanPtr count_of(const PlanPtr& rows) const {
    return optimize(make_plan({Aggregate{.calls = {analysis_.build.aggregate("count", {})}},
                               {rows},
                               {analysis_.new_column("rows", TypeKind::BigInt)}}),
                    analysis_.context);
  }

  ExprPtr stored_value(const sql::Expr& syntax, size_t position, const Scope& scope) const {
    const TargetColumn& column = writer_.columns()[position];
    if (syntax.kind == sql::ExprKind::Default) return column.default_value;
    return locate_errors(syntax.offset, [&] {
      return convert_for_column(binder("a new value", scope).bind(syntax), column.field, analysis_);
    });
  }

  const Environment& environment_;
  Analysis& analysis_;
  catalog::TablePtr table_;
  TableWriter writer_;
  Relation relation_;
  ExprPtr row_id_;
};

void check_clauses(std::span<const sql::MergeClause> clauses) {
  const sql::MergeClause* unconditional = nullptr;
  std::vector<Action> seen;
  for (const sql::MergeClause& clause : clauses) {
    if (std::ranges::count(seen, clause.action) > 0) {
      fail_at(clause.offset, "MERGE can have one UPDATE, one DELETE and one INSERT clause");
    }
    seen.push_back(clause.action);
    if (clause.action == Action::Insert) continue;
    if (unconditional) {
      fail_at(unconditional->offset,
              "The first of two WHEN MATCHED clauses needs an AND condition");
    }
    if (!clause.condition) unconditional = &clause;
  }
}

/// Adds to `rows` the number of them that have the same target row, and gives that column.
ExprPtr count_matches(PlanPtr& rows, const Target& target, Analysis& analysis) {
  const WindowCall count{.call = analysis.build.aggregate("count", {}),
                         .partition_by = target.identity()};
  Plan window{Window{{count}}, {rows}, rows->output};
  window.output.push_back(analysis.new_column("matches", TypeKind::BigInt));
  rows = make_plan(std::move(window));
  return make_reference(rows->output.back());
}

}  // namespace

Modification Analyzer::remove(const sql::Delete& deletion) const {
  Analysis analysis(context_);
  const Environment environment(analysis);
  const Target target(deletion.table, "", environment);
  return target.plan(target.rows_where(deletion.where), make_boolean(true), nullptr, {}, {});
}

Modification Analyzer::update(const sql::Update& update, const SpoolFunction& spool) const {
  Analysis analysis(context_);
  const Environment environment(analysis);
  const Target target(update.table, "", environment);
  const Exprs values = target.updated_values(update.assignments, target.relation().scope);
  const ExprPtr always = make_boolean(true);
  return target.plan(target.rows_where(update.where), always, always, values, spool);
}

Modification Analyzer::merge(const sql::Merge& merge, const SpoolFunction& spool) const {
  check_clauses(merge.clauses);
  Analysis analysis(context_);
  ExprBuilder& build = analysis.build;
  const CommonTables common_tables(merge.with, nullptr);
  Environment environment(analysis);
  environment.common_tables = &common_tables;
  const Target target(merge.table, merge.alias.text, environment);
  const Relation source = bind_from(*merge.source, environment);
  Scope both = target.relation().scope;
  locate_errors(merge.source->offset, [&] { join_scopes(both, source.scope); });

  const auto has = [&](Action action) {
    return std::ranges::count(merge.clauses, action, &sql::MergeClause::action) > 0;
  };
  PlanPtr rows =
      make_join(has(Action::Insert) ? Join::Kind::Right : Join::Kind::Inner, target.relation().plan,
                source.plan, target.binder("ON", both).condition(merge.on));
  const ExprPtr matched = make_predicate(Operator::IsNotNull, {target.row_id()});
  const bool deletes = has(Action::Update) || has(Action::Delete);

  const auto code = [](Action action) { return make_bigint(static_cast<int64_t>(action)); };
  Exprs arms;
  if (deletes && analysis.settings().boolean(kCheckCardinality)) {
    const ExprPtr repeated =
        make_predicate(Operator::Greater, {count_matches(rows, target, analysis), make_bigint(1)});
    arms = {make_predicate(Operator::And, {matched, repeated}),
            make_failure(TypeKind::BigInt,
                         "Cardinality violation in MERGE: more than one source row matches a row "
                         "of the target")};
  }
  Exprs updated;
  Exprs inserted;
  for (const sql::MergeClause& clause : merge.clauses) {
    Exprs terms{negate_if(clause.action == Action::Insert, matched)};
    if (clause.condition) terms.push_back(target.binder("WHEN", both).condition(*clause.condition));
    arms.insert(arms.end(), {make_predicate(Operator::And, terms), code(clause.action)});
    if (clause.action == Action::Update) updated = target.updated_values(clause.assignments, both);
    if (clause.action == Action::Insert) inserted = target.inserted_values(clause, both);
  }
  const Column action = analysis.new_column("action", TypeKind::BigInt);
  rows = make_extension(rows, {build.choose(arms)}, {&action, 1});
  const auto action_is_not = [&](Action other) {
    return make_predicate(Operator::NotEqual, {make_reference(action), code(other)});
  };

  Exprs values = updated.empty() ? inserted : updated;
  for (size_t i = 0; i < std::min(updated.size(), inserted.size()); ++i) {
    values[i] = build.choose({matched, updated[i], inserted[i]});
  }
  return target.plan(rows, deletes ? action_is_not(Action::Insert) : nullptr,
                     values.empty() ? nullptr : action_is_not(Action::Delete), values, spool,
                     has(Action::Delete) && has(Action::Insert));
}

}  // namespace skep::plan
