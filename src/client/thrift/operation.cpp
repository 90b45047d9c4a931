#include "client/thrift/operation.h"

#include <future>
#include <thread>

#include "client/thrift/row_reader.h"

namespace skep::client {
namespace {

using namespace std::chrono_literals;

TypeKind kind_of(int type_id) {
  using enum TypeKind;
  constexpr TypeKind kKinds[] = {
      Boolean,         TinyInt,         SmallInt, Int,   BigInt,  Float,  Double,
      String,          Timestamp,       Binary,   Array, Map,     Struct, Union,
      String,          Decimal,         Void,     Date,  Varchar, Char,   IntervalYearMonth,
      IntervalDayTime, TimestampLocalTz};
  return type_id >= 0 && type_id < std::ssize(kKinds) ? kKinds[type_id] : String;
}

Column column_of(const hs2::ColumnDescription& description) {
  Column column{description.name};
  const auto& entries = description.type.entries;
  if (entries.empty() || !entries[0].__isset.primitive) return column;
  const hs2::PrimitiveType& type = entries[0].primitive;
  column.kind = kind_of(type.id);
  for (const auto& [name, value] : type.qualifiers.values) {
    if (name == "precision" || name == "characterMaximumLength") column.size = value.number;
    if (name == "scale") column.scale = value.number;
  }
  return column;
}

[[noreturn]] void throw_cancelled() { throw SqlError(SqlError::kCancelled, "cancelled"); }

class ThriftOperation final : public Operation {
 public:
  ThriftOperation(Link& link, const hs2::OperationHandle& handle, const std::stop_token& stop)
      : link_(link), handle_(handle), stop_(stop), on_stop_(stop, [this] { cancel(); }) {}

  ~ThriftOperation() override {
    // The server may take as long as it likes to find rows that nobody wants any more.
    if (ahead_.valid() && ahead_.wait_for(50ms) != std::future_status::ready) cancel();
    ahead_ = {};
    try_quietly([&] { link_.call<hs2::StatusResponse>("CloseOperation", request()); });
  }

  void wait(const RunOptions& options) {
    hs2::GetOperationStatusRequest poll;
    poll.operation = handle_;
    poll.__set_want_progress(options.on_progress != nullptr);
    for (auto pause = 0ms;; pause = std::min(pause * 2 + 1ms, 100ms)) {
      if (stop_.stop_requested()) throw_cancelled();
      const auto asked = std::chrono::steady_clock::now();
      const auto reply = link_.call<hs2::GetOperationStatusResponse>("GetOperationStatus", poll);
      if (has_finished(reply, options)) return finish(reply);
      if (options.on_progress && reply.__isset.progress) {
        options.on_progress(reply.progress.fraction);
      }
      std::this_thread::sleep_until(asked + pause);  // Most servers have waited longer already.
    }
  }

  const std::vector<Column>& columns() const override { return columns_; }
  std::optional<int64_t> changed_rows() const override { return changed_rows_; }

  std::optional<RowSet> fetch() override {
    // Small results are not worth a thread.
    constexpr size_t kReadAheadRows = 500;
    if (ended_ || columns_.empty()) return std::nullopt;
    std::optional<RowSet> rows;
    try {
      if (!stop_.stop_requested()) rows = ahead_.valid() ? ahead_.get() : fetch_rows();
    } catch (const SqlError&) {
      if (!stop_.stop_requested()) throw;
    }
    if (stop_.stop_requested()) throw_cancelled();
    ended_ = rows->size == 0;
    if (ended_) return std::nullopt;
    if (rows->size >= kReadAheadRows) {
      ahead_ = std::async(std::launch::async, &ThriftOperation::fetch_rows, this);
    }
    return rows;
  }

  std::vector<std::string> warnings() override {
    constexpr std::string_view kMark = "WARNING: ";
    constexpr int kLines = 1000;
    const Column log[] = {{"log"}};
    std::vector<std::string> found;
    try_quietly([&] {  // A server may keep no logs.
      const RowSet lines = fetch(log, kLines, true);
      for (size_t row = 0; row < lines.size && lines.columns[0].type->is_text(); ++row) {
        const auto line = lines.columns[0].get<std::string_view>(row);
        if (line.starts_with(kMark)) found.emplace_back(line.substr(kMark.size()));
      }
    });
    return found;
  }

 private:
  hs2::OperationRequest request() const {
    hs2::OperationRequest request;
    request.operation = handle_;
    return request;
  }

  void cancel() const {
    try_quietly([&] { link_.cancel(handle_); });
  }

  static bool has_finished(const hs2::GetOperationStatusResponse& reply,
                           const RunOptions& options) {
    using State = hs2::OperationState;
    switch (reply.state) {
      case State::Finished:
      case State::Closed:
        return true;
      case State::Cancelled:
        throw_cancelled();
      case State::TimedOut:
        throw SqlError(
            SqlError::kTimedOut,
            options.timeout > 0s
                ? fmt::format("the statement ran longer than {} s", options.timeout.count())
                : "the statement ran longer than hive.query.timeout.seconds");
      case State::Error:
        throw SqlError(reply.sql_state, reply.message, reply.error_code);
      case State::Unknown:
        throw SqlError("HY000", "the server does not know the statement's state");
      default:
        return false;
    }
  }

  void finish(const hs2::GetOperationStatusResponse& reply) {
    if (reply.__isset.modified_rows && reply.modified_rows >= 0)
      changed_rows_ = reply.modified_rows;
    if (!(reply.__isset.has_result_set ? reply.has_result_set : handle_.has_result_set)) return;
    const auto metadata =
        link_.call<hs2::GetResultSetMetadataResponse>("GetResultSetMetadata", request());
    for (const auto& column : metadata.schema.columns) columns_.push_back(column_of(column));
  }

  /// Batches grow, so that the first rows come soon.
  RowSet fetch_rows() {
    const int count = std::min(batch_rows_, link_.address().fetch_rows);
    batch_rows_ = count * 4;
    return fetch(columns_, count, false);
  }

  RowSet fetch(std::span<const Column> columns, int count, bool of_log) {
    hs2::FetchResultsRequest request;
    request.operation = handle_;
    request.orientation = hs2::FetchOrientation::Next;
    request.max_rows = count;
    if (of_log) request.__set_fetch_type(1);
    FetchedRows response(columns);
    link_.exchange("FetchResults", request, response);
    Link::check(response.status);
    return std::move(response.rows);
  }

  Link& link_;
  const hs2::OperationHandle handle_;
  std::vector<Column> columns_;
  std::optional<int64_t> changed_rows_;
  int batch_rows_ = 2 * kBatchRows;
  bool ended_ = false;
  std::future<RowSet> ahead_;  // The next rows, fetched while the caller works on these.
  std::stop_token stop_;
  std::stop_callback<std::function<void()>> on_stop_;
};

}  // namespace

std::unique_ptr<Operation> await_operation(Link& link, const hs2::OperationHandle& handle,
                                           const RunOptions& options) {
  auto operation = std::make_unique<ThriftOperation>(link, handle, options.stop);
  operation->wait(options);
  return operation;
}

}  // namespace skep::client
