#include "catalog/sql/session.h"

#include <algorithm>
#include <bit>
#include <chrono>
#include <thread>

#include "common/error.h"
#include "common/identity.h"
#include "storage/path.h"

namespace skep::catalog {
namespace {

using namespace std::chrono_literals;

// Batches are powers of two up to this, so that few statements are ever prepared.
constexpr size_t kLargestBatch = 256;
// How long to try to learn what became of a commit.
constexpr auto kDoubtPatience = 30s;
constexpr auto kDoubtPause = 250ms;
constexpr std::chrono::milliseconds kReceiptLife = 1h;

}  // namespace

std::unique_ptr<SqlConnection> SqlPool::take() {
  std::unique_lock lock(mutex_);
  returned_.wait(lock, [&] { return free_places_ > 0; });
  --free_places_;
  if (!idle_.empty()) {
    auto connection = std::move(idle_.back());
    idle_.pop_back();
    return connection;
  }
  lock.unlock();
  try {
    return open_();
  } catch (...) {
    give_back(nullptr);
    throw;
  }
}

void SqlPool::give_back(std::unique_ptr<SqlConnection> connection) {
  const std::scoped_lock lock(mutex_);
  if (connection && connection->is_lost()) {
    idle_.clear();  // They have most likely gone the same way.
  } else if (connection) {
    idle_.push_back(std::move(connection));
  }
  ++free_places_;
  returned_.notify_one();
}

const SqlConnection::Dialect& SqlSession::dialect() {
  if (!dialect_) {
    connect([] {});
    disconnect();
  }
  return *dialect_;
}

void SqlSession::connect(const Body& first) {
  for (bool is_retry = false;; is_retry = true) {
    connection_ = pool_->take();
    dialect_ = &connection_->dialect();
    try {
      return first();
    } catch (...) {
      const bool lost = connection_->is_lost();
      disconnect();
      if (!lost || is_retry) throw;
    }
  }
}

void SqlSession::execute(std::string_view sql, std::span<const SqlConnection::Argument> arguments,
                         const SqlConnection::RowVisitor& on_row) {
  if (connection_) return connection_->execute(sql, arguments, on_row);
  connect([&] { connection_->execute(sql, arguments, on_row); });
  disconnect();
}

void SqlSession::execute_batches(std::string_view sql, SqlArguments leading, std::string_view item,
                                 std::span<const SqlConnection::Argument> arguments,
                                 const SqlConnection::RowVisitor& on_row) {
  const auto width = static_cast<size_t>(std::ranges::count(item, '?'));
  while (!arguments.empty()) {
    const size_t count = std::min(kLargestBatch, std::bit_floor(arguments.size() / width));
    std::string items(item);
    for (size_t i = 1; i < count; ++i) (items += ", ") += item;
    std::vector<SqlConnection::Argument> batch(leading);
    std::ranges::copy(arguments.first(count * width), std::back_inserter(batch));
    execute(fmt::format(fmt::runtime(sql), items), batch, on_row);
    arguments = arguments.subspan(count * width);
  }
}

bool SqlSession::transact(const Body& body, std::string_view last) {
  connect([&] { execute(dialect_->begin_write); });
  bool committing = false;
  try {
    body();
    committing = true;
    execute("COMMIT");
    if (!last.empty()) execute(last);
  } catch (...) {
    const bool lost = connection_->is_lost();
    connection_->roll_back();
    if (!last.empty() && !lost) connection_.reset();  // Closing it does what `last` would.
    disconnect();
    if (committing && lost) return false;
    throw;
  }
  disconnect();
  return true;
}

void SqlSession::lock_for(WriteKind kind) {
  execute("SELECT 1 FROM skep_writers WHERE kind = ? FOR UPDATE", {static_cast<int64_t>(kind)});
}

void SqlSession::write(const Body& body, WriteKind kind) {
  if (connection_) return body();
  if (!dialect().is_server) {
    transact(body);
    return;
  }
  const std::scoped_lock turn(pool_->writers_.at(static_cast<size_t>(kind)));
  std::string receipt;
  const bool is_metadata = kind == WriteKind::Metadata;
  const bool answered = transact([&] {
    lock_for(kind);
    body();
    if (!is_metadata) return;
    receipt = unique_id();
    execute(fmt::format("INSERT INTO skep_receipts VALUES (?, {})", dialect().now), {receipt});
    if (!receipt.starts_with("00")) return;  // One write in 256 clears out the old ones.
    execute(fmt::format("DELETE FROM skep_receipts WHERE written < {} - ?", dialect().now),
            {kReceiptLife.count()});
  });
  if (answered) return;
  if (!is_metadata) fail("The connection to the metastore was lost; try again");
  if (!was_committed(receipt)) {
    fail("The connection to the metastore was lost, and the change was not made; try again");
  }
}

bool SqlSession::was_committed(const std::string& receipt) {
  const auto deadline = std::chrono::steady_clock::now() + kDoubtPatience;
  while (true) {
    try {
      bool found = false;
      transact([&] {
        lock_for(WriteKind::Metadata);  // The server has now ended the lost transaction.
        found = has_row("SELECT 1 FROM skep_receipts WHERE id = ?", {receipt});
      });
      return found;
    } catch (const Error& error) {
      if (std::chrono::steady_clock::now() > deadline) {
        fail("The metastore went away during a commit, which may or may not have happened. {}",
             error.what());
      }
      std::this_thread::sleep_for(kDoubtPause);
    }
  }
}

void SqlSession::change_schema(const Body& body) {
  const auto locked = [&] {
    if (!dialect().lock_schema.empty()) execute(dialect().lock_schema);
    body();
  };
  if (!transact(locked, dialect().unlock_schema)) {
    fail("The connection to the metastore was lost while its schema was being made; try again");
  }
}

std::vector<std::string> SqlSession::column(std::string_view query, SqlArguments arguments) {
  std::vector<std::string> values;
  execute(query, arguments, [&](const auto& row) { values.emplace_back(row.bytes(0)); });
  return values;
}

std::optional<int64_t> SqlSession::integer(std::string_view query, SqlArguments arguments) {
  std::optional<int64_t> value;
  execute(query, arguments, [&](const auto& row) { value = row.integer(0); });
  return value;
}

bool SqlSession::has_row(std::string_view query, SqlArguments arguments) {
  return integer(query, arguments).has_value();
}

int64_t SqlSession::next_id() {
  execute("UPDATE skep_metastore SET last_id = last_id + 1");
  return integer("SELECT last_id FROM skep_metastore", {}).value();
}

std::string SqlSession::place(const std::string& location) {
  return std::string(key(storage::canonical(location)));
}

std::string_view SqlSession::bounded(std::string_view text, size_t limit) {
  if (text.size() > limit && dialect().is_server) {
    fail("{:.60}... has {} bytes, but a metastore on a database server holds at most {} there",
         text, text.size(), limit);
  }
  return text;
}

}  // namespace skep::catalog
