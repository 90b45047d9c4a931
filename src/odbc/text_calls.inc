// The ODBC calls that have a form for each kind of text. text_calls.cpp includes this twice, with
// NAME adding the suffix and Char the type of a character.

SQLRETURN NAME(SQLConnect)(SQLHDBC handle, Char* source, SQLSMALLINT source_size, Char* user,
                           SQLSMALLINT user_size, Char* password, SQLSMALLINT password_size) {
  return call<Connection>(handle, [&](Connection& connection) {
    connection.connect(text(source, source_size), text(user, user_size),
                       text(password, password_size));
  });
}

SQLRETURN NAME(SQLDriverConnect)(SQLHDBC handle, SQLHWND, Char* in, SQLSMALLINT in_size, Char* out,
                                 SQLSMALLINT capacity, SQLSMALLINT* out_size, SQLUSMALLINT) {
  return call<Connection>(handle, [&](Connection& connection) {
    const std::string given = text(in, in_size);
    connection.connect(given);
    TextOut(out, capacity, out_size).write(given, connection);
  });
}

SQLRETURN NAME(SQLSetConnectAttr)(SQLHDBC handle, SQLINTEGER attribute, SQLPOINTER value,
                                  SQLINTEGER) {
  return call<Connection>(handle, [&](Connection& connection) {
    connection.set_attribute(attribute, reinterpret_cast<SQLULEN>(value));
  });
}

SQLRETURN NAME(SQLGetConnectAttr)(SQLHDBC handle, SQLINTEGER attribute, SQLPOINTER out,
                                  SQLINTEGER capacity, SQLINTEGER* size) {
  return call<Connection>(handle, [&](Connection& connection) {
    connection.get_attribute(attribute, out,
                             {static_cast<Char*>(out), capacity, size, Unit::Bytes});
  });
}

SQLRETURN NAME(SQLGetInfo)(SQLHDBC handle, SQLUSMALLINT type, SQLPOINTER out, SQLSMALLINT capacity,
                           SQLSMALLINT* size) {
  return get_info(handle, type, out, size, {static_cast<Char*>(out), capacity, size, Unit::Bytes});
}

SQLRETURN NAME(SQLNativeSql)(SQLHDBC handle, Char* in, SQLINTEGER in_size, Char* out,
                             SQLINTEGER capacity, SQLINTEGER* out_size) {
  return call<Connection>(handle, [&](Connection& connection) {
    const StatementText statement(text(in, in_size), true);
    const std::vector<std::string> markers(statement.parameter_count(), "?");
    TextOut(out, capacity, out_size).write(statement.with(markers), connection);
  });
}

SQLRETURN NAME(SQLSetStmtAttr)(SQLHSTMT handle, SQLINTEGER attribute, SQLPOINTER value,
                               SQLINTEGER) {
  return call<Statement>(handle,
                         [&](Statement& statement) { statement.set_attribute(attribute, value); });
}

SQLRETURN NAME(SQLGetStmtAttr)(SQLHSTMT handle, SQLINTEGER attribute, SQLPOINTER out, SQLINTEGER,
                               SQLINTEGER*) {
  return call<Statement>(handle,
                         [&](Statement& statement) { statement.get_attribute(attribute, out); });
}

SQLRETURN NAME(SQLSetDescField)(SQLHDESC handle, SQLSMALLINT number, SQLSMALLINT field,
                                SQLPOINTER value, SQLINTEGER) {
  return call<Descriptor>(
      handle, [&](Descriptor& descriptor) { descriptor.set_field(number, field, value); });
}

SQLRETURN NAME(SQLGetDescField)(SQLHDESC handle, SQLSMALLINT number, SQLSMALLINT field,
                                SQLPOINTER out, SQLINTEGER capacity, SQLINTEGER* size) {
  return get_descriptor_field(handle, number, field, out,
                              {static_cast<Char*>(out), capacity, size, Unit::Bytes});
}

SQLRETURN NAME(SQLPrepare)(SQLHSTMT handle, Char* in, SQLINTEGER size) {
  return call<Statement>(handle, [&](Statement& statement) { statement.prepare(text(in, size)); });
}

SQLRETURN NAME(SQLExecDirect)(SQLHSTMT handle, Char* in, SQLINTEGER size) {
  return call<Statement>(handle, [&](Statement& statement) {
    statement.prepare(text(in, size));
    return statement.execute();
  });
}

SQLRETURN NAME(SQLDescribeCol)(SQLHSTMT handle, SQLUSMALLINT number, Char* name,
                               SQLSMALLINT capacity, SQLSMALLINT* name_size, SQLSMALLINT* sql_type,
                               SQLULEN* size, SQLSMALLINT* scale, SQLSMALLINT* nullable) {
  return call<Statement>(handle, [&](Statement& statement) {
    const skep::client::Column& column = statement.column(number);
    const SqlType type = describe(column, statement.connection.unbounded_length());
    TextOut(name, capacity, name_size).write(column.name, statement);
    put<SQLSMALLINT>(sql_type, type.concise);
    put<SQLULEN>(size, type.size);
    put<SQLSMALLINT>(scale, type.scale.value_or(0));
    put<SQLSMALLINT>(nullable, SQL_NULLABLE);
  });
}

SQLRETURN NAME(SQLColAttribute)(SQLHSTMT handle, SQLUSMALLINT number, SQLUSMALLINT field,
                                SQLPOINTER out, SQLSMALLINT capacity, SQLSMALLINT* size,
                                SQLLEN* number_out) {
  return get_column_attribute(handle, number, field, number_out,
                              {static_cast<Char*>(out), capacity, size, Unit::Bytes});
}

SQLRETURN NAME(SQLGetDiagRec)(SQLSMALLINT, SQLHANDLE handle, SQLSMALLINT number, Char* state,
                              SQLINTEGER* code, Char* message, SQLSMALLINT capacity,
                              SQLSMALLINT* size) {
  const Diagnostic* record = find_diagnostic(handle, number);
  if (!record) return SQL_NO_DATA;
  TextOut(state, SQL_SQLSTATE_SIZE + 1, static_cast<SQLSMALLINT*>(nullptr)).write(record->state);
  put<SQLINTEGER>(code, record->code);
  return write_diagnostic({message, capacity, size}, message_of(*record));
}

SQLRETURN NAME(SQLGetDiagField)(SQLSMALLINT type, SQLHANDLE handle, SQLSMALLINT number,
                                SQLSMALLINT field, SQLPOINTER out, SQLSMALLINT capacity,
                                SQLSMALLINT* size) {
  return get_diagnostic_field(type, handle, number, field, out,
                              {static_cast<Char*>(out), capacity, size, Unit::Bytes});
}

SQLRETURN NAME(SQLGetTypeInfo)(SQLHSTMT handle, SQLSMALLINT sql_type) {
  return list(handle, [&](Connection& connection) { return list_types(connection, sql_type); });
}

SQLRETURN NAME(SQLTables)(SQLHSTMT handle, Char* catalog, SQLSMALLINT catalog_size, Char* schema,
                          SQLSMALLINT schema_size, Char* table, SQLSMALLINT table_size, Char* types,
                          SQLSMALLINT types_size) {
  return list(handle, [&](Connection& connection) {
    return list_tables(connection, read_text(catalog, catalog_size), read_text(schema, schema_size),
                       read_text(table, table_size), read_text(types, types_size));
  });
}

SQLRETURN NAME(SQLColumns)(SQLHSTMT handle, Char*, SQLSMALLINT, Char* schema,
                           SQLSMALLINT schema_size, Char* table, SQLSMALLINT table_size,
                           Char* column, SQLSMALLINT column_size) {
  return list(handle, [&](Connection& connection) {
    return list_columns(connection, read_text(schema, schema_size), read_text(table, table_size),
                        read_text(column, column_size));
  });
}

SQLRETURN NAME(SQLPrimaryKeys)(SQLHSTMT handle, Char*, SQLSMALLINT, Char* schema,
                               SQLSMALLINT schema_size, Char* table, SQLSMALLINT table_size) {
  return list(handle, [&](Connection& connection) {
    return list_primary_keys(connection, read_text(schema, schema_size),
                             read_text(table, table_size));
  });
}

SQLRETURN NAME(SQLForeignKeys)(SQLHSTMT handle, Char*, SQLSMALLINT, Char* schema,
                               SQLSMALLINT schema_size, Char* table, SQLSMALLINT table_size, Char*,
                               SQLSMALLINT, Char* foreign_schema, SQLSMALLINT foreign_schema_size,
                               Char* foreign_table, SQLSMALLINT foreign_table_size) {
  return list(handle, [&](Connection& connection) {
    return list_foreign_keys(connection, read_text(schema, schema_size),
                             read_text(table, table_size),
                             read_text(foreign_schema, foreign_schema_size),
                             read_text(foreign_table, foreign_table_size));
  });
}

SQLRETURN NAME(SQLStatistics)(SQLHSTMT handle, Char*, SQLSMALLINT, Char*, SQLSMALLINT, Char*,
                              SQLSMALLINT, SQLUSMALLINT, SQLUSMALLINT) {
  return list(handle, [](Connection&) { return list_indexes(); });
}

SQLRETURN NAME(SQLSpecialColumns)(SQLHSTMT handle, SQLUSMALLINT, Char*, SQLSMALLINT, Char*,
                                  SQLSMALLINT, Char*, SQLSMALLINT, SQLUSMALLINT, SQLUSMALLINT) {
  return list(handle, [](Connection&) { return list_row_identifiers(); });
}

SQLRETURN NAME(SQLProcedures)(SQLHSTMT handle, Char*, SQLSMALLINT, Char*, SQLSMALLINT, Char*,
                              SQLSMALLINT) {
  return list(handle, [](Connection&) { return list_procedures(); });
}

SQLRETURN NAME(SQLProcedureColumns)(SQLHSTMT handle, Char*, SQLSMALLINT, Char*, SQLSMALLINT, Char*,
                                    SQLSMALLINT, Char*, SQLSMALLINT) {
  return list(handle, [](Connection&) { return list_procedure_columns(); });
}
