// SHOW TRANSACTIONS, SHOW COMPACTIONS and ABORT.

#include <ranges>

#include "common/error.h"
#include "driver/acid/statements.h"
#include "driver/ddl/listing.h"
#include "driver/ddl/objects.h"
#include "driver/write/delivery.h"
#include "storage/path.h"
#include "warehouse/acid_registry.h"

namespace skep::driver::acid {
namespace {

std::string or_dashes(const std::string& text) { return text.empty() ? " --- " : text; }

}  // namespace

Result show_transactions(Session& session) {
  std::vector<TextRow> rows;
  for (const warehouse::TransactionInfo& each : warehouse::list_transactions(session.warehouse())) {
    // A listed transaction's process is alive now.
    rows.push_back({std::to_string(each.id), each.aborted ? "ABORTED" : "OPEN",
                    std::to_string(each.started * 1000),
                    std::to_string(catalog::current_time() * 1000), each.user, each.host});
  }
  return ddl::headed_result(session,
                            {"txnid", "state", "startedtime", "lastheartbeattime", "user", "host"},
                            {"Transaction ID", "Transaction State", "Started Time",
                             "Last Heartbeat Time", "User", "Hostname"},
                            std::move(rows));
}

Result show_compactions(Session& session, const sql::ShowCompactions& statement) {
  warehouse::CompactionInfo wanted{.type = to_upper(statement.type), .state = statement.status};
  if (!statement.database.empty())
    wanted.database = database_named(session, statement.database).name;
  if (statement.table) {
    const catalog::TablePtr table = table_named(session, *statement.table);
    wanted.database = table->database;
    wanted.table = table->name;
    wanted.partition = catalog::partition_name(
        *table, write::only_leading_values(session, *table, statement.partition));
  }
  const auto fits = [](const std::string& value, const std::string& filter) {
    return filter.empty() || storage::is_within(value, filter);
  };

  std::vector<TextRow> rows;
  const std::vector<warehouse::CompactionInfo> all =
      warehouse::list_compactions(session.warehouse());
  for (const warehouse::CompactionInfo& each : all | std::views::reverse) {
    if (statement.limit && std::ssize(rows) >= *statement.limit) break;
    if (statement.id.value_or(each.id) != each.id || !fits(each.database, wanted.database) ||
        !fits(each.table, wanted.table) || !fits(each.partition, wanted.partition) ||
        !fits(each.type, wanted.type) || !fits(each.state, wanted.state)) {
      continue;
    }
    const std::string id = std::to_string(each.id);
    const std::string started = std::to_string(each.started);
    const std::string none = or_dashes("");
    const bool running = each.state == "working";
    rows.push_back({id,
                    each.database,
                    each.table,
                    or_dashes(each.partition),
                    each.type,
                    each.state,
                    none,
                    none,
                    started,
                    started,
                    running ? none : std::to_string(each.duration),
                    none,
                    or_dashes(each.message),
                    none,
                    each.initiator,
                    "default",
                    id,
                    none,
                    running ? none : std::to_string(each.started + each.duration),
                    std::to_string(each.highest_write_id)});
  }
  return ddl::headed_result(
      session, {"compactionid", "dbname",      "tabname",      "partname",      "type",
                "state",        "workerhost",  "workerid",     "enqueuetime",   "starttime",
                "duration",     "hadoopjobid", "errormessage", "initiatorhost", "initiatorid",
                "poolname",     "txnid",       "nexttxnid",    "committime",    "hightestwriteid"},
      {"CompactionId", "Database",    "Table",         "Partition",      "Type",
       "State",        "Worker host", "Worker",        "Enqueue Time",   "Start Time",
       "Duration(ms)", "HadoopJobId", "Error message", "Initiator host", "Initiator",
       "Pool name",    "TxnId",       "Next TxnId",    "Commit Time",    "Highest WriteId"},
      std::move(rows));
}

/// A compaction has the id of its transaction.
void run(Session& session, const sql::Abort& statement) {
  if (statement.compactions) {
    const auto all = warehouse::list_compactions(session.warehouse());
    for (const int64_t id : statement.ids) {
      const auto found = std::ranges::find(all, id, &warehouse::CompactionInfo::id);
      if (found == all.end() || found->state != "working") {
        fail("Compaction {} is not running; see SHOW COMPACTIONS", id);
      }
    }
  }
  warehouse::abort_transactions(session.warehouse(), statement.ids);
}

}  // namespace skep::driver::acid
