#include "odbc/descriptor.h"

#include "odbc/sql_types.h"

namespace skep::odbc {
namespace {

[[noreturn]] void unknown_field(SQLSMALLINT field) {
  fail_with("HY091", "the descriptor field {} is not supported", field);
}

bool is_datetime(SQLSMALLINT type) { return type >= SQL_TYPE_DATE && type <= SQL_TYPE_TIMESTAMP; }

constexpr SQLSMALLINT kDatetimeBase = SQL_TYPE_DATE - SQL_CODE_DATE;

void set_record_field(Buffer& record, SQLSMALLINT field, SQLPOINTER value) {
  const auto number = reinterpret_cast<SQLLEN>(value);
  const auto small = static_cast<SQLSMALLINT>(number);
  if (field == SQL_DESC_TYPE || field == SQL_DESC_CONCISE_TYPE) {
    record.type = canonical_c_type(small);
  } else if (field == SQL_DESC_DATETIME_INTERVAL_CODE) {
    if (small != 0) record.type = kDatetimeBase + small;
  } else if (field == SQL_DESC_DATA_PTR) {
    record.data = value;
  } else if (field == SQL_DESC_OCTET_LENGTH) {
    record.capacity = number;
  } else if (field == SQL_DESC_OCTET_LENGTH_PTR) {
    record.length = static_cast<SQLLEN*>(value);
  } else if (field == SQL_DESC_INDICATOR_PTR) {
    record.indicator = static_cast<SQLLEN*>(value);
  } else if (field == SQL_DESC_PRECISION || field == SQL_DESC_LENGTH) {
    record.size = number;
  } else if (field == SQL_DESC_SCALE) {
    record.scale = small;
  } else if (field != SQL_DESC_PARAMETER_TYPE || small != SQL_PARAM_INPUT) {
    unknown_field(field);
  }
}

}  // namespace

Buffer& Descriptor::record(SQLINTEGER number) {
  if (number < 1) fail_with("07009", "columns and parameters count from 1; there are no bookmarks");
  if (std::ssize(records) < number) records.resize(number);
  return records[number - 1];
}

Buffer Descriptor::element(size_t index, size_t row, SQLSMALLINT fallback) const {
  Buffer buffer = records[index];
  if (buffer.type == SQL_C_DEFAULT) buffer.type = fallback;
  const size_t fixed = c_type_size(buffer.type);
  const auto advance = [&]<class T>(T*& pointer, size_t size) {
    if (!pointer) return;
    const size_t stride = row_size == SQL_BIND_BY_COLUMN ? size : row_size;
    // Sums of integers, since applications bind small numbers and put the address in the offset.
    const uintptr_t address =
        reinterpret_cast<uintptr_t>(pointer) + (bind_offset ? *bind_offset : 0) + row * stride;
    pointer = reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
  };
  advance(buffer.data, fixed > 0 ? fixed : buffer.capacity);
  advance(buffer.length, sizeof(SQLLEN));
  advance(buffer.indicator, sizeof(SQLLEN));
  return buffer;
}

void Descriptor::set_field(SQLSMALLINT number, SQLSMALLINT field, SQLPOINTER value) {
  const auto count = reinterpret_cast<SQLULEN>(value);
  if (field == SQL_DESC_ARRAY_SIZE) {
    if (count == 0) fail_with("HY024", "an array must have at least one row");
    array_size = count;
  } else if (field == SQL_DESC_BIND_TYPE) {
    row_size = count;
  } else if (field == SQL_DESC_BIND_OFFSET_PTR) {
    bind_offset = static_cast<SQLLEN*>(value);
  } else if (field == SQL_DESC_ARRAY_STATUS_PTR) {
    statuses = static_cast<SQLUSMALLINT*>(value);
  } else if (field == SQL_DESC_ROWS_PROCESSED_PTR) {
    processed = static_cast<SQLULEN*>(value);
  } else if (field == SQL_DESC_COUNT) {
    records.resize(static_cast<SQLUSMALLINT>(count));
  } else {
    set_record_field(record(number), field, value);
  }
}

bool Descriptor::get_header_field(SQLSMALLINT field, SQLPOINTER out) const {
  if (field == SQL_DESC_ARRAY_SIZE) {
    put<SQLULEN>(out, array_size);
  } else if (field == SQL_DESC_BIND_TYPE) {
    put<SQLINTEGER>(out, row_size);
  } else if (field == SQL_DESC_BIND_OFFSET_PTR) {
    put_pointer(out, bind_offset);
  } else if (field == SQL_DESC_ARRAY_STATUS_PTR) {
    put_pointer(out, statuses);
  } else if (field == SQL_DESC_ROWS_PROCESSED_PTR) {
    put_pointer(out, processed);
  } else if (field == SQL_DESC_ALLOC_TYPE) {
    put<SQLSMALLINT>(out, SQL_DESC_ALLOC_AUTO);
  } else {
    return false;
  }
  return true;
}

void Descriptor::get_record_field(SQLSMALLINT number, SQLSMALLINT field, SQLPOINTER out) const {
  if (field == SQL_DESC_COUNT) return put_field(field, out, std::ssize(records));
  if (number < 1 || number > std::ssize(records))
    fail_with("07009", "there is no record {}", number);
  const Buffer& found = records[number - 1];
  switch (field) {
    case SQL_DESC_DATA_PTR:
      return put_pointer(out, found.data);
    case SQL_DESC_OCTET_LENGTH_PTR:
      return put_pointer(out, found.length);
    case SQL_DESC_INDICATOR_PTR:
      return put_pointer(out, found.indicator);
    case SQL_DESC_TYPE:
      return put_field(field, out, is_datetime(found.type) ? SQL_DATETIME : found.type);
    case SQL_DESC_CONCISE_TYPE:
      return put_field(field, out, found.type);
    case SQL_DESC_DATETIME_INTERVAL_CODE:
      return put_field(field, out, is_datetime(found.type) ? found.type - kDatetimeBase : 0);
    case SQL_DESC_OCTET_LENGTH:
      return put_field(field, out, found.capacity);
    case SQL_DESC_PRECISION:
    case SQL_DESC_LENGTH:
      return put_field(field, out, found.size);
    case SQL_DESC_SCALE:
      return put_field(field, out, found.scale.value_or(0));
    default:
      unknown_field(field);
  }
}

void put_field(SQLSMALLINT field, SQLPOINTER out, SQLLEN value) {
  switch (field) {
    case SQL_DESC_DISPLAY_SIZE:
    case SQL_DESC_LENGTH:
    case SQL_DESC_OCTET_LENGTH:
      return put<SQLLEN>(out, value);
    case SQL_DESC_AUTO_UNIQUE_VALUE:
    case SQL_DESC_CASE_SENSITIVE:
    case SQL_DESC_NUM_PREC_RADIX:
      return put<SQLINTEGER>(out, value);
    default:
      return put<SQLSMALLINT>(out, value);
  }
}

}  // namespace skep::odbc
