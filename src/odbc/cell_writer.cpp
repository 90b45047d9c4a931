#include "odbc/cell_writer.h"

#include <cmath>

#include "odbc/sql_types.h"

namespace skep::odbc {
namespace {

[[noreturn]] void out_of_range() { fail_with("22003", "the number does not fit the C type"); }
[[noreturn]] void not_a(std::string_view kind) { fail_with("22018", "the value is not {}", kind); }

bool holds_bytes(const ColumnView& cells) {
  return cells.type->is(TypeKind::String) || cells.type->is(TypeKind::Binary);
}

/// Of a cell that holds no bytes.
template <class To>
To number_at(const ColumnView& cells, size_t row) {
  return with_storage(cells.type->storage(), [&]<class T>(std::type_identity<T>) -> To {
    if constexpr (std::is_same_v<T, std::string_view>) {
      internal_error("text was read as a number");
    } else {
      return static_cast<To>(cells.get<T>(row));
    }
  });
}

double double_at(const ColumnView& cells, size_t row) {
  if (!holds_bytes(cells)) return number_at<double>(cells, row);
  double value = 0;
  if (!parse_double(cells.get<std::string_view>(row), value)) not_a("a number");
  return value;
}

struct Truncated {
  Int128 whole = 0;
  bool lost_fraction = false;
};

/// A decimal's text times 10 to the `scale`, cut toward zero.
Truncated truncate_decimal(std::string_view text, int scale) {
  text = trim(text);
  bool lost = false;
  const size_t point = text.find('.');
  const bool has_exponent = text.find_first_of("eE") != text.npos;
  if (point != text.npos && !has_exponent && text.size() > point + 1 + scale) {
    const std::string_view tail = text.substr(point + 1 + scale);
    if (tail.find_first_not_of("0123456789") != tail.npos) not_a("a number");
    lost = tail.find_first_not_of('0') != tail.npos;
    text.remove_suffix(tail.size());
    if (text == "." || text == "-.") text = "0";
  }
  Int128 whole = 0;
  if (parse_decimal(text, Type::kMaxPrecision, scale, whole)) return {whole, lost};
  if (double ignored = 0; parse_double(text, ignored)) out_of_range();
  not_a("a number");
}

Truncated truncated_at(const ColumnView& cells, size_t row) {
  constexpr double kBeyondAnyInteger = 1e20;
  if (holds_bytes(cells)) return truncate_decimal(cells.get<std::string_view>(row), 0);
  if (!cells.type->is_floating()) return {number_at<Int128>(cells, row)};
  const auto value = number_at<double>(cells, row);
  if (!(std::abs(value) < kBeyondAnyInteger)) out_of_range();
  return {static_cast<Int128>(value), std::trunc(value) != value};
}

}  // namespace

void CellWriter::write(const ColumnView& cells, size_t row, const client::Column& column,
                       const Buffer& out) {
  has_more_ = false;
  if (cells.is_null(row)) {
    if (!out.indicator) fail_with("22002", "{} is NULL, and there is no indicator", column.name);
    return put<SQLLEN>(out.indicator, SQL_NULL_DATA);
  }
  put<SQLLEN>(out.indicator, 0);
  if (const size_t size = c_type_size(out.type)) {
    write_fixed(cells, row, column, out);
    return put<SQLLEN>(out.length, size);
  }
  if (out.type != SQL_C_BINARY) {
    rest_ = text_of(cells, row);
  } else if (holds_bytes(cells)) {
    rest_ = cells.get<std::string_view>(row);
  } else {
    const size_t size = slot_size(cells.type->storage());
    rest_ = {static_cast<const char*>(cells.data) + row * size, size};
  }
  if (out.type == SQL_C_WCHAR) {
    to_utf16(rest_, wide_);
    rest_ = as_bytes(wide_);
  }
  write_more(out);
  if (has_more_ && out.data && out.capacity > 1 && Type(column.kind).is_numeric()) {
    // Only digits after the point may be cut off.
    const std::string_view text = text_of(cells, row);
    const size_t kept = text.size() - rest_.size() / (out.type == SQL_C_WCHAR ? 2 : 1);
    if (text.find('.') > kept || text.find('E') != text.npos) out_of_range();
  }
}

void CellWriter::write_more(const Buffer& out) {
  const size_t unit = out.type == SQL_C_WCHAR ? sizeof(SQLWCHAR) : out.type == SQL_C_CHAR ? 1 : 0;
  put<SQLLEN>(out.length, rest_.size());
  rest_.remove_prefix(copy_terminated(rest_, unit, out.data, std::max<SQLLEN>(out.capacity, 0)));
  has_more_ = !rest_.empty();
  if (has_more_) warn_truncated(handle_);
}

std::string_view CellWriter::text_of(const ColumnView& cells, size_t row) {
  switch (cells.type->kind()) {
    case TypeKind::String:
      return cells.get<std::string_view>(row);
    case TypeKind::Boolean:
      return cells.get<bool>(row) ? "1" : "0";
    case TypeKind::Binary:
      hex_.clear();
      append_hex(hex_, cells.get<std::string_view>(row));
      return hex_;
    default:
      return {printed_.data(), print_cell(printed_.data(), cells, row, {})};
  }
}

void CellWriter::write_fixed(const ColumnView& cells, size_t row, const client::Column& column,
                             const Buffer& out) {
  const bool wants_time = out.type >= SQL_C_TYPE_DATE && out.type <= SQL_C_TYPE_TIMESTAMP;
  const Type type(column.kind);
  if (type.is(TypeKind::Binary) || out.type == SQL_C_GUID ||
      (!type.is_text() && wants_time != type.is_datetime())) {
    fail_with("07006", "{} is of type {}, which cannot be read as the C type {}", column.name,
              describe(column, 0).name, out.type);
  }
  if (wants_time) {
    write_time(text_of(cells, row), out);
  } else if (out.type == SQL_C_DOUBLE) {
    put<double>(out.data, double_at(cells, row));
  } else if (out.type == SQL_C_FLOAT) {
    const double value = double_at(cells, row);
    if (std::isfinite(value) && std::abs(value) > std::numeric_limits<float>::max()) out_of_range();
    put<float>(out.data, value);
  } else if (out.type == SQL_C_NUMERIC) {
    write_numeric(text_of(cells, row), column, out);
  } else {
    write_integer(cells, row, out);
  }
}

void CellWriter::write_integer(const ColumnView& cells, size_t row, const Buffer& out) {
  const Truncated number = truncated_at(cells, row);
  if (out.type == SQL_C_BIT) {
    if (number.whole != 0 && number.whole != 1) out_of_range();
    put<uint8_t>(out.data, number.whole);
  }
  with_c_integer(out.type, [&]<class T>(std::type_identity<T>) {
    if (static_cast<T>(number.whole) != number.whole) out_of_range();
    put<T>(out.data, number.whole);
  });
  if (number.lost_fraction) warn_of_lost_fraction();
}

void CellWriter::write_numeric(std::string_view text, const client::Column& column,
                               const Buffer& out) {
  const int precision = out.size > 0 ? static_cast<int>(out.size) : Type::kMaxPrecision;
  const int scale = out.scale.value_or(column.scale);
  if (precision < 1 || precision > Type::kMaxPrecision || scale < 0 || scale > precision) {
    fail_with("HY104", "SQL_C_NUMERIC cannot have a precision of {} and a scale of {}", precision,
              scale);
  }
  const Truncated number = truncate_decimal(text, scale);
  if (!fits_precision(number.whole, precision)) out_of_range();
  SQL_NUMERIC_STRUCT numeric{.precision = static_cast<SQLCHAR>(precision),
                             .scale = static_cast<SQLSCHAR>(scale),
                             .sign = number.whole >= 0};
  put<UInt128>(numeric.val, magnitude(number.whole));
  put<SQL_NUMERIC_STRUCT>(out.data, numeric);
  if (number.lost_fraction) warn_of_lost_fraction();
}

void CellWriter::write_time(std::string_view text, const Buffer& out) {
  Int128 timestamp = 0;
  if (int32_t days = 0; text.size() == 10 && parse_date(text, days)) {
    timestamp = timestamp_from_days(days);
  } else if (!parse_timestamp(text, timestamp) && !cast_text_to_timestamp(text, timestamp)) {
    not_a("a date or a time");
  }
  const CivilTime time = civil_from_timestamp(timestamp);
  const auto part = [](int value) { return static_cast<SQLUSMALLINT>(value); };
  const SQL_TIMESTAMP_STRUCT all{static_cast<SQLSMALLINT>(time.date.year),
                                 part(time.date.month),
                                 part(time.date.day),
                                 part(time.hour),
                                 part(time.minute),
                                 part(time.second),
                                 static_cast<SQLUINTEGER>(time.nanos)};
  if (out.type == SQL_C_TYPE_TIMESTAMP) return put<SQL_TIMESTAMP_STRUCT>(out.data, all);
  if (out.type == SQL_C_TYPE_DATE) {
    put<SQL_DATE_STRUCT>(out.data, SQL_DATE_STRUCT{all.year, all.month, all.day});
    if (all.hour + all.minute + all.second + all.fraction > 0) warn_of_lost_fraction();
  } else {
    put<SQL_TIME_STRUCT>(out.data, SQL_TIME_STRUCT{all.hour, all.minute, all.second});
    if (all.fraction > 0) warn_of_lost_fraction();
  }
}

void CellWriter::warn_of_lost_fraction() {
  handle_.warn("01S07", "the C type has no room for the value's fraction");
}

}  // namespace skep::odbc
