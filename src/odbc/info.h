#pragma once

// What the driver says of itself, the server and a result's columns.

#include <variant>

#include "odbc/connection.h"

namespace skep::odbc {

/// SQLGetInfo's answer, at the width that ODBC gives it.
using Info = std::variant<std::string, SQLUSMALLINT, SQLUINTEGER>;
Info connection_info(Connection& connection, SQLUSMALLINT type);

/// SQLColAttribute's answer.
using ColumnAttribute = std::variant<std::string_view, SQLLEN>;
ColumnAttribute column_attribute(Statement& statement, SQLINTEGER number, SQLINTEGER field);

}  // namespace skep::odbc
