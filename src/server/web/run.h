#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>

#include "server/client_session.h"
#include "server/web/json.h"
#include "server/web/spool.h"

namespace skep::server::web {

/// The session of one tab of the editor, or of one sample.
struct Sheet {
  std::shared_ptr<ClientSession> session;
  std::string scratch_folder;
  bool single_use = false;
  /// Counts the statements after which a query's text may mean something else.
  std::atomic<uint64_t> changes{0};
  std::atomic<uint64_t> runs{0};
  std::atomic<Clock::time_point> used{Clock::now()};
};

/// A statement that the page runs. Its rows are kept twice: the first ones for the grid, and all of
/// them as CSV. A result of more than `max_bytes` is stopped there. Thread-safe.
class Run {
 public:
  Run(std::shared_ptr<Sheet> sheet, std::string text, uint64_t max_bytes);
  ~Run();

  const std::string& id() const { return operation_->id(); }
  bool ended() const { return ended_; }
  /// Its session has ended, or has gone on to another statement, before the page saw its end.
  bool abandoned() const { return sheet_->session->closed() || sheet_->runs != number_; }
  /// Once it has ended.
  uint64_t bytes() const { return grid_.size() + csv_.size(); }
  void cancel() { operation_->cancel(); }

  /// Takes in rows for a moment, or until the end, and says how things stand.
  Json advance();

  /// Refuses unless it has finished with a result set.
  void require_rows() const;
  /// `{"rows": [...]}`
  bool write_grid(const HttpResponse::Write& write) const;

  /// Also refuses if rows are missing and the statement cannot safely run again.
  void require_csv() const;
  /// Every row. A query that was stopped runs again.
  bool write_csv(const HttpResponse::Write& write) const;

 private:
  /// Returns whether no more rows are wanted.
  bool take_rows(Clock::time_point deadline);
  void keep(const Page::Range& rows);
  Json describe(const Status& status) const;
  void end(const Status& status);
  bool is_query() const;

  const std::shared_ptr<Sheet> sheet_;
  const std::string text_;
  const uint64_t max_bytes_;
  const uint64_t number_ = ++sheet_->runs;
  const std::shared_ptr<Operation> operation_;

  // Only `advance` changes these, and not after it has set `ended_`.
  std::mutex mutex_;
  std::shared_ptr<const Shape> shape_;
  Spool grid_;
  Spool csv_;
  uint64_t rows_ = 0;
  bool complete_ = false;
  uint64_t changes_ = 0;  // The sheet's, at the end.
  std::shared_ptr<const Json> outcome_;
  std::atomic<bool> ended_{false};
};

}  // namespace skep::server::web
