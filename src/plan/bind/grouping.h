#pragma once

#include <optional>

#include "plan/bind/binder.h"

namespace skep::plan {

/// The GROUP BY and the aggregates of one SELECT. Its later clauses are first bound over the
/// columns of FROM, and then lifted onto the output of the aggregation.
class Grouping {
 public:
  Grouping(Analysis& analysis, PlanPtr input);

  /// `bind_key` binds one key of the clause.
  void set_keys(const sql::GroupBy& group_by,
                const std::function<ExprPtr(const sql::Expr&)>& bind_key);
  /// Groups by a value that is already bound, as DISTINCT does for HAVING.
  void add_key(const ExprPtr& key) { add_key(key, false); }
  /// Remembers how a key was written. `syntax` must outlive this.
  void note_key_syntax(const sql::Expr& syntax);
  /// Whether it repeats a computed key, so that its names are columns and not aliases.
  bool is_written_as_key(const sql::Expr& syntax) const;
  /// Makes all rows one group if there are no keys, as HAVING does.
  void require() { required_ = true; }
  bool is_active() const { return required_ || !calls_.empty(); }

  /// These three give expressions over the aggregation's output.
  ExprPtr add(AggregateCall call);
  ExprPtr grouping_id() const;
  ExprPtr grouping_bits(const Exprs& keys) const;

  /// The column's value, remembered with its place in case it turns out not to be grouped.
  ExprPtr note_use(const Named& column, size_t offset);
  /// Whether the rows are grouped, and no key uses this column.
  bool hides(const ExprPtr& column) const;
  /// Whether the rows are not grouped, or this column is a whole key.
  bool keeps(const ExprPtr& column) const;

  /// Fails on a column that is neither in a key nor under an aggregate.
  ExprPtr lift(const ExprPtr& expression) const;
  PlanPtr plan() const;

 private:
  struct Use {
    ExprPtr value;
    std::string name;
    size_t offset;
  };

  size_t add_key(const ExprPtr& key, bool keep_repeats);
  void add_set(std::vector<size_t> set);
  /// For `a AND b AND c` where `a AND b` is a key, and so for OR and `||`. Otherwise null.
  ExprPtr lift_chain(const ExprPtr& chain) const;

  Analysis& analysis_;
  PlanPtr input_;
  ColumnSet input_columns_;
  bool required_ = false;
  Exprs keys_;
  std::vector<const sql::Expr*> computed_key_syntax_;
  ExprIndex key_positions_;
  ColumnSet key_references_;
  std::vector<Column> key_columns_;
  std::vector<std::vector<size_t>> sets_;
  std::optional<Column> id_column_;
  std::vector<AggregateCall> calls_;
  ExprIndex call_positions_;
  std::vector<Column> call_columns_;
  std::vector<Use> uses_;
};

}  // namespace skep::plan
