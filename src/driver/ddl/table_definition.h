#pragma once

// From the clauses of CREATE TABLE to a checked table. Nothing here changes the warehouse.

#include <optional>
#include <span>
#include <vector>

#include "driver/session.h"
#include "sql/ast_ddl.h"

namespace skep::driver {

/// The table that a statement defines. Its location is empty unless the statement names one.
/// `query_columns` are those of Analyzer::table_source, for CREATE TABLE ... AS.
catalog::Table define_table(Session& session, const sql::CreateTable& statement,
                            std::vector<Field> query_columns = {});

/// Whether IF NOT EXISTS leaves nothing to do. Fails if the name is taken otherwise, if it is not
/// valid, or if its database does not exist.
bool table_exists_already(Session& session, const sql::TableName& name, bool if_not_exists,
                          bool temporary = false);

/// A table with its name, its owner and the properties that every table has.
catalog::Table new_table(Session& session, const sql::TableName& name, catalog::TableType type,
                         Properties properties, const std::optional<std::string>& comment);

/// Sets the classes and SerDe properties that ROW FORMAT and STORED AS name, and leaves the rest.
void apply_formats(catalog::StorageDescriptor& storage,
                   const std::optional<sql::RowFormat>& row_format,
                   const std::optional<sql::FileFormat>& file_format, const Settings& settings);
void apply_buckets(catalog::StorageDescriptor& storage, const sql::Buckets& buckets);
void apply_skew(catalog::StorageDescriptor& storage, const sql::Skew& skew);
void warn_of_skew_directories(Session& session, const sql::Skew& skew);
void warn_of_retention(Session& session, const Properties& properties);
std::vector<Field> fields_of(std::span<const sql::ColumnDefinition> columns);

/// Takes the columns that the SerDe dictates, and fails on a table that cannot be stored.
void settle_columns(catalog::Table& table, const Settings& settings);
/// Spells the transactional properties as Hive does, and fails if they do not fit the table.
void settle_transactional(catalog::Table& table, const Settings& settings);
/// Both of the above.
void check_table(catalog::Table& table, const Settings& settings);

}  // namespace skep::driver
