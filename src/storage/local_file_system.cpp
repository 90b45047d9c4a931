#include <dirent.h>
#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <mutex>

#include "common/error.h"
#include "storage/descriptor.h"
#include "storage/files.h"
#include "storage/path.h"

namespace skep::storage {
namespace {

using Status = struct stat;

/// The names of users or of groups, each looked up once.
template <class Entry, auto kLookUp, auto kName>
std::string account_name(unsigned id) {
  static std::mutex mutex;
  static std::map<unsigned, std::string> names;
  const std::scoped_lock lock(mutex);
  auto [known, added] = names.try_emplace(id);
  if (added) {
    Entry entry{};
    Entry* found = nullptr;
    std::vector<char> buffer(16384);
    kLookUp(id, &entry, buffer.data(), buffer.size(), &found);
    known->second = found ? found->*kName : std::to_string(id);
  }
  return known->second;
}

/// Follows a symbolic link; one that leads nowhere stands for itself.
std::optional<FileInfo> describe(int folder, const char* name, std::string path) {
  Status status{};
  if (::fstatat(folder, name, &status, 0) != 0 &&
      ::fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) != 0) {
    if (errno == ENOENT || errno == ENOTDIR) return {};
    fail_system("examine", path);
  }
  FileInfo file;
  file.path = std::move(path);
  file.is_directory = S_ISDIR(status.st_mode);
  file.size = file.is_directory ? 0 : status.st_size;
  file.modified = status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec;
  file.changed = status.st_ctim.tv_sec * 1'000'000'000 + status.st_ctim.tv_nsec;
  file.permissions = status.st_mode & 07777;
  file.owner = account_name<passwd, getpwuid_r, &passwd::pw_name>(status.st_uid);
  file.group = account_name<group, getgrgid_r, &group::gr_name>(status.st_gid);
  file.identity = status.st_ino;
  return file;
}

class LocalInputFile final : public InputFile {
 public:
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  explicit LocalInputFile(const FileInfo& file)
      : path_(file.path), file_(local_path(path_), O_RDONLY | O_NONBLOCK) {
    Status status{};
    if (::fstat(file_.get(), &status) != 0) fail_system("examine", path_);
    if (!S_ISREG(status.st_mode)) fail("Cannot read {}: it is not a regular file", path_);
    if (file.identity != 0 && file.identity != status.st_ino) {
      fail("Cannot read {}: it was replaced after it was listed", path_);
    }
    size_ = status.st_size;
  }

  const std::string& path() const override { return path_; }
  uint64_t size() const override { return size_; }

  size_t read(uint64_t offset, std::span<char> buffer) const override {
    size_t filled = 0;
    while (filled < buffer.size() && offset + filled < size_) {
      const size_t wanted = std::min<uint64_t>(buffer.size() - filled, size_ - offset - filled);
      const ssize_t count =
          TEMP_FAILURE_RETRY(::pread(file_.get(), &buffer[filled], wanted, offset + filled));
      if (count < 0) fail_system("read", path_);
      if (count == 0) fail("Cannot read {}: it was cut short while it was open", path_);
      filled += count;
    }
    return filled;
  }

 private:
  std::string path_;
  Descriptor file_;
  uint64_t size_ = 0;
};

class LocalOutputFile final : public OutputFile {
 public:
  explicit LocalOutputFile(const std::string& path)
      : path_(path), file_(std::in_place, local_path(path), O_WRONLY | O_CREAT | O_EXCL) {}

  const std::string& path() const override { return path_; }
  uint64_t position() const override { return position_; }

  void write(std::string_view bytes) override {
    file_->write(bytes);
    position_ += bytes.size();
    // The disk works while more rows are made, so that close() has little to wait for.
    if (position_ - flushed_ >= kWriteBehindBytes) {
      ::sync_file_range(file_->get(), flushed_, position_ - flushed_, SYNC_FILE_RANGE_WRITE);
      flushed_ = position_;
    }
  }

  void close() override {
    if (file_) file_->sync();
    file_.reset();
  }

 private:
  static constexpr uint64_t kWriteBehindBytes = 8 << 20;

  std::string path_;
  std::optional<Descriptor> file_;
  uint64_t position_ = 0;
  uint64_t flushed_ = 0;
};

class LocalFileSystem final : public FileSystem {
 public:
  std::optional<FileInfo> stat(const std::string& path) override {
    return describe(AT_FDCWD, local_path(path).c_str(), path);
  }

  std::vector<FileInfo> list(const std::string& folder) override {
    const std::unique_ptr<DIR, int (*)(DIR*)> stream(::opendir(local_path(folder).c_str()),
                                                     ::closedir);
    if (!stream) {
      if (errno == ENOENT || errno == ENOTDIR) return {};
      fail_system("list", folder);
    }
    std::vector<FileInfo> entries;
    while (true) {
      errno = 0;
      const dirent* entry = ::readdir(stream.get());
      if (!entry) break;
      const std::string_view name = entry->d_name;
      if (name == "." || name == "..") continue;
      if (auto file = describe(::dirfd(stream.get()), entry->d_name, join(folder, name))) {
        entries.push_back(std::move(*file));
      }
    }
    if (errno != 0) fail_system("list", folder);
    std::ranges::sort(entries, {}, &FileInfo::path);
    return entries;
  }

  std::unique_ptr<InputFile> open(const FileInfo& file) override {
    return std::make_unique<LocalInputFile>(file);
  }

  std::unique_ptr<OutputFile> create(const std::string& path) override {
    make_folders(parent(path));
    return std::make_unique<LocalOutputFile>(path);
  }

  void make_folders(const std::string& path) override {
    std::error_code error;
    std::filesystem::create_directories(local_path(path), error);
    if (error) fail("Cannot create the folder {}: {}", path, error.message());
  }

  void rename(const std::string& from, const std::string& to) override {
    if (stat(to)) fail("Cannot move {} to {}: it exists", from, to);
    if (::rename(local_path(from).c_str(), local_path(to).c_str()) == 0) return;
    if (errno != EXDEV) fail_system("move", fmt::format("{} to {}", from, to));
    move_across_volumes(from, to);
  }

  void remove(const std::string& path) override {
    std::error_code error;
    std::filesystem::remove_all(local_path(path), error);
    if (error && error != std::errc::not_a_directory) {
      fail("Cannot remove {}: {}", path, error.message());
    }
  }

  void set_permissions(const std::string& path, uint32_t permissions) override {
    if (::chmod(local_path(path).c_str(), permissions) != 0) {
      fail_system("change the permissions of", path);
    }
  }

  void sync_folder(const std::string& path) override {
    Descriptor(local_path(path), O_RDONLY | O_DIRECTORY).sync();
  }

 private:
  /// Each file is whole and durable under its new name before it leaves the old one.
  void move_across_volumes(const std::string& from, const std::string& to) {
    const std::optional<FileInfo> source = stat(from);
    if (!source) fail("Cannot move {}: it does not exist", from);
    std::error_code error;
    if (std::filesystem::is_symlink(local_path(from), error)) {
      std::filesystem::copy_symlink(local_path(from), local_path(to), error);
      if (error) fail("Cannot move {} to {}: {}", from, to, error.message());
    } else if (source->is_directory) {
      make_folders(to);
      for (const FileInfo& entry : list(from)) rename(entry.path, rebase(entry.path, from, to));
      set_permissions(to, source->permissions);
    } else {
      const std::string partial = join(parent(to), fmt::format(".{}.part", file_name(to)));
      remove(partial);
      copy(*this, *source, *this, partial);
      set_permissions(partial, source->permissions);
      rename(partial, to);
    }
    sync_folder(parent(to));
    remove(from);
  }
};

/// The mount that holds `path` or, if that does not exist, its nearest ancestor.
std::pair<uint64_t, uint64_t> mount_of(std::string path) {
  struct statx status{};
  while (::statx(AT_FDCWD, local_path(path).c_str(), 0, 0, &status) != 0 && path != parent(path)) {
    path = parent(path);
  }
  return {status.stx_dev_major, status.stx_dev_minor};
}

}  // namespace

const std::shared_ptr<FileSystem>& local_file_system() {
  static const std::shared_ptr<FileSystem> kInstance = std::make_shared<LocalFileSystem>();
  return kInstance;
}

bool same_volume(std::string_view a, std::string_view b) {
  if (is_local(a) && is_local(b)) return mount_of(std::string(a)) == mount_of(std::string(b));
  const Uri first = parse_uri(a);
  const Uri second = parse_uri(b);
  return first.scheme == second.scheme && first.authority == second.authority;
}

}  // namespace skep::storage
