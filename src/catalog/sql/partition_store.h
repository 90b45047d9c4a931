#pragma once

#include "catalog/catalog.h"
#include "catalog/sql/session.h"

namespace skep::catalog {

/// The partitions of a SQL metastore, indexed by the text and by the number of each key's value.
/// Make changes within SqlSession::write.
class PartitionStore {
 public:
  explicit PartitionStore(SqlSession& sql) : sql_(sql) {}

  /// As the functions of Catalog.
  std::vector<PartitionValues> values(const Table& table, const PartitionFilter& filter);
  std::vector<PartitionPtr> find(const Table& table, std::span<const PartitionValues> wanted);
  void add(const Table& table, std::span<const Partition> partitions);

  /// Replaces the one with the same values.
  void replace(const Table& table, const Partition& partition);
  void remove(const Table& table, const PartitionValues& values);
  void remove_all(const Table& table);
  /// Fills the empty index from the partitions.
  void index_all();

 private:
  void index(int64_t table_id, std::span<const std::string> names);
  void require(const Table& table, const std::string& name);
  int64_t store_descriptor(const Table& table, const StorageDescriptor& descriptor);

  SqlSession& sql_;
};

}  // namespace skep::catalog
