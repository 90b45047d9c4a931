// INSERT, and tables that are filled from a query.

#include <fmt/ranges.h>

#include <list>

#include "common/error.h"
#include "driver/ddl/objects.h"
#include "driver/ddl/table_definition.h"
#include "driver/write/directory.h"
#include "driver/write/row_writer.h"
#include "driver/write/statements.h"
#include "driver/write/write.h"
#include "storage/layout.h"
#include "storage/path.h"
#include "warehouse/operations.h"

namespace skep::driver {
namespace write {
namespace {

using warehouse::LockMode;

const Setting kInsertIntoExternal{"hive.insert.into.external.tables", SettingType::Boolean, "true",
                                  "Allow INSERT into external tables."};

void check_target(Session& session, const catalog::Table& table) {
  check_writable(table, "INSERT");
  if (table.type == catalog::TableType::External &&
      !session.settings().boolean(kInsertIntoExternal)) {
    fail("{} is external, and {} is false", table.qualified_name(), kInsertIntoExternal.name);
  }
}

void add_plan(Session& session, std::vector<std::string>& lines, std::string heading,
              const plan::Write& write) {
  if (!write.static_values.empty()) {
    heading += " partition " + catalog::partition_name(*write.table, write.static_values);
  }
  if (!write.dynamic_keys.empty()) {
    heading += fmt::format(" partitioned by {}", fmt::join(write.dynamic_keys, ", "));
  }
  lines.push_back(std::move(heading));
  engine::SinkTarget target{.dynamic_keys = write.dynamic_keys};
  if (write.table) {
    target.storage = write.table->storage;
    target.table_parameters = write.table->parameters;
  }
  for (const std::string& line : explain_plan(session, write.plan, &target)) {
    lines.push_back("  " + line);
  }
}

std::vector<Field> columns_of(const plan::Plan& plan) {
  std::vector<Field> columns;
  columns.reserve(plan.output.size());
  for (const plan::Column& column : plan.output) columns.push_back({column.name, column.type});
  return columns;
}

/// Makes sure that a new table will hold the rows of its query and no others.
void clear_location(Session& session, warehouse::Transaction& transaction,
                    const catalog::Table& table, bool named_by_user) {
  const std::string& location = table.storage.location;
  const auto files = storage::list_data_files(*session.warehouse().file_system(location), location);
  if (files.empty()) return;
  // A Hive metastore cannot tell whether the files are some table's.
  if (named_by_user || session.warehouse().uses_hive_metastore() ||
      !session.catalog().location_uses(storage::canonical(location), true).empty()) {
    fail("CREATE TABLE ... AS needs an empty location, but {} holds {}", location, files[0].path);
  }
  session.warn(fmt::format("{} held files of no table; see SHOW TRASH for them", location));
  warehouse::discard_data(transaction, table, nullptr);
}

void fill_new_table(Session& session, warehouse::Transaction& transaction, const sql::Query& query,
                    const std::function<catalog::Table(std::vector<Field>)>& define) {
  Delivery delivery(session, transaction);
  {
    RowWriter writer(delivery);
    const plan::PlanPtr rows = session.analyzer().table_source(query);
    catalog::Table definition = define(columns_of(*rows));
    const bool named_by_user = !definition.storage.location.empty();
    const auto table = std::make_shared<catalog::Table>(
        warehouse::create_table(transaction, std::move(definition)));
    clear_location(session, transaction, *table, named_by_user);
    const plan::Write write = session.analyzer().write_into(table, rows);
    writer.seal({&write, 1});
    writer.write(write, Arrival::Overwrite);
  }
  delivery.commit();
}

}  // namespace

void run(Session& session, const sql::Insert& statement) {
  std::vector<warehouse::Lock> locks;  // First one for each branch, in order.
  std::list<Directory> directories;
  for (const sql::InsertBranch& branch : statement.branches) {
    if (const auto* target = std::get_if<sql::TableTarget>(&branch.target)) {
      locks.push_back(target_lock(session, target->overwrite ? LockMode::Write : LockMode::Append,
                                  target->table, target->partition));
      continue;
    }
    locate_errors(branch.offset, [&] {
      Directory directory(session, std::get<sql::DirectoryTarget>(branch.target));
      for (const Directory& other : directories) {
        if (storage::is_within(other.path(), directory.path()) ||
            storage::is_within(directory.path(), other.path())) {
          fail("The statement cannot overwrite both {} and {}", other.path(), directory.path());
        }
      }
      locks.push_back(directory.locks().front());
      directories.push_back(std::move(directory));
    });
  }
  for (const Directory& directory : directories) {
    std::ranges::copy(directory.locks() | std::views::drop(1), std::back_inserter(locks));
  }

  warehouse::Transaction transaction(session.warehouse(), locks);
  Delivery delivery(session, transaction);
  {
    RowWriter writer(delivery);
    const std::vector<plan::Write> writes =
        session.analyzer().insert(statement, std::bind_front(&RowWriter::spool, &writer));
    for (size_t i = 0; i < writes.size(); ++i) {
      if (!writes[i].table) continue;
      locate_errors(statement.branches[i].offset, [&] { check_target(session, *writes[i].table); });
      check_covers(locks[i], *writes[i].table, writes[i].static_values);
    }
    writer.seal(writes);

    auto directory = directories.begin();
    for (size_t i = 0; i < writes.size(); ++i) {
      const plan::Write& write = writes[i];
      const auto* target = std::get_if<sql::TableTarget>(&statement.branches[i].target);
      if (!target) {
        (directory++)->write(writer, transaction, write.plan);
      } else if (!target->if_not_exists || !write.table->is_partitioned() ||
                 !session.catalog().find_partition(*write.table, write.static_values)) {
        writer.write(write, target->overwrite ? Arrival::Overwrite : Arrival::Insert);
      }
    }
  }
  for (const Directory& directory : directories) directory.replace(transaction);
  delivery.commit();
}

void run(Session& session, const sql::CreateTable& statement) {
  std::vector<warehouse::Lock> locks;
  if (!statement.temporary) locks.push_back(write_lock(session, statement.name));
  warehouse::Transaction transaction(session.warehouse(), locks);
  if (table_exists_already(session, statement.name, statement.if_not_exists, statement.temporary)) {
    return;
  }
  fill_new_table(session, transaction, *statement.query, [&](std::vector<Field> columns) {
    return define_table(session, statement, std::move(columns));
  });
}

std::vector<std::string> explain(Session& session, const sql::Insert& statement) {
  const std::vector<plan::Write> writes = session.analyzer().insert(statement, {});
  std::vector<std::string> lines;
  for (size_t i = 0; i < writes.size(); ++i) {
    const auto& target = statement.branches[i].target;
    if (const auto* table = std::get_if<sql::TableTarget>(&target)) {
      add_plan(
          session, lines,
          (table->overwrite ? "Overwrite " : "Insert into ") + writes[i].table->qualified_name(),
          writes[i]);
    } else {
      add_plan(session, lines, "Overwrite directory " + std::get<sql::DirectoryTarget>(target).path,
               writes[i]);
    }
  }
  return lines;
}

std::vector<std::string> explain(Session& session, const sql::CreateTable& statement) {
  table_exists_already(session, statement.name, statement.if_not_exists, statement.temporary);
  const plan::PlanPtr rows = session.analyzer().table_source(*statement.query);
  const auto table =
      std::make_shared<catalog::Table>(define_table(session, statement, columns_of(*rows)));
  std::vector<std::string> lines;
  add_plan(session, lines, "Create " + table->qualified_name(),
           session.analyzer().write_into(table, rows));
  return lines;
}

}  // namespace write

void create_table_as(Session& session, const sql::TableName& name, const sql::Query& query,
                     const std::function<catalog::Table(std::vector<Field>)>& define) {
  warehouse::Transaction transaction(session.warehouse(), {write_lock(session, name)});
  table_exists_already(session, name, false);
  write::fill_new_table(session, transaction, query, define);
}

}  // namespace skep::driver
