#include "driver/peek.h"

#include "plan/trees.h"

namespace skep::driver {
namespace {

constexpr uint64_t kMostBytes = uint64_t{32} << 20;

}  // namespace

std::optional<std::vector<Value>> peek(Session& session, const plan::PlanPtr& plan) {
  warehouse::Snapshot* snapshot = session.warehouse().open_snapshot();
  if (!snapshot) return {};
  uint64_t bytes = 0;
  plan::for_each_node(*plan, [&](const plan::Plan& node) {
    const auto* scan = node.as<plan::Scan>();
    if (!scan) return;
    for (const plan::ScanPartition& part : scan->partitions) {
      for (const auto& file : snapshot->files(*scan->table, part.partition.get()))
        bytes += file.size;
    }
  });
  if (bytes > kMostBytes) return {};

  engine::RunContext context = session.run_context(*snapshot);
  context.warn = [](const std::string&) {};  // The statement itself will.
  context.on_profile = {};
  std::vector<Value> values;
  for (const auto rows = session.engine().query(plan, context); const auto batch = rows->next();) {
    for (size_t row = 0; row < batch->rows; ++row) values.push_back(batch->columns[0].value(row));
  }
  session.progress().bytes_read = session.progress().bytes_to_read = 0;
  return values;
}

}  // namespace skep::driver
