// Puts a table's input format, output format and SerDe together.

#include "common/error.h"
#include "formats/avro/avro_format.h"
#include "formats/class_names.h"
#include "formats/codings.h"
#include "formats/containers/containers.h"
#include "formats/format.h"
#include "formats/orc/orc_format.h"
#include "formats/parquet/parquet_format.h"
#include "formats/row_format.h"
#include "formats/serdes/serdes.h"
#include "formats/storage_formats.h"
#include "formats/user_formats.h"

namespace skep::formats {
namespace {

/// The one kind of file that a SerDe works with, unless it stores each row as a record.
std::optional<FileClass> required_file(SerDeClass serde) {
  switch (serde) {
    case SerDeClass::Columnar:
    case SerDeClass::LazyBinaryColumnar:
      return FileClass::RcFile;
    case SerDeClass::Avro:
      return FileClass::Avro;
    case SerDeClass::Orc:
      return FileClass::Orc;
    case SerDeClass::Parquet:
      return FileClass::Parquet;
    default:
      return {};
  }
}

bool works_with(SerDeClass serde, FileClass file) {
  if (const auto required = required_file(serde)) return file == *required;
  return file == FileClass::Text || file == FileClass::Base64 || file == FileClass::SequenceFile;
}

std::shared_ptr<const Format> assemble(RowFormatParts parts, std::unique_ptr<SerDe> serde,
                                       FileClass input, FileClass output, const TableSpec& table) {
  if (input == FileClass::Base64) parts.input_codings.push_back(make_base64_coding(table.settings));
  if (const auto charset = serde->is_binary() ? nullptr : make_charset_coding(table)) {
    parts.input_codings.push_back(charset);
    parts.output_codings.push_back(charset);
  }
  if (output == FileClass::Base64) {
    parts.output_codings.push_back(make_base64_coding(table.settings));
  }
  parts.serde = std::move(serde);
  return make_row_format(std::move(parts));
}

}  // namespace

std::unique_ptr<Container> make_container(FileClass file, const TableSpec& table) {
  return file == FileClass::SequenceFile ? make_sequence_file_container(table)
                                         : make_text_container(table);
}

std::shared_ptr<const Format> make_record_format(SerDeClass serde, RowFormatParts containers,
                                                 const TableSpec& table) {
  if (required_file(serde)) return nullptr;
  return assemble(std::move(containers), make_row_serde(serde, table), FileClass::Text,
                  FileClass::Text, table);
}

std::shared_ptr<const Format> make_format(const catalog::StorageDescriptor& storage,
                                          const Properties& table_parameters,
                                          const Settings& settings) {
  if (!is_native(storage)) {
    if (const auto own = settings.attachment<UserFormats>()) {
      return own->make_format(storage, table_parameters, settings);
    }
    check_serde(storage.serde, settings);
    check_input_format(storage.input_format, settings);
    check_output_format(storage.output_format, settings);
  }
  const SerDeClass serde = *find_serde_class(storage.serde);
  const FileClass input = *find_input_format_class(storage.input_format);
  const FileClass output = *find_output_format_class(storage.output_format);
  if (!works_with(serde, input) || !works_with(serde, output)) {
    fail("The SerDe {} does not work with {}; use ALTER TABLE ... SET FILEFORMAT or SET SERDE",
         storage.serde, works_with(serde, input) ? storage.output_format : storage.input_format);
  }
  const TableSpec table(storage, table_parameters, settings);
  switch (serde) {
    case SerDeClass::Columnar:
      return make_rc_file_format(table, make_columnar_serde(table));
    case SerDeClass::LazyBinaryColumnar:
      return make_rc_file_format(table, make_lazy_binary_columnar_serde(table));
    case SerDeClass::Avro:
      return make_avro_format(table);
    case SerDeClass::Orc:
      return make_orc_format(storage, table_parameters, settings);
    case SerDeClass::Parquet:
      return make_parquet_format(storage, table_parameters, settings);
    default:
      return assemble({make_container(input, table), make_container(output, table)},
                      make_row_serde(serde, table), input, output, table);
  }
}

}  // namespace skep::formats
