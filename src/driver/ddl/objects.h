#pragma once

// Finding and naming databases, tables and columns. Errors point at the name in the statement.

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "driver/session.h"
#include "sql/ast_ddl.h"
#include "warehouse/lock.h"

namespace skep::driver {

/// hive.exec.drop.ignorenonexistent
extern const Setting kDropIgnoresMissing;

const std::string& database_of(const Session& session, const sql::TableName& name);
/// "database.table"
std::string full_name(const Session& session, const sql::TableName& name);
/// The session's own for an empty name.
catalog::Database database_named(Session& session, const sql::Name& name);
catalog::TablePtr table_named(Session& session, const sql::TableName& name);
/// Null if there is none.
catalog::TablePtr find_table(Session& session, const sql::TableName& name);
warehouse::Lock write_lock(const Session& session, const sql::TableName& name);

/// Fails if a new database or table cannot have this name.
void check_object_name(std::string_view name, size_t offset);

sql::ObjectKind kind_of(const catalog::Table& table);
/// Fails, naming the right statement, if `verb` (DROP or ALTER) is given another kind of object.
void check_kind(const catalog::Table& table, sql::ObjectKind kind, std::string_view verb,
                size_t offset);
/// "MANAGED_TABLE", "EXTERNAL_TABLE", "VIRTUAL_VIEW" or "MATERIALIZED_VIEW"
std::string_view table_type_name(catalog::TableType type);

/// The columns, then the partition keys.
std::vector<Field> all_columns(const catalog::Table& table);
/// Null if there is none.
const Field* find_column(std::span<const Field> columns, std::string_view name);
/// Fails, with the nearest name, if there is none. `what` is "column" or the like.
size_t column_index(std::span<const Field> columns, const sql::Name& name,
                    std::string_view what = "column");
/// The names' text, each checked to be one of `columns`.
std::vector<std::string> column_names(std::span<const Field> columns,
                                      std::span<const sql::Name> names);

/// Fails if a materialized view reads one of `tables`, unless it is in `dropped_database`.
void check_no_view_materializes(Session& session, std::span<const catalog::TablePtr> tables,
                                std::string_view dropped_database = {});
/// Records what a materialized view reads.
void set_view_sources(catalog::Table& view, std::span<const catalog::TablePtr> sources);

/// For showing to the session's user: unless it owns the home, without the secrets in properties.
catalog::TablePtr discreet(const Session& session, catalog::TablePtr table);
catalog::PartitionPtr discreet(const Session& session, catalog::PartitionPtr partition);
catalog::Database discreet(const Session& session, catalog::Database database);

/// Records who changed a table or a partition, and when.
void mark_modified(const Session& session, Properties& parameters);
void mark_defined(Properties& parameters);

}  // namespace skep::driver
