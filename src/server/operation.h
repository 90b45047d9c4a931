#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "common/error.h"
#include "driver/result.h"
#include "driver/time_limit.h"
#include "server/result_buffer.h"

namespace skep::driver {
class Session;
}

namespace skep::server {

class Core;
using Clock = std::chrono::steady_clock;

/// A statement to run.
struct Request {
  std::string statement;
  Properties settings;                   // A client's, for this statement only.
  std::chrono::milliseconds timeout{0};  // It can only shorten hive.query.timeout.seconds.
  bool recorded = true;                  // In the history and the counters.
  /// If set, it is run in place of the statement, which then only describes it.
  std::function<driver::Result(driver::Session&)> body;
};

/// A query is Running until its last row has been computed, which may be after its first is
/// fetched.
enum class State { Queued, Running, Finished, Failed, Cancelled, TimedOut };

std::string_view name_of(State state);  // "queued", ..., "timed out"

struct Failure {
  ErrorKind kind = ErrorKind::User;
  std::string message;
  /// In the statement as it was sent. The line is from 1, and the column, in characters, from 0.
  std::optional<size_t> offset;
  size_t line = 0;
  size_t column = 0;
};

struct Status {
  State state = State::Queued;
  /// The columns are known and the rows can be fetched, or there is no result set.
  bool ready = false;
  std::optional<Failure> failure;  // In the last three states.
  double progress = 0;             // From 0 to 1.
  uint64_t bytes_read = 0;
  uint64_t bytes_to_read = 0;
  uint64_t rows = 0;          // Computed so far.
  uint64_t changed_rows = 0;  // Once it has finished.
  std::chrono::system_clock::time_point start;
  std::chrono::microseconds elapsed{0};

  bool ended() const { return state >= State::Finished; }
};

/// The form of a result set.
struct Shape {
  std::vector<Field> columns;
  driver::Layout layout = driver::Layout::Table;
};

/// What anyone who may see the history is told of a statement.
struct QueryRecord {
  std::string id;
  std::string user;
  std::string client;  // "HiveServer2", "web"
  std::string database;
  std::string text;  // Without secrets, and cut short if it is very long.
  Status status;
  std::shared_ptr<const engine::OperatorProfile> profile;  // Of its last plan; may be null.
};

/// One statement of a ClientSession, from its queueing to its last fetch. Thread-safe.
class Operation {
 public:
  Operation(Core& core, Request request, std::string user, std::string client);

  /// Unique, and not a secret.
  const std::string& id() const { return id_; }
  const std::string& user() const { return user_; }
  bool recorded() const { return recorded_; }
  Status status() const;
  QueryRecord record() const;

  /// Waits until it is ready or has ended, for at most `limit`.
  Status wait(std::chrono::milliseconds limit);
  /// Null until it is ready, and if there is no result set.
  std::shared_ptr<const Shape> shape() const;

  /// Adds the next rows to `page`. Returns true once the page has `max_rows`, is some 32 MB or is
  /// the last, and false if `limit` passes first. Throws the failure as an Error.
  bool fetch(Page& page, size_t max_rows, std::chrono::milliseconds limit);
  /// The next fetch starts at the first row. Fails if more than a few megabytes were fetched.
  void rewind();

  /// Its log from line `from` on. Warnings start with "WARNING: ".
  std::vector<std::string> log(size_t from = 0) const;
  /// The same, for a client that leaves it to the server to remember how far it has read.
  std::vector<std::string> unread_log(size_t max_lines, bool from_start);

  /// Returns at once. A statement that has begun to commit still finishes.
  void cancel();

 private:
  friend class ClientSession;

  /// On the session's thread. `others_wait` says whether the session has more to run.
  void run(driver::Session& session, const std::function<bool()>& others_wait);
  void execute(driver::Session& session, const std::function<bool()>& others_wait);
  void pump(driver::Session& session, engine::RowStream& rows,
            const std::function<bool()>& others_wait);
  void wait_for_room(std::unique_lock<std::mutex>& lock, const std::function<bool()>& others_wait);
  void end(std::optional<Failure> failure);
  Failure locate(const Error& error, const driver::Session& session) const;
  void add_log(std::string line);
  /// Cancels it, and drops its rows.
  void close();
  /// Enforces the time limit. Returns when its client last used it, or now if it is at work.
  Clock::time_point tick(Clock::time_point now);
  void wake();
  template <class Member, class Value>
  void assign(Member& member, Value&& value) {
    const std::scoped_lock lock(mutex_);
    member = std::forward<Value>(value);
  }

  // With the mutex held.
  void stop(State state, Error reason);
  void record_end(std::optional<Failure> failure);
  Status current_status() const;

  Core& core_;
  Request request_;
  const std::string id_;
  const std::string user_;
  const std::string client_;
  const bool recorded_;
  const Clock::time_point created_ = Clock::now();

  mutable std::mutex mutex_;
  std::condition_variable for_client_;
  std::condition_variable for_worker_;
  Status status_;
  std::string text_;
  std::string database_;
  std::shared_ptr<const Shape> shape_;
  std::shared_ptr<const engine::OperatorProfile> profile_;
  std::unique_ptr<ResultBuffer> buffer_;  // Null once it is closed or has failed.
  std::vector<std::string> log_;
  size_t log_read_ = 0;
  engine::Progress* progress_ = nullptr;  // The session's, while it runs.
  std::optional<std::pair<State, Error>> stopping_;
  std::optional<driver::TimeLimit> time_limit_;
  bool waiting_for_client_ = false;
  Clock::duration held_others_up_{0};
  size_t skipped_ = 0;  // Bytes of comments before a command.
  Clock::time_point used_ = created_;
};

}  // namespace skep::server
