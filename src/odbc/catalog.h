#pragma once

// The catalog calls. A server answers with JDBC's columns, which become ODBC's here. Hive's
// databases are schemas, and there are no catalogs.

#include "odbc/connection.h"

namespace skep::odbc {

using Name = std::optional<std::string>;
using Listed = std::unique_ptr<client::Operation>;

Listed list_tables(Connection& connection, const Name& catalog, const Name& schema,
                   const Name& table, const Name& types);
Listed list_columns(Connection& connection, const Name& schema, const Name& table,
                    const Name& column);
Listed list_primary_keys(Connection& connection, const Name& schema, const Name& table);
Listed list_foreign_keys(Connection& connection, const Name& schema, const Name& table,
                         const Name& foreign_schema, const Name& foreign_table);
Listed list_types(Connection& connection, SQLSMALLINT sql_type);

/// Hive has none of these.
Listed list_indexes();
Listed list_row_identifiers();
Listed list_procedures();
Listed list_procedure_columns();

}  // namespace skep::odbc
