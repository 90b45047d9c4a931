#pragma once

#include <span>

#include "server/row_block.h"
#include "wire/protocol.h"

namespace skep::server::hiveserver2 {

enum class RowLayout { Rows, Columns };

/// Writes a successful FetchResultsResponse straight from the encoded blocks. The generated struct
/// would cost a string for each cell.
void write_fetched(wire::Protocol& protocol, std::span<const Field> columns, const Page& page,
                   RowLayout layout);

}  // namespace skep::server::hiveserver2
