#include <algorithm>
#include <cmath>

#include "common/error.h"
#include "common/utf8.h"
#include "formats/io/base64.h"
#include "formats/io/padded_bytes.h"
#include "formats/serdes/cell_table.h"
#include "formats/serdes/json.h"
#include "formats/serdes/json_splitter.h"
#include "formats/serdes/map_keys.h"
#include "formats/serdes/unions.h"
#include "types/json_leaf.h"
#include "types/text.h"

namespace skep::formats {
namespace {

std::string excerpt(std::string_view text) {
  const std::string_view head = utf8::prefix(text.substr(0, 400), 80);
  return fmt::format("{}{}", head, head.size() < text.size() ? "..." : "");
}

class JsonDecoder final : public RowDecoder {
 public:
  JsonDecoder(const JsonOptions& options, const ReadRequest& request)
      : options_(options), request_(request), cells_(request) {}

  // Lines are split at once, so that even a count of rows fails on one that is not JSON.
  void start(const Records& records) override {
    cells_.reset(records.count);
    for (size_t row = 0; row < records.count; ++row) {
      std::string_view line = records[row];
      if (line.empty()) {
        if (options_.empty_line_is_null) continue;
        fail("A line is empty; set the SerDe property text.null.empty.line to read it as NULLs");
      }
      try {
        if (line[0] != '{' && !trim(line).starts_with('{')) {
          if (trim(line) == "null") continue;
          fail("each line must be one JSON object");
        }
        // Hive stops at the end of the object, so its tables may hold the items of a JSON array.
        if (line.back() != '}' && trim(line).ends_with(',')) line = line.substr(0, line.rfind(','));
        for_each_field(line, options_.columns, members_, [&](size_t column, Cell value) {
          if (column < cells_.width()) cells_.set(column, row, value);
        });
      } catch (const Error& error) {
        fail(
            "Cannot read the line {}: {}. To pass over such lines, read the files as a table of "
            "one STRING column, with json_tuple",
            excerpt(line), error.what());
      }
    }
  }

  void read(size_t column, Selection selection, ColumnWriter& out) override {
    column_ = column;
    try {
      cells_.read(column, selection, out, [&](Cell json, size_t row) { decode(json, out, row); });
    } catch (const Error& error) {
      fail("Cannot read column {}: {}", options_.columns[column].name, error.what());
    }
  }

 private:
  using Members = std::vector<JsonSplitter::Member>;

  template <class Visit>
  void for_each_field(Cell object, std::span<const Field> fields, Members& members, Visit visit) {
    splitter_.members(object, members);
    size_t expected = 0;  // Keys mostly come in the order of the fields.
    for (const auto& [key, value] : members) {
      if (expected >= fields.size() || key.substr(1, key.size() - 2) != fields[expected].name) {
        const std::optional<size_t> index = find_field(splitter_.unquote(key), fields);
        if (!index) continue;
        expected = *index;
      }
      visit(expected++, value);
    }
  }

  std::optional<size_t> find_field(std::string_view name, std::span<const Field> fields) const {
    for (size_t i = 0; i < fields.size(); ++i) {
      if (fields[i].name.size() == name.size() && equals_ignore_case(fields[i].name, name))
        return i;
    }
    // Files that Hive wrote in the middle of a query name their columns by position.
    if (int32_t index = 0; name.starts_with("_col") && parse_integer(name.substr(4), index) &&
                           static_cast<size_t>(index) < fields.size()) {
      return index;
    }
    if (!options_.ignore_extra_fields) fail("the table has no field {}", excerpt(name));
    return {};
  }

  void decode(Cell json, ColumnWriter& out, size_t row) {
    const Type& type = out.type();
    const char first = json[0];
    if (first == 'n' && json == "null") return out.set_null(row);
    if (first != '{' && first != '[') {
      if (!type.is_nested()) return decode_scalar(scalar(json), json, out, row);
    } else if (type.is(TypeKind::String) && options_.stringify_nested) {
      return out.set_view(row, splitter_.minify(json, out.allocate(json.size() + kPadding)));
    } else if (first == '[' && type.is(TypeKind::Array)) {
      const std::vector<Cell> items = splitter_.elements(json);
      size_t at = out.set_list(row, items.size());
      for (const Cell item : items) decode(item, out.child(0), at++);
      return;
    } else if (first == '{') {
      if (type.is(TypeKind::Struct)) return decode_struct(json, out, row);
      if (type.is(TypeKind::Map)) return decode_map(json, out, row);
      if (type.is(TypeKind::Union)) return decode_union(json, out, row);
    }
    refuse(json, type);
  }

  [[noreturn]] static void refuse(Cell json, const Type& type) {
    fail("{} is not a value of type {}", excerpt(json), type);
  }

  void decode_struct(Cell json, ColumnWriter& out, size_t row) {
    Members members;
    std::vector<Cell> values(out.type().fields().size(), "null");
    for_each_field(json, out.type().fields(), members,
                   [&](size_t index, Cell value) { values[index] = value; });
    for (size_t i = 0; i < values.size(); ++i) decode(values[i], out.child(i), row);
  }

  /// Of equal keys, the first gives the place and the last the value.
  void decode_map(Cell json, ColumnWriter& out, size_t row) {
    Members members;
    splitter_.members(json, members);
    ColumnBuffer parsed(out.type().key(), members.size());
    for (size_t i = 0; i < members.size(); ++i) decode(members[i].key, parsed, i);
    const ColumnView all_keys = parsed.view();
    MapKeys keys;
    for (size_t i = 0; i < members.size(); ++i) {
      members[keys.find_or_add(all_keys.value(i))].value = members[i].value;
    }
    const size_t first = out.set_list(row, keys.size());
    for (size_t i = 0; i < keys.size(); ++i) {
      out.child(0).child(0).set_value(first + i, keys[i]);
      decode(members[i].value, out.child(0).child(1), first + i);
    }
  }

  void decode_union(Cell json, ColumnWriter& out, size_t row) {
    Members members;
    splitter_.members(json, members);
    int8_t tag = 0;
    if (members.size() != 1 || !parse_integer(splitter_.unquote(members[0].key), tag) ||
        static_cast<size_t>(tag) >= out.type().fields().size()) {
      refuse(json, out.type());
    }
    decode(members[0].value, select_alternative(out, row, tag), row);
  }

  JsonLeaf scalar(Cell json) {
    const char first = json[0];
    if (first == '"') return {JsonLeaf::Kind::String, splitter_.unquote(json)};
    if (first == '-' || (first >= '0' && first <= '9')) return {JsonLeaf::Kind::Number, json};
    if (json != "true" && json != "false") fail("malformed JSON value {}", excerpt(json));
    return {JsonLeaf::Kind::Boolean, json};
  }

  void decode_scalar(const JsonLeaf& value, Cell json, ColumnWriter& out, size_t row) {
    const Type& type = out.type();
    switch (type.kind()) {
      case TypeKind::Boolean:
        return out.set(row, value.as_boolean());
      case TypeKind::TinyInt:
        return out.set(row, value.as_integer<int8_t>());
      case TypeKind::SmallInt:
        return out.set(row, value.as_integer<int16_t>());
      case TypeKind::Int:
        return out.set(row, value.as_integer<int32_t>());
      case TypeKind::BigInt:
        return out.set(row, value.as_integer<int64_t>());
      case TypeKind::Float: {
        float exact = 0;
        return out.set(
            row, parse_float(value.text, exact) ? exact : static_cast<float>(value.as_double()));
      }
      case TypeKind::Double:
        return out.set(row, value.as_double());
      case TypeKind::String:
      case TypeKind::Char:
      case TypeKind::Varchar:
        return decode_text(value, json, out, row);
      case TypeKind::Binary: {
        if (value.kind != JsonLeaf::Kind::String) refuse(json, type);
        if (!options_.base64_binary) return out.set(row, value.text);
        const auto bytes = decode_base64(trim(value.text), out.allocate(value.text.size()));
        return bytes ? out.set_view(row, *bytes) : fail("{} is not Base64", excerpt(json));
      }
      case TypeKind::Date: {
        int32_t days = 0;
        return parse_date(value.text, days) ? out.set(row, days) : refuse(json, type);
      }
      case TypeKind::Decimal:
        if (Int128 number = 0; parse_decimal(value.text, type.precision(), type.scale(), number)) {
          return set_decimal(out, row, number);
        }
        out.set_null(row);
        break;
      case TypeKind::Timestamp:
        if (Int128 time = 0; options_.timestamps.parse(value.text, time)) return out.set(row, time);
        out.set_null(row);
        break;
      default:
        if (set_from_text(out, row, value.text, options_.zone)) return;
    }
    if (!value.text.empty() && request_.on_unparsed) request_.on_unparsed(column_, value.text);
  }

  static void decode_text(const JsonLeaf& value, Cell json, ColumnWriter& out, size_t row) {
    const Type& type = out.type();
    if (value.kind == JsonLeaf::Kind::Number && !value.is_whole_number()) {
      char printed[kMaxPrintedSize];
      return out.set(row, fit_text({printed, print_double(printed, value.as_double())}, type));
    }
    const bool in_place = value.text.data() == json.data() + 1;
    if (in_place && type.is(TypeKind::String)) return out.set(row, padded_bytes(value.text));
    out.set(row, fit_text(value.text, type));
  }

  const JsonOptions& options_;
  const ReadRequest& request_;
  JsonSplitter splitter_;
  Members members_;
  CellTable cells_;
  size_t column_ = 0;  // The one being read.
};

}  // namespace

std::unique_ptr<RowDecoder> make_json_decoder(const JsonOptions& options,
                                              const ReadRequest& request) {
  return std::make_unique<JsonDecoder>(options, request);
}

}  // namespace skep::formats
