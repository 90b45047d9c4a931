#include "driver/write/directory.h"

#include "common/error.h"
#include "common/regex.h"
#include "driver/ddl/table_definition.h"
#include "formats/format.h"
#include "formats/storage_formats.h"
#include "storage/layout.h"
#include "storage/path.h"
#include "warehouse/operations.h"

namespace skep::driver::write {
namespace {

constexpr int kMaxSearchDepth = 32;

/// The names that Hive gives to the files of a query, with Hadoop's markers and checksums.
bool is_query_output(std::string_view name) {
  if (name.starts_with('.') && name.ends_with(".crc") && name.size() > 5) {
    name = name.substr(1, name.size() - 5);
  }
  thread_local Regex output(
      R"(_SUCCESS|0\d{5}_\d{1,4}(_copy_\d+)*(\.(gz|deflate|bz2|snappy|lz4|zst|avro))?)");
  return output.matches(name);
}

bool is_working_folder(std::string_view name) {
  return name.starts_with(".skep-") || name.starts_with(".hive-staging");
}

/// A file at or under `entry` that is not query output. Files deeper down never are, but for those
/// of the branches of a UNION.
std::optional<std::string> find_foreign_file(storage::FileSystem& file_system,
                                             const storage::FileInfo& entry, bool output_expected,
                                             int depth) {
  const std::string_view name = storage::file_name(entry.path);
  if (!entry.is_directory || depth == kMaxSearchDepth) {
    return output_expected && is_query_output(name) ? std::nullopt : std::optional(entry.path);
  }
  for (const storage::FileInfo& child : file_system.list(entry.path)) {
    const bool is_branch = output_expected && name.starts_with("HIVE_UNION_SUBDIR_");
    if (auto found = find_foreign_file(file_system, child, is_branch, depth + 1)) return found;
  }
  return {};
}

}  // namespace

Directory::Directory(Session& session, const sql::DirectoryTarget& target)
    : session_(session),
      target_(target),
      path_(target.local ? storage::qualify_local(target.path)
                         : storage::qualify(target.path, session.settings())) {
  if (target.local && !storage::is_local(path_)) fail("LOCAL needs a local folder, not {}", path_);
  tables_ = warehouse::tables_at(session.warehouse(), path_);
  replaceable_entries();
}

std::vector<warehouse::Lock> Directory::locks() const {
  std::vector locks{warehouse::path_lock(warehouse::LockMode::Write, path_)};
  for (const catalog::LocationUse& use : tables_) {
    locks.push_back({warehouse::LockMode::Write, use.database, use.table, use.partition});
  }
  return locks;
}

std::vector<storage::FileInfo> Directory::replaceable_entries() const {
  const auto file_system = session_.warehouse().file_system(path_);
  const auto refuse = [&](std::string_view victim, std::string_view what) {
    fail(
        "Refusing to overwrite {}: that would destroy {}, which is {}. Choose a new or empty "
        "folder",
        path_, victim, what);
  };
  if (const auto folder = file_system->stat(path_); folder && !folder->is_directory) {
    refuse(path_, "a file");
  }
  std::vector<storage::FileInfo> entries = file_system->list(path_);
  std::erase_if(entries,
                [](auto& entry) { return is_working_folder(storage::file_name(entry.path)); });

  const std::string place = storage::canonical(path_);
  if (tables_.empty() ||
      storage::is_within(storage::canonical(session_.warehouse().home()), place)) {
    for (const storage::FileInfo& entry : entries) {
      if (const auto file = find_foreign_file(*file_system, entry, true, 0)) {
        refuse(*file, "not the output of a query");
      }
    }
  }
  for (const catalog::LocationUse& use : session_.catalog().location_uses(place, true)) {
    const bool is_inside = std::ranges::any_of(tables_, [&](const catalog::LocationUse& outer) {
      return outer.database == use.database && outer.table == use.table;
    });
    if (is_inside) continue;
    const auto files =
        storage::list_data_files(*file_system, storage::rebase(use.location, place, path_));
    refuse(files.empty() ? use.location : files.front().path,
           use.table.empty() ? "part of database " + use.database
                             : fmt::format("part of table {}.{}", use.database, use.table));
  }
  return entries;
}

void Directory::write(RowWriter& writer, warehouse::Transaction& transaction,
                      const plan::PlanPtr& plan) {
  const Settings& settings = session_.settings();
  catalog::StorageDescriptor descriptor{.location = path_};
  formats::storage_format("textfile", settings).apply_to(descriptor);
  apply_formats(descriptor, target_.row_format, target_.file_format, settings);
  for (const plan::Column& column : plan->output) {
    descriptor.columns.push_back({fmt::format("_col{}", descriptor.columns.size()), column.type});
  }
  files_ = writer.write(plan, descriptor, {},
                        target_.local ? cluster::Writer::Driver : cluster::Writer::Any);
  if (!files_.empty()) return;

  // Scripts count on finding the first file.
  const auto format = formats::make_format(descriptor, {}, settings);
  const std::string name = "000000_0" + format->file_extension();
  files_.push_back({storage::join(transaction.staging_folder(path_), name), name});
  format->create(session_.warehouse().file_system(path_)->create(files_[0].path))->close();
}

void Directory::replace(warehouse::Transaction& transaction) const {
  for (const storage::FileInfo& entry : replaceable_entries()) {
    transaction.discard(entry.path, path_, false);
  }
  TakenNames taken;
  for (const NewFile& file : files_) move_into(transaction, file, path_, taken);
}

}  // namespace skep::driver::write
