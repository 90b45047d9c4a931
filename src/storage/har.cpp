#include "storage/har.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <mutex>
#include <set>

#include "common/error.h"
#include "common/java_text.h"
#include "storage/file_slice.h"
#include "storage/files.h"
#include "storage/path.h"

namespace skep::storage {
namespace {

constexpr int kVersion = 3;
constexpr std::string_view kPart = "part-0";
constexpr size_t kLinesPerBlock = 1000;  // Of the index; the master index has a line for each.

/// The index is in order of this.
uint32_t index_hash(std::string_view path) { return java_string_hash(path) & 0x7FFFFFFF; }

std::string encode_attributes(const FileInfo& file) {
  return url_encode(fmt::format("{} {} {} {}", file.modified / 1'000'000, file.permissions,
                                url_encode(file.owner.empty() ? "nobody" : file.owner),
                                url_encode(file.group.empty() ? "nobody" : file.group)));
}

struct Member {
  FileInfo file;  // Its path is within the archive.
  std::string part;
  uint64_t offset = 0;
};
using Index = std::map<std::string, Member, std::less<>>;

Index read_index(FileSystem& base, const std::string& archive) {
  const auto master = base.stat(join(archive, "_masterindex"));
  const auto index_file = base.stat(join(archive, "_index"));
  if (!master || !index_file) fail("The archive {} is missing, or has lost its index", archive);
  const auto number = [&](std::string_view text) {
    uint64_t value = 0;
    if (text.empty() || std::from_chars(text.begin(), text.end(), value).ptr != text.end()) {
      fail("The index of the archive {} is damaged", archive);
    }
    return value;
  };
  const uint64_t version = number(trim(split(read_file(base, *master), '\n').front()));
  if (version > kVersion)
    unsupported("The archive {} has the unknown version {}", archive, version);

  Index index;
  const std::string lines = read_file(base, *index_file);
  for (std::string_view line : split(lines, '\n')) {
    if (line.empty()) continue;
    std::vector<std::string_view> fields = split(line, ' ');
    fields.resize(std::max<size_t>(fields.size(), 6));
    Member member{.part = std::string(fields[2]), .offset = number(fields[3])};
    FileInfo& file = member.file;
    file.path = version >= 2 ? url_decode(fields[0]) : std::string(fields[0]);
    file.is_directory = fields[1] == "dir";
    file.size = number(fields[4]);
    file.modified = index_file->modified;
    const std::string attributes = url_decode(fields[file.is_directory ? 2 : 5]);
    if (const auto parts = split(attributes, ' '); version == kVersion && parts.size() == 4) {
      file.modified = number(parts[0]) * 1'000'000;
      file.permissions = number(parts[1]);
      file.owner = url_decode(parts[2]);
      file.group = url_decode(parts[3]);
    }
    const std::string_view name = file_name(file.path);
    if (name == "." || name == ".." ||
        (!file.is_directory && member.part != file_name(member.part))) {
      fail("The index of the archive {} names a path outside it", archive);
    }
    index.emplace(std::string(file.path), std::move(member));
  }
  if (!lines.ends_with('\n')) fail("The index of the archive {} is cut short", archive);
  for (const auto& [path, member] : index) {
    if (!index.contains(parent(path))) fail("The index of the archive {} is damaged", archive);
  }
  return index;
}

class HarFileSystem final : public FileSystem {
 public:
  explicit HarFileSystem(std::shared_ptr<FileSystem> base) : base_(std::move(base)) {}

  std::optional<FileInfo> stat(const std::string& path) override {
    const Place place = locate(path);
    const auto found = place.index->find(place.inner);
    if (found == place.index->end()) return {};
    return place.describe(found->second);
  }

  std::vector<FileInfo> list(const std::string& folder) override {
    const Place place = locate(folder);
    const std::string prefix = join(place.inner, "");
    std::vector<FileInfo> entries;
    for (auto next = place.index->upper_bound(prefix);
         next != place.index->end() && next->first.starts_with(prefix); ++next) {
      if (parent(next->first) == place.inner) entries.push_back(place.describe(next->second));
    }
    return entries;
  }

  std::unique_ptr<InputFile> open(const FileInfo& file) override {
    const Place place = locate(file.path);
    const auto found = place.index->find(place.inner);
    if (found == place.index->end()) fail("Cannot open {}: it is not in the archive", file.path);
    const std::string part_path = join(path_under_har(place.archive), found->second.part);
    const auto part = base_->stat(part_path);
    if (!part) fail("Cannot open {}: {} is missing", file.path, part_path);
    return slice_of(base_->open(*part), found->second.offset, found->second.file.size, file.path);
  }

  std::unique_ptr<OutputFile> create(const std::string& path) override { refuse(path); }
  void make_folders(const std::string& path) override { refuse(path); }
  void rename(const std::string& from, const std::string& /*to*/) override { refuse(from); }
  void remove(const std::string& path) override { refuse(path); }
  void set_permissions(const std::string& path, uint32_t /*bits*/) override { refuse(path); }
  void sync_folder(const std::string& /*path*/) override {}

 private:
  struct Place {
    std::string archive;
    std::string inner;
    std::shared_ptr<const Index> index;

    FileInfo describe(const Member& member) const {
      FileInfo file = member.file;
      file.path = rebase(file.path, "/", archive);
      return file;
    }
  };

  [[noreturn]] static void refuse(const std::string& path) {
    fail("Cannot change {}: it is in an archive; UNARCHIVE its partition first", path);
  }

  Place locate(const std::string& path) {
    std::string archive = path;
    for (; !archive.ends_with(".har"); archive = parent(archive)) {
      if (archive == parent(archive)) fail("The path {} names no *.har archive", path);
    }
    return {archive, rebase(path, archive, "/"), index_of(path_under_har(archive))};
  }

  /// A query opens the files of an archive one after another, so the last index is kept.
  std::shared_ptr<const Index> index_of(const std::string& archive) {
    static std::mutex mutex;
    static std::tuple<std::string, int64_t, uint64_t> last_version;
    static std::shared_ptr<const Index> last;
    const FileInfo file = base_->stat(join(archive, "_index")).value_or(FileInfo());
    const std::tuple version(archive, file.modified, file.size);
    const std::scoped_lock lock(mutex);
    if (version != last_version) {
      last = std::make_shared<Index>(read_index(*base_, archive));
      last_version = version;
    }
    return last;
  }

  std::shared_ptr<FileSystem> base_;
};

}  // namespace

std::string har_path(std::string_view plain_path) {
  const Uri uri = parse_uri(plain_path);
  return fmt::format("har://{}-{}{}", uri.scheme,
                     uri.authority.empty() ? "localhost" : uri.authority, uri.path);
}

std::string path_under_har(std::string_view har_path) {
  const Uri uri = parse_uri(har_path);
  const size_t dash = uri.authority.find('-');
  if (dash == std::string_view::npos || uri.authority.starts_with("file-")) {
    return fmt::format("file:{}", uri.path);
  }
  return fmt::format("{}://{}{}", uri.authority.substr(0, dash), uri.authority.substr(dash + 1),
                     uri.path);
}

std::shared_ptr<FileSystem> har_file_system(std::shared_ptr<FileSystem> base) {
  return std::make_shared<HarFileSystem>(std::move(base));
}

void write_har(FileSystem& file_system, const std::string& root, std::span<const FileInfo> members,
               const std::string& archive, const std::function<void()>& check) {
  std::multimap<uint32_t, std::string> lines;
  std::map<std::string, std::set<std::string>> folders{{"/", {}}};
  const auto part = file_system.create(join(archive, kPart));
  for (const FileInfo& member : members) {
    const std::string inner = rebase(member.path, root, "/");
    for (std::string path = inner; path != "/"; path = parent(path)) {
      folders[parent(path)].insert(url_encode(file_name(path)) + " ");
    }
    if (member.is_directory) {
      folders.try_emplace(inner);
      continue;
    }
    const uint64_t offset = part->position();
    append(*file_system.open(member), *part, check);
    lines.emplace(index_hash(inner),
                  fmt::format("{} file {} {} {} {} \n", url_encode(inner), kPart, offset,
                              part->position() - offset, encode_attributes(member)));
  }
  part->close();
  for (const auto& [inner, children] : folders) {
    const FileInfo folder = file_system.stat(rebase(inner, "/", root)).value_or(FileInfo());
    lines.emplace(index_hash(inner),
                  fmt::format("{} dir {} 0 0 {}\n", url_encode(inner), encode_attributes(folder),
                              fmt::join(children, "")));
  }

  std::string index;
  std::string master = fmt::format("{} \n", kVersion);
  uint32_t first_hash = 0;
  size_t first_offset = 0;
  size_t count = 0;
  for (const auto& [hash, line] : lines) {
    index += line;
    ++count;
    if (count % kLinesPerBlock != 0 && count != lines.size()) continue;
    master += fmt::format("{} {} {} {} \n", first_hash, hash, first_offset, index.size());
    first_hash = hash;
    first_offset = index.size();
  }
  write_file(file_system, join(archive, "_index"), index);
  write_file(file_system, join(archive, "_masterindex"), master);
  file_system.sync_folder(archive);
}

}  // namespace skep::storage
