#pragma once

// Rows as the page and the CSV file hold them. In both, a cell is Hive's text of its value, with
// U+FFFD for bytes that are not UTF-8, and a BINARY is 0x and hexadecimal digits.

#include <string>

#include "server/operation.h"

namespace skep::server::web {

/// An array of strings and nulls. A number is a string too, so that no digit is lost.
void append_json_row(std::string& out, const Shape& shape, const RowBlock& block, size_t row);

/// Lines of RFC 4180. NULL is an empty field, and the empty string `""`. Text that a spreadsheet
/// would take for a formula gets an apostrophe before it.
void append_csv_rows(std::string& out, const Shape& shape, const Page::Range& rows);
void append_csv_header(std::string& out, const Shape& shape);

}  // namespace skep::server::web
