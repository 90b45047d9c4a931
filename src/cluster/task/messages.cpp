#include "cluster/task/messages.h"

#include "cluster/task/plan_archive.h"
#include "formats/acid/event_writer.h"

namespace skep::cluster {

// These are found through their Archive, so they cannot be in an unnamed namespace.
static void transfer(Archive& archive, storage::FileInfo& file) {
  archive(file.path, file.size, file.modified, file.identity);
}

static void transfer(Archive& archive, plan::FileRange& range) {
  archive(range.path, range.begin, range.end);
}

static void transfer(Archive& archive, Piece& piece) {
  archive(piece.blocks, piece.path, piece.offset, piece.size, piece.rows);
}

static void transfer(Archive& archive, PartitionShare& share) {
  archive(share.partition.partition, share.key_types, share.files);
  share.partition.values.resize(share.key_types.size());
  for (size_t i = 0; i < share.key_types.size(); ++i) {
    transfer_value(archive, share.partition.values[i], share.key_types[i]);
  }
}

static void transfer(Archive& archive, Interval& interval) {
  archive(interval.begin, interval.end);
}

static void transfer(Archive& archive, Share& share) {
  archive(share.partitions, share.ranges, share.pieces, share.reads, share.buckets);
}

static void transfer(Archive& archive, OrderedColumn& key) {
  archive(key.column, key.descending, key.nulls_first);
}

/// Its bounds follow, with their types.
static void transfer(Archive& archive, Routing& routing) {
  archive(routing.partitions, routing.hashed, routing.bucketing.buckets, routing.bucketing.version,
          routing.bucketed, routing.row_id, routing.order);
}

static void transfer(Archive& archive, InputSpec& input) {
  archive(input.scan, input.ordered, input.common, input.by_bucket);
}

static void transfer(Archive& archive, formats::acid::Events& events) {
  archive(events.kind, events.write_id, events.statement);
}

static void transfer(Archive& archive, engine::SinkTarget& target) {
  archive(target.storage, target.table_parameters, target.dynamic_keys, target.folder,
          target.events);
}

static void transfer(Archive& archive, engine::WrittenFile& file) {
  archive(file.partition_values, file.path, file.name, file.rows, file.bytes);
}

void transfer(Archive& archive, SessionSpec& session) {
  archive(session.settings, session.statement_time, session.database, session.user,
          session.process_zone, session.code_manifest, session.code_files);
}

void transfer(Archive& archive, StageSpec& stage) {
  OutputSpec& output = stage.output;
  archive(stage.plan, stage.inputs, stage.target, output.shuffle, output.most_held_bytes,
          output.folder, output.sampled, output.samples);
  if (!output.shuffle) return;
  std::vector<Type> types;
  for (const OrderedColumn& key : output.shuffle->order) {
    types.push_back(stage.plan->output.at(key.column).type);
  }
  transfer_rows(archive, output.shuffle->bounds, types);
}

void transfer(Archive& archive, TaskSpec& task) { archive(task.number, task.tasks, task.shares); }

void transfer(Archive& archive, TaskResult& result) {
  OutputSummary& output = result.output;
  archive(output.rows, output.bytes, output.partition_bytes, output.piece, result.sample_types,
          result.files, result.warnings, result.input_bytes, result.peak_memory, result.seconds,
          result.misbucketed_table);
  transfer_rows(archive, output.samples, result.sample_types);
}

}  // namespace skep::cluster
