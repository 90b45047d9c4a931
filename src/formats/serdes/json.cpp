#include "formats/serdes/json.h"

#include <cmath>

#include "common/error.h"
#include "common/utf8.h"
#include "formats/io/base64.h"
#include "formats/serdes/lazy_text.h"
#include "formats/serdes/serdes.h"

namespace skep::formats {
namespace {

class JsonSerDe final : public SerDe {
 public:
  explicit JsonSerDe(const TableSpec& table) : options_(table) {}

  std::unique_ptr<RowDecoder> decoder(const ReadRequest& request) const override {
    return make_json_decoder(options_, request);
  }

  void encode(std::span<const ColumnView> columns, size_t row, ByteBuffer& out) const override {
    put_object(options_.columns, columns, row, out);
  }

 private:
  void put_object(std::span<const Field> fields, std::span<const ColumnView> values, size_t row,
                  ByteBuffer& out) const {
    out.push_back('{');
    for (size_t i = 0; i < fields.size(); ++i) {
      if (i > 0) out.push_back(',');
      put_json_string(fields[i].name, out);
      out.push_back(':');
      put_value(values[i], row, out);
    }
    out.push_back('}');
  }

  void put_value(const ColumnView& column, size_t row, ByteBuffer& out) const {
    if (column.is_null(row)) return out.append("null");
    switch (column.type->kind()) {
      case TypeKind::Struct:
        return put_object(column.type->fields(), column.children, row, out);
      case TypeKind::Array:
      case TypeKind::Map:
        return put_list(column, row, out);
      case TypeKind::Union: {
        const int tag = column.children[0].get<int8_t>(row);
        out.append(fmt::format("{{\"{}\":", tag));
        put_value(column.children[1 + tag], row, out);
        return out.push_back('}');
      }
      default:
        is_bare(column, row) ? put_bare(column, row, out) : put_quoted(column, row, out);
    }
  }

  void put_list(const ColumnView& column, size_t row, ByteBuffer& out) const {
    const bool is_map = column.type->is(TypeKind::Map);
    const ColumnView& items = column.children[0];
    const auto list = column.get<ListEntry>(row);
    out.push_back(is_map ? '{' : '[');
    for (size_t at = list.offset; at < list.offset + list.length; ++at) {
      if (at > list.offset) out.push_back(',');
      if (is_map) {
        const ColumnView& keys = items.children[0];
        if (keys.is_null(at) || keys.type->is_nested()) {
          fail("JsonSerDe cannot write a map key that is NULL or nested");
        }
        put_quoted(keys, at, out);
        out.push_back(':');
      }
      put_value(is_map ? items.children[1] : items, at, out);
    }
    out.push_back(is_map ? '}' : ']');
  }

  /// JSON has no number for NaN or infinity.
  static bool is_bare(const ColumnView& column, size_t row) {
    if (column.type->is(TypeKind::Double)) return std::isfinite(column.get<double>(row));
    if (column.type->is(TypeKind::Float)) return std::isfinite(column.get<float>(row));
    return column.type->is_numeric() || column.type->is(TypeKind::Boolean);
  }

  void put_bare(const ColumnView& column, size_t row, ByteBuffer& out) const {
    char* const at = out.prepare(kMaxPrintedSize);
    out.commit_to(column.type->is(TypeKind::Decimal)
                      ? print_decimal_trimmed(at, decimal_at(column, row), column.type->scale())
                      : print_cell(at, column, row, options_.zone));
  }

  void put_quoted(const ColumnView& column, size_t row, ByteBuffer& out) const {
    const Type& type = *column.type;
    const bool is_binary = type.is(TypeKind::Binary);
    if (type.is_text() || (is_binary && !options_.base64_binary)) {
      const auto text = column.get<std::string_view>(row);
      put_json_string(text, out);
      out.truncate(out.size() - 1);
      out.append(char_padding(text, type), ' ');
    } else {
      out.push_back('"');
      is_binary ? put_base64(out, column.get<std::string_view>(row), Base64Padding::With)
                : put_bare(column, row, out);
    }
    out.push_back('"');
  }

  JsonOptions options_;
};

}  // namespace

JsonOptions::JsonOptions(const TableSpec& table)
    : columns(table.columns),
      ignore_extra_fields(table.flag("text.ignore.extra.fields", true)),
      stringify_nested(table.flag("json.stringify.complex.fields", true)),
      empty_line_is_null(table.flag("text.null.empty.line")),
      timestamps(table.find("timestamp.formats").value_or("")),
      zone(TimeZone::of_session(table.settings)) {
  const std::string_view binary = table.find("json.binary.format").value_or("base64");
  base64_binary = equals_ignore_case(binary, "base64");
  if (!base64_binary && !equals_ignore_case(binary, "rawstring")) {
    fail("json.binary.format must be base64 or rawstring, not '{}'", binary);
  }
}

void put_json_string(std::string_view text, ByteBuffer& out) {
  std::string repaired;
  if (!utf8::is_ascii(text) && !utf8::is_valid(text)) {
    utf8::append_repaired(repaired, text);
    text = repaired;
  }
  constexpr std::string_view kNamed = "\"\\\b\t\n\f\r";
  constexpr std::string_view kNames = "\"\\btnfr";
  char* at = out.prepare(6 * text.size() + 2);
  *at++ = '"';
  for (const unsigned char byte : text) {
    if (byte >= ' ' && byte != '"' && byte != '\\') [[likely]] {
      *at++ = byte;
    } else if (const size_t named = kNamed.find(byte); named != std::string_view::npos) {
      *at++ = '\\';
      *at++ = kNames[named];
    } else {
      at = fmt::format_to(at, "\\u{:04X}", byte);
    }
  }
  *at++ = '"';
  out.commit_to(at);
}

std::unique_ptr<SerDe> make_json_serde(const TableSpec& table) {
  return std::make_unique<JsonSerDe>(table);
}

}  // namespace skep::formats
