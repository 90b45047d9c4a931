#include "engine/final_rows.h"
#include "engine/lowering.h"

namespace skep::engine {
namespace {

/// For an outer table function: a NULL or empty array becomes an array of one NULL.
class NeverEmptyKernel final : public functions::ScalarKernel {
 public:
  void run(const Batch& arguments, ColumnWriter& result) override {
    const ColumnView& lists = arguments.columns[0];
    for (size_t row = 0; row < arguments.rows; ++row) {
      if (lists.is_null(row) || lists.get<ListEntry>(row).length == 0) {
        result.child(0).set_null(result.set_list(row, 1));
      } else {
        result.copy(row, lists, row);
      }
    }
  }
};

ScalarCall never_empty(const Type& type) {
  return {std::make_shared<functions::BoundScalar>(functions::BoundScalar{
      .name = "never empty",
      .parameters = {type},
      .result = type,
      .make_kernel = [] { return std::make_unique<NeverEmptyKernel>(); },
  })};
}

/// Every row shares one copy of the list's elements.
class SharedListKernel final : public functions::ScalarKernel {
 public:
  explicit SharedListKernel(plan::ExprPtr list) : list_(std::move(list)) {}

  void run(const Batch& arguments, ColumnWriter& result) override {
    if (arguments.rows == 0) return;
    result.set_value(0, list_->as<plan::Constant>()->value);
    auto* entries = result.slots<ListEntry>();
    std::fill(entries + 1, entries + arguments.rows, entries[0]);
  }

 private:
  plan::ExprPtr list_;
};

/// The argument of `explode`, whose elements need no copy to become rows; else `rows` itself.
plan::ExprPtr exploded_list(const plan::ExprPtr& rows) {
  const auto* call = rows->as<plan::Call>();
  return call && call->function->name == "explode" ? rows->arguments[0] : rows;
}

bool is_long_constant(const plan::Expr& list) {
  const auto* constant = list.as<plan::Constant>();
  return constant && !constant->value.is_null() && constant->value.items().size() > kBatchRows;
}

/// DuckDB would hold such a constant as a tree of values, and copy it many times while it plans,
/// when it cannot be cancelled. The call is not said to be deterministic, so it is not folded.
ScalarCall long_constant(const plan::ExprPtr& list) {
  return {std::make_shared<functions::BoundScalar>(functions::BoundScalar{
      .name = "long constant",
      .result = list->type,
      .deterministic = false,
      .make_kernel = [list] { return std::make_unique<SharedListKernel>(list); },
  })};
}

}  // namespace

Lowering::Query Lowering::generate(const plan::Generate& node, const plan::Plan& plan) {
  if (has_final_rows(node)) {
    return select_output(source(make_final_rows(plan, execution_), plan), plan);
  }
  const std::string element = fmt::format("element{}", aliases_++);
  const plan::ExprPtr list = exploded_list(node.rows);
  const bool is_bare = list != node.rows && list->type.is(TypeKind::Array);
  const bool is_long = is_long_constant(*list);
  Expression rows = is_long ? call(long_constant(list), {}) : expression(*list);
  if (node.outer && !is_long) {
    Expressions arguments;
    arguments.push_back(std::move(rows));
    rows = call(never_empty(list->type), std::move(arguments));
  }
  Select unnested = select_from(*plan.inputs[0]);
  add_output(*unnested, function("unnest", std::move(rows)), element);

  auto select = duck::make_uniq<duck::SelectNode>();
  const size_t passed = plan.output.size() - node.rows->type.element().fields().size();
  for (size_t i = 0; i < plan.output.size(); ++i) {
    const plan::ColumnId id = plan.output[i].id;
    if (i < passed) unnested->select_list.push_back(column(id));
    Expression value =
        i < passed ? column(id) : duck::make_uniq<duck::ColumnRefExpression>(element);
    if (i >= passed && !is_bare) value = field(std::move(value), i - passed);
    add_output(*select, std::move(value), column_name(id));
  }
  select->from_table = nest(std::move(unnested));
  return select;
}

}  // namespace skep::engine
