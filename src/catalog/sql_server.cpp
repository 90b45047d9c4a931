#include "catalog/sql_server.h"

#include <algorithm>

#include "catalog/backend.h"
#include "catalog/shared_instance.h"
#include "catalog/sql/jdbc_url.h"
#include "catalog/sql/session.h"
#include "catalog/sql_catalog.h"
#include "common/error.h"
#include "common/module.h"

namespace skep::catalog {
namespace {

using Row = SqlConnection::Row;

const Setting kUserName{"javax.jdo.option.ConnectionUserName", SettingType::Text, "",
                        "The user for javax.jdo.option.ConnectionURL."};
const Setting kPassword{"javax.jdo.option.ConnectionPassword", SettingType::Text, "",
                        "That user's password."};
const Setting kPoolSize{"datanucleus.connectionPool.maxPoolSize", SettingType::Integer, "10",
                        "The most connections that a process opens to the metastore's database, "
                        "however many sessions it has; at least 2."};

// One to write metadata, and one to write locks meanwhile.
constexpr int64_t kFewestConnections = 2;
// Well under the smallest message that MySQL servers are set to take.
constexpr size_t kJournalRowBytes = size_t{1} << 20U;

std::unique_ptr<SqlConnection> connect(const ServerAddress& address) {
  const char* module = address.product == ServerAddress::Product::MySql ? "mysql" : "postgresql";
  return module_entry<ServerConnector>(module, "skep_connect")(address);
}

bool has_holder(SqlSession& sql, const std::string& id) {
  return sql.has_row("SELECT 1 FROM skep_holders WHERE id = ?", {id});
}

/// Those whose leases have run out go in `lapsed`, but for this process's `own`, which it renews.
SqlServer::Holders read_holders(SqlSession& sql, Leases& own, std::vector<std::string>& lapsed) {
  SqlServer::Holders holders;
  sql.execute(fmt::format("SELECT id, state, expires - {} FROM skep_holders", sql.dialect().now),
              {}, [&](const Row& row) {
                if (row.integer(2) < 0 && !own.has(std::string(row.bytes(0)))) {
                  lapsed.emplace_back(row.bytes(0));
                } else {
                  holders.emplace(row.bytes(0), row.bytes(1));
                }
              });
  return holders;
}

}  // namespace

std::shared_ptr<SqlServer> SqlServer::of(const Settings& settings) {
  const std::string url = Backend::of(settings).address;
  ServerAddress address = parse_jdbc_url(url);
  if (address.user.empty()) address.user = settings.text(kUserName);
  if (address.password.empty()) address.password = settings.text(kPassword);
  const auto connections =
      static_cast<size_t>(std::max(kFewestConnections, settings.integer(kPoolSize)));
  return shared_instance<SqlServer>(
      fmt::format("{:?} {:?} {:?}", url, address.user, address.password), address, connections,
      lease_duration(settings));
}

SqlServer::SqlServer(const ServerAddress& address, size_t connections,
                     std::chrono::milliseconds lease)
    : pool_(std::make_shared<SqlPool>([address] { return connect(address); }, connections)),
      lease_(lease),
      leases_(lease, [this](const std::string& holder) { return renew(holder); }) {}

std::unique_ptr<Catalog> SqlServer::open_catalog(const Database& default_database) {
  return open_sql_catalog(pool_, default_database);
}

SqlServer::Holders SqlServer::holders() {
  SqlSession sql(pool_);
  std::vector<std::string> lapsed;
  return read_holders(sql, leases_, lapsed);
}

void SqlServer::update_holder(
    const std::string& id, bool has_locks,
    const std::function<std::optional<std::string>(const Holders&)>& decide) {
  SqlSession sql(pool_);
  const auto update = [&] {
    std::vector<std::string> lapsed;
    const Holders holders = read_holders(sql, leases_, lapsed);
    // Nobody has relied on a lapse until the row is gone.
    const bool is_stored = holders.contains(id) || std::erase(lapsed, id) > 0;
    if (has_locks && !is_stored) Leases::fail_lapsed();
    for (const std::string& other : lapsed) {
      sql.execute("DELETE FROM skep_holders WHERE id = ?", {other});
    }
    const auto state = decide(holders);
    if (!state) return;
    const char* statement =
        is_stored ? "UPDATE skep_holders SET expires = {} + ?, state = ? WHERE id = ?"
                  : "INSERT INTO skep_holders (expires, state, id) VALUES ({} + ?, ?, ?)";
    leases_.start([&] {
      sql.execute(fmt::format(fmt::runtime(statement), sql.dialect().now),
                  {lease_.count(), *state, id});
      return id;
    });
  };
  try {
    sql.write(update, WriteKind::Locks);
  } catch (const Error&) {
    if (!has_locks) leases_.end(id);
    throw;
  }
}

void SqlServer::remove_holder(const std::string& id) {
  leases_.end(id);
  // This needs no turn among the writers: whoever still sees the holder only waits a little more.
  SqlSession(pool_).execute("DELETE FROM skep_holders WHERE id = ?", {id});
}

bool SqlServer::is_alive(const std::string& holder) {
  SqlSession sql(pool_);
  const auto time_left = [&] {
    return sql.integer(
        fmt::format("SELECT expires - {} FROM skep_holders WHERE id = ?", sql.dialect().now),
        {holder});
  };
  std::optional<int64_t> left = time_left();
  if (left && *left < 0) {
    sql.write(
        [&] {
          left = time_left();
          if (left && *left < 0) sql.execute("DELETE FROM skep_holders WHERE id = ?", {holder});
        },
        WriteKind::Locks);
  }
  return left && *left >= 0;
}

bool SqlServer::renew(const std::string& holder) {
  SqlSession sql(pool_);
  bool is_held = false;
  sql.write(
      [&] {
        sql.execute(
            fmt::format("UPDATE skep_holders SET expires = {} + ? WHERE id = ?", sql.dialect().now),
            {lease_.count(), holder});
        is_held = has_holder(sql, holder);
      },
      WriteKind::Locks);
  return is_held;
}

std::vector<std::string> SqlServer::journal_ids() {
  return SqlSession(pool_).column("SELECT DISTINCT id FROM skep_journals", {});
}

std::optional<std::string> SqlServer::read_journal(const std::string& id) {
  std::optional<std::string> records;
  SqlSession(pool_).execute("SELECT records FROM skep_journals WHERE id = ? ORDER BY first_byte",
                            {id}, [&](const Row& row) {
                              if (!records) records.emplace();
                              *records += row.bytes(0);
                            });
  return records;
}

void SqlServer::write_journal(const std::string& id, size_t offset, std::string_view records,
                              const std::string& writer) {
  SqlSession sql(pool_);
  sql.write(
      [&] {
        if (!has_holder(sql, writer)) Leases::fail_lapsed();
        sql.execute("DELETE FROM skep_journals WHERE id = ? AND first_byte >= ?",
                    {id, static_cast<int64_t>(offset)});
        for (size_t done = 0; done < records.size(); done += kJournalRowBytes) {
          sql.execute(
              "INSERT INTO skep_journals VALUES (?, ?, ?)",
              {id, static_cast<int64_t>(offset + done), records.substr(done, kJournalRowBytes)});
        }
      },
      WriteKind::Locks);
}

void SqlServer::remove_journal(const std::string& id) {
  SqlSession(pool_).execute("DELETE FROM skep_journals WHERE id = ?", {id});
}

bool SqlServer::has_write_id(const Table& table) {
  return SqlSession(pool_).has_row("SELECT 1 FROM skep_write_ids WHERE table_id = ?", {table.id});
}

int64_t SqlServer::next_write_id(const Table& table, int64_t floor) {
  SqlSession sql(pool_);
  int64_t id = 0;
  sql.write(
      [&] {
        const auto last =
            sql.integer("SELECT last_id FROM skep_write_ids WHERE table_id = ?", {table.id});
        id = std::max(floor, last.value_or(0));
        if (id == INT64_MAX) fail("There is no write id above {}", id);
        sql.execute(last ? "UPDATE skep_write_ids SET last_id = ? WHERE table_id = ?"
                         : "INSERT INTO skep_write_ids (last_id, table_id) VALUES (?, ?)",
                    {++id, table.id});
      },
      WriteKind::Locks);
  return id;
}

}  // namespace skep::catalog
