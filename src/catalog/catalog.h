#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "catalog/model.h"

namespace skep::catalog {

/// One value for each partition key, as Partition::values holds them.
using PartitionValues = std::vector<std::string>;

struct NumberRange {
  int64_t min = INT64_MIN;  // Inclusive, as is `max`.
  int64_t max = INT64_MAX;
};

/// An integer in its usual form ("-12", but not "012" or "+1"), or the days from 1970 of a date in
/// its usual form ("2020-01-31"). Nothing for any other text, and for the least 64-bit integer.
std::optional<int64_t> key_number(std::string_view text);

/// A condition on the text of one partition key.
struct KeyFilter {
  size_t key = 0;                                  // Into Table::partition_keys.
  std::optional<std::vector<std::string>> values;  // If given, only these match.
  std::optional<std::string> min;                  // Inclusive, by bytes, as is `max`.
  std::optional<std::string> max;
  /// For a key of an integer type or DATE. If given, a text that has a key_number matches only in
  /// one of these. Other texts match, and are the caller's to test.
  std::optional<std::vector<NumberRange>> numbers;

  static KeyFilter equal(size_t key, std::string value);
  bool matches(std::string_view value) const;
};

/// All must hold; empty for every partition. A partial partition spec is one KeyFilter::equal for
/// each key that it names.
using PartitionFilter = std::vector<KeyFilter>;

struct TableSummary {
  std::string name;
  TableType type = TableType::Managed;
};

/// The location of a database (no `table`), a table (no `partition`) or a partition (by its name).
struct LocationUse {
  std::string location;
  std::string database;
  std::string table;
  std::string partition;
  bool temporary = false;
};

/// A metastore. It holds metadata only: statements change it through warehouse::Transaction, which
/// keeps files in step. Names are given in lower case; lists come sorted by name. Creating what
/// exists, or changing what does not, is a user's Error. For one thread at a time.
class Catalog {
 public:
  virtual ~Catalog() = default;

  virtual std::vector<std::string> database_names() = 0;
  virtual std::optional<Database> find_database(const std::string& name) = 0;
  virtual void create_database(const Database& database) = 0;
  virtual void alter_database(const Database& database) = 0;
  /// It must hold no tables. Its functions and grants go with it.
  virtual void drop_database(const std::string& name) = 0;

  virtual std::vector<TableSummary> tables(const std::string& database) = 0;
  /// Null if there is none.
  virtual TablePtr find_table(const std::string& database, const std::string& name) = 0;
  /// Gives it an id and, if it has none, a creation time.
  virtual TablePtr create_table(const Table& table) = 0;
  /// Replaces the table that has this id; another name or database renames it, and grants follow.
  virtual void alter_table(const Table& table) = 0;
  /// With its partitions, statistics and grants.
  virtual void drop_table(const Table& table) = 0;

  /// Cheap: reads no descriptors. Prune on these, then ask find_partitions for the survivors.
  virtual std::vector<PartitionValues> partition_values(const Table& table,
                                                        const PartitionFilter& filter) = 0;
  /// One result for each of `values`, in order; null where there is no such partition.
  virtual std::vector<PartitionPtr> find_partitions(const Table& table,
                                                    std::span<const PartitionValues> values) = 0;
  /// Gives a creation time to those that have none.
  virtual void add_partitions(const Table& table, std::span<const Partition> partitions) = 0;
  /// Replaces the partition that has `values`; other values in `partition` rename it.
  virtual void alter_partition(const Table& table, const PartitionValues& values,
                               const Partition& partition) = 0;
  virtual void drop_partitions(const Table& table, std::span<const PartitionValues> values) = 0;

  /// Of a partition or, with empty `values`, of the table.
  virtual std::vector<ColumnStatistics> column_statistics(const Table& table,
                                                          const PartitionValues& values) = 0;
  /// Replaces all that column_statistics gives.
  virtual void set_column_statistics(const Table& table, const PartitionValues& values,
                                     std::span<const ColumnStatistics> statistics) = 0;

  virtual std::vector<Function> functions(const std::string& database) = 0;
  virtual std::optional<Function> find_function(const std::string& database,
                                                const std::string& name) = 0;
  /// Gives it a creation time if it has none.
  virtual void create_function(const Function& function) = 0;
  virtual void drop_function(const std::string& database, const std::string& name) = 0;

  virtual std::vector<Role> roles() = 0;
  virtual void create_role(const Role& role) = 0;
  /// With its members, its memberships and the grants to it.
  virtual void drop_role(const std::string& name) = 0;
  virtual std::vector<RoleGrant> role_grants() = 0;
  /// Replaces any of the same role and member. Neither need be stored.
  virtual void put_role_grant(const RoleGrant& grant) = 0;
  /// Does nothing if there is none, as does remove_grant.
  virtual void remove_role_grant(const std::string& role, const Principal& member) = 0;

  /// On just that table or, with an empty `table`, on just the database.
  virtual std::vector<Grant> grants_on(const std::string& database, const std::string& table) = 0;
  virtual std::vector<Grant> grants_to(const Principal& principal) = 0;
  virtual std::vector<Grant> all_grants() = 0;
  /// Replaces any of the same object, principal and privilege. The object must exist.
  virtual void put_grant(const Grant& grant) = 0;
  virtual void remove_grant(const Grant& grant) = 0;

  /// Everything whose location is `folder` or, with `below`, lies under it. Locations are
  /// given and returned in the form of storage::canonical.
  virtual std::vector<LocationUse> location_uses(const std::string& folder, bool below) = 0;

  /// Makes the changes of `body` durably, all or none. Calls may nest.
  virtual void atomically(const std::function<void()>& body) = 0;

  /// Marks that tell recovery which of the warehouse's journals reached their commit.
  virtual std::vector<std::string> commit_marks() = 0;
  virtual void add_commit_mark(const std::string& id) = 0;
  virtual void remove_commit_mark(const std::string& id) = 0;

  /// These fail, with the nearest name, where the find_ functions give nothing.
  Database database(const std::string& name);
  TablePtr table(const std::string& database, const std::string& name);

  PartitionPtr find_partition(const Table& table, const PartitionValues& values);
  std::vector<PartitionPtr> partitions(const Table& table, const PartitionFilter& filter = {});
};

inline constexpr std::string_view kDefaultDatabase = "default";

/// "k1=v1/k2=v2", escaped. Fewer values than keys give the name's leading part.
std::string partition_name(const Table& table, std::span<const std::string> values);

/// Whether a property is "true", in any case.
bool is_true(const Properties& properties, std::string_view key);

/// Whether dropping or truncating the table takes its files: it is managed, or external with
/// external.table.purge.
bool owns_files(const Table& table);

bool is_transactional(const Table& table);
/// Transactional and not insert-only: its rows have ids, and can be updated and deleted.
bool is_fully_transactional(const Table& table);

/// The parameters of a partition whose files ARCHIVE has put into a HAR archive.
inline constexpr char kIsArchived[] = "is_archived";
inline constexpr char kArchivingLevel[] = "archiving_level";  // How many keys the archive fixes.
inline constexpr char kOriginalLocation[] = "original_location";

/// Fails if the partition is archived.
void require_unarchived(const Table& table, const Partition& partition);

/// Seconds from 1970.
int64_t current_time();
/// The current time in place of 0.
inline int64_t or_now(int64_t time) { return time != 0 ? time : current_time(); }

}  // namespace skep::catalog
