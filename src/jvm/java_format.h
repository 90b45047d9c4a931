#pragma once

#include <memory>

#include "formats/format.h"
#include "formats/table_spec.h"
#include "jvm/runtime.h"

namespace skep::jvm {

/// A format of which some class is the user's. Each direction runs as little of it in Java as it
/// can, and no JVM starts before a file is read or written.
std::shared_ptr<const formats::Format> make_java_format(std::shared_ptr<Runtime> runtime,
                                                        const catalog::StorageDescriptor& storage,
                                                        const Properties& table_parameters,
                                                        const Settings& settings);

/// The columns that the table's SerDe gives.
std::vector<Field> java_serde_columns(Runtime& runtime, const catalog::StorageDescriptor& storage,
                                      const Properties& table_parameters);

}  // namespace skep::jvm
