#include "server/operation.h"

#include "common/current_error.h"
#include "common/scoped_value.h"
#include "common/secrets.h"
#include "common/utf8.h"
#include "driver/access/visibility.h"
#include "driver/session.h"
#include "driver/set_command.h"
#include "driver/words.h"
#include "server/core.h"
#include "sql/script.h"

namespace skep::server {
namespace {

using namespace std::chrono_literals;

constexpr size_t kMostRecordedCharacters = 65536;
constexpr size_t kMostLoggedCharacters = 200;
constexpr size_t kMostLogLines = 1000;
/// How long a query may wait for its client while others wait for its slot.
constexpr auto kPatience = 200ms;

std::string shortened(std::string_view text, size_t characters) {
  const std::string_view head = utf8::prefix(text, characters);
  return fmt::format("{}{}", head, head.size() < text.size() ? "..." : "");
}

/// The ids in `KILL QUERY 'id' ...`; none for any other statement.
std::vector<std::string> queries_to_kill(std::string_view text) {
  if (!driver::take_word(text, "kill") || !driver::take_word(text, "query")) return {};
  if (text.empty()) fail("KILL QUERY needs the ids of queries, in quotes");
  return driver::split_words(text);
}

driver::Result kill(Core& core, driver::Session& session, const std::vector<std::string>& ids) {
  for (const std::string& id : ids) {
    const std::shared_ptr<Operation> target = core.find_in_history(id);
    if (!target || (target->user() != session.user() && !driver::access::is_admin(session))) {
      fail("{} has no running query with the id {}", session.user(), id);
    }
    target->cancel();
  }
  return {};
}

/// Settings that last for one statement.
class Overlay {
 public:
  explicit Overlay(driver::Session& session) : session_(session) {}
  Overlay(const Overlay&) = delete;
  Overlay& operator=(const Overlay&) = delete;

  ~Overlay() {
    for (const auto& [name, value] : before_) {
      session_.settings().reset(name);
      if (value) session_.settings().set(name, *value);
    }
  }

  void set(std::string_view name, const std::string& value) {
    driver::take_prefix(name, "hiveconf:");
    const Properties& values = session_.settings().values();
    const auto found = values.find(name);
    before_.emplace(std::string(name),
                    found == values.end() ? std::nullopt : std::optional(found->second));
    driver::set_for_client(session_, name, value);
  }

 private:
  driver::Session& session_;
  std::map<std::string, std::optional<std::string>> before_;
};

}  // namespace

std::string_view name_of(State state) {
  constexpr std::string_view kNames[] = {"queued", "running",   "finished",
                                         "failed", "cancelled", "timed out"};
  return kNames[static_cast<size_t>(state)];
}

Operation::Operation(Core& core, Request request, std::string user, std::string client)
    : core_(core),
      request_(std::move(request)),
      id_(random_id()),
      user_(std::move(user)),
      client_(std::move(client)),
      recorded_(request_.recorded),
      status_{.start = std::chrono::system_clock::now()},
      text_(shortened(hide_secrets(request_.statement, core.settings()), kMostRecordedCharacters)),
      buffer_(std::make_unique<ResultBuffer>(core.results_)) {}

Status Operation::current_status() const {
  Status status = status_;
  if (status.ended()) return status;
  status.elapsed = std::chrono::floor<std::chrono::microseconds>(Clock::now() - created_);
  if (!progress_ || status.state != State::Running) return status;
  if (core_.admission_.is_waiting(*progress_)) status.state = State::Queued;
  status.bytes_to_read = progress_->bytes_to_read;
  status.bytes_read = std::min<uint64_t>(progress_->bytes_read, status.bytes_to_read);
  const auto ratio = [](uint64_t part, uint64_t whole) {
    return whole ? std::min(1.0, static_cast<double>(part) / static_cast<double>(whole)) : 0.0;
  };
  const uint32_t tasks = progress_->tasks;
  status.progress = tasks ? ratio(progress_->finished_tasks, tasks)
                          : ratio(status.bytes_read, status.bytes_to_read);
  return status;
}

Status Operation::status() const {
  const std::scoped_lock lock(mutex_);
  return current_status();
}

QueryRecord Operation::record() const {
  const std::scoped_lock lock(mutex_);
  return {id_, user_, client_, database_, text_, current_status(), profile_};
}

Status Operation::wait(std::chrono::milliseconds limit) {
  std::unique_lock lock(mutex_);
  used_ = Clock::now();
  for_client_.wait_for(lock, limit, [&] { return status_.ready || status_.ended(); });
  return current_status();
}

std::shared_ptr<const Shape> Operation::shape() const {
  const std::scoped_lock lock(mutex_);
  return status_.ready ? shape_ : nullptr;
}

bool Operation::fetch(Page& page, size_t max_rows, std::chrono::milliseconds limit) {
  std::unique_lock lock(mutex_);
  return for_client_.wait_for(lock, limit, [&] {
    used_ = Clock::now();
    if (status_.failure) throw Error(status_.failure->kind, status_.failure->message);
    if (!buffer_) fail("the result has been closed");
    const bool complete = buffer_->take(page, max_rows);
    if (waiting_for_client_ && !buffer_->full()) for_worker_.notify_one();
    page.last = status_.ended() && buffer_->empty();
    return complete || page.last;
  });
}

void Operation::rewind() {
  const std::scoped_lock lock(mutex_);
  if (buffer_) buffer_->rewind();
}

std::vector<std::string> Operation::log(size_t from) const {
  const std::scoped_lock lock(mutex_);
  return {log_.begin() + static_cast<ptrdiff_t>(std::min(from, log_.size())), log_.end()};
}

std::vector<std::string> Operation::unread_log(size_t max_lines, bool from_start) {
  const std::scoped_lock lock(mutex_);
  if (from_start) log_read_ = 0;
  std::vector<std::string> lines;
  while (log_read_ < log_.size() && lines.size() < max_lines) lines.push_back(log_[log_read_++]);
  return lines;
}

void Operation::add_log(std::string line) {
  const std::scoped_lock lock(mutex_);
  if (log_.size() < kMostLogLines) log_.push_back(std::move(line));
}

void Operation::cancel() {
  const std::scoped_lock lock(mutex_);
  stop(State::Cancelled, {ErrorKind::Cancelled, "The statement was cancelled"});
}

void Operation::close() {
  cancel();
  const std::scoped_lock lock(mutex_);
  buffer_.reset();
  shape_.reset();
  log_ = {};
  for_client_.notify_all();
}

void Operation::stop(State state, Error reason) {
  if (status_.ended() || stopping_) return;
  stopping_.emplace(state, std::move(reason));
  if (progress_) {
    progress_->cancelled = true;
    for_worker_.notify_one();
  } else {
    record_end(Failure());
  }
}

void Operation::wake() {
  const std::scoped_lock lock(mutex_);
  for_worker_.notify_one();
}

Clock::time_point Operation::tick(Clock::time_point now) {
  const std::scoped_lock lock(mutex_);
  if (time_limit_ && time_limit_->passed(now - created_)) {
    stop(State::TimedOut, time_limit_->error());
  }
  if (stopping_ && progress_) progress_->cancelled = true;  // Session::execute clears it.
  return status_.ended() || waiting_for_client_ ? used_ : now;
}

void Operation::run(driver::Session& session, const std::function<bool()>& others_wait) {
  {
    const std::scoped_lock lock(mutex_);
    if (status_.ended()) return;
    progress_ = &session.progress();
    progress_->cancelled = false;
    database_ = session.database();
  }
  try {
    execute(session, others_wait);
  } catch (const std::exception&) {
    end(locate(current_error(), session));
  }
  if (!recorded_) return;
  const Status ended = status();
  log_line(fmt::format("query {} of {} {} in {:.3f} s: {}{}", id_, user_, name_of(ended.state),
                       std::chrono::duration<double>(ended.elapsed).count(),
                       shortened(text_, kMostLoggedCharacters),
                       ended.state == State::Failed && ended.failure
                           ? " -- " + shortened(ended.failure->message, kMostLoggedCharacters)
                           : ""));
}

void Operation::execute(driver::Session& session, const std::function<bool()>& others_wait) {
  Overlay overlay(session);
  for (const auto& [name, value] : request_.settings) overlay.set(name, value);
  const driver::TimeLimit time_limit(session.settings(), request_.timeout);
  assign(time_limit_, time_limit);

  std::vector<sql::ScriptStatement> pieces;
  if (!request_.body) pieces = sql::split_script(request_.statement);
  std::string_view text = request_.statement;
  if (pieces.size() == 1 && pieces[0].kind == sql::StatementKind::Command) {
    text = pieces[0].text;  // Without comments and the semicolon, which only HiveQL's parser skips.
    skipped_ = pieces[0].offset;
  }
  std::function<driver::Result(driver::Session&)> body = request_.body;
  if (auto ids = queries_to_kill(pieces.size() == 1 ? pieces[0].text : ""); !ids.empty()) {
    body = [this, ids](driver::Session& state) { return kill(core_, state, ids); };
  }

  driver::Session::ProfileHandler keep_profile;
  if (recorded_ && core_.options().web) {
    keep_profile = [this](engine::OperatorProfile profile) {
      const std::scoped_lock lock(mutex_);
      profile_ = std::make_shared<const engine::OperatorProfile>(std::move(profile));
    };
  }
  const ScopedValue profiling(session.on_profile(), std::move(keep_profile));
  session.progress().bytes_to_read = 0;
  assign(status_.state, State::Running);
  add_log(fmt::format("INFO  : Executing command(queryId={})", id_));

  if (body) session.begin("");
  driver::Result result = body ? body(session) : session.execute(text);
  if (result.rows) {
    auto shape = std::make_shared<const Shape>(Shape{std::move(result.columns), result.layout});
    assign(shape_, std::move(shape));
    pump(session, *result.rows, others_wait);
  }
  end({});  // The client need not wait while the query is taken down.
}

void Operation::pump(driver::Session& session, engine::RowStream& rows,
                     const std::function<bool()>& others_wait) {
  const TimeZone zone = TimeZone::of_session(session.settings());
  const std::function<std::string()> folder = [&] { return session.warehouse().scratch_folder(); };
  while (const std::optional<Batch> batch = rows.next()) {
    if (batch->rows == 0) continue;
    RowBlock block(*batch, zone);
    std::unique_lock lock(mutex_);
    // A short result is ready only at its end, so that a failure comes from the execute call.
    if (!status_.ready && (status_.rows >= kBatchRows || buffer_ == nullptr || buffer_->full())) {
      status_.ready = true;
      used_ = Clock::now();
      for_client_.notify_all();
    }
    wait_for_room(lock, others_wait);
    if (stopping_) throw Error(stopping_->second);
    buffer_->add(std::move(block), folder);
    status_.rows += batch->rows;
    lock.unlock();
    for_client_.notify_all();
  }
}

/// When others need the session or the slot, the rows go to disk instead.
void Operation::wait_for_room(std::unique_lock<std::mutex>& lock,
                              const std::function<bool()>& others_wait) {
  const ScopedValue waiting(waiting_for_client_, true);
  while (!stopping_ && buffer_->full() && !buffer_->empty() && !others_wait()) {
    time_limit_.reset();  // From here on, the time is the client's.
    const bool holding_up = core_.admission_.waiting() > 0;
    if (holding_up && held_others_up_ >= kPatience) return;
    const Clock::time_point start = Clock::now();
    for_worker_.wait_for(lock, 100ms);
    if (holding_up) held_others_up_ += Clock::now() - start;
  }
}

Failure Operation::locate(const Error& error, const driver::Session& session) const {
  Failure failure{error.kind(), hide_secrets(error.what(), core_.settings())};
  if (!error.offset() || request_.body) return failure;
  const std::string_view before =
      std::string_view(request_.statement)
          .substr(0, skipped_ + session.original_offset(*error.offset()));
  failure.offset = before.size();
  failure.line = 1 + std::ranges::count(before, '\n');
  failure.column = utf8::length(before.substr(before.rfind('\n') + 1));
  return failure;
}

void Operation::end(std::optional<Failure> failure) {
  const std::scoped_lock lock(mutex_);
  record_end(std::move(failure));
}

void Operation::record_end(std::optional<Failure> failure) {
  status_ = current_status();
  if (!failure) {
    status_.state = State::Finished;
    status_.ready = true;
    status_.progress = 1;
    status_.changed_rows = progress_->changed_rows;
  } else if (stopping_) {
    status_.state = stopping_->first;
    status_.failure = {stopping_->second.kind(), stopping_->second.what()};
  } else {
    status_.state = failure->kind == ErrorKind::Cancelled ? State::Cancelled : State::Failed;
    status_.failure = std::move(failure);
  }
  if (status_.failure) buffer_.reset();
  log_.push_back(
      fmt::format("INFO  : Completed executing command(queryId={}); Time taken: {:.3f} seconds",
                  id_, std::chrono::duration<double>(status_.elapsed).count()));
  progress_ = nullptr;
  request_ = {};
  used_ = Clock::now();
  if (recorded_) core_.count(status_);
  for_client_.notify_all();
}

}  // namespace skep::server
