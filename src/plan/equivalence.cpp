#include "plan/equivalence.h"

#include <algorithm>
#include <unordered_map>

namespace skep::plan {
namespace {

/// Each `same` takes a part of the first plan, and the like part of the second.
class Matcher {
 public:
  bool same(const Plan& a, const Plan& b) {
    if (a.output.size() != b.output.size() || !same(a.inputs, b.inputs) || !same(a.node, b.node)) {
      return false;
    }
    return std::ranges::equal(a.output, b.output, [&](const Column& x, const Column& y) {
      return x.type == y.type && twins_.emplace(x.id, y.id).first->second == y.id;
    });
  }

 private:
  template <class... Kinds>
  bool same(const std::variant<Kinds...>& a, const std::variant<Kinds...>& b) {
    return a.index() == b.index() &&
           std::visit([&]<class Kind>(const Kind& x) { return same(x, std::get<Kind>(b)); }, a);
  }
  template <class Item>
  bool same(const std::vector<Item>& a, const std::vector<Item>& b) {
    return std::ranges::equal(a, b, [&](const Item& x, const Item& y) { return same(x, y); });
  }
  template <class Item>
  bool same(const std::shared_ptr<Item>& a, const std::shared_ptr<Item>& b) {
    return a && b ? same(*a, *b) : a == b;
  }

  bool same(ColumnId a, ColumnId b) { return twins_.contains(a) && twins_[a] == b; }
  bool same(const Expr& a, const Expr& b) {
    return a.type == b.type && same(a.node, b.node) && same(a.arguments, b.arguments);
  }
  bool same(const ColumnRef& a, const ColumnRef& b) { return same(a.id, b.id); }
  static bool same(const Constant& a, const Constant& b) { return a.value == b.value; }
  static bool same(Operator a, Operator b) { return a == b; }
  static bool same(const Call& a, const Call& b) {
    return a.function->name == b.function->name && a.function->deterministic;
  }
  bool same(const Subquery& a, const Subquery& b) {
    return a.kind == b.kind && a.comparison == b.comparison && same(a.plan, b.plan);
  }
  bool same(const AggregateCall& a, const AggregateCall& b) {
    const auto name = [](auto& call) { return call.function ? call.function->name : ""; };
    return name(a) == name(b) && a.distinct == b.distinct && same(a.arguments, b.arguments) &&
           same(a.filter, b.filter);
  }
  bool same(const SortKey& a, const SortKey& b) {
    return a.descending == b.descending && a.nulls_first == b.nulls_first &&
           same(a.expression, b.expression);
  }
  bool same(const FrameBound& a, const FrameBound& b) {
    return a.kind == b.kind && same(a.offset, b.offset);
  }
  bool same(const WindowCall& a, const WindowCall& b) {
    return a.kind == b.kind && a.ignore_nulls == b.ignore_nulls && a.range == b.range &&
           same(a.call, b.call) && same(a.partition_by, b.partition_by) &&
           same(a.order_by, b.order_by) && same(a.start, b.start) && same(a.end, b.end);
  }
  static bool same(const ScanColumn& a, const ScanColumn& b) {
    return a.kind == b.kind && a.index == b.index;
  }
  static bool same(const ScanPartition& a, const ScanPartition& b) {
    return !a.partition || a.partition->values == b.partition->values;
  }

  bool same(const Scan& a, const Scan& b) {
    // A query may override a table's properties in one use of it.
    return a.table->qualified_name() == b.table->qualified_name() &&
           a.table->parameters == b.table->parameters &&
           a.table->storage.serde_parameters == b.table->storage.serde_parameters && !a.sample &&
           !b.sample && !a.ranges && !b.ranges && a.buckets == b.buckets &&
           a.one_row_per_partition == b.one_row_per_partition && same(a.columns, b.columns) &&
           same(a.partitions, b.partitions);
  }
  static bool same(const Values& a, const Values& b) { return a.rows == b.rows; }
  static bool same(const Spool& a, const Spool& b) {
    return a.rows && a.rows == b.rows && a.columns == b.columns;
  }
  bool same(const Filter& a, const Filter& b) { return same(a.condition, b.condition); }
  bool same(const Project& a, const Project& b) { return same(a.expressions, b.expressions); }
  bool same(const Aggregate& a, const Aggregate& b) {
    return same(a.keys, b.keys) && same(a.calls, b.calls) && a.grouping_sets == b.grouping_sets;
  }
  bool same(const Window& a, const Window& b) { return same(a.calls, b.calls); }
  bool same(const Join& a, const Join& b) {
    return a.kind == b.kind && same(a.condition, b.condition);
  }
  static bool same(const SetOperation& a, const SetOperation& b) {
    return a.kind == b.kind && a.all == b.all;
  }
  bool same(const Sort& a, const Sort& b) { return a.total == b.total && same(a.keys, b.keys); }
  bool same(const Distribute& a, const Distribute& b) { return same(a.keys, b.keys); }
  static bool same(const Limit& a, const Limit& b) {
    return a.count == b.count && a.offset == b.offset;
  }
  bool same(const Generate& a, const Generate& b) {
    return a.outer == b.outer && same(a.rows, b.rows);
  }
  static bool same(const Transform&, const Transform&) { return false; }

  std::unordered_map<ColumnId, ColumnId> twins_;
};

}  // namespace

bool are_equivalent(const Plan& a, const Plan& b) { return Matcher().same(a, b); }

}  // namespace skep::plan
