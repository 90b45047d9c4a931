#pragma once

// What is inside the frames that an adapter carries. Each message goes through encode and decode.

#include "cluster/exchange/output.h"
#include "cluster/runner.h"
#include "cluster/task/archive.h"

namespace skep::cluster {

/// The first Shared frame: what a task needs of the session. StageSpec is the second, and then come
/// the code's files and the scripts' files, one frame each (see shipped_files.h).
struct SessionSpec {
  Properties settings;  // The Secrets frame holds the others.
  Int128 statement_time = 0;
  std::string database;
  std::string user;
  std::string process_zone;
  std::string code_manifest;
  size_t code_files = 0;
};

struct PartitionShare {
  plan::ScanPartition partition;
  std::vector<Type> key_types;
  std::vector<storage::FileInfo> files;
};

/// What a task reads of one input: parts of a table's files, or blocks.
struct Share {
  std::vector<PartitionShare> partitions;
  std::vector<plan::FileRange> ranges;
  std::vector<Piece> pieces;
  Interval reads;    // Positions in Task::reads.
  Interval buckets;  // Where InputSpec::by_bucket must put every row of the files.
};

struct InputSpec {
  plan::PlanPtr scan;  // Null for blocks.
  bool ordered = false;
  std::optional<Share> common;  // If given, it takes the place of each task's own.
  /// Set if the stage counts on each row being in its bucket's file. LOAD DATA and other programs
  /// can put any rows under a bucket's name.
  std::optional<Routing> by_bucket;
};

struct StageSpec {
  plan::PlanPtr plan;  // Its leaves are Values, and Spools of an InputNumber.
  std::vector<InputSpec> inputs;
  OutputSpec output;
  std::optional<engine::SinkTarget> target;  // If given, `output` is not used.
};

struct TaskSpec {
  uint32_t number = 0;
  uint32_t tasks = 1;
  std::vector<Share> shares;  // One for each input.
};

struct TaskResult {
  /// A table of which the task was given a row of another's buckets. If set, the task did not run.
  std::string misbucketed_table;
  OutputSummary output;
  std::vector<Type> sample_types;
  std::vector<engine::WrittenFile> files;
  std::vector<std::string> warnings;
  uint64_t input_bytes = 0;  // Of files and of compressed blocks.
  uint64_t peak_memory = 0;  // Of the process, while it ran this task.
  double seconds = 0;
};

void transfer(Archive& archive, SessionSpec& session);
void transfer(Archive& archive, StageSpec& stage);
void transfer(Archive& archive, TaskSpec& task);
void transfer(Archive& archive, TaskResult& result);

}  // namespace skep::cluster
