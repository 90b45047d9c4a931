#include "driver/hooks.h"

#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <thread>

#include "common/error.h"
#include "driver/access/guard.h"
#include "driver/set_command.h"
#include "engine/process.h"

namespace skep::driver {
namespace {

using Json = nlohmann::ordered_json;
using namespace std::chrono_literals;
using std::chrono::milliseconds;
using std::chrono::steady_clock;

const Setting kPreHook{"skep.hooks.pre", SettingType::Text, "",
                       "A command that gets each statement as JSON before it runs, and stops it by "
                       "failing."};
const Setting kPostHook{"skep.hooks.post", SettingType::Text, "",
                        "A command that gets each statement and its outcome as JSON."};
const Setting kTimeout{"skep.hooks.timeout", SettingType::Duration, "30s",
                       "A hook that runs longer than this is ended, and has failed."};

/// Gives `event` to a command, and fails unless it succeeds in time. `cancelled` may be null.
void run_command(const std::string& command, const std::string& event, milliseconds timeout,
                 const std::atomic<bool>* cancelled) {
  std::vector<std::string> variables;
  for (const auto& [name, value] : environment()) {
    variables.push_back(fmt::format("{}={}", name, value));
  }
  const std::string folder = std::filesystem::current_path();
  engine::Process process(command, folder, variables);
  std::atomic<bool> late = false;
  const std::jthread watchdog(
      [&, end = steady_clock::now() + timeout](const std::stop_token& stop) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any woken;
        while (!woken.wait_for(lock, stop, 20ms, [&] { return stop.stop_requested(); })) {
          late = steady_clock::now() > end;
          if (late || (cancelled && *cancelled)) return process.kill();
        }
      });
  const std::jthread reader([output = process.output()] {
    std::array<char, 4096> ignored{};
    while (output->read(0, ignored) > 0) {
    }
  });
  try {
    const std::unique_ptr<storage::OutputFile> input = process.input();
    input->write(event);
    input->close();
    process.wait();
    process.kill();  // What it left running would hold its output open.
  } catch (const Error&) {
    process.kill();
    if (cancelled && *cancelled) throw Error(ErrorKind::Cancelled, "The statement was cancelled");
    if (late) fail("It ran longer than {} ({} ms)", kTimeout.name, timeout.count());
    throw;
  }
}

Json entities_json(const std::vector<access::Entity>& entities) {
  Json list = Json::array();
  for (const access::Entity& entity : entities) {
    if (!entity.path.empty()) {
      list.push_back({{"type", "path"}, {"path", hide_secrets(entity.path)}});
    } else if (entity.is_database()) {
      list.push_back({{"type", "database"}, {"database", entity.database}});
    } else {
      list.push_back({{"type", "table"},
                      {"database", entity.database},
                      {"table", entity.table},
                      {"partitions", entity.partitions}});
      if (!entity.view.empty()) list.back()["view"] = entity.view;
    }
  }
  return list;
}

/// One statement's hooks, as they were set when it began.
class Hooks {
 public:
  explicit Hooks(Session& session)
      : session_(session),
        pre_(session.settings().text(kPreHook)),
        post_(session.settings().text(kPostHook)),
        timeout_(session.settings().milliseconds(kTimeout)) {
    static std::atomic<uint64_t> count = 0;
    const int64_t now =
        floor<milliseconds>(std::chrono::system_clock::now().time_since_epoch()).count();
    common_ = {{"id", fmt::format("{}-{}-{}", now, getpid(), ++count)},
               {"start_time", now},
               {"user", session.user()},
               {"database", session.database()},
               {"statement", without_secrets(session, session.statement_text())}};
  }

  void before() {
    if (pre_.empty()) return;
    try {
      run_command(pre_, line(event("pre")), timeout_, &session_.progress().cancelled);
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::Cancelled) throw;
      fail("The pre-hook stopped the statement. {}", reason(error, pre_));
    }
  }

  /// Only the first call counts. The statement is over, so a failure here is only a warning.
  void after(std::string_view outcome, const std::string& message = {}) {
    if (post_.empty() || std::exchange(ended_, true)) return;
    try {
      Json json = event("post");
      json["outcome"] = outcome;
      if (!message.empty()) json["error"] = without_secrets(session_, message);
      json["milliseconds"] = floor<milliseconds>(steady_clock::now() - start_).count();
      run_command(post_, line(json), timeout_, nullptr);
    } catch (const std::exception& error) {
      session_.warn("The post-hook failed. " + reason(error, post_));
    }
  }

  /// Runs a part of the statement, and reports it if it fails.
  template <class Body>
  auto watch(Body body) {
    try {
      return body();
    } catch (const std::exception& failure) {
      const auto* error = dynamic_cast<const Error*>(&failure);
      const bool cancelled = error && error->kind() == ErrorKind::Cancelled;
      after(cancelled ? "cancelled" : "failure", failure.what());
      throw;
    }
  }

 private:
  static std::string line(const Json& json) {
    return json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
  }

  /// The command may hold a credential, and is not every user's to read.
  std::string reason(const std::exception& error, const std::string& command) const {
    std::string text = error.what();
    const size_t at = text.find(command);
    if (session_.access() != Access::Local && at != text.npos) {
      text.replace(at, command.size(), kHidden);
    }
    return text;
  }

  Json event(std::string_view hook) const {
    static const access::Footprint unknown{"UNKNOWN"};
    const access::Footprint* known = session_.guard().footprint();
    const access::Footprint& footprint = known ? *known : unknown;
    Json json{{"hook", hook}};
    json.update(common_);
    json["operation"] = footprint.operation;
    json["inputs"] = entities_json(footprint.inputs);
    json["outputs"] = entities_json(footprint.outputs);
    return json;
  }

  Session& session_;
  std::string pre_;
  std::string post_;
  milliseconds timeout_;
  steady_clock::time_point start_ = steady_clock::now();
  Json common_;
  bool ended_ = false;
};

class HookedStream final : public engine::RowStream {
 public:
  HookedStream(Hooks hooks, std::unique_ptr<engine::RowStream> rows)
      : hooks_(std::move(hooks)), rows_(std::move(rows)) {}
  HookedStream(const HookedStream&) = delete;
  HookedStream& operator=(const HookedStream&) = delete;
  ~HookedStream() override {
    rows_.reset();
    hooks_.after("abandoned");
  }

  std::optional<Batch> next() override {
    std::optional<Batch> batch = hooks_.watch([&] { return rows_->next(); });
    if (!batch) hooks_.after("success");
    return batch;
  }

 private:
  Hooks hooks_;
  std::unique_ptr<engine::RowStream> rows_;
};

}  // namespace

void warn_of_hook_classes(Session& session, std::string_view setting) {
  if (setting.starts_with("hive.exec.") && setting.ends_with(".hooks") &&
      !session.settings().find(setting).value_or("").empty()) {
    session.warn(fmt::format("the classes in {} do not run; give a command in {} or {}", setting,
                             kPreHook.name, kPostHook.name));
  }
}

bool has_hooks(const Settings& settings) {
  return !settings.text(kPreHook).empty() || !settings.text(kPostHook).empty();
}

Result run_with_hooks(Session& session, const std::function<void()>& admit,
                      const std::function<Result()>& run) {
  if (!has_hooks(session.settings())) {
    admit();
    return run();
  }
  Hooks hooks(session);
  Result result = hooks.watch([&] {
    admit();
    hooks.before();
    return run();
  });
  if (result.rows) {
    result.rows = std::make_unique<HookedStream>(std::move(hooks), std::move(result.rows));
  } else {
    hooks.after("success");
  }
  return result;
}

}  // namespace skep::driver
