#pragma once

// How the files of a table or partition are read, where that is not what the catalog holds.

#include "catalog/model.h"

namespace skep::formats {

/// The table as statements see it. OpenCSVSerde has only STRING columns, whatever was declared.
catalog::TablePtr as_queried(catalog::TablePtr table);

/// `storage`, which is the table's or a partition's, with the columns that its SerDe gives. As in
/// Hive, a partition takes the table's SerDe properties where it has none of its own, and its
/// counts of header and footer lines in any case; but see kOwnSerDeProperties.
catalog::StorageDescriptor effective_storage(const catalog::Table& table,
                                             catalog::StorageDescriptor storage);

/// The table's properties, but for those that a partition's own SerDe properties overrule. A value
/// that the table's SerDe has too is not the partition's own.
Properties effective_parameters(const catalog::Table& table,
                                const catalog::StorageDescriptor& effective);

/// Leaves out the properties that Skep and Hive change by themselves, and no reader looks at.
Properties without_bookkeeping(Properties parameters);

}  // namespace skep::formats
