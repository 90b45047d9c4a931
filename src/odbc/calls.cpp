// The ODBC calls that take no text. Their declarations in <sql.h> give them C linkage.

#include "odbc/catalog.h"

using namespace skep::odbc;

SQLRETURN SQLAllocHandle(SQLSMALLINT type, SQLHANDLE parent, SQLHANDLE* out) {
  if (type == SQL_HANDLE_ENV) {
    *out = to_handle(new (std::nothrow) Environment);
    return *out ? SQL_SUCCESS : SQL_ERROR;
  }
  return call<Handle>(parent, [&](Handle&) {
    if (type == SQL_HANDLE_DESC) fail_with("HYC00", "descriptors of one's own are not supported");
    *out = type == SQL_HANDLE_DBC ? to_handle(new Connection)
                                  : to_handle(&from_handle<Connection>(parent).add_statement());
  });
}

SQLRETURN SQLFreeHandle(SQLSMALLINT type, SQLHANDLE handle) {
  if (!handle) return SQL_INVALID_HANDLE;
  if (type == SQL_HANDLE_DESC) return SQL_ERROR;
  if (type == SQL_HANDLE_STMT) {
    auto& statement = from_handle<Statement>(handle);
    statement.close();
    statement.connection.remove_statement(statement);
  } else {
    delete &from_handle<Handle>(handle);
  }
  return SQL_SUCCESS;
}

SQLRETURN SQLSetEnvAttr(SQLHENV handle, SQLINTEGER attribute, SQLPOINTER value, SQLINTEGER) {
  return call<Environment>(handle, [&](Environment& environment) {
    if (attribute == SQL_ATTR_ODBC_VERSION) environment.version = reinterpret_cast<SQLLEN>(value);
  });
}

SQLRETURN SQLGetEnvAttr(SQLHENV handle, SQLINTEGER attribute, SQLPOINTER out, SQLINTEGER,
                        SQLINTEGER*) {
  return call<Environment>(handle, [&](Environment& environment) {
    put<SQLINTEGER>(out, attribute == SQL_ATTR_ODBC_VERSION ? environment.version
                                                            : attribute == SQL_ATTR_OUTPUT_NTS);
  });
}

SQLRETURN SQLDisconnect(SQLHDBC handle) {
  return call<Connection>(handle, [](Connection& connection) { connection.disconnect(); });
}

SQLRETURN SQLEndTran(SQLSMALLINT type, SQLHANDLE handle, SQLSMALLINT completion) {
  if (type != SQL_HANDLE_DBC) return SQL_SUCCESS;  // The driver manager asks each connection.
  return call<Connection>(handle,
                          [&](Connection& connection) { connection.end_transaction(completion); });
}

SQLRETURN SQLBindParameter(SQLHSTMT handle, SQLUSMALLINT number, SQLSMALLINT direction,
                           SQLSMALLINT c_type, SQLSMALLINT sql_type, SQLULEN size,
                           SQLSMALLINT scale, SQLPOINTER data, SQLLEN capacity, SQLLEN* length) {
  return call<Statement>(handle, [&](Statement& statement) {
    if (direction != SQL_PARAM_INPUT) fail_with("HYC00", "output parameters are not supported");
    statement.bound_parameters.record(number) = {canonical_c_type(c_type), data, capacity, length,
                                                 length};
    const bool is_old_datetime = sql_type >= SQL_DATE && sql_type <= SQL_TIMESTAMP;
    statement.parameter_types.record(number) = {
        .type = is_old_datetime ? canonical_c_type(sql_type) : sql_type,
        .size = size,
        .scale = scale};
  });
}

SQLRETURN SQLNumParams(SQLHSTMT handle, SQLSMALLINT* count) {
  return call<Statement>(
      handle, [&](Statement& statement) { put<SQLSMALLINT>(count, statement.parameter_count()); });
}

/// A server cannot say what a parameter's type is. Any value can be written as text.
SQLRETURN SQLDescribeParam(SQLHSTMT handle, SQLUSMALLINT number, SQLSMALLINT* type, SQLULEN* size,
                           SQLSMALLINT* scale, SQLSMALLINT* nullable) {
  return call<Statement>(handle, [&](Statement& statement) {
    if (number < 1 || number > statement.parameter_count()) {
      fail_with("07009", "there is no parameter {}", number);
    }
    put<SQLSMALLINT>(type, SQL_VARCHAR);
    put<SQLULEN>(size, 0);
    put<SQLSMALLINT>(scale, 9);  // pyodbc cuts a timestamp's fraction to this many digits.
    put<SQLSMALLINT>(nullable, SQL_NULLABLE_UNKNOWN);
  });
}

SQLRETURN SQLExecute(SQLHSTMT handle) {
  return call<Statement>(handle, [](Statement& statement) { return statement.execute(); });
}

SQLRETURN SQLParamData(SQLHSTMT handle, SQLPOINTER* pointer) {
  return call<Statement>(handle,
                         [&](Statement& statement) { return statement.next_needed(pointer); });
}

SQLRETURN SQLPutData(SQLHSTMT handle, SQLPOINTER data, SQLLEN length) {
  return call<Statement>(handle, [&](Statement& statement) { statement.put_data(data, length); });
}

/// Another thread may be in a call on the statement, so the diagnostics are left alone.
SQLRETURN SQLCancel(SQLHSTMT handle) {
  if (!handle) return SQL_INVALID_HANDLE;
  from_handle<Statement>(handle).cancel();
  return SQL_SUCCESS;
}

SQLRETURN SQLRowCount(SQLHSTMT handle, SQLLEN* count) {
  return call<Statement>(
      handle, [&](Statement& statement) { put<SQLLEN>(count, statement.changed_rows()); });
}

SQLRETURN SQLNumResultCols(SQLHSTMT handle, SQLSMALLINT* count) {
  return call<Statement>(
      handle, [&](Statement& statement) { put<SQLSMALLINT>(count, statement.columns().size()); });
}

SQLRETURN SQLBindCol(SQLHSTMT handle, SQLUSMALLINT number, SQLSMALLINT c_type, SQLPOINTER data,
                     SQLLEN capacity, SQLLEN* length) {
  return call<Statement>(handle, [&](Statement& statement) {
    statement.bound_columns.record(number) = {canonical_c_type(c_type), data, capacity, length,
                                              length};
  });
}

SQLRETURN SQLFetchScroll(SQLHSTMT handle, SQLSMALLINT orientation, SQLLEN) {
  return call<Statement>(handle, [&](Statement& statement) {
    if (orientation != SQL_FETCH_NEXT) fail_with("HY106", "the cursor moves only forwards");
    return statement.cursor().fetch(statement.bound_columns, statement.bound_columns.array_size,
                                    statement.result.processed, statement.result.statuses);
  });
}

SQLRETURN SQLFetch(SQLHSTMT handle) { return SQLFetchScroll(handle, SQL_FETCH_NEXT, 0); }

SQLRETURN SQLExtendedFetch(SQLHSTMT handle, SQLUSMALLINT orientation, SQLLEN, SQLULEN* fetched,
                           SQLUSMALLINT* statuses) {
  return call<Statement>(handle, [&](Statement& statement) {
    if (orientation != SQL_FETCH_NEXT) fail_with("HY106", "the cursor moves only forwards");
    return statement.cursor().fetch(statement.bound_columns, statement.extended_fetch_rows, fetched,
                                    statuses);
  });
}

SQLRETURN SQLGetData(SQLHSTMT handle, SQLUSMALLINT number, SQLSMALLINT c_type, SQLPOINTER data,
                     SQLLEN capacity, SQLLEN* length) {
  return call<Statement>(handle, [&](Statement& statement) {
    Buffer out = c_type == SQL_ARD_TYPE ? statement.bound_columns.record(number)
                                        : Buffer{canonical_c_type(c_type)};
    out.data = data;
    out.capacity = capacity;
    out.length = out.indicator = length;
    return statement.cursor().get_data(number, out);
  });
}

SQLRETURN SQLMoreResults(SQLHSTMT handle) {
  return call<Statement>(handle, [](Statement& statement) -> SQLRETURN {
    statement.close();
    return SQL_NO_DATA;
  });
}

SQLRETURN SQLCloseCursor(SQLHSTMT handle) { return SQLFreeStmt(handle, SQL_CLOSE); }

SQLRETURN SQLFreeStmt(SQLHSTMT handle, SQLUSMALLINT option) {
  if (option == SQL_DROP) return SQLFreeHandle(SQL_HANDLE_STMT, handle);
  return call<Statement>(handle, [&](Statement& statement) {
    if (option == SQL_CLOSE) statement.close();
    if (option == SQL_UNBIND) statement.bound_columns.records.clear();
    if (option == SQL_RESET_PARAMS) statement.bound_parameters.records.clear();
  });
}
