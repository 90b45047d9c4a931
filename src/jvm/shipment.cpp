// Carries a session's code to a task. The files are its jars, its added files, then the plug-ins.

#include <filesystem>

#include "common/error.h"
#include "jvm/user_code.h"
#include "storage/temporary_folder.h"

namespace skep::jvm {
namespace {

/// What stands for the session in a task. A base class, so that it is there before UserCode.
struct TaskFiles {
  std::string scratch_folder() {
    if (!scratch) scratch.emplace(std::filesystem::temp_directory_path() / "skep-java-");
    return scratch->path();
  }

  std::vector<std::string> jars;
  std::vector<std::string> files;
  std::optional<storage::TemporaryFolder> scratch;
};

class ReceivedCode final : public TaskFiles, public UserCode {
 public:
  ReceivedCode(const Settings& settings, const std::atomic<bool>& cancelled)
      : UserCode({settings, cancelled, jars, files, [this] { return scratch_folder(); }}, {},
                 [](const catalog::FunctionResource&) {}) {}
};

}  // namespace

Shipment ship(const Settings& settings) {
  const auto code = settings.attachment<UserCode>();
  if (!code) return {};
  std::vector<std::string> problems;
  Shipment shipment{.files = code->runtime().local_jars(problems)};
  const std::vector<std::string>& added = code->runtime().session().files;
  if (shipment.files.empty() && code->loaded().empty()) return {};

  FieldWriter manifest;
  manifest.count(shipment.files.size()).count(added.size());
  shipment.files.insert(shipment.files.end(), added.begin(), added.end());
  for (const auto& [name, loaded] : code->loaded()) {
    const catalog::Function& definition = loaded.definition;
    const catalog::FunctionResource* library = plug_in_of(definition);
    manifest.text(definition.database).text(definition.name).text(definition.class_name);
    manifest.number(library != nullptr).number(static_cast<uint8_t>(loaded.function->info().kind));
    if (library) shipment.files.push_back(code->runtime().fetch(library->uri));
  }
  shipment.manifest = manifest.view();
  return shipment;
}

std::shared_ptr<UserCode> receive(std::string_view manifest, std::span<const std::string> files,
                                  Settings& settings, const std::atomic<bool>& cancelled) {
  const auto code = std::make_shared<ReceivedCode>(settings, cancelled);
  settings.attach(code);
  if (manifest.empty()) return code;
  const auto take_file = [&] {
    if (files.empty()) internal_error("A file of the session's code was not shipped");
    const std::string path = std::filesystem::absolute(files.front());
    files = files.subspan(1);
    return path;
  };
  FieldReader in(manifest);
  std::generate_n(std::back_inserter(code->jars), in.count(), take_file);
  std::generate_n(std::back_inserter(code->files), in.count(), take_file);
  while (!in.at_end()) {
    catalog::Function definition{std::string(in.text()), std::string(in.text()),
                                 std::string(in.text())};
    const std::string library = in.boolean() ? take_file() : "";
    code->declare(std::move(definition), static_cast<functions::FunctionKind>(in.number<uint8_t>()),
                  library);
  }
  return code;
}

}  // namespace skep::jvm
