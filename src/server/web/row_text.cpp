#include "server/web/row_text.h"

#include <algorithm>
#include <charconv>

#include "common/strings.h"
#include "common/utf8.h"
#include "server/web/json.h"

namespace skep::server::web {
namespace {

bool is_signed_number(std::string_view text) {
  if (!text.starts_with('-') && !text.starts_with('+')) return false;
  text.remove_prefix(1);
  if (text.find_first_of("0123456789.") != 0) return false;
  double value = 0;
  const char* const end = std::to_address(text.end());
  return std::from_chars(std::to_address(text.begin()), end, value).ptr == end;
}

bool looks_like_formula(std::string_view text) {
  // Some spreadsheets drop leading blanks, and some take the full-width signs too.
  constexpr std::string_view kSigns[] = {"=",      "+",      "-",      "@",
                                         "\uFF1D", "\uFF0B", "\uFF0D", "\uFF20"};
  text = trim(text);
  const auto starts = [&](std::string_view sign) { return text.starts_with(sign); };
  return std::ranges::any_of(kSigns, starts) && !is_signed_number(text);
}

void append_field(std::string& out, std::string_view text) {
  const auto is_special = [](char c) {
    return c == ',' || c == '"' || c == '\n' || c == '\r' || c == ';' || c == '\t';
  };
  const bool is_formula = looks_like_formula(text);
  if (!is_formula && !text.empty() && std::ranges::none_of(text, is_special)) {
    out += text;
    return;
  }
  out += is_formula ? "\"'" : "\"";
  for (const char c : text) out.append(c == '"' ? 2 : 1, c);
  out += '"';
}

std::string repaired(std::string text) {
  if (utf8::is_ascii(text)) return text;
  std::string valid;
  utf8::append_repaired(valid, text);
  return valid;
}

std::string cell_text(const Shape& shape, const RowBlock::Column& column, size_t row) {
  std::string text = column.text(row);
  if (column.encoding != Encoding::Binary || shape.layout == driver::Layout::Bytes) {
    return repaired(std::move(text));
  }
  const std::span bytes(reinterpret_cast<const uint8_t*>(text.data()), text.size());
  return fmt::format("0x{:02x}", fmt::join(bytes, ""));
}

}  // namespace

void append_json_row(std::string& out, const Shape& shape, const RowBlock& block, size_t row) {
  Json cells = Json::array();
  for (const RowBlock::Column& column : block.columns()) {
    cells.push_back(column.is_null(row) ? Json() : Json(cell_text(shape, column, row)));
  }
  out += to_text(cells);
}

void append_csv_rows(std::string& out, const Shape& shape, const Page::Range& rows) {
  for (size_t row = rows.begin; row < rows.end; ++row) {
    for (size_t i = 0; i < shape.columns.size(); ++i) {
      const RowBlock::Column& column = rows.block->columns()[i];
      if (i > 0) out += ',';
      if (column.is_null(row)) continue;
      if (shape.columns[i].type.is_numeric()) {
        out += column.text(row);
      } else {
        append_field(out, cell_text(shape, column, row));
      }
    }
    out += "\r\n";
  }
}

void append_csv_header(std::string& out, const Shape& shape) {
  for (size_t i = 0; i < shape.columns.size(); ++i) {
    if (i > 0) out += ',';
    append_field(out, repaired(shape.columns[i].name));
  }
  out += "\r\n";
}

}  // namespace skep::server::web
