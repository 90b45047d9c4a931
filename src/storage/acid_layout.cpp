#include "storage/acid_layout.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <map>

#include "common/error.h"
#include "storage/concurrently.h"
#include "storage/layout.h"
#include "storage/path.h"

namespace skep::storage {
namespace {

using Kind = AcidFolder::Kind;

constexpr std::array<std::string_view, 3> kPrefixes = {"base_", "delta_", "delete_delta_"};
constexpr std::string_view kManifestPrefix = "_tmp.";
constexpr std::string_view kSideFileSuffix = "_flush_length";

/// Reads `prefix` and a number from the start of `text`, or leaves it alone.
template <class Number>
bool take_number(std::string_view& text, std::string_view prefix, Number& number) {
  if (!text.starts_with(prefix)) return false;
  const auto [end, error] = std::from_chars(text.begin() + prefix.size(), text.end(), number);
  if (error != std::errc()) return false;
  text = {end, text.end()};
  return true;
}

/// A streaming writer appends a big-endian length to the side file whenever it commits.
uint64_t flushed_length(FileSystem& file_system, const FileInfo& side_file) {
  std::array<char, 8> bytes{};
  if (side_file.size < bytes.size()) return 0;
  file_system.open(side_file)->read((side_file.size / bytes.size() - 1) * bytes.size(), bytes);
  uint64_t length = 0;
  for (const char byte : bytes) length = length << 8 | static_cast<uint8_t>(byte);
  return length;
}

std::vector<FileInfo> files_in(FileSystem& file_system, const std::string& folder) {
  std::vector<FileInfo> files;
  std::map<int, size_t> file_of_bucket;
  for (FileInfo& file : list_data_files(file_system, folder)) {
    std::string_view rest = file_name(file.path);
    int bucket = 0;
    int attempt = 0;
    if (take_number(rest, "bucket_", bucket) && parent(file.path) == folder) {
      take_number(rest, "_", attempt);
      if (rest == kSideFileSuffix) {
        // It sorts after its data file.
        if (const auto found = file_of_bucket.find(bucket); found != file_of_bucket.end()) {
          uint64_t& size = files[found->second].size;
          size = std::min(size, flushed_length(file_system, file));
        }
        continue;
      }
      if (rest.empty() && !file_of_bucket.try_emplace(bucket, files.size()).second) {
        // Attempts of one task write the same rows; one that was cut short is the smaller.
        FileInfo& other = files[file_of_bucket[bucket]];
        if (file.size >= other.size) other = std::move(file);
        continue;
      }
    }
    files.push_back(std::move(file));
  }
  return files;
}

/// Keeps the widest deltas that the base does not cover.
void choose_deltas(std::vector<AcidPart> deltas, AcidState& state) {
  std::ranges::sort(deltas, [](const AcidPart& a, const AcidPart& b) {
    const AcidFolder& x = a.folder;
    const AcidFolder& y = b.folder;
    return std::tie(x.first, y.last, x.statement, y.visibility, x.kind) <
           std::tie(y.first, x.last, y.statement, x.visibility, y.kind);
  });
  int64_t reach = state.base ? state.base->folder.last : 0;
  for (AcidPart& delta : deltas) {
    const AcidFolder& next = delta.folder;
    const AcidFolder* kept = state.deltas.empty() ? nullptr : &state.deltas.back().folder;
    const bool goes_with_kept =
        kept && next.first == kept->first && next.last == kept->last &&
        (kept->statement || (!next.statement && next.visibility == kept->visibility));
    if (next.last > reach || goes_with_kept) {
      reach = next.last;
      state.deltas.push_back(std::move(delta));
    } else {
      state.obsolete.emplace(file_name(delta.entry.path));
    }
  }
}

}  // namespace

std::optional<AcidFolder> AcidFolder::parse(std::string_view name) {
  AcidFolder folder;
  const auto* prefix = std::ranges::find_if(
      kPrefixes, [&](std::string_view each) { return take_number(name, each, folder.first); });
  if (prefix == kPrefixes.end()) return {};
  folder.kind = static_cast<Kind>(prefix - kPrefixes.begin());
  folder.last = folder.first;
  if (folder.kind != Kind::Base) {
    if (!take_number(name, "_", folder.last)) return {};
    if (int statement = 0; take_number(name, "_", statement)) folder.statement = statement;
  }
  take_number(name, "_v", folder.visibility);
  return name.empty() ? std::optional(folder) : std::nullopt;
}

std::optional<AcidFolder> AcidFolder::holding(std::string_view path, std::string_view location) {
  const std::string inside = rebase(path, location, "/");
  const std::vector<std::string_view> names = split(inside, '/');
  return names.size() > 2 ? parse(names[1]) : std::nullopt;
}

std::string AcidFolder::name() const {
  std::string text(kPrefixes[static_cast<size_t>(kind)]);
  if (kind != Kind::Base) text += fmt::format("{:07}_", first);
  text += fmt::format("{:07}", last);
  if (kind != Kind::Base && statement) text += fmt::format("_{:04}", *statement);
  if (visibility > 0) text += fmt::format("_v{:07}", visibility);
  return text;
}

std::vector<FileInfo> AcidState::files() const {
  std::vector<FileInfo> all = base ? base->files : originals;
  for (const AcidPart& delta : deltas)
    all.insert(all.end(), delta.files.begin(), delta.files.end());
  return all;
}

std::set<int64_t> unfinished_writes(FileSystem& file_system, const std::string& table_location) {
  std::set<int64_t> ids;
  for (const FileInfo& entry : file_system.list(table_location)) {
    const std::string_view name = file_name(entry.path);
    if (!name.starts_with(kManifestPrefix)) continue;
    if (const auto folder = AcidFolder::parse(name.substr(kManifestPrefix.size()))) {
      ids.insert(folder->last);
    }
  }
  return ids;
}

AcidFilter finished_writes(std::set<int64_t> unfinished) {
  return [unfinished = std::move(unfinished)](const AcidFolder& folder) {
    return folder.visibility != 0 || folder.first != folder.last ||
           !unfinished.contains(folder.last);
  };
}

AcidState read_acid_state(FileSystem& file_system, const std::string& location,
                          const AcidFilter& counts) {
  AcidState state;
  std::vector<AcidPart> deltas;
  std::vector<FileInfo> originals;
  for (FileInfo& entry : file_system.list(location)) {
    if (is_hidden(file_name(entry.path))) continue;
    const auto folder = AcidFolder::parse(file_name(entry.path));
    if (!folder || !entry.is_directory) {
      originals.push_back(std::move(entry));
      continue;
    }
    if (!counts(*folder)) continue;
    AcidPart part{*folder, std::move(entry)};
    if (folder->kind != Kind::Base) {
      deltas.push_back(std::move(part));
    } else if (!state.base) {
      state.base = std::move(part);
    } else {
      const AcidFolder& best = state.base->folder;
      if (std::tie(folder->last, folder->visibility) > std::tie(best.last, best.visibility)) {
        std::swap(part, *state.base);
      }
      state.obsolete.emplace(file_name(part.entry.path));
    }
  }

  choose_deltas(std::move(deltas), state);
  for_each_concurrently(location, state.deltas.size(), [&](size_t i) {
    state.deltas[i].files = files_in(file_system, state.deltas[i].entry.path);
  });
  if (state.base) state.base->files = files_in(file_system, state.base->entry.path);
  for (const FileInfo& entry : originals) {
    (state.base ? state.obsolete : state.original_entries).emplace(file_name(entry.path));
    if (state.base) continue;
    std::ranges::move(
        entry.is_directory ? list_data_files(file_system, entry.path) : std::vector{entry},
        std::back_inserter(state.originals));
  }
  return state;
}

std::vector<AcidFolder> list_acid_folders(FileSystem& file_system, const std::string& location) {
  std::vector<AcidFolder> folders;
  for (const FileInfo& entry : file_system.list(location)) {
    const auto folder = AcidFolder::parse(file_name(entry.path));
    if (folder && entry.is_directory) folders.push_back(*folder);
  }
  return folders;
}

}  // namespace skep::storage
