#pragma once

#include <memory>
#include <vector>

#include "formats/class_names.h"
#include "formats/records.h"
#include "formats/table_spec.h"

namespace skep::formats {

struct RowFormatParts {
  std::unique_ptr<const Container> input;
  std::unique_ptr<const Container> output;
  /// From the container's side to the SerDe's.
  std::vector<std::shared_ptr<const RecordCoding>> input_codings;
  /// From the SerDe's side to the container's.
  std::vector<std::shared_ptr<const RecordCoding>> output_codings;
  std::unique_ptr<const SerDe> serde;
};

/// For the kinds of file that hold each row as a record.
std::unique_ptr<Container> make_container(FileClass file, const TableSpec& table);

std::shared_ptr<const Format> make_row_format(RowFormatParts parts);

/// A native SerDe over any containers. Null for one that does not store each row as a record.
std::shared_ptr<const Format> make_record_format(SerDeClass serde, RowFormatParts containers,
                                                 const TableSpec& table);

}  // namespace skep::formats
