#include "server/client_session.h"

#include "driver/deep_stack.h"
#include "driver/session.h"
#include "server/core.h"
#include "server/memory.h"

namespace skep::server {
namespace {

using namespace std::chrono_literals;

constexpr size_t kMostOperations = 1000;
/// A draining server waits this long for a client's next fetch.
constexpr auto kFetchPause = 2s;
/// Statements that follow each other sooner than this reuse the same memory.
constexpr auto kIdlePause = 1s;

bool is_over(Clock::duration idle, std::chrono::milliseconds limit) {
  return limit > 0ms && std::chrono::floor<std::chrono::milliseconds>(idle) >= limit;
}

}  // namespace

ClientSession::ClientSession(Core& core, std::string user, std::string client)
    : core_(core),
      id_(random_id()),
      user_(std::move(user)),
      client_(std::move(client)),
      credential_version_(core.options().authenticate ? core.users().credential_version(user_)
                                                      : "") {
  const auto warn = [this](const std::string& line) {
    const std::scoped_lock lock(mutex_);
    if (running_) running_->add_log("WARNING: " + line);
  };
  session_ = std::make_unique<driver::Session>(
      core.instance(), core.settings(), user_, warn,
      core.options().authenticate ? driver::Access::Checked : driver::Access::Unchecked);
  thread_ = std::jthread([this] {
    try {
      driver::run_on_deep_stack([this] { work(); });
    } catch (const std::exception& error) {
      log_line(fmt::format("session {} of {} failed: {}", id_, user_, error.what()));
      close();
    }
    ended_ = true;
  });
}

ClientSession::~ClientSession() { close(); }

void ClientSession::work() {
  const std::function<bool()> others_wait = [this] { return has_queue_.load(); };
  while (const std::shared_ptr<Operation> operation = next()) {
    operation->run(*session_, others_wait);
  }
  session_.reset();
}

std::shared_ptr<Operation> ClientSession::next() {
  std::unique_lock lock(mutex_);
  running_.reset();
  const auto is_needed = [&] { return closed_ || !queue_.empty(); };
  if (!submitted_.wait_for(lock, kIdlePause, is_needed)) {
    lock.unlock();
    release_spare_memory();
    lock.lock();
    submitted_.wait(lock, is_needed);
  }
  if (closed_) return nullptr;
  running_ = std::move(queue_.front());
  queue_.pop_front();
  has_queue_ = !queue_.empty();
  return running_;
}

std::shared_ptr<Operation> ClientSession::submit(Request request) {
  if (core_.draining()) fail("the server is stopping, and takes no more statements");
  auto operation = std::make_shared<Operation>(core_, std::move(request), user_, client_);
  {
    const std::scoped_lock lock(mutex_);
    if (closed_) fail("the session has been closed");
    if (std::max(open_.size(), queue_.size()) >= kMostOperations) {
      fail("the session has {} open statements; close some of them", kMostOperations);
    }
    used_ = Clock::now();
    open_.emplace(operation->id(), operation);
    queue_.push_back(operation);
    has_queue_ = true;
    if (running_) running_->wake();
  }
  submitted_.notify_one();
  if (operation->recorded()) core_.remember(operation);
  return operation;
}

void ClientSession::call(const std::function<void(driver::Session&)>& body) {
  const auto run = [&](driver::Session& session) {
    body(session);
    return driver::Result();
  };
  const auto operation = submit({.recorded = false, .body = run});
  Status status;
  while (!status.ended()) status = operation->wait(1h);
  close(*operation);
  if (status.failure) throw Error(status.failure->kind, status.failure->message);
}

std::shared_ptr<Operation> ClientSession::find(const std::string& operation) {
  const std::scoped_lock lock(mutex_);
  used_ = Clock::now();
  const auto found = open_.find(operation);
  return found == open_.end() ? nullptr : found->second;
}

void ClientSession::close(const Operation& operation) {
  const std::scoped_lock lock(mutex_);
  used_ = Clock::now();
  if (const auto node = open_.extract(operation.id())) node.mapped()->close();
}

void ClientSession::touch() {
  const std::scoped_lock lock(mutex_);
  used_ = Clock::now();
}

void ClientSession::close() {
  const std::scoped_lock lock(mutex_);
  closed_ = true;
  for (const auto& [id, operation] : open_) operation->close();
  open_.clear();
  queue_.clear();
  submitted_.notify_one();
}

bool ClientSession::closed() const {
  const std::scoped_lock lock(mutex_);
  return closed_;
}

ClientSession::Activity ClientSession::tick(Clock::time_point now) {
  Activity activity{.ended = ended_};
  std::unique_lock lock(mutex_);
  if (running_) running_->tick(now);  // It may have been closed, and still have to stop.
  std::erase_if(open_, [&](const auto& entry) {
    const Clock::time_point used = entry.second->tick(now);
    used_ = std::max(used_, used);
    activity.busy |= now - used < kFetchPause;
    if (!is_over(now - used, core_.idle_operation_)) return false;
    entry.second->close();
    return true;
  });
  activity.operations = open_.size();
  if (closed_) return activity;
  const bool idle = is_over(now - used_, core_.idle_session_);
  const bool check = core_.options().authenticate && now - password_checked_ >= 1s;
  if (check) password_checked_ = now;
  lock.unlock();
  if (idle) {
    log_line(fmt::format("closed an idle session of {}", user_));
    close();
  } else if (check) {
    check_password();
  }
  return activity;
}

void ClientSession::check_password() {
  try {
    if (core_.users().credential_version(user_) == credential_version_) return;
    log_line(fmt::format("closed a session of {}, who was removed or has a new password", user_));
  } catch (const std::exception& error) {
    log_line(fmt::format("closed a session of {}: {}", user_, error.what()));
  }
  close();
}

}  // namespace skep::server
