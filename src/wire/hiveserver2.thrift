// HiveServer2's messages. Field numbers, types and enum values are what clients send and expect.
//
// Every call takes one request and returns one response, so there is no service here: the call
// "OpenSession" takes an OpenSessionRequest and returns an OpenSessionResponse (see wire/rpc.h).
// Calls whose messages have the same shape share a struct.

namespace cpp skep.wire.hs2

// Version N is sent as N - 1. Results are columnar from V6 on.
enum Version { V1 = 0, V2, V3, V4, V5, V6, V7, V8, V9, V10, V11 }

enum StatusCode { Success = 0, SuccessWithInfo, StillExecuting, Error, InvalidHandle }

struct Status {
  1: required StatusCode code
  2: optional list<string> info
  3: optional string sql_state
  4: optional i32 error_code
  5: optional string message
}

// Both parts are 16 bytes.
struct HandleId {
  1: required binary guid
  2: required binary secret
}

struct SessionHandle {
  1: required HandleId id
}

enum OperationType {
  ExecuteStatement = 0, GetTypeInfo, GetCatalogs, GetSchemas, GetTables, GetTableTypes, GetColumns,
  GetFunctions, Unknown
}

struct OperationHandle {
  1: required HandleId id
  2: required OperationType type
  3: required bool has_result_set
  4: optional double modified_rows
}

// For GetTypeInfo, GetCatalogs, GetTableTypes, CloseSession, SetClientInfo and the token calls.
struct SessionRequest {
  1: required SessionHandle session
}

// For CancelOperation, CloseOperation, GetResultSetMetadata and GetQueryId.
struct OperationRequest {
  1: required OperationHandle operation
}

// From CloseSession, CancelOperation, CloseOperation, SetClientInfo and the token calls.
struct StatusResponse {
  1: required Status status
}

// From ExecuteStatement and the metadata calls.
struct OperationResponse {
  1: required Status status
  2: optional OperationHandle operation
}

// Sessions

struct OpenSessionRequest {
  1: required Version version
  2: optional string user
  3: optional string password
  // "use:database", "set:hiveconf:NAME" and "set:hivevar:NAME", or plain settings.
  4: optional map<string, string> configuration
}

struct OpenSessionResponse {
  1: required Status status
  2: required Version version
  3: optional SessionHandle session
  4: optional map<string, string> configuration
}

// The numbers of ODBC's SQLGetInfo. Others may be sent too.
enum InfoType {
  ServerName = 13, SearchPatternEscape = 14, DbmsName = 17, DbmsVersion = 18,
  IdentifierQuote = 29, MaxColumnNameLength = 30, MaxSchemaNameLength = 32,
  MaxTableNameLength = 35, UserName = 47, Keywords = 10006
}

union InfoValue {
  1: string text
  6: i64 length
}

struct GetInfoRequest {
  1: required SessionHandle session
  2: required InfoType type
}

struct GetInfoResponse {
  1: required Status status
  2: required InfoValue value
}

// Statements

struct ExecuteStatementRequest {
  1: required SessionHandle session
  2: required string statement
  3: optional map<string, string> settings  // For this statement only.
  4: optional bool run_async
  5: optional i64 timeout_seconds
}

enum OperationState {
  Initialized = 0, Running, Finished, Cancelled, Closed, Error, Unknown, Pending, TimedOut
}

enum JobStatus { InProgress = 0, Complete, NotAvailable }

// A table for the client to draw, and a fraction from 0 to 1.
struct ProgressUpdate {
  1: required list<string> headers
  2: required list<list<string>> rows
  3: required double fraction
  4: required JobStatus status
  5: required string footer
  6: required i64 start_time
}

struct GetOperationStatusRequest {
  1: required OperationHandle operation
  2: optional bool want_progress
}

// Times are milliseconds from 1970.
struct GetOperationStatusResponse {
  1: required Status status
  2: optional OperationState state
  3: optional string sql_state
  4: optional i32 error_code
  5: optional string message
  7: optional i64 start_time
  8: optional i64 end_time
  9: optional bool has_result_set
  10: optional ProgressUpdate progress
  11: optional i64 modified_rows
}

struct GetQueryIdResponse {
  1: required string query_id
}

// Metadata. Names are LIKE patterns, but in the two calls for keys.

struct GetSchemasRequest {
  1: required SessionHandle session
  2: optional string catalog
  3: optional string schema
}

struct GetTablesRequest {
  1: required SessionHandle session
  2: optional string catalog
  3: optional string schema
  4: optional string table
  5: optional list<string> table_types
}

struct GetColumnsRequest {
  1: required SessionHandle session
  2: optional string catalog
  3: optional string schema
  4: optional string table
  5: optional string column
}

struct GetFunctionsRequest {
  1: required SessionHandle session
  2: optional string catalog
  3: optional string schema
  4: required string function_name
}

struct GetPrimaryKeysRequest {
  1: required SessionHandle session
  2: optional string catalog
  3: optional string schema
  4: optional string table
}

struct GetCrossReferenceRequest {
  1: required SessionHandle session
  2: optional string parent_catalog
  3: optional string parent_schema
  4: optional string parent_table
  5: optional string foreign_catalog
  6: optional string foreign_schema
  7: optional string foreign_table
}

// The columns of a result

enum TypeId {
  Boolean = 0, TinyInt, SmallInt, Int, BigInt, Float, Double, String, Timestamp, Binary, Array, Map,
  Struct, Union, UserDefined, Decimal, Null, Date, Varchar, Char, IntervalYearMonth,
  IntervalDayTime, TimestampLocalTz
}

union Qualifier {
  1: i32 number
  2: string text
}

// "precision" and "scale", or "characterMaximumLength".
struct Qualifiers {
  1: required map<string, Qualifier> values
}

struct PrimitiveType {
  1: required TypeId id
  2: optional Qualifiers qualifiers
}

// Hive describes nested types as primitives too, by their id alone.
union TypeEntry {
  1: PrimitiveType primitive
}

struct TypeDescription {
  1: required list<TypeEntry> entries
}

struct ColumnDescription {
  1: required string name
  2: required TypeDescription type
  3: required i32 position  // From 1.
  4: optional string comment
}

struct Schema {
  1: required list<ColumnDescription> columns
}

struct GetResultSetMetadataResponse {
  1: required Status status
  2: optional Schema schema
}

// The rows of a result. Bit i % 8 of byte i / 8 of `nulls` is set if row i is NULL; bytes that
// would be zero may be left off the end. FLOAT is sent as a double, and whatever has no column type
// of its own as text.

struct BoolColumn { 1: required list<bool> values, 2: required binary nulls }
struct Int8Column { 1: required list<i8> values, 2: required binary nulls }
struct Int16Column { 1: required list<i16> values, 2: required binary nulls }
struct Int32Column { 1: required list<i32> values, 2: required binary nulls }
struct Int64Column { 1: required list<i64> values, 2: required binary nulls }
struct DoubleColumn { 1: required list<double> values, 2: required binary nulls }
struct BytesColumn { 1: required list<binary> values, 2: required binary nulls }

union Column {
  1: BoolColumn bools
  2: Int8Column int8s
  3: Int16Column int16s
  4: Int32Column int32s
  5: Int64Column int64s
  6: DoubleColumn doubles
  7: BytesColumn strings
  8: BytesColumn binaries
}

// Before V6, a row is a list (field 1) of cells. A cell is a union with the field numbers of
// Column, BINARY being 7, of structs whose field 1 is the value, or is missing for NULL. Only the
// server writes them (server/hiveserver2/row_set.cpp).
struct Row {}

struct RowSet {
  1: required i64 first_row
  2: required list<Row> rows
  3: optional list<Column> columns
}

enum FetchOrientation { Next = 0, Prior, Relative, Absolute, First, Last }

struct FetchResultsRequest {
  1: required OperationHandle operation
  2: required FetchOrientation orientation
  3: required i64 max_rows
  4: optional i16 fetch_type  // 0 for rows, 1 for the log.
}

// Hive never sets `has_more_rows`: the end is an empty batch.
struct FetchResultsResponse {
  1: required Status status
  2: optional bool has_more_rows
  3: optional RowSet results
}
