// The ODBC calls that take or give text, each in UTF-8 and, with a W, in UTF-16.

#include "common/overloaded.h"
#include "odbc/catalog.h"
#include "odbc/info.h"

using namespace skep::odbc;

namespace {

template <class Char>
std::string text(const Char* in, SQLLEN size) {
  return read_text(in, size).value_or("");
}

template <class Body>
SQLRETURN list(SQLHSTMT handle, Body body) {
  return call<Statement>(handle, [&](Statement& statement) {
    statement.close();
    statement.open(body(statement.connection));
  });
}

SQLRETURN get_info(SQLHDBC handle, SQLUSMALLINT type, SQLPOINTER out, SQLSMALLINT* size,
                   const TextOut& text_out) {
  return call<Connection>(handle, [&](Connection& connection) {
    std::visit(
        skep::Overloaded{[&](const std::string& value) { text_out.write(value, connection); },
                         [&]<std::integral T>(T value) {
                           put<T>(out, value);
                           put<SQLSMALLINT>(size, sizeof value);
                         }},
        connection_info(connection, type));
  });
}

SQLRETURN get_column_attribute(SQLHSTMT handle, SQLUSMALLINT number, SQLUSMALLINT field,
                               SQLLEN* out, const TextOut& text_out) {
  return call<Statement>(handle, [&](Statement& statement) {
    std::visit(skep::Overloaded{[&](std::string_view value) { text_out.write(value, statement); },
                                [&](SQLLEN value) { put<SQLLEN>(out, value); }},
               column_attribute(statement, number, field));
  });
}

SQLRETURN get_descriptor_field(SQLHDESC handle, SQLSMALLINT number, SQLSMALLINT field,
                               SQLPOINTER out, const TextOut& text_out) {
  return call<Descriptor>(handle, [&](Descriptor& descriptor) {
    Statement& statement = descriptor.statement;
    if (descriptor.get_header_field(field, out)) return;
    if (&descriptor != &statement.result) return descriptor.get_record_field(number, field, out);
    std::visit(skep::Overloaded{[&](std::string_view value) { text_out.write(value, descriptor); },
                                [&](SQLLEN value) { put_field(field, out, value); }},
               column_attribute(statement, number, field));
  });
}

const Diagnostic* find_diagnostic(SQLHANDLE handle, SQLSMALLINT number) {
  const std::vector<Diagnostic>& records = from_handle<Handle>(handle).diagnostics;
  return number < 1 || number > std::ssize(records) ? nullptr : &records[number - 1];
}

std::string message_of(const Diagnostic& record) { return "[Skep]" + record.message; }

SQLRETURN write_diagnostic(const TextOut& out, std::string_view value) {
  return out.write(value) ? SQL_SUCCESS : SQL_SUCCESS_WITH_INFO;
}

SQLRETURN get_diagnostic_field(SQLSMALLINT type, SQLHANDLE handle, SQLSMALLINT number,
                               SQLSMALLINT field, SQLPOINTER out, const TextOut& text_out) {
  const Diagnostic* record = find_diagnostic(handle, number);
  if (field == SQL_DIAG_NUMBER) {
    put<SQLINTEGER>(out, from_handle<Handle>(handle).diagnostics.size());
  } else if (field == SQL_DIAG_ROW_COUNT && type == SQL_HANDLE_STMT) {
    put<SQLLEN>(out, from_handle<Statement>(handle).changed_rows());
  } else if (!record) {
    return number < 1 ? SQL_ERROR : SQL_NO_DATA;
  } else if (field == SQL_DIAG_NATIVE) {
    put<SQLINTEGER>(out, record->code);
  } else if (field == SQL_DIAG_ROW_NUMBER) {
    put<SQLLEN>(out, SQL_ROW_NUMBER_UNKNOWN);
  } else if (field == SQL_DIAG_COLUMN_NUMBER) {
    put<SQLINTEGER>(out, SQL_COLUMN_NUMBER_UNKNOWN);
  } else if (field == SQL_DIAG_SQLSTATE) {
    return write_diagnostic(text_out, record->state);
  } else if (field == SQL_DIAG_MESSAGE_TEXT) {
    return write_diagnostic(text_out, message_of(*record));
  } else {
    const bool is_origin = field == SQL_DIAG_CLASS_ORIGIN || field == SQL_DIAG_SUBCLASS_ORIGIN;
    return write_diagnostic(text_out, is_origin ? "ISO 9075" : "");
  }
  return SQL_SUCCESS;
}

}  // namespace

#define NAME(call) call
#define Char SQLCHAR
#include "odbc/text_calls.inc"
#undef NAME
#undef Char

#define NAME(call) call##W
#define Char SQLWCHAR
#include "odbc/text_calls.inc"  // NOLINT(readability-duplicate-include)
