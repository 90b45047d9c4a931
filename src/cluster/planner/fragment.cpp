#include "cluster/planner/fragment.h"

namespace skep::cluster {
namespace {

Fragment divided(const DatasetPtr& rows, Division division) {
  Fragment fragment = whole(rows);
  division.leaves = leaves_of(fragment.plan);
  fragment.divisions.push_back(std::move(division));
  return fragment;
}

}  // namespace

Fragment whole(const DatasetPtr& rows) {
  auto leaf = std::make_shared<Leaf>();
  leaf->rows = rows;
  return {.plan = make_spool(std::move(leaf), rows->columns),
          .ordered = rows->ordered,
          .rows = static_cast<double>(rows->rows)};
}

Fragment by_partitions(const DatasetPtr& rows) {
  const auto partitions = static_cast<uint32_t>(rows->shuffle.value().partition_bytes.size());
  Fragment fragment = divided(rows, {.by = Division::By::Partitions, .partitions = partitions});
  fragment.keying = rows->keying;
  fragment.ordered = false;
  return fragment;
}

Fragment by_bytes(const DatasetPtr& rows) { return divided(rows, {}); }

void rely_on_keying(Fragment& fragment) {
  Division& division = fragment.divisions.at(0);
  division.by = Division::By::Partitions;
  if (const uint32_t buckets = fragment.keying.value().bucketing.buckets) {
    division.partitions = buckets;
  }
}

std::vector<LeafPtr> leaves_of(const plan::PlanPtr& plan) {
  std::vector<LeafPtr> leaves;
  plan::for_each_node(*plan, [&](const plan::Plan& node) {
    const auto* spool = node.as<plan::Spool>();
    const LeafPtr leaf = spool ? std::dynamic_pointer_cast<Leaf>(spool->rows) : nullptr;
    if (leaf && std::ranges::count(leaves, leaf) == 0) leaves.push_back(leaf);
  });
  return leaves;
}

bool is_divided(const Fragment& fragment, const LeafPtr& leaf) {
  return std::ranges::any_of(fragment.divisions, [&](const Division& division) {
    return std::ranges::count(division.leaves, leaf) > 0;
  });
}

uint64_t divided_bytes(const Fragment& fragment) {
  uint64_t bytes = 0;
  for (const Division& division : fragment.divisions) {
    for (const LeafPtr& leaf : division.leaves) bytes += leaf->bytes();
  }
  return bytes;
}

}  // namespace skep::cluster
