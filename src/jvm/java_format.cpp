#include "jvm/java_format.h"

#include <algorithm>

#include "common/error.h"
#include "formats/class_names.h"
#include "formats/containers/sync_marks.h"
#include "formats/row_format.h"
#include "formats/storage_formats.h"
#include "jvm/java_files.h"

namespace skep::jvm {
namespace {

using formats::FileClass;

constexpr uint64_t kGuessedRowBytes = 100;

/// The class of a SequenceFile's values. An empty file, or one of another kind, passes for Text.
std::string value_class(const storage::InputFile& file) {
  formats::FileCursor cursor(file);
  if (!cursor.peek(4).starts_with("SEQ")) return "org.apache.hadoop.io.Text";
  cursor.skip(4);
  formats::read_text(cursor);
  return formats::read_text(cursor);
}

uint64_t guess_rows(const storage::InputFile& file) {
  return formats::is_pipe(file) ? 0 : file.size() / kGuessedRowBytes + 1;
}

/// A table's classes, and the JVM in which all of a statement's files meet them.
class Classes {
 public:
  Classes(std::shared_ptr<Runtime> session, JavaTable described)
      : runtime(std::move(session)), table(std::move(described)) {}

  MachinePtr machine() const {
    const std::scoped_lock lock(mutex_);
    if (!machine_) machine_ = runtime->machine();
    return machine_;
  }

  std::string file_extension() const {
    const Reply reply =
        JavaObject(machine(), table.storage.output_format).call("extension", table.properties);
    return std::string(FieldReader(reply.fields.at(0)).text());
  }

  /// Whether the SerDe writes Text or BytesWritable.
  bool has_plain_records() const {
    const Reply reply = JavaObject(machine(), table.storage.serde).call("plain", table.properties);
    return FieldReader(reply.fields.at(0)).boolean();
  }

  const std::shared_ptr<Runtime> runtime;
  const JavaTable table;

 private:
  mutable std::mutex mutex_;
  mutable MachinePtr machine_;
};

/// The user's input and output formats, under a native SerDe.
class JavaContainer final : public formats::Container {
 public:
  explicit JavaContainer(const Classes& classes) : classes_(classes) {}

  bool can_split(std::string_view) const override { return true; }
  uint64_t estimate_rows(const storage::InputFile& file) const override { return guess_rows(file); }
  std::optional<std::string> mismatch(const storage::InputFile&) const override { return {}; }
  std::string file_extension() const override { return classes_.file_extension(); }

  std::unique_ptr<formats::RecordReader> open(const storage::InputFile& file,
                                              formats::Split split) const override {
    return open_input_format(classes_.machine(), classes_.table, file.path(), split);
  }

  std::unique_ptr<formats::RecordWriter> create(storage::OutputFile& file,
                                                bool binary) const override {
    return open_output_format(classes_.machine(), classes_.table, file, binary,
                              classes_.runtime->new_folder());
  }

 private:
  const Classes& classes_;
};

/// The input format or the output format, with the SerDe. With neither member, Java runs both.
struct Direction {
  Direction(std::optional<FileClass> files, const Classes& classes,
            const Properties& table_parameters, const Settings& settings) {
    catalog::StorageDescriptor storage = classes.table.storage;
    const formats::TableSpec table(storage, table_parameters, settings);
    const auto serde = formats::find_serde_class(storage.serde);
    if (serde && files) {
      formats::set_file_classes(storage, *files);
      native = formats::make_format(storage, table_parameters, settings);
    } else if (serde) {
      native = formats::make_record_format(
          *serde,
          {std::make_unique<JavaContainer>(classes), std::make_unique<JavaContainer>(classes)},
          table);
    } else if (files == FileClass::Text || files == FileClass::SequenceFile) {
      container = formats::make_container(*files, table);
    }
  }

  std::shared_ptr<const formats::Format> native;        // If the SerDe is.
  std::unique_ptr<const formats::Container> container;  // For the user's SerDe.
};

class JavaFormat final : public formats::Format {
 public:
  JavaFormat(std::shared_ptr<Runtime> runtime, const catalog::StorageDescriptor& storage,
             const Properties& table_parameters, const Settings& settings)
      : classes_(std::move(runtime), {storage, table_parameters}),
        input_class_(formats::find_input_format_class(storage.input_format)),
        input_(input_class_, classes_, table_parameters, settings),
        output_(formats::find_output_format_class(storage.output_format), classes_,
                table_parameters, settings) {}

  bool describes_itself() const override {
    return input_.native && input_.native->describes_itself();
  }

  bool can_split(const storage::FileInfo& file) const override {
    if (input_.native) return input_.native->can_split(file);
    return !input_.container || input_.container->can_split(file.path);
  }

  formats::FileEstimate estimate(const storage::InputFile& file) const override {
    if (input_.native) return input_.native->estimate(file);
    return {guess_rows(file)};
  }

  std::unique_ptr<formats::BatchReader> open(formats::ReadRequest request) const override {
    if (input_.native) return input_.native->open(std::move(request));
    if (input_.container) {
      const std::string values = input_class_ == FileClass::Text ? "" : value_class(*request.file);
      const bool binary = values == "org.apache.hadoop.io.BytesWritable";
      if (values.empty() || binary || values == "org.apache.hadoop.io.Text") {
        return read_records(classes_.machine(), classes_.table, std::move(request),
                            *input_.container, binary);
      }
    }
    return read_with_input_format(classes_.machine(), classes_.table, std::move(request));
  }

  std::optional<std::string> mismatch(const storage::InputFile& file) const override {
    if (input_.native) return input_.native->mismatch(file);
    return input_.container ? input_.container->mismatch(file) : std::nullopt;
  }

  std::string file_extension() const override {
    if (output_.native) return output_.native->file_extension();
    return output_.container ? output_.container->file_extension() : classes_.file_extension();
  }

  std::unique_ptr<formats::FileWriter> create(
      std::unique_ptr<storage::OutputFile> file) const override {
    if (output_.native) return output_.native->create(std::move(file));
    if (output_.container && classes_.has_plain_records()) {
      return write_records(classes_.machine(), classes_.table, std::move(file), *output_.container);
    }
    return write_with_output_format(classes_.machine(), classes_.table, std::move(file),
                                    classes_.runtime->new_folder());
  }

 private:
  Classes classes_;
  std::optional<FileClass> input_class_;
  Direction input_;
  Direction output_;
};

}  // namespace

std::shared_ptr<const formats::Format> make_java_format(std::shared_ptr<Runtime> runtime,
                                                        const catalog::StorageDescriptor& storage,
                                                        const Properties& table_parameters,
                                                        const Settings& settings) {
  return std::make_shared<JavaFormat>(std::move(runtime), storage, table_parameters, settings);
}

std::vector<Field> java_serde_columns(Runtime& runtime, const catalog::StorageDescriptor& storage,
                                      const Properties& table_parameters) {
  const Reply reply = JavaObject(runtime.machine(), storage.serde)
                          .call("columns", JavaTable(storage, table_parameters).properties);
  FieldReader answer(reply.fields.at(0));
  const Type row = answer.type();
  std::vector<Field> columns;
  for (const Field& field : row.fields()) {
    Field column{to_lower(field.name), field.type, std::string(answer.text())};
    const auto declared = std::ranges::find(storage.columns, column.name, &Field::name);
    if (column.comment.empty()) {
      column.comment = declared == storage.columns.end() ? "from deserializer" : declared->comment;
    }
    columns.push_back(std::move(column));
  }
  return columns;
}

}  // namespace skep::jvm
