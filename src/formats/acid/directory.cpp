#include "formats/acid/directory.h"

#include <algorithm>
#include <numeric>

#include "catalog/catalog.h"
#include "common/error.h"
#include "formats/orc/orc_format.h"
#include "storage/acid_layout.h"
#include "storage/file_slice.h"
#include "storage/layout.h"
#include "storage/path.h"

namespace skep::formats::acid {
namespace {

using storage::AcidFolder;
using storage::FileInfo;

}  // namespace

std::optional<int> bucket_of_original(const FileInfo& file) {
  const std::optional<int> bucket = storage::bucket_of_file(storage::file_name(file.path));
  return bucket < kBucketLimit ? bucket : std::nullopt;
}

RowId series_of(const FileInfo& file, std::string_view location) {
  const AcidFolder folder = AcidFolder::holding(file.path, location).value_or(AcidFolder());
  return {folder.last,
          bucket_property(bucket_of_original(file).value_or(0), folder.statement.value_or(0))};
}

Directory::Directory(const catalog::Table& table, std::string location, std::vector<FileInfo> files,
                     const Format& format, Opener open)
    : location_(std::move(location)),
      format_(format),
      open_(std::move(open)),
      first_id_column_(table.storage.columns.size()),
      fetches_deleted_rows_(catalog::is_true(table.parameters, kFetchDeletedRows)) {
  const bool fetches_events = catalog::is_true(table.parameters, kFetchEvents);
  for (FileInfo& file : files) {
    if (file.size == 0) continue;
    const auto folder = AcidFolder::holding(file.path, location_);
    const bool deletes = folder && folder->kind == AcidFolder::Kind::DeleteDelta;
    (deletes && !fetches_events ? deletes_ : data_).push_back(std::move(file));
  }
}

std::unique_ptr<storage::InputFile> Directory::open(const FileInfo& file) const {
  auto whole = open_(file);
  if (whole->size() <= file.size) return whole;
  return storage::slice_of(std::move(whole), 0, file.size, file.path);
}

std::span<const Deletion> Directory::deletions(const RowId& id) const {
  const std::scoped_lock lock(mutex_);
  if (!loaded_) load_deletions();
  const auto found = deletions_.find({id.write, id.bucket});
  if (found == deletions_.end()) return {};
  return found->second;
}

/// All buckets at once: in a table without buckets, Hive 3 may put an event in any file.
void Directory::load_deletions() const {
  deletions_.clear();
  for (const FileInfo& file : deletes_) {
    try {
      read_deletions(file);
    } catch (const Error& error) {
      throw Error(error.kind(), fmt::format("{} (in {})", error.what(), file.path));
    }
  }
  for (auto& [key, rows] : deletions_) {
    if (!std::ranges::is_sorted(rows, {}, &Deletion::row))
      std::ranges::sort(rows, {}, &Deletion::row);
  }
  loaded_ = true;
}

void Directory::read_deletions(const FileInfo& file) const {
  ReadRequest request{.file = open(file), .columns = std::vector<size_t>(kOrcEventColumns)};
  std::iota(request.columns.begin(), request.columns.end(), first_id_column_);
  const auto reader = format_.open(std::move(request));
  while (const size_t count = reader->next_batch()) {
    const auto read = [&](size_t part, ColumnBuffer& out) {
      reader->read(first_id_column_ + part, {nullptr, count}, out);
      if (out.view().is_null(0)) fail("A file of a delete delta holds no delete events");
    };
    ColumnBuffer writes(TypeKind::BigInt);
    ColumnBuffer buckets(TypeKind::Int);
    ColumnBuffer rows(TypeKind::BigInt);
    ColumnBuffer deleters(TypeKind::BigInt);
    read(0, writes);
    read(1, buckets);
    read(2, rows);
    read(3, deleters);
    auto group = deletions_.end();
    for (size_t i = 0; i < count; ++i) {
      const std::pair key(writes.slots<int64_t>()[i], buckets.slots<int32_t>()[i]);
      if (group == deletions_.end() || group->first != key)
        group = deletions_.try_emplace(key).first;
      group->second.push_back({rows.slots<int64_t>()[i], deleters.slots<int64_t>()[i]});
    }
  }
}

RowId Directory::first_id(const FileInfo& file) const {
  const std::scoped_lock lock(mutex_);
  if (const auto known = first_ids_.find(file.path); known != first_ids_.end())
    return known->second;

  RowId next = series_of(file, location_);
  std::vector<const FileInfo*> series;
  for (const FileInfo& each : data_) {
    if (series_of(each, location_) == next) series.push_back(&each);
  }
  std::ranges::sort(series, {}, &FileInfo::path);
  for (const FileInfo* each : series) {
    first_ids_[each->path] = next;
    if (each != series.back())
      next.row += static_cast<int64_t>(format_.estimate(*open(*each)).rows);
  }
  return first_ids_.at(file.path);
}

}  // namespace skep::formats::acid
