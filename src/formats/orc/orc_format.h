#pragma once

// ORC. A reader's `block_offset` is the row's number in the file.

#include <memory>
#include <string>
#include <vector>

#include "formats/format.h"

namespace skep::formats {

class OrcWriter : public FileWriter {
 public:
  /// Adds an entry to the footer. Call it before `close`.
  virtual void add_metadata(const std::string& key, const std::string& value) = 0;
  /// The stripes finished so far. One ends only with a call of `write` or `close`.
  virtual size_t stripes() const = 0;
};

/// Its `create` returns an OrcWriter.
std::shared_ptr<const Format> make_orc_format(const catalog::StorageDescriptor& storage,
                                              const Properties& table_parameters,
                                              const Settings& settings);

/// For a fully transactional table. It reads files whether they wrap their rows in events or not:
/// after the declared columns come an event's original write id, bucket property, row id and
/// current write id, which are NULL in a plain file. It writes the columns of orc_event_fields.
std::shared_ptr<const Format> make_orc_event_format(catalog::StorageDescriptor storage,
                                                    const Properties& table_parameters,
                                                    const Settings& settings);
inline constexpr size_t kOrcEventColumns = 4;
std::vector<Field> orc_event_fields(std::vector<Field> columns);

std::vector<Field> orc_file_columns(const storage::InputFile& file);

}  // namespace skep::formats
