#include "cluster/launch/adapter.h"

#include <fstream>

#include "cluster/exchange/output.h"
#include "cluster/frames.h"
#include "common/error.h"
#include "common/secrets.h"

namespace skep::cluster {
namespace {

/// An adapter that cannot stop a stage in this time is stopped itself.
constexpr std::chrono::seconds kStopTime{20};
constexpr std::streamoff kShownLogBytes = 800;

/// The fields of the reply to `poll`. Pairs of a task and its result follow them.
enum PollField : size_t { State, Finished, FailureTag, FailureText, FirstResult };

size_t number_in(std::string_view field) { return std::stoull(std::string(field)); }

Adapter::Request request_to_run(const Stage& stage) {
  Adapter::Request request("run");
  request.number(stage.id).view(stage.name).number(stage.partitions).number(stage.repeatable);
  request.view(stage.secrets).number(stage.shared.size());
  for (const std::string& bytes : stage.shared) request.view(bytes);
  for (const Task& task : stage.tasks) {
    request.view(task.description).view(task.locality.path);
    request.number(task.locality.offset).number(task.locality.length).number(task.reads.size());
    for (const Read& read : task.reads) {
      request.number(read.stage).number(read.partitions.begin).number(read.partitions.end);
      request.number(read.tasks.begin).number(read.tasks.end);
    }
  }
  return request;
}

}  // namespace

Adapter::Request& Adapter::Request::view(std::string_view bytes) {
  fields_.push_back(bytes);
  return *this;
}

Adapter::Adapter(std::string cluster, const storage::JavaProcess::Launch& launch, std::string log,
                 Properties settings)
    : cluster_(std::move(cluster)),
      log_(std::move(log)),
      settings_(std::move(settings)),
      process_(launch) {}

/// The call ends with the process, which first gives back what it holds on the cluster.
Adapter::~Adapter() {
  try {
    process_.call(Request("exit").fields(), reply_);
  } catch (const std::exception&) {
    process_.stop();
  }
}

void Adapter::start(const Request& request, const std::atomic<bool>& cancelled) {
  call(request, &cancelled);
  alive();
}

bool Adapter::alive() {
  try {
    const size_t slots = number_in(call(Request("slots"))[0]);
    slots_ = std::max<size_t>(slots, 1);
    return slots > 0;
  } catch (const Error&) {
    return false;
  }
}

void Adapter::run(const Stage& stage, const StageWatcher& watcher) {
  call(request_to_run(stage));
  size_t results = 0;
  try {
    while (poll(watcher, results)) {
      if (watcher.cancelled) engine::throw_cancelled();
    }
  } catch (...) {
    stop_stage();
    throw;
  }
  // As mapreduce.map.failures.maxpercent would allow.
  if (results != stage.tasks.size()) {
    fail("{} ended on the cluster with only {} of its {} tasks done", stage.name, results,
         stage.tasks.size());
  }
}

bool Adapter::poll(const StageWatcher& watcher, size_t& results) {
  const Fields news = call(Request("poll"));
  if (news[State] == "failed") {
    throw_task_failure(static_cast<FailureKind>(number_in(news[FailureTag])),
                       hide_secrets(news[FailureText], settings_));
  }
  for (size_t i = FirstResult; i + 1 < news.size(); i += 2, ++results) {
    watcher.on_result(number_in(news[i]), std::string(news[i + 1]));
  }
  watcher.on_progress(number_in(news[Finished]));
  return news[State] == "running";
}

void Adapter::stop_stage() noexcept {
  const auto deadline = std::chrono::steady_clock::now() + kStopTime;
  try {
    call(Request("cancel"));
    while (call(Request("poll"))[State] == "running") {
      if (std::chrono::steady_clock::now() > deadline) process_.stop();
    }
  } catch (const std::exception&) {
    process_.stop();
  }
}

void Adapter::release(uint32_t stage) {
  try {
    call(Request("release").number(stage));
  } catch (const std::exception&) {
    process_.stop();
  }
}

Adapter::Fields Adapter::call(const Request& request, const std::atomic<bool>* cancelled) {
  const bool answered = process_.call(request.fields(), reply_, cancelled);
  if (cancelled && *cancelled) engine::throw_cancelled();
  if (answered && reply_.fields.front().empty()) return Fields(reply_.fields).subspan(1);
  const std::string reason = answered ? std::string(reply_.fields.front()) : last_words();
  fail("Cannot run on {}={}: {}", kCluster.name, cluster_, hide_secrets(reason, settings_));
}

std::string Adapter::last_words() {
  std::string words = "its Java process " + process_.last_words();
  std::ifstream log(log_, std::ios::ate);
  const std::streamoff size = log.tellg();
  log.seekg(std::max<std::streamoff>(size - 8 * kShownLogBytes, 0));
  std::string line;
  if (log.tellg() > 0) std::getline(log, line);
  std::string printed;
  while (std::getline(log, line)) {
    if (!line.starts_with('\t')) printed += '\n' + line;  // Those are a stack's frames.
  }
  while (std::ssize(printed) > kShownLogBytes && printed.find('\n', 1) != std::string::npos) {
    printed.erase(0, printed.find('\n', 1));
  }
  return printed.empty() ? words : fmt::format("{}: {}", words, trim(printed));
}

}  // namespace skep::cluster
