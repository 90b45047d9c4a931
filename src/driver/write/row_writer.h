#pragma once

#include <string>
#include <vector>

#include "cluster/cluster.h"
#include "driver/write/delivery.h"

namespace skep::driver::write {

enum class Reading { Values, Ids, ValuesAndIds };

/// Reads a table without partitions, or one partition, without its keys. ROW__ID comes last.
plan::PlanPtr scan_of(const catalog::TablePtr& table, const catalog::PartitionPtr& partition,
                      Reading reading);

uint64_t rows_in(std::span<const NewFile> files);

/// Runs plans into staged files, all against one snapshot. Make it after the transaction and before
/// analyzing, and destroy it before the commit.
class RowWriter {
 public:
  explicit RowWriter(Delivery& delivery);

  /// For the analyzer.
  plan::PlanPtr spool(const plan::PlanPtr& plan);
  /// Fixes the files that the plans read. Call it before writing.
  void seal(std::span<const plan::Write> writes);

  /// A plan that reads these files, not a table's. Its columns are the descriptor's, and
  /// ROW__ID if the parameters are a fully transactional table's. `local` files are the driver's
  /// alone.
  plan::PlanPtr read_files(catalog::StorageDescriptor storage, Properties parameters,
                           std::vector<storage::FileInfo> files, bool local = false);

  /// Runs a plan that gives one BIGINT.
  uint64_t count(const plan::PlanPtr& plan);

  /// Adds the files to the delivery, and their rows to the statement's changed rows.
  void write(const plan::Write& write, Arrival arrival);
  /// Stages files for the folder `storage.location`.
  std::vector<NewFile> write(const plan::PlanPtr& plan, const catalog::StorageDescriptor& storage,
                             const Properties& parameters,
                             cluster::Writer writer = cluster::Writer::Any);

  /// Stages files by the values of the target's dynamic keys. A transactional table needs `folder`.
  /// For a delete delta the plan has ROW__ID alone; for a compactor's folder, ROW__ID too.
  std::map<catalog::PartitionValues, std::vector<NewFile>> stage(
      const plan::PlanPtr& plan, engine::SinkTarget target,
      const std::optional<storage::AcidFolder>& folder,
      cluster::Writer writer = cluster::Writer::Any);

 private:
  Delivery& delivery_;
  Session& session_;
  warehouse::Snapshot snapshot_;
  engine::RunContext context_;
};

}  // namespace skep::driver::write
