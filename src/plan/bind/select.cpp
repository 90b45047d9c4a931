// Binds one SELECT, clause by clause.

#include <algorithm>

#include "common/error.h"
#include "common/regex.h"
#include "plan/bind/grouping.h"
#include "plan/bind/ordering.h"
#include "plan/bind/windows.h"
#include "plan/hints.h"
#include "sql/parser.h"

namespace skep::plan {
namespace {

using sql::ExprKind;

const Setting kAliasPrefix{"hive.autogen.columnalias.prefix.label", SettingType::Text, "_c",
                           "What the name of a column without an alias starts with."};

PlanPtr make_distinct(PlanPtr input, Analysis& analysis) {
  Aggregate distinct;
  std::vector<Column> output;
  for (const Column& column : input->output) {
    distinct.keys.push_back(column.id);
    output.push_back(analysis.new_column(column.name, column.type));
  }
  return make_plan({std::move(distinct), {std::move(input)}, std::move(output)});
}

/// `CAST(x AS type)`, `type(x)` or `+x`.
bool is_conversion(const sql::Expr& syntax) {
  static constexpr std::string_view kFunctions[] = {"positive", "boolean", "tinyint", "smallint",
                                                    "int",      "bigint",  "float",   "double",
                                                    "string",   "binary",  "date",    "timestamp"};
  return syntax.args.size() == 1 &&
         (syntax.kind == ExprKind::Cast ||
          (syntax.kind == ExprKind::Call && std::ranges::count(kFunctions, syntax.text) > 0));
}

class SelectBinder {
 public:
  SelectBinder(const sql::Query& query, const sql::Select& select, const Environment& environment,
               Relation source, bool reads_table)
      : query_(query),
        select_(select),
        environment_(environment),
        uncorrelated_(environment),
        analysis_(environment.analysis),
        scope_(std::move(source.scope)),
        grouping_(analysis_, std::move(source.plan)),
        windows_(analysis_, select.windows, aliases_),
        reads_table_(reads_table) {
    uncorrelated_.sees_outer = false;
  }

  Relation bind(Targets targets) {
    for (const sql::SelectItem& item : select_.items) list_item(item);
    name_other_items();
    const bool generates = !select_.transform && items_.size() == 1 && items_[0].syntax &&
                           environment_.calls(*items_[0].syntax, functions::FunctionKind::Table);
    if (select_.group_by) {
      if (generates) {
        fail_at(
            select_.group_by->offset,
            "GROUP BY cannot be used with a table function in the select list; use LATERAL VIEW");
      }
      grouping_.set_keys(*select_.group_by, [&](const sql::Expr& key) { return bind_key(key); });
    }
    bind_items(generates, targets);
    if (reads_table_ && !select_.distinct && !grouping_.is_active() && windows_.empty()) {
      name_casts();
    }
    if (select_.having) bind_having(*select_.having);
    if (select_.qualify) qualify_ = late_binder("QUALIFY").condition(*select_.qualify);
    return generates || select_.transform ? finish_with_new_rows() : finish();
  }

 private:
  struct Item {
    const sql::Expr* syntax = nullptr;  // Null for a column that a star gave.
    size_t offset = 0;
    Named named;
    bool aliased = false;
    std::string numbered_name;  // `_c0`, for a cast that has taken its column's name.
  };

  ExprBinder late_binder(std::string_view clause) {
    return {uncorrelated_, {clause, &scope_, &aliases_, &grouping_, &windows_, true}};
  }

  bool is_column_pattern(const sql::Expr& syntax) const {
    const auto is_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
    const bool names_column =
        syntax.kind == ExprKind::Column ||
        (syntax.kind == ExprKind::Field && syntax.args[0].kind == ExprKind::Column &&
         scope_.has_table(syntax.args[0].text));
    return syntax.quoted && names_column && !std::ranges::all_of(syntax.text, is_word) &&
           parse_options(analysis_.settings()).quoting == sql::Quoting::None;
  }

  std::vector<const Named*> matching_columns(const sql::Expr& syntax) const {
    if (syntax.kind == ExprKind::Star) {
      if (!select_.from) fail("* needs a FROM clause");
      return scope_.star(syntax.text);
    }
    std::vector<const Named*> columns = scope_.star(syntax.args.empty() ? "" : syntax.args[0].text);
    Regex pattern(syntax.text, {.ignore_case = true});
    std::erase_if(columns, [&](const Named* column) { return !pattern.matches(column->name); });
    if (columns.empty()) fail("No column matches `{}`", syntax.text);
    return columns;
  }

  void list_item(const sql::SelectItem& item) {
    const sql::Expr& syntax = item.expr;
    if (syntax.kind == ExprKind::Star || is_column_pattern(syntax)) {
      if (!item.aliases.empty()) {
        fail_at(item.aliases[0].offset, "Several columns cannot share one alias");
      }
      const auto columns = locate_errors(syntax.offset, [&] { return matching_columns(syntax); });
      environment_.expand(syntax, columns);
      for (const Named* column : columns) {
        items_.push_back({nullptr, syntax.offset, {column->table, column->name, column->value}});
      }
      return;
    }
    Item listed{.syntax = &syntax, .offset = syntax.offset, .aliased = !item.aliases.empty()};
    for (const sql::Name& alias : item.aliases) environment_.quote(alias);
    if (item.aliases.size() > 1 && !environment_.calls(syntax, functions::FunctionKind::Table)) {
      fail_at(item.aliases[1].offset, "Only a table function can have several aliases");
    }
    if (listed.aliased) {
      listed.named.name = item.aliases[0].text;
    } else if (syntax.kind == ExprKind::Column || syntax.kind == ExprKind::Field) {
      listed.named.name = syntax.text;
    }
    items_.push_back(std::move(listed));
  }

  void name_other_items() {
    std::unordered_set<std::string> taken;
    for (const Item& item : items_) taken.insert(item.named.name);
    const std::string prefix = to_lower(analysis_.settings().text(kAliasPrefix));
    size_t written = 0;
    for (size_t i = 0; i < items_.size(); ++i) {
      std::string& name = items_[i].named.name;
      if (!name.empty()) continue;
      while (&select_.items[written].expr != items_[i].syntax) ++written;
      // A star counts once, but a view is stored with its stars written out.
      const std::string plain = fmt::format("{}{}", prefix, environment_.edits ? i : written);
      name = plain;
      for (size_t n = 1; taken.contains(name); ++n) name = fmt::format("{}_{}", plain, n);
    }
  }

  /// In a plain query of one table, a cast of a column has the column's name, if that is free.
  void name_casts() {
    std::unordered_set<std::string> taken;
    for (const Item& item : items_) taken.insert(item.named.name);
    for (Item& item : items_) {
      if (!item.syntax || item.aliased || !is_conversion(*item.syntax)) continue;
      const sql::Expr& operand = item.syntax->args[0];
      const bool qualified =
          operand.kind == ExprKind::Field && operand.args[0].kind == ExprKind::Column;
      if ((qualified || operand.kind == ExprKind::Column) &&
          scope_.find(qualified ? operand.args[0].text : "", operand.text) &&
          taken.insert(operand.text).second) {
        item.numbered_name = std::exchange(item.named.name, operand.text);
      }
    }
  }

  void bind_having(const sql::Expr& condition) {
    if (select_.distinct && !grouping_.is_active() && windows_.empty() && !select_.transform) {
      for (const Item& item : items_) {
        grouping_.add_key(item.named.value);
        if (item.syntax) grouping_.note_key_syntax(*item.syntax);
      }
    }
    grouping_.require();
    having_ = ExprBinder(environment_, {"HAVING", &scope_, &aliases_, &grouping_, nullptr, true})
                  .condition(condition);
    if (windows_.is_used_by(having_)) {
      fail_at(condition.offset, "HAVING cannot use the result of a window function; use QUALIFY");
    }
  }

  ExprPtr bind_key(const sql::Expr& key) {
    ExprBinder binder(uncorrelated_, {"GROUP BY", &scope_});
    const auto position = position_alias(key, items_.size(), "GROUP BY", analysis_.settings());
    const sql::Expr* syntax = position ? items_[*position].syntax : &key;
    if (!syntax) return items_[*position].named.value;
    grouping_.note_key_syntax(*syntax);
    return binder.bind(*syntax);
  }

  void bind_items(bool generates, Targets targets) {
    ExprBinder binder(uncorrelated_,
                      {"the select list", &scope_, nullptr, &grouping_, &windows_, true});
    for (size_t i = 0; i < items_.size(); ++i) {
      const sql::Expr* syntax = items_[i].syntax;
      Named& named = items_[i].named;
      if (!syntax) {
        named.value = binder.use(named, items_[i].offset);
      } else if (generates) {
        named.value = binder.table_function(*syntax);
      } else if (syntax->kind == ExprKind::Default && i < targets.size()) {
        named.value = targets[i].default_value;
      } else {
        named.value = binder.bind(*syntax);
      }
      if (items_[i].aliased) aliases_.add(named);
    }
  }

  /// The table through which ORDER BY and its like may name an item.
  std::string qualifier(const Item& item) const {
    if (!item.syntax || item.aliased) return item.named.table;
    const sql::Expr& syntax = *item.syntax;
    const auto is_other = [&](const Named& column) {
      return !ExprEqual{}(column.value, item.named.value);
    };
    const Named* column = nullptr;
    if (syntax.kind == ExprKind::Column) {
      column = scope_.find("", syntax.text, is_other);
    } else if (syntax.kind == ExprKind::Field && syntax.args[0].kind == ExprKind::Column) {
      column = scope_.find(syntax.args[0].text, syntax.text, is_other);
    }
    return column ? column->table : "";
  }

  /// Computes the items, and then `extra`, after grouping and windows.
  PlanPtr compute(const Exprs& extra) {
    PlanPtr plan = grouping_.plan();
    if (having_) plan = make_filter(plan, grouping_.lift(having_));
    plan = windows_.plan(plan, grouping_);
    if (qualify_) plan = make_filter(plan, grouping_.lift(qualify_));
    Exprs values;
    std::vector<std::string> names;
    for (const Item& item : items_) {
      values.push_back(
          locate_errors(item.offset, [&] { return grouping_.lift(item.named.value); }));
      names.push_back(item.named.name);
    }
    for (const ExprPtr& value : extra) values.push_back(grouping_.lift(value));
    names.resize(values.size(), "sort_key");
    return project(plan, std::move(values), names, analysis_);
  }

  /// For a table function or a script, whose output is all that later clauses see.
  Relation finish_with_new_rows() {
    PlanPtr plan = compute({});
    if (select_.transform) {
      plan = bind_transform(*select_.transform, plan, analysis_);
    } else {
      plan = locate_errors(items_[0].offset, [&] {
        return make_generate(plan->inputs[0], plan->as<Project>()->expressions[0], false,
                             select_.items[0].aliases, analysis_);
      });
      const size_t first = plan->inputs[0]->output.size();
      plan = make_selection(plan, {plan->output.begin() + first, plan->output.end()});
    }
    if (select_.distinct) plan = make_distinct(plan, analysis_);
    Scope output(*plan, "");
    return {Ordering(query_, output, environment_).plan(plan), std::move(output)};
  }

  Relation finish() {
    // The sort keys are bound first, over stand-ins for the columns that `compute` will give.
    Exprs stand_ins;
    ExprIndex positions;
    const auto stand_in = [&](const ExprPtr& value) {
      positions.emplace(value, stand_ins.size());
      stand_ins.push_back(make_reference(analysis_.new_column("", value->type)));
      return is_pure(value) ? stand_ins[positions.at(value)] : stand_ins.back();
    };
    Scope output;
    for (const Item& item : items_) {
      output.add({qualifier(item), item.named.name, stand_in(item.named.value)});
    }
    Exprs extra;
    Ordering ordering(query_, output, environment_, [&](const sql::Expr& syntax) {
      const ExprPtr key = late_binder("ORDER BY").bind(syntax);
      if (!select_.distinct && !positions.contains(key)) {
        extra.push_back(key);
        return stand_in(key);
      }
      return replace(key, [&](const ExprPtr& node) -> ExprPtr {
        if (constant_of(node)) return node;
        if (positions.contains(node)) return stand_ins[positions.at(node)];
        if (!node->as<ColumnRef>()) return nullptr;
        fail_at(syntax.offset, "With SELECT DISTINCT, a sort key must be in the select list");
      });
    });

    PlanPtr plan = compute(extra);
    if (select_.distinct) plan = make_distinct(plan, analysis_);
    Substitution columns;
    for (size_t i = 0; i < stand_ins.size(); ++i) {
      columns[stand_ins[i]->as<ColumnRef>()->id] = make_reference(plan->output[i]);
    }
    ordering.rewrite_keys([&](const ExprPtr& key) { return substitute(key, columns); });
    plan = ordering.plan(plan);
    if (!extra.empty()) {
      plan = make_selection(plan, {plan->output.begin(), plan->output.begin() + items_.size()});
    }
    Relation result{plan};
    for (size_t i = 0; i < items_.size(); ++i) {
      const Named& item = items_[i].named;
      result.scope.add({item.table, item.name, make_reference(plan->output[i])});
    }
    for (size_t i = 0; i < items_.size(); ++i) {
      if (items_[i].numbered_name.empty()) continue;
      result.scope.add({"", items_[i].numbered_name, make_reference(plan->output[i]),
                        Named::Visibility::Virtual});
    }
    return result;
  }

  const sql::Query& query_;
  const sql::Select& select_;
  const Environment& environment_;
  Environment uncorrelated_;
  Analysis& analysis_;
  Scope scope_;
  Grouping grouping_;
  Scope aliases_;
  Windows windows_;
  std::vector<Item> items_;
  bool reads_table_;  // FROM is one stored table.
  ExprPtr having_;
  ExprPtr qualify_;
};

}  // namespace

Relation bind_select(const sql::Query& query, const sql::Select& select,
                     const Environment& environment, Targets targets) {
  Relation source =
      select.from ? bind_from(*select.from, environment) : Relation{make_single_row()};
  const bool reads_table = source.plan->as<Scan>() != nullptr;
  source.plan = apply_hints(source, select.hints);
  if (select.where) {
    ExprBinder binder(environment, {.name = "WHERE", .scope = &source.scope, .subqueries = true});
    source.plan = make_filter(source.plan, binder.condition(*select.where));
  }
  return std::make_unique<SelectBinder>(query, select, environment, std::move(source), reads_table)
      ->bind(targets);
}

}  // namespace skep::plan
