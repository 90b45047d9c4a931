#pragma once

// Runs logical plans. DuckDB supplies the relational operators; nothing of it shows here.

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "catalog/model.h"
#include "functions/function.h"
#include "plan/plan.h"
#include "storage/file_system.h"

namespace skep::formats::acid {
struct Events;
}

namespace skep::engine {

/// Shared between a running statement and whoever watches it. Safe to use in a signal handler.
struct Progress {
  std::atomic<bool> cancelled{false};
  std::atomic<uint64_t> bytes_to_read{0};
  std::atomic<uint64_t> bytes_read{0};
  std::atomic<uint64_t> changed_rows{0};  // Inserted into tables, updated or deleted.
  /// On a cluster: the running stage, counted from 1 in the statement, and its tasks.
  std::atomic<uint32_t> stage{0};
  std::atomic<uint32_t> tasks{0};
  std::atomic<uint32_t> finished_tasks{0};
};

[[noreturn]] void throw_cancelled();

/// One operator of a finished run, with those that fed it.
struct OperatorProfile {
  std::string name;  // "Hash join"
  std::string detail;
  uint64_t rows = 0;
  uint64_t estimated_rows = 0;
  double seconds = 0;  // Summed over threads.
  std::vector<OperatorProfile> inputs;
};

/// The lines of EXPLAIN ANALYZE.
std::vector<std::string> describe(const OperatorProfile& profile);

/// What a plan needs of its session. It and what it refers to outlive the run.
struct RunContext {
  functions::Context functions;
  Progress& progress;
  /// The data files of a table, or of one partition of it, in order.
  std::function<std::vector<storage::FileInfo>(const catalog::Table&, const catalog::Partition*)>
      list_files;
  /// Opens one of them, wherever a later commit has moved it. Thread-safe.
  std::function<std::unique_ptr<storage::InputFile>(const storage::FileInfo&)> open_file;
  /// Takes one line for the user, such as the count of fields that did not parse.
  std::function<void(const std::string&)> warn;
  std::string scratch_folder;  // Local, for spilling; created if needed.
  /// Local paths given to ADD FILE, which scripts find in their working folder.
  std::vector<std::string> script_files;
  /// If set, operators are timed, and it is called after each plan that DuckDB ran to its end.
  std::function<void(OperatorProfile)> on_profile;
};

/// Rows in order, computed as they are asked for. Destroying it stops the work.
class RowStream {
 public:
  virtual ~RowStream() = default;
  /// The next rows, valid until the next call; none at the end.
  virtual std::optional<Batch> next() = 0;
};

/// Where and how rows become files. The plan outputs `storage.columns`, then one STRING for each
/// dynamic partition key, holding the value's text or NULL.
struct SinkTarget {
  catalog::StorageDescriptor storage;  // Format, buckets and sort columns; not the location.
  Properties table_parameters;
  std::vector<std::string> dynamic_keys;
  std::string folder;  // A staging folder, which the caller commits or removes.
  /// For a fully transactional table. It says which columns the plan has before the keys.
  std::shared_ptr<const formats::acid::Events> events;
  /// For one of several writers: the number in the names of files that belong to no bucket.
  std::optional<int> file_number;
};

struct WrittenFile {
  std::vector<std::string> partition_values;  // Of the dynamic keys, as the catalog holds them.
  std::string path;                           // Somewhere under the target's folder.
  std::string name;  // The name that Hive would give it in its partition, such as 000003_0.gz.
  uint64_t rows = 0;
  uint64_t bytes = 0;
};

/// Takes the batches of one thread.
using BatchHandler = std::function<void(const Batch&)>;

class Database;

/// One for each process; sessions share its threads and its memory limit. It starts on first need.
class Engine {
 public:
  Engine();
  ~Engine();

  /// Starts on another thread, if it has not yet, since a plan will probably come.
  void warm_up();

  std::unique_ptr<RowStream> query(const plan::PlanPtr& plan, const RunContext& context);

  /// Runs to the end. Each thread that has rows calls `new_handler` once, perhaps while another
  /// does. Rows that have an order go to one handler.
  void run(const plan::PlanPtr& plan, const std::function<BatchHandler()>& new_handler,
           const RunContext& context);

  /// Writes and closes the files. No rows give no files.
  std::vector<WrittenFile> write(const plan::PlanPtr& plan, const SinkTarget& target,
                                 const RunContext& context);

  /// Runs `plan` once and keeps its rows, spilling as needed. Returns a Spool with the same output,
  /// which any number of later plans may read.
  plan::PlanPtr spool(const plan::PlanPtr& plan, const RunContext& context);

 private:
  std::unique_ptr<Database> database_;
};

}  // namespace skep::engine
