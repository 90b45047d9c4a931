#include "jvm/java_files.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "common/error.h"
#include "storage/files.h"
#include "storage/path.h"

namespace skep::jvm {
namespace {

using formats::ReadRequest;

void write_split(const std::string& path, formats::Split split, FieldWriter& out) {
  out.text(path).number(split.begin).number(std::min<uint64_t>(split.end, INT64_MAX));
}

/// The first field of SplitReader.java's reply has one for each row.
int64_t offset_of(size_t row, const Reply& reply) {
  return FieldReader(reply.fields.at(0).substr(row * sizeof(int64_t))).number<int64_t>();
}

void write_field(const formats::Records& records, FieldWriter& out) {
  out.clear();
  for (size_t row = 0; row < records.count; ++row) out.text(records[row]);
}

void read_field(std::string_view field, formats::RecordBuffer& records) {
  records.clear();
  for (FieldReader in(field); !in.at_end();) records.add(in.text());
}

/// The local file that an output format writes, removed with its folder.
class StagedFile {
 public:
  StagedFile(const std::string& folder, const storage::OutputFile& target)
      : folder_(folder),
        path_(storage::join(storage::qualify_local(folder), storage::file_name(target.path()))) {}
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }

  const std::string& path() const { return path_; }

  uint64_t size() const {
    const auto written = storage::local_file_system()->stat(path_);
    return written ? written->size : 0;
  }

  void copy_to(storage::OutputFile& target) const {
    storage::FileSystem& local = *storage::local_file_system();
    const auto written = local.stat(path_);
    if (!written || written->is_directory) {
      fail("The output format wrote no file at the path that it was given");
    }
    storage::append(*local.open(*written), target);
  }

 private:
  std::string folder_;
  std::string path_;
};

class InputFormatRecords final : public formats::RecordReader {
 public:
  InputFormatRecords(MachinePtr machine, const JavaTable& table, const std::string& path,
                     formats::Split split)
      : object_(std::move(machine), table.storage.input_format) {
    FieldWriter parameters;
    write_split(path, split, parameters.append(table.properties));
    object_.call("record reader", parameters.view());
  }

  formats::Records next() override {
    object_.call("run", {}, {}, reply_);
    read_field(reply_.fields.at(1), records_);
    return records_.records();
  }

  int64_t block_offset(size_t row) const override { return offset_of(row, reply_); }

 private:
  JavaObject object_;
  Reply reply_;
  formats::RecordBuffer records_;
};

class OutputFormatRecords final : public formats::RecordWriter {
 public:
  OutputFormatRecords(MachinePtr machine, const JavaTable& table, storage::OutputFile& file,
                      bool binary, const std::string& folder)
      : file_(file),
        staged_(folder, file),
        object_(std::move(machine), table.storage.output_format) {
    object_.call("record writer",
                 FieldWriter().append(table.properties).number(binary).text(staged_.path()).view());
  }

  void write(formats::RecordBuffer& records) override {
    write_field(records.records(), field_);
    object_.call("run", {}, {&field_, 1}, reply_);
  }

  void finish() override {
    object_.call("finish");
    staged_.copy_to(file_);
  }

 private:
  storage::OutputFile& file_;
  StagedFile staged_;
  JavaObject object_;
  FieldWriter field_;
  Reply reply_;
};

/// Holds a batch's columns as the JVM sent them, until they are asked for.
class JavaReader : public formats::BatchReader {
 public:
  void read(size_t column, formats::Selection, ColumnWriter& out) override {
    const auto later = request_.columns.end() - std::ranges::lower_bound(request_.columns, column);
    FieldReader(reply_.fields.at(reply_.fields.size() - later)).column(out, 0, rows_);
  }

 protected:
  JavaReader(MachinePtr machine, const std::string& class_name, ReadRequest request)
      : request_(std::move(request)), object_(std::move(machine), class_name) {}

  /// What Table.java and then RowReader.java read.
  FieldWriter describe(const JavaTable& table) const {
    FieldWriter out;
    out.append(table.properties).count(request_.columns.size());
    for (const size_t index : request_.columns) {
      const Field& column = table.storage.columns[index];
      out.count(index).text(column.name).type(column.type);
    }
    return out;
  }

  ReadRequest request_;
  JavaObject object_;
  Reply reply_;  // It ends with the requested columns.
  size_t rows_ = 0;
};

class RecordDecoder final : public JavaReader {
 public:
  RecordDecoder(MachinePtr machine, const JavaTable& table, ReadRequest request,
                const formats::Container& container, bool binary)
      : JavaReader(std::move(machine), table.storage.serde, std::move(request)),
        reader_(container.open(*request_.file, {request_.begin, request_.end})) {
    object_.call("decoder", describe(table).number(binary).view());
  }

  size_t next_batch() override {
    const formats::Records records = reader_->next();
    write_field(records, records_);
    if (records.count > 0) object_.call("run", {}, {&records_, 1}, reply_);
    return rows_ = records.count;
  }

  int64_t block_offset(size_t row) const override { return reader_->block_offset(row); }

 private:
  std::unique_ptr<formats::RecordReader> reader_;
  FieldWriter records_;
};

class SplitReader final : public JavaReader {
 public:
  SplitReader(MachinePtr machine, const JavaTable& table, ReadRequest request)
      : JavaReader(std::move(machine), table.storage.input_format, std::move(request)) {
    FieldWriter parameters = describe(table);
    write_split(request_.file->path(), {request_.begin, request_.end}, parameters);
    object_.call("reader", parameters.view());
  }

  size_t next_batch() override {
    object_.call("run", {}, {}, reply_);
    return rows_ = reply_.fields.at(0).size() / sizeof(int64_t);
  }

  int64_t block_offset(size_t row) const override { return offset_of(row, reply_); }
};

class JavaWriter : public formats::FileWriter {
 public:
  size_t buffered_bytes() const override { return 0; }

 protected:
  JavaWriter(MachinePtr machine, const std::string& class_name,
             std::unique_ptr<storage::OutputFile> file)
      : file_(std::move(file)), object_(std::move(machine), class_name) {}

  /// What Table.java and then RowWriter.java read.
  static FieldWriter describe(const JavaTable& table) {
    FieldWriter out;
    out.append(table.properties).type(Type::structure(table.storage.columns));
    return out;
  }

  void send(const Batch& batch) {
    columns_.resize(batch.columns.size());
    for (size_t i = 0; i < columns_.size(); ++i) {
      columns_[i].clear();
      columns_[i].column(batch.columns[i], batch.rows);
    }
    object_.call("run", {}, columns_, reply_);
  }

  std::unique_ptr<storage::OutputFile> file_;
  JavaObject object_;
  Reply reply_;

 private:
  std::vector<FieldWriter> columns_;
};

class RecordEncoder final : public JavaWriter {
 public:
  RecordEncoder(MachinePtr machine, const JavaTable& table,
                std::unique_ptr<storage::OutputFile> file, const formats::Container& container)
      : JavaWriter(std::move(machine), table.storage.serde, std::move(file)) {
    reply_ = object_.call("encoder", describe(table).view());
    writer_ = container.create(*file_, FieldReader(reply_.fields.at(0)).boolean());
  }

  void write(const Batch& batch) override {
    send(batch);
    read_field(reply_.fields.at(0), records_);
    if (records_.count() > 0) writer_->write(records_);
  }

  uint64_t written_bytes() const override { return file_->position(); }

  void close() override {
    writer_->finish();
    file_->close();
  }

 private:
  std::unique_ptr<formats::RecordWriter> writer_;
  formats::RecordBuffer records_;
};

class OutputFormatWriter final : public JavaWriter {
 public:
  OutputFormatWriter(MachinePtr machine, const JavaTable& table,
                     std::unique_ptr<storage::OutputFile> file, const std::string& folder)
      : JavaWriter(std::move(machine), table.storage.output_format, std::move(file)),
        staged_(folder, *file_) {
    object_.call("writer", describe(table).text(staged_.path()).view());
  }

  void write(const Batch& batch) override { send(batch); }
  uint64_t written_bytes() const override { return staged_.size(); }

  void close() override {
    object_.call("finish");
    staged_.copy_to(*file_);
    file_->close();
  }

 private:
  StagedFile staged_;
};

}  // namespace

JavaTable::JavaTable(catalog::StorageDescriptor descriptor, const Properties& table_parameters)
    : storage(std::move(descriptor)) {
  std::vector<std::string> names;
  std::vector<std::string> types;
  std::vector<std::string> comments;
  std::string delimiter = ",";
  for (const Field& column : storage.columns) {
    names.push_back(column.name);
    types.push_back(column.type.name());
    comments.push_back(column.comment);
    if (column.name.find(',') != std::string::npos) delimiter = {'\0'};
  }
  Properties all = {
      {"columns", fmt::to_string(fmt::join(names, delimiter))},
      {"column.name.delimiter", delimiter},
      {"columns.types", fmt::to_string(fmt::join(types, ":"))},
      {"columns.comments", fmt::to_string(fmt::join(comments, std::string_view("\0", 1)))},
      {"serialization.lib", storage.serde},
      {"file.inputformat", storage.input_format},
      {"file.outputformat", storage.output_format},
      {"location", storage.location},
      {"bucket_count", std::to_string(storage.bucket_count)},
  };
  all.insert(table_parameters.begin(), table_parameters.end());
  all.insert(storage.serde_parameters.begin(), storage.serde_parameters.end());
  if (const auto items = all.find("collection.delim"); items != all.end()) {
    all.emplace("colelction.delim", items->second);  // As Hive 2 spells it.
  }
  properties = FieldWriter().properties(all).view();
}

std::unique_ptr<formats::BatchReader> read_records(MachinePtr machine, const JavaTable& table,
                                                   ReadRequest request,
                                                   const formats::Container& container,
                                                   bool binary) {
  return std::make_unique<RecordDecoder>(std::move(machine), table, std::move(request), container,
                                         binary);
}

std::unique_ptr<formats::BatchReader> read_with_input_format(MachinePtr machine,
                                                             const JavaTable& table,
                                                             ReadRequest request) {
  return std::make_unique<SplitReader>(std::move(machine), table, std::move(request));
}

std::unique_ptr<formats::FileWriter> write_records(MachinePtr machine, const JavaTable& table,
                                                   std::unique_ptr<storage::OutputFile> file,
                                                   const formats::Container& container) {
  return std::make_unique<RecordEncoder>(std::move(machine), table, std::move(file), container);
}

std::unique_ptr<formats::FileWriter> write_with_output_format(
    MachinePtr machine, const JavaTable& table, std::unique_ptr<storage::OutputFile> file,
    const std::string& folder) {
  return std::make_unique<OutputFormatWriter>(std::move(machine), table, std::move(file), folder);
}

std::unique_ptr<formats::RecordReader> open_input_format(MachinePtr machine, const JavaTable& table,
                                                         const std::string& path,
                                                         formats::Split split) {
  return std::make_unique<InputFormatRecords>(std::move(machine), table, path, split);
}

std::unique_ptr<formats::RecordWriter> open_output_format(MachinePtr machine,
                                                          const JavaTable& table,
                                                          storage::OutputFile& file, bool binary,
                                                          const std::string& folder) {
  return std::make_unique<OutputFormatRecords>(std::move(machine), table, file, binary, folder);
}

}  // namespace skep::jvm
