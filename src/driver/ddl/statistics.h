#pragma once

#include "driver/session.h"

namespace skep::driver::ddl {

/// The distinct count is the largest of the parts', and the average length the mean of theirs.
catalog::ColumnStatistics merged_statistics(const std::vector<catalog::ColumnStatistics>& parts,
                                            const Field& column);

/// What is stored for a column of one partition or, with none, of the whole table.
catalog::ColumnStatistics known_statistics(Session& session, const catalog::Table& table,
                                           const catalog::Partition* partition,
                                           const Field& column);

}  // namespace skep::driver::ddl
