#pragma once

// Readers and writers that run a table's classes.

#include <memory>

#include "formats/records.h"
#include "jvm/machine.h"

namespace skep::jvm {

/// A table as Table.java reads it.
struct JavaTable {
  JavaTable(catalog::StorageDescriptor descriptor, const Properties& table_parameters);

  catalog::StorageDescriptor storage;
  std::string properties;  // A field.
};

/// `container` finds the records and the SerDe decodes them, as BytesWritable if `binary`.
std::unique_ptr<formats::BatchReader> read_records(MachinePtr machine, const JavaTable& table,
                                                   formats::ReadRequest request,
                                                   const formats::Container& container,
                                                   bool binary);
std::unique_ptr<formats::BatchReader> read_with_input_format(MachinePtr machine,
                                                             const JavaTable& table,
                                                             formats::ReadRequest request);

/// The input format finds the records, for a native SerDe.
std::unique_ptr<formats::RecordReader> open_input_format(MachinePtr machine, const JavaTable& table,
                                                         const std::string& path,
                                                         formats::Split split);

/// The SerDe makes the records and `container` stores them.
std::unique_ptr<formats::FileWriter> write_records(MachinePtr machine, const JavaTable& table,
                                                   std::unique_ptr<storage::OutputFile> file,
                                                   const formats::Container& container);
/// The class writes into the local `folder`, from which `file` is filled when it is closed.
std::unique_ptr<formats::FileWriter> write_with_output_format(
    MachinePtr machine, const JavaTable& table, std::unique_ptr<storage::OutputFile> file,
    const std::string& folder);
/// The same, for the records of a native SerDe. It leaves `file` open.
std::unique_ptr<formats::RecordWriter> open_output_format(MachinePtr machine,
                                                          const JavaTable& table,
                                                          storage::OutputFile& file, bool binary,
                                                          const std::string& folder);

}  // namespace skep::jvm
