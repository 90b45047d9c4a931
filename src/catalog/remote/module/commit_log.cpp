#include "catalog/remote/module/commit_log.h"

#include <fcntl.h>

#include <algorithm>
#include <thread>

#include "storage/descriptor.h"
#include "storage/files.h"
#include "storage/path.h"

namespace skep::catalog::remote {
namespace {

constexpr int kAttempts = 4;
constexpr std::chrono::milliseconds kPause(250);

storage::FileSystem& disk() { return *storage::local_file_system(); }

}  // namespace

CommitLog::CommitLog(Client& client, const std::string& folder)
    : client_(client), folder_(storage::qualify_local(folder)) {
  disk().make_folders(folder_);
}

void CommitLog::commit(const std::string& mark, const std::vector<Step>& steps) {
  store(mark + ".redo", steps);
  try {
    carry_through(mark, steps, false);
  } catch (const NoAnswer& error) {
    fail(
        "{}. The statement was committing; the next Skep that reaches the metastore from this home "
        "will settle it",
        error.what());
  }
}

void CommitLog::finish(const std::string& mark) {
  if (const auto reversed = load(mark + ".undo")) return take_back(mark, *reversed);
  const auto steps = load(mark + ".redo");
  if (!steps) return;
  try {
    carry_through(mark, *steps, true);
  } catch (const idl::Failure&) {
    if (disk().stat(path(mark + ".redo"))) throw;
  }
}

void CommitLog::carry_through(const std::string& mark, const std::vector<Step>& steps,
                              bool may_have_run) {
  std::vector<Step> reversed;
  for (const Step& step : steps) {
    try {
      make(step, may_have_run);
    } catch (const idl::Failure&) {
      std::ranges::reverse(reversed);
      store(mark + ".undo", reversed);
      take_back(mark, reversed);
      throw;
    }
    if (auto reverse = reverse_of(step)) reversed.push_back(std::move(*reverse));
  }
  disk().rename(path(mark + ".redo"), path(mark));
  disk().sync_folder(folder_);
}

void CommitLog::take_back(const std::string& mark, const std::vector<Step>& reversed) {
  for (const Step& step : reversed) {
    try {
      make(step, false);
    } catch (const idl::Failure&) {
      continue;  // It is done already, or cannot be. The files go back either way.
    }
  }
  disk().remove(path(mark + ".redo"));
  disk().remove(path(mark + ".undo"));
  disk().sync_folder(folder_);
}

void CommitLog::make(const Step& step, bool may_have_run) {
  // Only the service's own word, on what it holds, settles a step that is in doubt.
  const auto rest = [&] {
    try {
      return rest_of(client_, step);
    } catch (const idl::Failure& failure) {
      throw NoAnswer(failure.what());
    }
  };
  for (int attempt = 1;; ++attempt, may_have_run = true) {
    try {
      if (const auto left = may_have_run ? rest() : step) run(client_, *left);
      return;
    } catch (const NoAnswer&) {
      if (attempt == kAttempts) throw;
      std::this_thread::sleep_for(kPause * attempt);
    } catch (const idl::Failure& failure) {
      // A general failure can come after the service's own commit, from one of its listeners.
      if ((!may_have_run && failure.fault() != idl::Fault::Meta) || rest()) throw;
      return;
    }
  }
}

std::vector<std::string> CommitLog::marks() const {
  std::vector<std::string> marks;
  for (const storage::FileInfo& file : disk().list(folder_)) {
    const std::string_view name = storage::file_name(file.path);
    if (name.find('.') == std::string_view::npos) marks.emplace_back(name);
  }
  std::ranges::sort(marks);
  return marks;
}

void CommitLog::remove_mark(const std::string& mark) const { disk().remove(path(mark)); }

void CommitLog::store(const std::string& name, const std::vector<Step>& steps) const {
  const std::string draft = path(name + ".draft");
  disk().remove(draft);
  storage::write_file(disk(), draft, encode_steps(steps));
  disk().rename(draft, path(name));
  disk().sync_folder(folder_);
}

std::optional<std::vector<Step>> CommitLog::load(const std::string& name) const {
  const auto file = storage::Descriptor::open_if_exists(storage::local_path(path(name)), O_RDONLY);
  return file ? std::optional(decode_steps(file->read_all())) : std::nullopt;
}

std::string CommitLog::path(std::string_view name) const { return storage::join(folder_, name); }

}  // namespace skep::catalog::remote
