#include "warehouse/acid_registry.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include "catalog/sql_server.h"
#include "common/error.h"
#include "common/identity.h"
#include "storage/files.h"
#include "storage/path.h"
#include "warehouse/metastore.h"
#include "warehouse/records.h"

namespace skep::warehouse {
namespace {

using storage::Descriptor;

constexpr std::string_view kOpenPrefix = "open-";
constexpr std::string_view kAborted = "aborted";
constexpr size_t kKeptCompactions = 500;

std::string path_of(const Warehouse& warehouse, std::string_view name) {
  return storage::join(warehouse.home_folder("transactions"), name);
}

std::string path_of(const Warehouse& warehouse, int64_t transaction) {
  return path_of(warehouse, fmt::format("{}{}", kOpenPrefix, transaction));
}

/// The registry's files are made and changed only while the result lives.
Descriptor exclude_others(const Warehouse& warehouse) {
  const std::string folder = warehouse.home_folder("transactions");
  storage::local_file_system()->make_folders(folder);
  Descriptor guard(folder, O_RDONLY | O_DIRECTORY);
  guard.lock(LOCK_EX);
  return guard;
}

std::vector<Record> read_records(const std::string& path) {
  const auto file = Descriptor::open_if_exists(path, O_RDONLY);
  return parse_records(file ? file->read_all() : "");
}

void append_to(const std::string& path, std::initializer_list<std::string_view> fields) {
  std::string text;
  append_record(text, fields);
  Descriptor(path, O_WRONLY | O_CREAT | O_APPEND).write(text);
}

/// The number only grows, so its text covers the one before.
int64_t increment(const std::string& path, int64_t floor) {
  const std::vector<Record> records = read_records(path);
  const int64_t last = std::max(floor, records.empty() ? 0 : records[0].integer(0));
  if (last == INT64_MAX) fail("There is no write id above {}", last);
  std::string text;
  append_record(text, {fmt::to_string(last + 1)});
  Descriptor(path, O_WRONLY | O_CREAT).write(text);
  return last + 1;
}

/// A transaction's file has its description, then the first of "aborted" and "prepared" decides.
std::string_view fate(const std::vector<Record>& records) {
  return records.size() > 1 ? std::string_view(records[1][0]) : std::string_view();
}

std::map<int64_t, std::vector<Record>> read_open(const Warehouse& warehouse) {
  std::map<int64_t, std::vector<Record>> open;
  for (const std::string& name : folder_names(warehouse.home_folder("transactions"))) {
    if (!name.starts_with(kOpenPrefix)) continue;
    const auto file = Descriptor::open_if_exists(path_of(warehouse, name), O_RDONLY);
    if (!file) continue;
    if (file->lock(LOCK_SH | LOCK_NB)) {
      ::unlink(file->path().c_str());  // Its process died.
    } else if (std::vector<Record> records = parse_records(file->read_all()); !records.empty()) {
      const int64_t id = records[0].integer(0);
      open[id] = std::move(records);
    }
  }
  return open;
}

int64_t next_transaction_id(const Warehouse& warehouse) {
  const Descriptor guard = exclude_others(warehouse);
  read_open(warehouse);  // Tidies up after the dead.
  return increment(path_of(warehouse, "last"), 0);
}

Descriptor create_locked(const Warehouse& warehouse, int64_t id, const std::string& user) {
  std::string text;
  append_record(text,
                {fmt::to_string(id), fmt::to_string(catalog::current_time()), user, host_name()});
  const Descriptor guard = exclude_others(warehouse);
  Descriptor file(path_of(warehouse, id), O_WRONLY | O_CREAT | O_TRUNC);
  file.lock(LOCK_EX);
  file.write(text);
  return file;
}

std::map<int64_t, CompactionInfo> read_compactions(const Warehouse& warehouse) {
  std::map<int64_t, CompactionInfo> all;
  for (const Record& r : read_records(path_of(warehouse, "compactions"))) {
    all[r.integer(0)] = {r.integer(0), r[1], r[2],         r[3],         r[4],         r[5],
                         r[6],         r[7], r.integer(8), r.integer(9), r.integer(10)};
  }
  return all;
}

void require_own_transactions(const Warehouse& warehouse) {
  if (!warehouse.uses_hive_metastore()) return;
  unsupported("The transactions and compactions of a Hive metastore ({}) are Hive's to show or end",
              catalog::kMetastoreUris.name);
}

}  // namespace

OpenTransaction::OpenTransaction(Warehouse& warehouse, const std::string& user)
    : warehouse_(warehouse),
      id_(next_transaction_id(warehouse)),
      file_(create_locked(warehouse, id_, user)) {}

OpenTransaction::~OpenTransaction() { ::unlink(file_.path().c_str()); }

bool OpenTransaction::is_aborted() const { return fate(read_records(file_.path())) == kAborted; }

void OpenTransaction::prepare() const {
  const Descriptor guard = exclude_others(warehouse_);
  if (is_aborted()) fail("Transaction {} was aborted", id_);
  append_to(file_.path(), {"prepared"});
}

std::vector<TransactionInfo> list_transactions(Warehouse& warehouse) {
  require_own_transactions(warehouse);
  const Descriptor guard = exclude_others(warehouse);
  std::vector<TransactionInfo> transactions;
  for (const auto& [id, records] : read_open(warehouse)) {
    const Record& head = records[0];
    transactions.push_back({id, fate(records) == kAborted, head.integer(1), head[2], head[3]});
  }
  return transactions;
}

void abort_transactions(Warehouse& warehouse, const std::vector<int64_t>& ids) {
  require_own_transactions(warehouse);
  const Descriptor guard = exclude_others(warehouse);
  const auto open = read_open(warehouse);
  for (const int64_t id : ids) {
    if (!open.contains(id)) fail("Transaction {} is not open; see SHOW TRANSACTIONS", id);
    if (const std::string_view decided = fate(open.at(id));
        !decided.empty() && decided != kAborted) {
      fail("Transaction {} is committing, so it is too late to abort it", id);
    }
  }
  for (const int64_t id : ids) append_to(path_of(warehouse, id), {kAborted});
}

int64_t next_write_id(Warehouse& warehouse, const catalog::Table& table, int64_t floor,
                      const std::function<int64_t()>& first_floor) {
  if (catalog::SqlServer* server = table.temporary ? nullptr : warehouse.metastore().server()) {
    if (!server->has_write_id(table)) floor = std::max(floor, first_floor());
    return server->next_write_id(table, floor);
  }
  const std::string name = fmt::format("table-{}", table.id);
  std::string path = path_of(warehouse, name);
  if (table.temporary) {
    storage::local_file_system()->make_folders(warehouse.scratch_folder());
    path = storage::join(warehouse.scratch_folder(), name);
  }
  if (::access(path.c_str(), F_OK) != 0) floor = std::max(floor, first_floor());
  const Descriptor guard = exclude_others(warehouse);
  return increment(path, floor);
}

void record_compaction(Warehouse& warehouse, const CompactionInfo& compaction) {
  const Descriptor guard = exclude_others(warehouse);
  std::map<int64_t, CompactionInfo> all = read_compactions(warehouse);
  all[compaction.id] = compaction;
  while (all.size() > kKeptCompactions) all.erase(all.begin());
  std::string text;
  for (const auto& [id, c] : all) {
    append_record(text, {fmt::to_string(id), c.database, c.table, c.partition, c.type, c.state,
                         c.message, c.initiator, fmt::to_string(c.started),
                         fmt::to_string(c.duration), fmt::to_string(c.highest_write_id)});
  }
  const Descriptor file(path_of(warehouse, "compactions"), O_WRONLY | O_CREAT | O_TRUNC);
  file.write(text);
}

std::vector<CompactionInfo> list_compactions(Warehouse& warehouse) {
  require_own_transactions(warehouse);
  const Descriptor guard = exclude_others(warehouse);
  const auto open = read_open(warehouse);
  std::vector<CompactionInfo> compactions;
  for (auto& [id, compaction] : read_compactions(warehouse)) {
    if (compaction.state == "working" && !open.contains(id)) {
      compaction.state = "failed";
      compaction.message = "Its process ended";
    }
    compactions.push_back(std::move(compaction));
  }
  return compactions;
}

}  // namespace skep::warehouse
