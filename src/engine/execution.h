#pragma once

#include <any>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>

#include "engine/duckdb.h"
#include "engine/engine.h"

namespace skep::engine {

/// Takes a plan's rows as DuckDB's threads produce them. The chunks' first columns are the plan's.
class Consumer {
 public:
  /// One thread's share of the work.
  class Worker {
   public:
    virtual ~Worker() = default;
    virtual void append(duck::DataChunk& chunk) = 0;
    virtual void finish() {}
  };

  virtual ~Consumer() = default;
  /// If so, there is one worker and it gets the rows in order.
  virtual bool ordered() const = 0;
  virtual std::unique_ptr<Worker> new_worker() = 0;
};

/// One run of one plan on DuckDB, and the Skep objects that DuckDB calls back into meanwhile.
class Execution {
 public:
  Execution(duck::DatabaseInstance& database, const RunContext& context);
  ~Execution();

  static Execution& of(duck::ClientContext& client);

  const RunContext& context() const { return context_; }
  duck::DatabaseInstance& database() const { return database_; }
  size_t threads() const { return database_.config.options.maximum_threads; }

  /// Pulling: `fetch` gives the rows in order, then null.
  void start(const plan::Plan& plan);
  duck::unique_ptr<duck::DataChunk> fetch();

  /// Pushing: runs to the end.
  void run(const plan::Plan& plan, Consumer& consumer);

  /// Stops the run from another thread; it then fails as cancelled.
  void interrupt() { connection_->Interrupt(); }

  /// Keeps an object for the run. A statement refers to it by the constant that is returned.
  duck::Value keep(std::any object);
  template <class T>
  const T& kept(const duck::Value& handle) const {
    return std::any_cast<const T&>(objects_.at(handle.GetValue<uint64_t>()));
  }

  /// Called once all rows are out.
  void on_success(std::function<void()> action) { on_success_.push_back(std::move(action)); }

  /// Runs Skep's code for DuckDB, which would keep only the text of an exception.
  template <class Body>
  decltype(auto) guard(Body&& body) {
    try {
      return body();
    } catch (const duck::Exception&) {
      throw;
    } catch (...) {
      remember(std::current_exception());
      throw;
    }
  }

  /// For errors that were ignored, as when the optimizer tries a call ahead of its guards.
  void forget_error() { error_ = nullptr; }

  /// Set before the run if its rows go into files.
  bool writes_files = false;

 private:
  void execute(const plan::Plan& plan, duck::QueryResultOutputType output);
  void succeed();
  void remember(const std::exception_ptr& error);
  [[noreturn]] void raise(const duck::ErrorData& error);

  duck::DatabaseInstance& database_;
  const RunContext& context_;
  std::deque<std::any> objects_;
  std::vector<std::function<void()>> on_success_;
  std::mutex error_mutex_;
  std::exception_ptr error_;
  std::unique_ptr<duck::Connection> connection_;
  duck::unique_ptr<duck::QueryResult> result_;
  std::jthread watcher_;
};

std::vector<Type> output_types(const plan::Plan& plan);

}  // namespace skep::engine
