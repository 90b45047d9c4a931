#pragma once

// How Hive arranges the files of a transactional table, or of one partition of it.

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "storage/file_system.h"

namespace skep::storage {

/// The name of a folder such as `base_0000004_v0000017` or `delete_delta_0000005_0000005_0000`.
struct AcidFolder {
  enum class Kind { Base, Delta, DeleteDelta };

  Kind kind = Kind::Delta;
  int64_t first = 0;  // The write ids that it holds. A base holds all up to `last`.
  int64_t last = 0;
  std::optional<int> statement;  // A compactor's folders have none.
  int64_t visibility = 0;        // The compactor's transaction; 0 for other writers.

  static std::optional<AcidFolder> parse(std::string_view name);
  /// The folder directly under `location` that holds `path`; nothing for an original file.
  static std::optional<AcidFolder> holding(std::string_view path, std::string_view location);
  std::string name() const;
};

struct AcidPart {
  AcidFolder folder;
  FileInfo entry;
  std::vector<FileInfo> files;  // One that is still being streamed has its flushed size.
};

/// What a location holds now.
struct AcidState {
  std::optional<AcidPart> base;
  std::vector<FileInfo> originals;  // From before the table was transactional; none with a base.
  std::vector<AcidPart> deltas;     // Of both kinds, oldest first.
  std::set<std::string> original_entries;  // The names in the location that hold `originals`.
  std::set<std::string> obsolete;          // The names that a base or a wider delta has replaced.

  /// All that a reader needs.
  std::vector<FileInfo> files() const;
};

/// The write ids that Hive has marked, in a table's folder, as begun and not finished.
std::set<int64_t> unfinished_writes(FileSystem& file_system, const std::string& table_location);

/// Whether a base or a delta counts.
using AcidFilter = std::function<bool(const AcidFolder&)>;
/// Leaves out the folders of `unfinished` writes.
AcidFilter finished_writes(std::set<int64_t> unfinished);

/// Folders that do not count are left out, even from `obsolete`.
AcidState read_acid_state(FileSystem& file_system, const std::string& location,
                          const AcidFilter& counts);

/// The bases and deltas in a location, whether they count or not.
std::vector<AcidFolder> list_acid_folders(FileSystem& file_system, const std::string& location);

}  // namespace skep::storage
