#pragma once

#include "cli/beeline_style.h"
#include "cli/printer.h"

namespace skep::cli {

/// Beeline's framed table, to the byte, since scripts cut it up.
std::unique_ptr<Printer> make_beeline_table_printer(const PrintJob& job);

/// Appends a cell as Beeline prints what JDBC gives it. `type` is the column's in the result.
void append_beeline_text(std::string& out, const ColumnView& column, size_t row, const Type& type,
                         const PrintJob& job);

}  // namespace skep::cli
