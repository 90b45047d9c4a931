#include "formats/serdes/lazy_text.h"

#include "common/error.h"
#include "formats/io/base64.h"
#include "types/text.h"

namespace skep::formats {
namespace {

const Setting kExtendedBooleans{"hive.lazysimple.extended_boolean_literal", SettingType::Boolean,
                                "false",
                                "Also read T, t, 1, F, f and 0 in text files as booleans."};

constexpr std::string_view kMoreLevels = "hive.serialization.extend.nesting.levels";
constexpr std::string_view kAllLevels = "hive.serialization.extend.additional.nesting.levels";

std::string separators_of(const TableSpec& table) {
  const auto field = table.find("field.delim");
  // Hive 2 and earlier stored the misspelt name, and their tables still have it.
  const auto collection = table.find("collection.delim");
  std::string separators{
      delimiter_byte(field ? field : table.find("serialization.format"), '\1'),
      delimiter_byte(collection ? collection : table.find("colelction.delim"), '\2'),
      delimiter_byte(table.find("mapkey.delim"), '\3')};
  constexpr std::string_view kCommonInText = "\t\n\f\r\x1B";
  for (char byte = 4; byte < ' '; ++byte) {
    if (kCommonInText.find(byte) == std::string_view::npos) separators += byte;
  }
  for (int byte = 128; byte < 256; ++byte) separators += static_cast<char>(byte);
  if (!table.flag(kAllLevels)) separators.resize(table.flag(kMoreLevels) ? 24 : 8);
  return separators;
}

}  // namespace

LazyText::LazyText(const TableSpec& table)
    : separators_(separators_of(table)),
      null_text_(table.find("serialization.null.format").value_or("\\N")),
      null_has_digits_(null_cell().find_first_of("0123456789") != Cell::npos),
      extended_booleans_(table.settings.boolean(kExtendedBooleans)),
      base64_binary_(table.flag("hive.serialization.decode.binary.as.base64", true)),
      zone_(TimeZone::of_session(table.settings)),
      timestamps_(table.find("timestamp.formats").value_or("")) {
  if (const auto escape = table.find("escape.delim")) {
    escape_ = delimiter_byte(escape, '\\');
    const char* line_ends = table.flag("serialization.escape.crlf") ? "\r\n" : "";
    for (const unsigned char byte : separators_ + *escape_ + line_ends) needs_escape_[byte] = true;
  }
  for (const Field& column : table.columns) check_depth(column, column.type, 1);
}

void LazyText::check_depth(const Field& column, const Type& type, size_t level) const {
  if (!type.is_nested()) return;
  if (level >= separators_.size()) {
    fail("Column {} is nested deeper than the {} levels that text has separators for{}",
         column.name, separators_.size() - 1,
         separators_.size() > 24 ? ""
                                 : fmt::format("; set the SerDe property {} to true",
                                               separators_.size() < 24 ? kMoreLevels : kAllLevels));
  }
  for (const Field& child : type.children()) check_depth(column, child.type, level + 1);
}

void LazyText::encode_value(const ColumnView& column, size_t row, size_t level,
                            ByteBuffer& out) const {
  const Type& type = *column.type;
  if (column.is_null(row) || type.is(TypeKind::Void)) return out.append(null_cell());
  if (type.is_text()) {
    const auto text = column.get<std::string_view>(row);
    encode_text(text, out);
    out.append(char_padding(text, type), ' ');
  } else if (type.is_nested()) {
    encode_nested(column, row, level, out);
  } else if (!type.is(TypeKind::Binary)) {
    out.commit_to(print_cell(out.prepare(kMaxPrintedSize), column, row, zone_));
  } else if (base64_binary_) {
    put_base64(out, column.get<std::string_view>(row), Base64Padding::Without);
  } else {
    out.append(column.get<std::string_view>(row));
  }
}

void LazyText::encode_nested(const ColumnView& column, size_t row, size_t level,
                             ByteBuffer& out) const {
  const char separator = separators_[level];
  if (column.type->is(TypeKind::Union)) {
    encode_value(column.children[0], row, level + 1, out);
    out.push_back(separator);
    encode_value(column.children[1 + column.children[0].get<int8_t>(row)], row, level + 1, out);
  } else if (column.type->is(TypeKind::Struct)) {
    for (size_t i = 0; i < column.children.size(); ++i) {
      if (i > 0) out.push_back(separator);
      encode_value(column.children[i], row, level + 1, out);
    }
  } else {
    // A map is written as a list of structs would be.
    const auto list = column.get<ListEntry>(row);
    for (size_t i = 0; i < list.length; ++i) {
      if (i > 0) out.push_back(separator);
      encode_value(column.children[0], list.offset + i, level + 1, out);
    }
  }
}

void LazyText::encode_text(std::string_view text, ByteBuffer& out) const {
  if (!escape_) return out.append(text);
  char* at = out.prepare(2 * text.size());
  for (const char byte : text) {
    if (needs_escape_[static_cast<unsigned char>(byte)]) {
      *at++ = *escape_;
      *at++ = byte == '\r' ? 'r' : byte == '\n' ? 'n' : byte;
    } else {
      *at++ = byte;
    }
  }
  out.commit_to(at);
}

}  // namespace skep::formats
