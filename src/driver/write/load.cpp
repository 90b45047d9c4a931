#include <fcntl.h>

#include <filesystem>

#include "common/error.h"
#include "driver/ddl/objects.h"
#include "driver/write/row_writer.h"
#include "driver/write/statements.h"
#include "formats/acid/row_id.h"
#include "formats/effective_storage.h"
#include "formats/format.h"
#include "formats/orc/orc_format.h"
#include "formats/storage_formats.h"
#include "plan/settings.h"
#include "storage/descriptor.h"
#include "storage/files.h"
#include "storage/layout.h"
#include "storage/path.h"

namespace skep::driver::write {
namespace {

using storage::FileInfo;

const Setting kCheckFileFormat{"hive.fileformat.check", SettingType::Boolean, "true",
                               "Make LOAD DATA refuse files that plainly are of another format."};
const Setting kStrictBucketing{
    "hive.strict.checks.bucketing", SettingType::Boolean, "true",
    "Make LOAD DATA put each row into its bucket, whatever the files are called."};

/// What the statement's path matches or, if that is one folder, its entries.
std::vector<FileInfo> find_sources(Session& session, const sql::Load& statement) {
  const std::string pattern = statement.local
                                  ? storage::qualify_local(statement.path)
                                  : storage::qualify(statement.path, session.settings());
  if (statement.local && !storage::is_local(pattern))
    fail("LOCAL needs a local path, not {}", pattern);
  const auto file_system = session.warehouse().file_system(pattern);
  const auto is_hidden = [](const FileInfo& file) {
    return storage::is_hidden(storage::file_name(file.path));
  };
  std::vector<FileInfo> found = storage::glob(*file_system, pattern);
  if (found.empty()) {
    // A name such as data[1].txt is seldom meant as a pattern.
    if (auto file = file_system->stat(pattern)) found.push_back(std::move(*file));
  }
  if (found.size() != 1 || found[0].path != pattern || !found[0].is_directory) {
    if (std::erase_if(found, is_hidden) > 0 && found.empty()) {
      fail("No files match {}, but for hidden ones, whose names start with _ or a dot", pattern);
    }
  }
  if (found.size() == 1 && found[0].is_directory) {
    found = file_system->list(std::string(found[0].path));
    std::erase_if(found, is_hidden);
  }
  if (found.empty()) fail("No files match {}", pattern);
  return found;
}

/// Whether the files can be taken for the buckets that their names give.
bool are_buckets(const Settings& settings, const std::vector<FileInfo>& files, int bucket_count) {
  if (plan::is_enforced(kStrictBucketing, settings)) return false;
  std::set<int> seen;
  return std::ranges::all_of(files, [&](const FileInfo& file) {
    const auto bucket = storage::bucket_of_file(storage::file_name(file.path));
    return bucket && *bucket < bucket_count && seen.insert(*bucket).second;
  });
}

void check_formats(Session& session, const catalog::Table& table,
                   const catalog::StorageDescriptor& descriptor, const Properties& parameters,
                   const std::vector<FileInfo>& files) {
  if (!session.settings().boolean(kCheckFileFormat)) return;
  const auto format = formats::make_format(descriptor, parameters, session.settings());
  for (const FileInfo& file : files) {
    if (const auto looks =
            format->mismatch(*session.warehouse().file_system(file.path)->open(file))) {
      fail(
          "{} looks like {}, which is not the format of {}. Load it into a table of its own format "
          "and INSERT from there, or set {}=false",
          file.path, *looks, table.qualified_name(), kCheckFileFormat.name);
    }
  }
}

/// A descriptor names both classes of a file format, even to read it.
std::string output_format_for(std::string_view input_format, const Settings& settings) {
  for (const char* name : {"sequencefile", "rcfile", "orc", "parquet", "avro"}) {
    formats::StorageFormat format = formats::storage_format(name, settings);
    if (format.input_format == input_format) return std::move(format.output_format);
  }
  return std::string(input_format == formats::kBase64InputFormat ? formats::kBase64OutputFormat
                                                                 : formats::kTextOutputFormat);
}

/// Reads the files' rows, with the values of dynamic partitions last, and inserts them. As in Hive,
/// the files stay where they are, and the table's properties do not apply to them.
void load_rows(Delivery& delivery, const sql::Load& statement, const catalog::TablePtr& table,
               const catalog::PartitionValues& leading, const std::vector<FileInfo>& sources) {
  Session& session = delivery.session();
  const auto shape = std::make_shared<catalog::Table>(*table);
  shape->partition_keys.erase(shape->partition_keys.begin(),
                              shape->partition_keys.begin() + std::ssize(leading));
  catalog::StorageDescriptor descriptor = table->storage;
  descriptor.columns = all_columns(*shape);
  descriptor.location = statement.path;
  if (!statement.serde.empty()) {
    formats::check_serde(statement.serde, session.settings());
    descriptor.input_format = statement.input_format;
    descriptor.output_format = output_format_for(statement.input_format, session.settings());
    descriptor.serde = statement.serde;
  }
  std::vector<FileInfo> files;
  for (const FileInfo& source : sources) {
    std::ranges::move(
        storage::list_data_files(*session.warehouse().file_system(source.path), source.path),
        std::back_inserter(files));
  }
  check_formats(session, *table, descriptor, {}, files);

  RowWriter writer(delivery);
  plan::Write write = session.analyzer().write_into(
      shape, writer.read_files(descriptor, {}, std::move(files), statement.local));
  write.table = table;
  write.static_values = leading;
  writer.seal({});
  writer.write(write, statement.overwrite ? Arrival::Overwrite : Arrival::Insert);
}

/// A delta's plain files get their row ids from their names, so these must be Hive's.
void put_in_delta(Delivery& delivery, const catalog::Table& table,
                  const catalog::PartitionValues& values, bool overwrite,
                  std::vector<NewFile>& files) {
  const bool has_ids = catalog::is_fully_transactional(table);
  const storage::AcidFolder delta = delivery.write_ids().next_delta(table, values, overwrite);
  int number = 0;
  for (NewFile& file : files) {
    if (has_ids && file.bytes > 0) {
      const std::vector<Field> columns = formats::orc_file_columns(
          *delivery.session().warehouse().file_system(file.path)->open({file.path, file.bytes}));
      if (!columns.empty() && columns.front().name == "operation" && columns.back().name == "row") {
        fail("{} is a file of a transactional table; INSERT its table's rows instead", file.name);
      }
    }
    const size_t dot = has_ids ? std::string::npos : file.name.rfind('.');
    const int bucket = table.storage.bucket_columns.empty()
                           ? number++ % formats::acid::kBucketLimit
                           : storage::bucket_of_file(file.name).value_or(0);
    file.name = fmt::format("{:06}_0{}", bucket, file.name.substr(std::min(dot, file.name.size())));
    file.folder = delta;
  }
}

void load_files(Delivery& delivery, const sql::Load& statement, const catalog::TablePtr& table,
                const catalog::PartitionValues& values, const std::vector<FileInfo>& sources) {
  const warehouse::Warehouse& warehouse = delivery.session().warehouse();
  warehouse::Transaction& transaction = delivery.transaction();
  const Arrival arrival = statement.overwrite ? Arrival::Overwrite : Arrival::Add;
  const catalog::StorageDescriptor descriptor = delivery.storage_for(*table, values, arrival);
  check_formats(delivery.session(), *table, descriptor, table->parameters, sources);

  const std::string place = storage::canonical(descriptor.location);
  std::string staging;
  std::vector<NewFile> files;
  for (const FileInfo& source : sources) {
    NewFile& file =
        files.emplace_back(source.path, std::string(storage::file_name(source.path)), source.size);
    const bool is_local = storage::is_local(source.path);
    const bool is_inside = storage::is_within(storage::canonical(source.path), place);
    if (!statement.local && !is_inside && storage::same_volume(source.path, descriptor.location) &&
        !(is_local && std::filesystem::is_symlink(storage::local_path(source.path)))) {
      if (is_local) storage::Descriptor(storage::local_path(source.path), O_RDONLY).sync();
      continue;
    }
    if (staging.empty()) staging = transaction.staging_folder(descriptor.location);
    file.path = storage::join(staging, std::to_string(files.size()));
    storage::copy(*warehouse.file_system(source.path), source, *warehouse.file_system(staging),
                  file.path, [&] { warehouse.check_cancelled(); });
    if (!statement.local) transaction.discard(source.path, table->qualified_name(), true);
  }
  if (catalog::is_transactional(*table)) {
    put_in_delta(delivery, *table, values, statement.overwrite, files);
  }
  delivery.add(table, values, arrival, descriptor, std::move(files));
}

}  // namespace

void run(Session& session, const sql::Load& statement) {
  const warehouse::Lock lock = target_lock(
      session, statement.overwrite ? warehouse::LockMode::Write : warehouse::LockMode::Append,
      statement.table, statement.partition);
  warehouse::Transaction transaction(session.warehouse(), {lock});
  const catalog::TablePtr table = formats::as_queried(table_named(session, statement.table));
  locate_errors(statement.table.offset, [&] {
    check_writable(*table, "LOAD DATA");
    if (table->storage.skew.stored_as_directories) {
      fail("LOAD DATA cannot fill {}, which is STORED AS DIRECTORIES; use INSERT",
           table->qualified_name());
    }
  });
  const catalog::PartitionValues leading =
      only_leading_values(session, *table, statement.partition);
  check_covers(lock, *table, leading);
  const std::vector<FileInfo> sources =
      locate_errors(statement.path_offset, [&] { return find_sources(session, statement); });

  const catalog::StorageDescriptor& descriptor = table->storage;
  const bool fit_as_they_are =
      leading.size() == table->partition_keys.size() &&
      std::ranges::none_of(sources, &FileInfo::is_directory) &&
      (descriptor.bucket_columns.empty() ||
       are_buckets(session.settings(), sources, descriptor.bucket_count)) &&
      (statement.serde.empty() ||
       (statement.serde == descriptor.serde && statement.input_format == descriptor.input_format));
  Delivery delivery(session, transaction);
  (fit_as_they_are ? load_files : load_rows)(delivery, statement, table, leading, sources);
  delivery.commit();
}

}  // namespace skep::driver::write
