// The structs of Hive's metastore protocol, 2.3 to 4.1, as far as Skep uses them; calls.h has the
// calls. Only field numbers and types travel. A field with no qualifier is always sent, as Java
// peers demand of some; an optional one that is left out reaches them as null.

namespace cpp skep.wire.metastore

typedef list<string> Names
typedef map<string, string> Parameters

// Every exception has this form.
struct Complaint { 1: string message }

// A reply that carries nothing, or a request whose content does not matter.
struct Empty {}

struct EnvironmentContext { 1: Parameters properties }

// ---- Databases

enum PrincipalType { USER = 1, ROLE = 2, GROUP = 3 }

struct Database {
  1: string name
  2: optional string comment
  3: optional string location
  4: Parameters parameters
  6: optional string owner
  7: optional PrincipalType owner_type
  8: optional string catalog
  9: optional i32 create_time
  10: optional string managed_location
  12: optional string connector
}

struct GetDatabaseRequest { 1: string name, 2: optional string catalog }
struct AlterDatabaseRequest { 1: string name, 2: Database database }
struct DropDatabaseRequest {
  1: string name
  2: optional string catalog
  3: bool if_exists
  4: bool delete_data
  5: bool cascade
}
struct GetDatabasesRequest { 1: optional string catalog, 2: optional string pattern }
struct DatabaseList { 1: list<Database> databases }

struct Catalog { 1: string name, 2: optional string comment, 3: string location }
struct GetCatalogResponse { 1: Catalog catalog }
struct NameList { 1: Names names }

// ---- Column statistics

// `unscaled` is big-endian two's complement.
struct Decimal { 1: binary unscaled, 3: i16 scale }
// Days from 1970 for a date, and seconds for a timestamp.
struct Moment { 1: i64 count }

struct BooleanStatistics { 1: i64 trues, 2: i64 falses, 3: i64 nulls }
struct LongStatistics {
  1: optional i64 low
  2: optional i64 high
  3: i64 nulls
  4: i64 distinct
  5: optional binary sketch
  6: optional binary histogram
}
struct DoubleStatistics {
  1: optional double low
  2: optional double high
  3: i64 nulls
  4: i64 distinct
  5: optional binary sketch
  6: optional binary histogram
}
struct DecimalStatistics {
  1: optional Decimal low
  2: optional Decimal high
  3: i64 nulls
  4: i64 distinct
  5: optional binary sketch
  6: optional binary histogram
}
struct MomentStatistics {
  1: optional Moment low
  2: optional Moment high
  3: i64 nulls
  4: i64 distinct
  5: optional binary sketch
  6: optional binary histogram
}
struct StringStatistics {
  1: i64 max_length
  2: double average_length
  3: i64 nulls
  4: i64 distinct
  5: optional binary sketch
}
struct BinaryStatistics { 1: i64 max_length, 2: double average_length, 3: i64 nulls }

union ColumnStatisticsData {
  1: BooleanStatistics booleans
  2: LongStatistics longs
  3: DoubleStatistics doubles
  4: StringStatistics strings
  5: BinaryStatistics binaries
  6: DecimalStatistics decimals
  7: MomentStatistics dates
  8: MomentStatistics timestamps
}
struct ColumnStatisticsObj { 1: string column, 2: string type, 3: ColumnStatisticsData data }
struct ColumnStatisticsDesc {
  1: bool of_table
  2: string database
  3: string table
  4: optional string partition
}
struct ColumnStatistics {
  1: ColumnStatisticsDesc subject
  2: list<ColumnStatisticsObj> columns
  4: optional string engine = "hive"
}

struct TableStatsRequest {
  1: string database
  2: string table
  3: Names columns
  4: optional string catalog
  6: string engine = "hive"
}
struct TableStatsResult { 1: list<ColumnStatisticsObj> columns }
struct PartitionsStatsRequest {
  1: string database
  2: string table
  3: Names columns
  4: Names partitions
  5: optional string catalog
  7: string engine = "hive"
}
struct PartitionsStatsResult { 1: map<string, list<ColumnStatisticsObj>> partitions }
struct SetStatsRequest {
  1: list<ColumnStatistics> statistics
  2: optional bool merge
  5: string engine = "hive"
}
struct SetStatsResponse { 1: bool done }
struct DeleteStatsRequest {
  1: optional string catalog
  2: string database
  3: string table
  4: optional Names partitions
  5: optional Names columns
  7: optional bool of_table
}

// ---- Constraints: one row for each column

struct SQLPrimaryKey {
  1: string database
  2: string table
  3: string column
  4: i32 position
  5: optional string name
  6: bool enable
  7: bool validate
  8: bool rely
  9: string catalog
}
struct SQLForeignKey {
  1: string parent_database
  2: string parent_table
  3: string parent_column
  4: string database
  5: string table
  6: string column
  7: i32 position
  10: optional string name
  11: optional string parent_name
  12: bool enable
  13: bool validate
  14: bool rely
  15: string catalog
}
struct SQLUniqueConstraint {
  1: string catalog
  2: string database
  3: string table
  4: string column
  5: i32 position
  6: optional string name
  7: bool enable
  8: bool validate
  9: bool rely
}
struct SQLNotNullConstraint {
  1: string catalog
  2: string database
  3: string table
  4: string column
  5: optional string name
  6: bool enable
  7: bool validate
  8: bool rely
}
// DEFAULT or CHECK.
struct SQLExpressionConstraint {
  1: string catalog
  2: string database
  3: string table
  4: optional string column
  5: string expression
  6: optional string name
  7: bool enable
  8: bool validate
  9: bool rely
}
struct Constraints {
  1: list<SQLPrimaryKey> primary_keys
  2: list<SQLForeignKey> foreign_keys
  3: list<SQLUniqueConstraint> uniques
  4: list<SQLNotNullConstraint> not_nulls
  5: list<SQLExpressionConstraint> defaults
  6: list<SQLExpressionConstraint> checks
}

// Each is both the reply of a get_ call and the request of an add_ call.
struct PrimaryKeyRows { 1: list<SQLPrimaryKey> rows }
struct ForeignKeyRows { 1: list<SQLForeignKey> rows }
struct UniqueRows { 1: list<SQLUniqueConstraint> rows }
struct NotNullRows { 1: list<SQLNotNullConstraint> rows }
struct ExpressionRows { 1: list<SQLExpressionConstraint> rows }

// A table, in the two orders that requests name one in.
struct TableThenCatalog { 1: string database, 2: string table, 3: string catalog = "hive" }
struct CatalogThenTable { 1: string catalog = "hive", 2: string database, 3: string table }

struct ForeignKeysRequest {
  1: optional string parent_database
  2: optional string parent_table
  3: optional string database
  4: optional string table
  5: optional string catalog
}
struct AllConstraintsResponse { 1: Constraints constraints }
struct DropConstraintRequest {
  1: string database
  2: string table
  3: string name
  4: optional string catalog
}

// ---- Tables

struct FieldSchema { 1: string name, 2: string type, 3: optional string comment }
struct FieldList { 1: list<FieldSchema> fields }

struct SerDeInfo {
  1: optional string name
  2: optional string library
  3: Parameters parameters
  4: optional string description
  5: optional string serializer
  6: optional string deserializer
  7: optional i32 kind
}
struct Order { 1: string column, 2: i32 ascending }
struct SkewedInfo { 1: Names columns, 2: list<Names> values, 3: map<Names, string> locations }

struct StorageDescriptor {
  1: list<FieldSchema> columns
  2: optional string location
  3: optional string input_format
  4: optional string output_format
  5: bool compressed
  6: i32 bucket_count
  7: SerDeInfo serde
  8: Names bucket_columns
  9: list<Order> sort_columns
  10: Parameters parameters
  11: optional SkewedInfo skew
  12: optional bool stored_as_directories
}

struct Table {
  1: string name
  2: string database
  3: optional string owner
  4: i32 create_time
  5: i32 last_access_time
  6: i32 retention
  7: StorageDescriptor storage
  8: list<FieldSchema> partition_keys
  9: Parameters parameters
  10: optional string view_original_text
  11: optional string view_expanded_text
  12: string type
  14: optional bool temporary
  15: optional bool rewrite_enabled
  17: optional string catalog
  18: optional PrincipalType owner_type
  19: optional i64 write_id
  25: optional i64 id
}

struct TableMeta {
  1: string database
  2: string name
  3: string type
  4: optional string comment
  5: optional string catalog
}

enum ClientCapability { TEST_CAPABILITY = 1, INSERT_ONLY_TABLES = 2 }
struct ClientCapabilities { 1: list<ClientCapability> values }

struct GetTableRequest {
  1: string database
  2: string table
  3: optional ClientCapabilities capabilities
  4: optional string catalog
  8: optional Names processor_capabilities
  9: optional string processor
}
struct GetTableResult { 1: Table table }
struct GetTablesRequest {
  1: string database
  2: optional Names tables
  3: optional ClientCapabilities capabilities
  4: optional string catalog
  5: optional Names processor_capabilities
  8: optional string pattern
}
struct TableList { 1: list<Table> tables }

struct CreateTableRequest {
  1: Table table
  2: optional EnvironmentContext context
  3: optional list<SQLPrimaryKey> primary_keys
  4: optional list<SQLForeignKey> foreign_keys
  5: optional list<SQLUniqueConstraint> uniques
  6: optional list<SQLNotNullConstraint> not_nulls
  7: optional list<SQLExpressionConstraint> defaults
  8: optional list<SQLExpressionConstraint> checks
  9: optional Names processor_capabilities
  10: optional string processor
}
struct AlterTableRequest {
  1: optional string catalog
  2: string database
  3: string table
  4: Table changed
  5: optional EnvironmentContext context
  6: optional i64 write_id
  7: optional string valid_write_ids
  8: optional Names processor_capabilities
  9: optional string processor
  10: optional string expected_key
  11: optional string expected_value
}
struct DropTableRequest {
  1: optional string catalog
  2: string database
  3: string table
  4: optional bool delete_data
  5: optional EnvironmentContext context
}
struct TruncateTableRequest { 1: string database, 2: string table, 3: optional Names partitions }

// ---- Partitions. A negative limit is none.

struct Partition {
  1: Names values
  2: string database
  3: string table
  4: i32 create_time
  5: i32 last_access_time
  6: StorageDescriptor storage
  7: Parameters parameters
  9: optional string catalog
  10: optional i64 write_id
}
struct PartitionList { 1: list<Partition> partitions }

// HCatalog's form, in which partitions may share a descriptor.
struct BarePartition {
  1: Names values
  2: i32 create_time
  3: i32 last_access_time
  4: optional string relative_path
  5: Parameters parameters
}
struct SharedDescriptor { 1: list<BarePartition> partitions, 2: StorageDescriptor storage }
struct PartitionSpec {
  1: string database
  2: string table
  3: optional string root
  4: optional SharedDescriptor shared
  5: optional PartitionList whole
  6: optional string catalog
}

struct AddPartitionsRequest {
  1: string database
  2: string table
  3: list<Partition> partitions
  4: bool if_not_exists
  5: optional bool need_result = true
  6: optional string catalog
  9: optional list<FieldSchema> columns
}
struct AppendPartitionRequest {
  1: optional string catalog
  2: string database
  3: string table
  4: optional string name
  5: optional Names values
}
struct AlterPartitionsRequest {
  1: optional string catalog
  2: string database
  3: string table
  4: list<Partition> partitions
  5: optional EnvironmentContext context
  6: optional i64 write_id
  7: optional string valid_write_ids
  9: optional list<FieldSchema> columns
}
struct RenamePartitionRequest {
  1: optional string catalog
  2: string database
  3: string table
  4: Names values
  5: Partition changed
}
struct DropPartitionRequest {
  1: optional string catalog
  2: string database
  3: string table
  4: optional string name
  5: optional Names values
  6: optional bool delete_data
  7: optional EnvironmentContext context
}
struct PartitionExpression { 1: binary expression }
union PartitionChoice { 1: Names names, 2: list<PartitionExpression> expressions }
struct DropPartitionsRequest {
  1: string database
  2: string table
  3: PartitionChoice choice
  4: optional bool delete_data
  5: optional bool if_exists = true
  7: optional EnvironmentContext context
  8: optional bool need_result = true
  9: optional string catalog
}
struct GetPartitionResponse { 1: Partition partition }
struct PartitionsRequest {
  1: optional string catalog
  2: string database
  3: string table
  4: optional i16 limit = -1
}
// An empty value, or none, matches all.
struct PartitionsByValuesRequest {
  1: optional string catalog
  2: string database
  3: string table
  4: Names values
  5: optional i16 limit = -1
  13: optional Names names
}
struct PartitionsByFilterRequest {
  1: optional string catalog
  2: string database
  3: string table
  4: string filter
  5: optional i16 limit = -1
}
struct PartitionsByNamesRequest { 1: string database, 2: string table, 3: Names names }

// ---- Functions

enum ResourceType { JAR = 1, FILE = 2, ARCHIVE = 3 }
struct ResourceUri { 1: ResourceType type, 2: string uri }
struct Function {
  1: string name
  2: string database
  3: string class_name
  4: optional string owner
  5: PrincipalType owner_type = PrincipalType.USER
  6: i32 create_time
  7: i32 language = 1  // Java
  8: list<ResourceUri> resources
  9: optional string catalog
}
struct FunctionList { 1: list<Function> functions }
struct GetFunctionsRequest {
  1: string database
  2: optional string catalog
  3: optional string pattern
  4: optional bool names_only = true
}
struct GetFunctionsResponse { 1: optional Names names, 2: optional list<Function> functions }

// ---- Transactions. In `aborted_bits`, bit i (lowest first) tells of entry i of the list.

enum TxnType { DEFAULT = 0, READ_ONLY = 2, COMPACTION = 3 }
struct OpenTxnRequest {
  1: i32 count
  2: string user
  3: string host
  4: optional string agent
  7: optional TxnType type
}
struct OpenTxnsResponse { 1: list<i64> ids }
struct TxnRequest { 1: i64 id }
struct GetOpenTxnsResponse {
  1: i64 high_water_mark
  2: list<i64> open
  3: optional i64 min_open
  4: binary aborted_bits
}
struct GetValidWriteIdsRequest { 1: Names tables, 2: optional string valid_txns }
struct TableValidWriteIds {
  1: string table
  2: i64 high_water_mark
  3: list<i64> invalid
  4: optional i64 min_open
  5: binary aborted_bits
}
struct GetValidWriteIdsResponse { 1: list<TableValidWriteIds> tables }
struct AllocateWriteIdsRequest { 1: string database, 2: string table, 3: list<i64> txns }
struct TxnToWriteId { 1: i64 txn, 2: i64 write_id }
struct AllocateWriteIdsResponse { 1: list<TxnToWriteId> ids }

enum DataOperationType { SELECT = 1, INSERT = 2, UPDATE = 3, DELETE = 4, UNSET = 5, NO_TXN = 6 }
struct AddDynamicPartitions {
  1: i64 txn
  2: i64 write_id
  3: string database
  4: string table
  5: Names partitions
  6: optional DataOperationType operation
}

// ---- Locks

enum LockType { SHARED_READ = 1, SHARED_WRITE = 2, EXCLUSIVE = 3, EXCL_WRITE = 4 }
enum LockLevel { DB = 1, TABLE = 2, PARTITION = 3 }
enum LockState { ACQUIRED = 1, WAITING = 2, ABORT = 3, NOT_ACQUIRED = 4 }

struct LockComponent {
  1: LockType type
  2: LockLevel level
  3: string database
  4: optional string table
  5: optional string partition
  6: optional DataOperationType operation
  7: optional bool is_transactional
  8: optional bool is_dynamic_partition_write
}
struct LockRequest {
  1: list<LockComponent> components
  2: optional i64 txn
  3: string user
  4: string host
  5: optional string agent
}
struct LockResponse { 1: i64 id, 2: LockState state, 3: optional string error }
struct LockId { 1: i64 id }
struct ShowLocksRequest {
  1: optional string database
  2: optional string table
  3: optional string partition
}
struct ShownLock {
  1: i64 id
  2: string database
  3: optional string table
  4: optional string partition
  5: LockState state
  6: LockType type
  7: optional i64 txn
  8: i64 last_heartbeat
  10: string user
  11: string host
  13: optional string agent
}
struct ShowLocksResponse { 1: list<ShownLock> locks }
struct HeartbeatRequest { 1: optional i64 lock, 2: optional i64 txn }
struct HeartbeatTxnRangeRequest { 1: i64 first, 2: i64 last }
struct HeartbeatTxnRangeResponse { 1: set<i64> aborted, 2: set<i64> unknown }

struct EventId { 1: i64 id }
