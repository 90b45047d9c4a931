#pragma once

// The logical plan: a tree of immutable nodes that the analyzer builds and the engine lowers.

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "catalog/model.h"
#include "plan/expression.h"

namespace skep::plan {

struct Column {
  ColumnId id = 0;
  std::string name;  // For EXPLAIN and for the header of a result.
  Type type;
};

struct ScanColumn {
  enum class Kind {
    Data,         // `index` is into the table's columns.
    Partition,    // `index` is into its partition keys.
    FileName,     // INPUT__FILE__NAME
    BlockOffset,  // BLOCK__OFFSET__INSIDE__FILE
    RowId,        // ROW__ID
  };
  Kind kind = Kind::Data;
  size_t index = 0;
};

/// A partition that survived pruning or, with a null `partition`, a whole unpartitioned table.
struct ScanPartition {
  catalog::PartitionPtr partition;
  std::vector<Value> values;  // In the types of the partition keys.
};

/// TABLESAMPLE by size. Sampling by bucket is a Filter, with Scan::buckets where files allow.
struct Sample {
  enum class Unit { Percent, Bytes, Rows };
  Unit unit = Unit::Percent;
  double amount = 0;
};

/// The rows of a file that start from byte `begin` up to byte `end`.
struct FileRange {
  std::string path;
  uint64_t begin = 0;
  uint64_t end = 0;
};

/// Reads a table. `columns[i]` is the source of output column i.
struct Scan {
  catalog::TablePtr table;
  std::vector<ScanColumn> columns;
  std::vector<ScanPartition> partitions;
  std::optional<std::vector<int>> buckets;  // If given, only these buckets' files can match.
  std::optional<Sample> sample;
  /// Only partition columns are read and duplicates do not matter: one row for each partition that
  /// has any.
  bool one_row_per_partition = false;
  /// If given, only these parts of the partitions' files are read: one task's share.
  std::optional<std::vector<FileRange>> ranges;
  bool broadcast = false;  // A hint asks that these rows be sent to every task of their join.
};

/// Literal rows. One row of no columns is the input of a SELECT without FROM; no rows is an empty
/// relation.
struct Values {
  std::vector<std::vector<Value>> rows;
};

/// Rows that are already computed (see engine/spool.h).
class SpooledRows;
struct Spool {
  std::shared_ptr<SpooledRows> rows;
  std::vector<size_t> columns;  // The spooled column behind each output column.
};

/// Outputs its input's columns, as do Sort, Distribute and Limit.
struct Filter {
  ExprPtr condition;
};

/// Output column i is `expressions[i]`. A column that is passed on as it is may keep its id.
struct Project {
  std::vector<ExprPtr> expressions;
};

struct AggregateCall {
  std::shared_ptr<const functions::BoundAggregate> function;  // count(*) has no arguments.
  std::vector<ExprPtr> arguments;
  bool distinct = false;
  ExprPtr filter;  // May be null.
  OriginPtr origin;
};

/// Outputs the keys, then the calls, then with grouping sets the BIGINT GROUPING__ID, whose lowest
/// bit is set when the last key is left out. All have new ids. With no calls it is DISTINCT.
struct Aggregate {
  std::vector<ColumnId> keys;
  std::vector<AggregateCall> calls;
  std::vector<std::vector<size_t>> grouping_sets;  // Indexes into `keys`; empty for plain GROUP BY.
};

struct SortKey {
  ExprPtr expression;
  bool descending = false;
  bool nulls_first = false;
};

struct FrameBound {
  enum class Kind { UnboundedPreceding, Preceding, CurrentRow, Following, UnboundedFollowing };
  Kind kind = Kind::CurrentRow;
  /// For Preceding and Following. In a ROWS frame a BIGINT constant; in a RANGE frame a constant of
  /// the type of the one sort key, added to or taken from its stored form.
  ExprPtr offset;
};

struct WindowCall {
  enum class Kind {
    Aggregate,
    RowNumber,
    Rank,
    DenseRank,
    PercentRank,
    CumeDist,
    Ntile,  // Arguments: the BIGINT count.
    Lead,   // Arguments: the value, a BIGINT offset and a default of the value's type. Also Lag.
    Lag,
    FirstValue,
    LastValue,
  };
  Kind kind = Kind::Aggregate;
  AggregateCall call;  // `function` is null for the other kinds.
  bool ignore_nulls = false;
  std::vector<ExprPtr> partition_by;
  std::vector<SortKey> order_by;
  bool range = false;
  FrameBound start{FrameBound::Kind::UnboundedPreceding};
  FrameBound end{FrameBound::Kind::UnboundedFollowing};
};

/// Outputs its input's columns, then one for each call.
struct Window {
  std::vector<WindowCall> calls;
};

/// Outputs the left input's columns, then the right's unless it is Semi or Anti.
struct Join {
  enum class Kind { Inner, Left, Right, Full, Semi, Anti };
  Kind kind = Kind::Inner;
  ExprPtr condition;  // Null for a cross join.
};

/// Two or more inputs whose columns have the output's types, by position. The output has new ids.
struct SetOperation {
  enum class Kind { Union, Intersect, Except };
  Kind kind = Kind::Union;
  bool all = true;
};

/// ORDER BY, or with `total` false SORT BY: in order within each output file or script.
struct Sort {
  std::vector<SortKey> keys;
  bool total = true;
};

/// DISTRIBUTE BY: rows with equal keys reach the same output file or script.
struct Distribute {
  std::vector<ExprPtr> keys;
};

struct Limit {
  uint64_t count = 0;
  uint64_t offset = 0;
};

/// A table function. Outputs its input's columns, then the fields of each element of `rows`, an
/// ARRAY<STRUCT<...>>. With `outer`, a NULL or empty array gives one row of NULL fields.
struct Generate {
  ExprPtr rows;
  bool outer = false;
};

/// Pipes its input's columns through a shell command. Each descriptor has the columns and the row
/// format of one direction; the output has new ids.
struct Transform {
  std::string command;
  catalog::StorageDescriptor to_script;
  catalog::StorageDescriptor from_script;
};

struct Plan {
  std::variant<Scan, Values, Spool, Filter, Project, Aggregate, Window, Join, SetOperation, Sort,
               Distribute, Limit, Generate, Transform>
      node;
  std::vector<PlanPtr> inputs;
  std::vector<Column> output;

  template <class Node>
  const Node* as() const {
    return std::get_if<Node>(&node);
  }
};

}  // namespace skep::plan
