#pragma once

// The metastore's objects, as Hive models them. Names are in lower case. A member called
// `foreign` holds what only other tools use: it is stored and given back whole.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/strings.h"
#include "types/type.h"

namespace skep::catalog {

struct Database {
  std::string name;
  std::string comment;
  std::string location;
  std::string managed_location;
  std::string owner;
  std::string owner_type = "USER";
  Properties parameters;
  int64_t create_time = 0;  // Seconds from 1970, as are all times here.
  Properties foreign;
};

struct SortColumn {
  std::string name;
  bool ascending = true;

  bool operator==(const SortColumn&) const = default;
};

struct Skew {
  std::vector<std::string> columns;
  std::vector<std::vector<std::string>> values;
  bool stored_as_directories = false;

  bool operator==(const Skew&) const = default;
};

/// Where and how the files of a table or of one partition are stored.
struct StorageDescriptor {
  std::vector<Field> columns;
  std::string location;  // A URI, such as file:/warehouse/t.
  std::string input_format;
  std::string output_format;
  std::string serde;
  Properties serde_parameters;
  int bucket_count = -1;
  std::vector<std::string> bucket_columns;
  std::vector<SortColumn> sort_columns;
  Skew skew;
  Properties foreign_types;  // By column: types that Skep does not know. The Field has VOID.
  Properties foreign;

  bool operator==(const StorageDescriptor& other) const;
};

enum class ConstraintKind { PrimaryKey, ForeignKey, Unique, NotNull, Default, Check };

struct Constraint {
  std::string name;
  ConstraintKind kind = ConstraintKind::NotNull;
  std::vector<std::string> columns;
  std::string expression;  // HiveQL, for Default and Check.
  std::string parent_database;
  std::string parent_table;
  std::vector<std::string> parent_columns;
  bool enable = true;
  bool validate = false;
  bool rely = false;
};

enum class TableType { Managed, External, View, MaterializedView };

struct Table {
  int64_t id = 0;  // Given by the catalog; kept by a rename, never used again.
  std::string database;
  std::string name;
  TableType type = TableType::Managed;
  bool temporary = false;
  std::string owner;
  std::string owner_type = "USER";
  int64_t create_time = 0;
  StorageDescriptor storage;
  std::vector<Field> partition_keys;
  Properties parameters;
  std::vector<Constraint> constraints;
  std::string view_original_text;
  std::string view_expanded_text;
  bool rewrite_enabled = false;
  Properties foreign;

  std::string qualified_name() const { return database + "." + name; }
  bool is_partitioned() const { return !partition_keys.empty(); }
};
using TablePtr = std::shared_ptr<const Table>;

/// The partition value that stands for NULL and for the empty string.
inline constexpr std::string_view kDefaultPartition = "__HIVE_DEFAULT_PARTITION__";

/// A parameter of a table or partition whose bucketing was altered after its files were written.
inline constexpr const char* kBucketsUnverified = "skep.buckets.unverified";

struct Partition {
  std::vector<std::string> values;  // Unescaped text, one for each partition key.
  StorageDescriptor storage;
  Properties parameters;
  int64_t create_time = 0;
  Properties foreign;
};
using PartitionPtr = std::shared_ptr<const Partition>;

/// What ANALYZE TABLE ... FOR COLUMNS finds. Bounds are in the column's text form.
struct ColumnStatistics {
  std::string column;
  std::optional<std::string> min;
  std::optional<std::string> max;
  std::optional<int64_t> nulls;
  std::optional<int64_t> distinct;
  std::optional<double> average_length;
  std::optional<int64_t> max_length;
  std::optional<int64_t> trues;
  std::optional<int64_t> falses;
  Properties foreign;
};

struct FunctionResource {
  enum class Kind { Jar, File, Archive };

  Kind kind = Kind::Jar;
  std::string uri;
};

/// A permanent function.
struct Function {
  std::string database;
  std::string name;
  std::string class_name;
  std::string owner;
  std::string owner_type = "USER";
  int64_t create_time = 0;
  std::vector<FunctionResource> resources;
};

struct Principal {
  std::string type = "USER";  // USER, ROLE or GROUP
  std::string name;           // A role's is in lower case.

  auto operator<=>(const Principal&) const = default;
};

/// `admin` and `public` exist without being stored.
struct Role {
  std::string name;
  std::string owner;
  int64_t create_time = 0;
};

struct RoleGrant {
  std::string role;
  Principal member;
  bool admin_option = false;
  Principal grantor;
  int64_t time = 0;
};

/// A privilege on a table or view or, with no `table`, on a database.
struct Grant {
  std::string database;
  std::string table;
  Principal principal;
  std::string privilege;  // In upper case.
  bool grant_option = false;
  Principal grantor;
  int64_t time = 0;
};

}  // namespace skep::catalog
