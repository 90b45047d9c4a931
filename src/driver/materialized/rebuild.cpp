#include "driver/materialized/rebuild.h"

#include "common/scoped_value.h"
#include "driver/ddl/objects.h"
#include "driver/materialized/view_state.h"
#include "driver/write/row_writer.h"
#include "plan/materialized/views.h"
#include "warehouse/operations.h"

namespace skep::driver {
namespace {

const Setting kIncremental{"hive.materializedview.rebuild.incremental", SettingType::Boolean,
                           "true",
                           "After inserts alone, rebuild a materialized view from the new rows."};

}  // namespace

void rebuild_view(Session& session, const sql::TableName& name, const sql::Query& query,
                  bool keeps_order) {
  Settings from_tables = session.settings();
  from_tables.set(plan::kUseMaterializedViews.name, "false");
  const ScopedValue<Settings> settings(session.settings(), std::move(from_tables));

  warehouse::Transaction transaction(session.warehouse(), {write_lock(session, name)});
  const catalog::TablePtr old = table_named(session, name);
  const auto view = std::make_shared<catalog::Table>(*old);
  write::Delivery delivery(session, transaction);
  bool replaces = true;
  {
    write::RowWriter writer(delivery);
    const ViewState state(session, *old);
    view->parameters[kViewState] = state.text;
    if (state.text.empty()) view->parameters.erase(kViewState);
    warehouse::alter_table(transaction, *old, *view);

    std::optional<plan::Increment> increment;
    if (!state.grown_table.empty() && !keeps_order && session.settings().boolean(kIncremental)) {
      increment =
          plan::increment_of(old, state.grown_table, state.new_files, session.analyzer().context());
    }
    replaces = !increment || increment->replaces;
    const plan::Write rows = session.analyzer().write_into(
        view, increment ? increment->rows : session.analyzer().table_source(query));
    writer.seal({&rows, 1});
    writer.write(rows, replaces ? write::Arrival::Overwrite : write::Arrival::Add);
  }
  if (replaces) {
    std::vector<catalog::PartitionPtr> stale = session.catalog().partitions(*view);
    std::erase_if(stale, [&](auto& partition) { return delivery.has(*view, partition->values); });
    warehouse::drop_partitions(transaction, view, stale, false);
  }
  delivery.commit();
}

}  // namespace skep::driver
