#pragma once

// What the parts of the binder share. Binding gives a plan that is typed but not yet pruned.

#include <map>
#include <span>
#include <string>
#include <vector>

#include "plan/analyzer.h"
#include "plan/bind/scope.h"
#include "plan/typing.h"

namespace skep::plan {

/// The changes that turn a view's text into its expanded text, by offset.
struct TextEdit {
  size_t end = 0;
  std::string text;
};
using TextEdits = std::map<size_t, TextEdit>;

/// The state of binding one statement.
class Analysis {
 public:
  explicit Analysis(const AnalyzerContext& session) : context(session), build(session.functions) {}

  const Settings& settings() const { return context.functions.settings; }
  Column new_column(std::string name, Type type) {
    return {next_id_++, std::move(name), std::move(type)};
  }
  /// For building on a plan from another analysis.
  void avoid_ids_of(const Plan& plan);
  /// Fails, with the nearest name, if there is none. `database` is for a name that has none.
  catalog::TablePtr table(const sql::TableName& name, const std::string& database) const;
  /// As `table`, for one that is read: the observer may refuse it.
  catalog::TablePtr source(const sql::NamedTable& named, const std::string& database) const;
  /// The innermost view whose query is being bound, or null.
  const catalog::Table* view() const { return open_views.empty() ? nullptr : open_views.back(); }

  /// Counts one step of binding while it lives. Views, macros and common table expressions can nest
  /// and multiply past anything that the parser sees.
  class Step {
   public:
    enum Weight : size_t { ForExpression = 1, ForQuery = 12 };
    Step(Analysis& analysis, Weight weight);
    Step(const Step&) = delete;
    Step& operator=(const Step&) = delete;
    ~Step() { analysis_.depth_ -= weight_; }

   private:
    Analysis& analysis_;
    Weight weight_;
  };

  const AnalyzerContext& context;
  ExprBuilder build;
  std::vector<catalog::TablePtr> reads;
  std::vector<const catalog::Table*> open_views;
  std::vector<const sql::CommonTable*> open_common_tables;
  const Relation* shared_source = nullptr;  // Of a multi-insert.

 private:
  ColumnId next_id_ = 0;
  size_t depth_ = 0;
  size_t expressions_ = 0;
  size_t queries_ = 0;
};

struct CommonTables {
  /// Fails on a repeated name.
  CommonTables(std::span<const sql::CommonTable> with, const CommonTables* enclosing);

  std::unordered_map<std::string_view, const sql::CommonTable*> by_name;
  const CommonTables* parent;
};

class ExprBinder;

/// Where in a statement a query stands.
struct Environment {
  explicit Environment(Analysis& state)
      : analysis(state), database(&state.context.functions.database) {}

  /// Records a change for a view's expanded text.
  void edit(size_t offset, size_t end, std::string text) const {
    if (edits) (*edits)[offset] = {end, std::move(text)};
  }
  void quote(const sql::Name& name) const;
  void expand(const sql::Expr& syntax, std::span<const Named* const> columns) const;

  /// The function that a call names. Null for any other expression, a macro or an unknown name.
  const functions::FunctionInfo* function(const sql::Expr& syntax) const;
  bool calls(const sql::Expr& syntax, functions::FunctionKind kind) const;

  Analysis& analysis;
  const std::string* database;
  const CommonTables* common_tables = nullptr;
  ExprBinder* outer = nullptr;  // Of the expression that holds this subquery.
  bool sees_outer = false;      // Hive lets only some clauses use the enclosing query's columns.
  TextEdits* edits = nullptr;
};

/// A column that INSERT fills, for DEFAULT and for the types of VALUES.
struct TargetColumn {
  Field field;
  ExprPtr default_value;
};
using Targets = std::span<const TargetColumn>;

/// The scope lists the plan's output. A column that a star gave keeps its table.
Relation bind_query(const sql::Query& query, const Environment& environment, Targets targets = {});
Relation bind_select(const sql::Query& query, const sql::Select& select,
                     const Environment& environment, Targets targets);
Relation bind_from(const sql::TableRef& from, const Environment& environment);
Relation bind_table(const catalog::TablePtr& table, const std::string& alias,
                    const std::optional<sql::Sample>& sample, const Environment& environment);
/// Adds `right`'s names to `left`. Fails on a repeated table alias.
void join_scopes(Scope& left, const Scope& right);

/// A Generate over `input`. `names`, if any, are for the new columns.
PlanPtr make_generate(PlanPtr input, ExprPtr rows, bool outer, std::span<const sql::Name> names,
                      Analysis& analysis);
/// Pipes the columns of `input` through a script.
PlanPtr bind_transform(const sql::Transform& transform, const PlanPtr& input, Analysis& analysis);

/// Computes `values`, named by `names`. Columns of the input that are passed on keep their ids.
PlanPtr project(const PlanPtr& input, Exprs values, std::span<const std::string> names,
                Analysis& analysis);
PlanPtr cast_columns(const PlanPtr& input, std::span<const Type> types, Analysis& analysis);

/// Converts a value as storing it in the column does.
ExprPtr convert_for_column(const ExprPtr& value, const Field& column, Analysis& analysis);

}  // namespace skep::plan
