#include "driver/resources.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "common/error.h"
#include "driver/words.h"
#include "jvm/user_code.h"
#include "storage/files.h"
#include "storage/path.h"

namespace skep::driver {
namespace {

enum class Kind { File, Jar, Archive };

std::optional<Kind> take_kind(std::string_view& text) {
  if (take_word(text, "file") || take_word(text, "files")) return Kind::File;
  if (take_word(text, "jar") || take_word(text, "jars")) return Kind::Jar;
  if (take_word(text, "archive") || take_word(text, "archives")) return Kind::Archive;
  return std::nullopt;
}

/// As in Hive, functions such as in_file find the added files through a setting.
void publish_files(Session& session) {
  session.settings().set("hive.added.files.path",
                         fmt::to_string(fmt::join(session.resources().files, ",")));
}

/// Where the session keeps a resource: a local file stays in place, and any other is fetched.
std::string local_place(Session& session, const std::string& path) {
  if (storage::is_local(path)) return storage::local_path(path);
  return fmt::format("{}/resources/{}", session.warehouse().scratch_folder(),
                     storage::file_name(path));
}

void add_file(Session& session, const std::string& text) {
  const std::string path = storage::qualify_local(text);
  const auto file_system = session.warehouse().file_system(path);
  const auto file = file_system->stat(path);
  if (!file) fail("cannot add {}: there is no such file", text);
  const std::string place = local_place(session, path);
  if (!storage::is_local(path)) {
    const std::string copy = storage::qualify_local(place);
    storage::local_file_system()->remove(copy);
    storage::copy(*file_system, *file, *storage::local_file_system(), copy,
                  [&] { session.warehouse().check_cancelled(); });
  }
  // Scripts find a file by its name alone, so the newest of each name counts.
  std::vector<std::string>& files = session.resources().files;
  std::erase_if(files, [&](const std::string& other) {
    return storage::file_name(other) == storage::file_name(place);
  });
  files.push_back(place);
  publish_files(session);
}

/// A jar is not read until a class is needed. Those that scripts add mostly hold SerDes that are
/// built in here, so one that is missing is no error.
void add_jar(Session& session, const std::string& path) {
  const std::string uri = storage::qualify_local(path);
  if (path.starts_with("ivy:")) {
    session.warn(fmt::format("{} is not loaded: ivy: is not supported", path));
  } else if (storage::is_local(uri) && !storage::local_file_system()->stat(uri)) {
    session.warn(fmt::format("{} is not loaded: there is no such file", path));
  }
  std::vector<std::string>& jars = session.resources().jars;
  if (std::ranges::count(jars, path) == 0) jars.push_back(path);
}

/// Every statement that calls a permanent function adds its resources.
void add_once(Session& session, const catalog::FunctionResource& resource) {
  if (resource.kind == catalog::FunctionResource::Kind::Jar) return add_jar(session, resource.uri);
  const std::string place = local_place(session, storage::qualify_local(resource.uri));
  if (std::ranges::count(session.resources().files, place) == 0) add_file(session, resource.uri);
}

void add(Session& session, Kind kind, const std::vector<std::string>& paths) {
  if (kind == Kind::Archive) {
    unsupported("ADD ARCHIVE is not supported; unpack it and give the folder to ADD FILE");
  }
  if (paths.empty()) fail("ADD needs at least one path");
  for (const std::string& path : paths) (kind == Kind::File ? add_file : add_jar)(session, path);
}

void remove(Session& session, Kind kind, const std::vector<std::string>& paths) {
  if (kind == Kind::Archive) return;
  auto& held = kind == Kind::File ? session.resources().files : session.resources().jars;
  if (paths.empty()) held.clear();
  for (const std::string& path : paths) {
    std::erase(held,
               kind == Kind::File ? local_place(session, storage::qualify_local(path)) : path);
  }
  publish_files(session);
}

Result list(Session& session, Kind kind) {
  if (kind == Kind::Archive) return listing_result("resource", {});
  const Resources& resources = session.resources();
  return listing_result("resource", kind == Kind::File ? resources.files : resources.jars);
}

}  // namespace

void attach_user_code(Session& session, Settings& initial_settings) {
  session.resources().code = std::make_shared<jvm::UserCode>(
      jvm::Runtime::Session{session.settings(), session.progress().cancelled,
                            session.resources().jars, session.resources().files,
                            [&session] { return session.warehouse().scratch_folder(); }},
      [&session]() -> catalog::Catalog& { return session.catalog(); },
      [&session](const catalog::FunctionResource& resource) { add_once(session, resource); });
  session.settings().attach(session.resources().code);
  initial_settings.attach(session.resources().code);
}

std::optional<Result> run_resource_command(Session& session, std::string_view text) {
  if (take_word(text, "reload")) {
    if (!take_word(text, "functions")) take_word(text, "function");
    session.resources().code->forget_permanent();
    return text.empty() ? std::optional(Result{}) : std::nullopt;
  }
  if (take_word(text, "delete")) {
    const auto kind = take_kind(text);
    if (!kind) return std::nullopt;
    remove(session, *kind, split_words(text));
    return Result{};
  }
  const bool adding = take_word(text, "add");
  if (!adding && !take_word(text, "list")) return std::nullopt;
  const auto kind = take_kind(text);
  if (!kind) fail("expected FILE or JAR after {}", adding ? "ADD" : "LIST");
  if (!adding) return list(session, *kind);
  add(session, *kind, split_words(text));
  return Result{};
}

}  // namespace skep::driver
