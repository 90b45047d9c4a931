#pragma once

// Turns syntax trees into typed, pruned logical plans. Errors carry the offset of their place.

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "catalog/model.h"
#include "functions/function.h"
#include "plan/plan.h"
#include "sql/ast_query.h"

namespace skep::catalog {
class Catalog;
}
namespace skep::sql {
struct ParseOptions;
}

namespace skep::plan {

/// CREATE TEMPORARY MACRO. Check a new one with Analyzer::check_macro.
struct Macro {
  std::vector<Field> parameters;
  sql::Expr body;
};
using Macros = std::map<std::string, Macro, std::less<>>;

/// Is told what a statement reaches as it is bound, before any of it is read or computed, and
/// refuses by throwing. `view` is the innermost view whose query holds the use, or null.
class Observer {
 public:
  virtual ~Observer() = default;

  /// Looks up a table or a view that is read. `overrides` are those of FROM t ('key'='value').
  virtual catalog::TablePtr read(const std::string& database, const std::string& name,
                                 const Properties& overrides, const catalog::Table* view) = 0;
  /// Whether the user could read all of a table or a view that is read under a view.
  virtual bool may_select(const catalog::Table& table) = 0;
  /// A call of a macro or a scalar function.
  virtual void call(const std::string& name, const catalog::Table* view) = 0;
  virtual void run_script(const std::string& command) = 0;
};

/// What the analyzer needs of a session. What it refers to outlives the Analyzer.
struct AnalyzerContext {
  std::function<catalog::Catalog&()> catalog;  // Not called for a statement that names no table.
  functions::Context functions;
  const Macros& macros;
  Observer* observer = nullptr;
  /// Runs a plan of one column now, on the files that the statement will read. Gives nothing if
  /// they are large or not yet known. May be empty.
  std::function<std::optional<std::vector<Value>>(const PlanPtr&)> peek;
  /// Whether a materialized view's rows are what its query would give now. May be empty.
  std::function<bool(const catalog::Table&)> can_answer_from;
};

/// Rows bound for a table or a directory.
struct Write {
  catalog::TablePtr table;  // Null for INSERT ... DIRECTORY, whose columns are the plan's output.
  /// Of the leading partition keys, as the catalog holds them.
  std::vector<std::string> static_values;
  std::vector<std::string> dynamic_keys;  // The other partition keys.
  /// Outputs what engine::SinkTarget describes. It fails on a row that breaks a constraint.
  PlanPtr plan;
};

/// What UPDATE, DELETE or MERGE does to a transactional table. Either part may be absent.
struct Modification {
  catalog::TablePtr table;
  /// The rows to delete: ROW__ID, then each partition key as for a dynamic partition.
  PlanPtr deletes;
  std::optional<Write> inserts;  // Every partition key is dynamic.
  /// The number of updated rows, which are in both parts. Null if that is all of the smaller part.
  PlanPtr update_count;
};

/// Computes a plan once, as engine::Engine::spool does. Leave it empty for EXPLAIN: nothing runs
/// then, and a shared source is shown under each of its readers.
using SpoolFunction = std::function<PlanPtr(const PlanPtr&)>;

struct ViewDefinition {
  std::vector<Field> columns;
  /// The query with its stars expanded and its tables qualified.
  std::string expanded_text;
  std::vector<catalog::TablePtr> reads;  // Every table and view under it, at any depth.
  PlanPtr plan;                          // Not pruned, so not to be run.
};

/// Use one for each statement.
class Analyzer {
 public:
  explicit Analyzer(AnalyzerContext context) : context_(std::move(context)) {}

  const AnalyzerContext& context() const { return context_; }

  /// The tables and views that a query or a write reads, through views too, each once. It reads no
  /// partitions, so the caller can lock them and then analyze. Unknown names are left out.
  std::vector<catalog::TablePtr> tables_read(const sql::Query& query) const;
  std::vector<catalog::TablePtr> tables_read(const sql::Insert& insert) const;
  std::vector<catalog::TablePtr> tables_read(const sql::Update& update) const;
  std::vector<catalog::TablePtr> tables_read(const sql::Delete& deletion) const;
  std::vector<catalog::TablePtr> tables_read(const sql::Merge& merge) const;

  /// The output's names are the result's header.
  PlanPtr query(const sql::Query& query) const;

  /// One Write for each branch, in order. It refuses views and two writes to one partition.
  std::vector<Write> insert(const sql::Insert& insert, const SpoolFunction& spool) const;

  /// For CREATE TABLE ... AS and materialized views: the output's names are distinct, and they and
  /// the types are fit for a table's columns.
  PlanPtr table_source(const sql::Query& query) const;
  /// Fills a table, which need not be in the catalog yet, from `rows`: its columns, then its
  /// partition keys, which are all dynamic. They are matched by name or, failing that, by position.
  Write write_into(const catalog::TablePtr& table, const PlanPtr& rows) const;

  /// The table is fully transactional, unless a MERGE only inserts.
  Modification update(const sql::Update& update, const SpoolFunction& spool) const;
  Modification remove(const sql::Delete& deletion) const;
  Modification merge(const sql::Merge& merge, const SpoolFunction& spool) const;

  /// `text` is the bytes from query.offset to query.end. `column_names` are those written after
  /// the view's name, if any. A view's rows are matched to its stored columns by position.
  ViewDefinition view(const sql::Query& query, std::string_view text,
                      std::span<const sql::Name> column_names = {}) const;

  /// Binds an expression with no subquery, aggregate or window. ColumnId i is `columns[i]`. With
  /// `type`, the result is converted as a value stored into such a column would be.
  ExprPtr expression(const sql::Expr& expression, std::span<const Field> columns,
                     const std::optional<Type>& type = {}) const;
  /// As `expression`, but it must be BOOLEAN.
  ExprPtr condition(const sql::Expr& expression, std::span<const Field> columns) const;
  /// Fails on a body that does not bind, and on a repeated or unused parameter.
  void check_macro(const Macro& macro) const;

  /// A partition value as the catalog holds it: `01` for an INT key is `1`. Fails if it does not
  /// fit the key's type.
  std::string normalize_partition_value(const Field& key, std::string_view text) const;
  /// A partition's values in the types of the keys; the default partition is NULL, unless the
  /// key is text.
  std::vector<Value> partition_values(const catalog::Table& table,
                                      std::span<const std::string> values) const;

 private:
  AnalyzerContext context_;
};

/// Computes an expression with no subquery for one row, in which ColumnId i is `row[i]`.
Value evaluate(const Expr& expression, std::span<const Value> row = {});

/// The lines of EXPLAIN: the plan as a tree, with the partitions that each scan will read.
std::vector<std::string> explain(const Plan& plan);

/// How the session's settings say that HiveQL is to be parsed (hive.support.quoted.identifiers).
sql::ParseOptions parse_options(const Settings& settings);

}  // namespace skep::plan
