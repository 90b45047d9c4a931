#pragma once

// What the stage planner needs of a cluster: run one stage's tasks, and keep their blocks for later
// stages. All bytes are opaque to it. docs/cluster.md has the protocol with `skep task`.

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "common/settings.h"

namespace skep::cluster {

extern const Setting kCluster;      // Which cluster; empty for none.
extern const Setting kTaskMemory;   // What one `skep task` process may use, beside its JVM.
extern const Setting kTaskThreads;  // The cores that it uses.

/// Numbers from `begin` up to, but without, `end`.
struct Interval {
  uint32_t begin = 0;
  uint32_t end = 0;

  bool holds(uint32_t number) const { return number >= begin && number < end; }
};

/// The blocks that some tasks of an earlier stage wrote for some partitions, in any order. Several
/// tasks and several stages may read the same blocks.
struct Read {
  uint32_t stage = 0;
  Interval partitions;
  Interval tasks;
};

/// Bytes of a file that a task should run near. `path` is a URI, or empty if there is no such file.
struct Locality {
  std::string path;
  uint64_t offset = 0;
  uint64_t length = 0;
};

struct Task {
  std::string description;  // The Task frame.
  std::vector<Read> reads;  // A block is tagged with its read's index here.
  Locality locality;
};

struct Stage {
  uint32_t id = 0;   // Never used twice with one Runner.
  std::string name;  // For the cluster's own pages. It holds no text of the statement.
  /// Shared frames, the same for every task: the plan, broadcast rows, added files and jars.
  std::vector<std::string> shared;
  /// The Secrets frame, if not empty. It must reach no log, and no file that outlasts the stage.
  std::string secrets;
  std::vector<Task> tasks;  // At least one.
  uint32_t partitions = 0;  // Of the blocks that the tasks write; 0 if they write none.
  /// Whether a task that is run again gives each partition the same rows. If not, blocks of two
  /// attempts must not both be read, even by different tasks of one stage.
  bool repeatable = true;
};

/// Called on the thread that called Runner::run.
struct StageWatcher {
  const std::atomic<bool>& cancelled;  // Look at it at least ten times a second.
  std::function<void(size_t finished_tasks)> on_progress;
  /// Exactly once for each task, in any order, with the Result frame of an attempt that succeeded.
  std::function<void(size_t task, std::string result)> on_result;
};

/// A session's application on a cluster. Used by one thread at a time.
class Runner {
 public:
  virtual ~Runner() = default;

  /// About how many tasks can run at once; at least 1.
  virtual size_t slots() = 0;

  /// Returns once every task has succeeded. It stops the tasks, then throws: by throw_task_failure
  /// if one gave a final Failure frame or failed too often, an Error of kind Cancelled if asked to,
  /// or whatever the watcher threw. The Runner stays usable.
  virtual void run(const Stage& stage, const StageWatcher& watcher) = 0;

  /// No task will read the stage's blocks again. Stages are released newest first, when their
  /// statement ends, whether they succeeded or not. It does not throw.
  virtual void release(uint32_t stage) = 0;

  /// False once the application is gone; the next statement then launches another.
  virtual bool alive() = 0;
};

/// Starts an application on Spark or MapReduce, as kCluster says, or fails saying why it cannot be
/// reached. `scratch_folder` is local, and may not exist yet.
std::unique_ptr<Runner> launch(const Settings& settings, const std::string& scratch_folder,
                               const std::atomic<bool>& cancelled);

/// A URI of a folder that the driver and all tasks can write, for files that last one statement.
std::string shared_folder(const Settings& settings);

}  // namespace skep::cluster
