#include "jvm/runtime.h"

#include <filesystem>

#include "common/error.h"
#include "storage/files.h"
#include "storage/path.h"

namespace skep::jvm {
namespace {

namespace fs = std::filesystem;

const Setting kAuxiliaryJars{"hive.aux.jars.path", SettingType::Text, "",
                             "Jars or folders of jars, with commas between, that every session "
                             "has as if by ADD JAR."};
const Setting kReloadableJars{"hive.reloadable.aux.jars.path", SettingType::Text, "",
                              "The same as hive.aux.jars.path: any jar is loaded again once it has "
                              "changed."};

std::atomic<uint64_t> sessions_made = 0;

std::string version_of(const storage::FileInfo& file) {
  return file.is_directory ? file.path
                           : fmt::format("{} {} {}", file.path, file.size, file.modified);
}

}  // namespace

Runtime::Runtime(Session session) : session_(std::move(session)), id_(++sessions_made) {}

MachinePtr Runtime::machine() {
  const std::scoped_lock lock(mutex_);
  Launch launch(session_.settings, working_folder());
  std::vector<std::string> problems;
  std::vector<std::string> paths = local_jars(problems);
  if (!launch.folder.empty()) paths.insert(paths.begin(), launch.folder);
  std::vector<std::string> versions;
  for (const std::string& path : paths) {
    const auto file = storage::local_file_system()->stat(storage::qualify_local(path));
    versions.push_back(file ? version_of(*file) : path);
  }
  FieldWriter request;
  request.text("session").number<int64_t>(0).number(id_).texts(paths).texts(versions);
  request.texts(problems).properties(session_.settings.values());

  MachinePtr machine = machine_.lock();
  if (!machine || !machine->serves(launch)) {
    machine_ = machine = std::make_shared<Machine>(std::move(launch), id_, session_.cancelled);
    described_.clear();
  }
  if (described_ != request.view()) {
    Reply reply;
    machine->call(std::array{request.view()}, reply, "Cannot run Java classes");
    described_ = request.view();
  }
  return machine;
}

std::vector<std::string> Runtime::local_jars(std::vector<std::string>& problems) {
  std::vector<std::string> uris;
  for (const Setting* setting : {&kAuxiliaryJars, &kReloadableJars}) {
    for (const std::string_view item : split(session_.settings.text(*setting), ',')) {
      if (trim(item).empty()) continue;
      const std::string uri = storage::qualify_local(trim(item));
      if (storage::is_local(uri)) {
        std::ranges::move(expand_jar_list(storage::local_path(uri)), std::back_inserter(uris));
      } else {
        uris.push_back(uri);
      }
    }
  }
  uris.insert(uris.end(), session_.jars.begin(), session_.jars.end());
  std::vector<std::string> paths;
  for (const std::string& uri : uris) {
    try {
      paths.push_back(fetch(uri));
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::Cancelled) throw;
      problems.emplace_back(error.what());
    }
  }
  return paths;
}

std::string Runtime::fetch(const std::string& uri) {
  if (uri.starts_with("ivy:")) unsupported("{} is not loaded: ivy: is not supported", uri);
  const std::string path = storage::qualify_local(uri);
  const auto file_system = storage::file_system_for(path, session_.settings);
  const auto file = file_system->stat(path);
  if (!file) fail("{} is not loaded: there is no such file", uri);
  if (storage::is_local(path)) return storage::local_path(path);

  const std::scoped_lock lock(mutex_);
  std::string& place = fetched_[version_of(*file)];
  if (place.empty()) {
    const std::string copy = fmt::format("{}/{}", new_folder(), storage::file_name(path));
    storage::copy(*file_system, *file, *storage::local_file_system(), storage::qualify_local(copy),
                  [&] { check_cancelled(session_.cancelled); });
    place = copy;
  }
  return place;
}

std::string Runtime::new_folder() {
  const std::scoped_lock lock(mutex_);
  std::string folder =
      fmt::format("{}/java-{}-{}", session_.scratch_folder(), id_, ++folders_made_);
  storage::local_file_system()->make_folders(storage::qualify_local(folder));
  return folder;
}

/// As in Hive's tasks, classes find the added files by name, in their working folder.
std::string Runtime::working_folder() {
  if (session_.files.empty()) return {};
  if (working_folder_.empty()) working_folder_ = new_folder();
  const auto link = [&](const fs::path& file) { return working_folder_ / file.filename(); };
  if (linked_files_ != session_.files) {
    for (const std::string& file : linked_files_) fs::remove(link(file));
    linked_files_ = session_.files;
    for (const std::string& file : linked_files_) {
      fs::remove(link(file));
      fs::create_symlink(file, link(file));
    }
  }
  return working_folder_;
}

}  // namespace skep::jvm
