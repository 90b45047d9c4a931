#include "cluster/task/plan_archive.h"

#include "catalog/encoding.h"
#include "cluster/exchange/pieces.h"
#include "common/error.h"
#include "common/overloaded.h"
#include "plan/origin.h"

namespace skep::cluster {

// These are found through their Archive, so they cannot be in an unnamed namespace.
static void transfer(Archive& archive, plan::Expr& expression);

template <class Object>
static void transfer_encoded(Archive& archive, Object& object) {
  std::string bytes = archive.reading() ? std::string() : catalog::encode(object);
  archive(bytes);
  if (archive.reading()) object = catalog::decode<Object>(bytes);
}

void transfer(Archive& archive, catalog::StorageDescriptor& storage) {
  transfer_encoded(archive, storage);
}

void transfer(Archive& archive, catalog::Partition& partition) {
  transfer_encoded(archive, partition);
}

static void transfer(Archive& archive, catalog::Table& table) { transfer_encoded(archive, table); }

static void transfer(Archive& archive, functions::Argument& argument) {
  bool constant = argument.constant.has_value();
  archive(argument.type, constant);
  if (!constant) return;
  if (!argument.constant) argument.constant.emplace();
  transfer_value(archive, *argument.constant, argument.type);
}

static void transfer(Archive& archive, plan::Origin& origin) {
  archive(origin.kind, origin.name, origin.arguments, origin.phase, origin.body);
}

static void transfer_call(Archive& archive, plan::Call& call, const plan::Expr& expression) {
  std::string name = archive.reading() ? std::string() : call.function->name;
  archive(name, call.origin);
  if (call.origin && call.origin->kind == plan::Origin::Kind::TupleSearch) {
    std::vector<Type> types;
    types.reserve(expression.arguments.size());
    for (const plan::ExprPtr& argument : expression.arguments) types.push_back(argument->type);
    transfer_rows(archive, const_cast<plan::Origin&>(*call.origin).members, types);
  }
  if (!archive.reading()) return;
  call = bind_again(name, expression.type, expression.arguments, call.origin, archive.context());
}

static void transfer(Archive& archive, plan::Expr& expression) {
  archive(expression.type, expression.arguments);
  transfer_choice(archive, expression.node);
  std::visit(
      Overloaded{
          [&](plan::ColumnRef& node) { archive(node.id); },
          [&](plan::Constant& node) { transfer_value(archive, node.value, expression.type); },
          [&](plan::Call& node) { transfer_call(archive, node, expression); },
          [&](plan::Operator& node) { archive(node); },
          [&](plan::Subquery& node) { archive(node.kind, node.plan, node.comparison); },
      },
      expression.node);
}

static void transfer(Archive& archive, plan::AggregateCall& call) {
  if (call.function && !call.origin) internal_error("{} has no origin", call.function->name);
  archive(call.origin, call.arguments, call.distinct, call.filter);
  if (archive.reading() && call.origin) call.function = bind_again(*call.origin, archive.context());
}

static void transfer(Archive& archive, plan::Column& column) {
  archive(column.id, column.name, column.type);
}

static void transfer(Archive& archive, plan::ScanColumn& column) {
  archive(column.kind, column.index);
}

static void transfer(Archive& archive, plan::Sample& sample) {
  archive(sample.unit, sample.amount);
}

static void transfer(Archive& archive, plan::SortKey& key) {
  archive(key.expression, key.descending, key.nulls_first);
}

static void transfer(Archive& archive, plan::FrameBound& bound) {
  archive(bound.kind, bound.offset);
}

static void transfer(Archive& archive, plan::WindowCall& call) {
  archive(call.kind, call.call, call.ignore_nulls, call.partition_by, call.order_by, call.range,
          call.start, call.end);
}

static void transfer_spool(Archive& archive, plan::Spool& spool) {
  size_t number = archive.reading() ? 0 : dynamic_cast<const InputNumber&>(*spool.rows).number;
  archive(number, spool.columns);
  if (archive.reading()) spool.rows = std::make_shared<InputNumber>(number);
}

void transfer(Archive& archive, plan::Plan& plan) {
  archive(plan.output, plan.inputs);
  transfer_choice(archive, plan.node);
  std::visit(
      Overloaded{
          [&](plan::Scan& node) {
            archive(node.table, node.columns, node.sample, node.one_row_per_partition);
          },
          [&](plan::Values& node) { transfer_rows(archive, node.rows, types_of(plan.output)); },
          [&](plan::Spool& node) { transfer_spool(archive, node); },
          [&](plan::Filter& node) { archive(node.condition); },
          [&](plan::Project& node) { archive(node.expressions); },
          [&](plan::Aggregate& node) { archive(node.keys, node.calls, node.grouping_sets); },
          [&](plan::Window& node) { archive(node.calls); },
          [&](plan::Join& node) { archive(node.kind, node.condition); },
          [&](plan::SetOperation& node) { archive(node.kind, node.all); },
          [&](plan::Sort& node) { archive(node.keys, node.total); },
          [&](plan::Distribute& node) { archive(node.keys); },
          [&](plan::Limit& node) { archive(node.count, node.offset); },
          [&](plan::Generate& node) { archive(node.rows, node.outer); },
          [&](plan::Transform& node) { archive(node.command, node.to_script, node.from_script); },
      },
      plan.node);
}

}  // namespace skep::cluster
