#pragma once

// The calls of Hive's metastore that Skep makes or answers: the name, the signature, and the
// exceptions in the order of their numbers. Trailing arguments that Skep has no use for are left
// out. A negative limit is none.

#include "wire/metastore/call.h"

namespace skep::wire::metastore::calls {

using enum Fault;

#define SKEP_CALL(name, signature, ...)   \
  inline constexpr Call<signature> name { \
    #name, { __VA_ARGS__ }                \
  }

// ---- The connection

SKEP_CALL(set_ugi, Names(std::string user, Names groups), Meta);
SKEP_CALL(getMetaConf, std::string(std::string key), Meta);
SKEP_CALL(setMetaConf, void(std::string key, std::string value), Meta);
SKEP_CALL(get_config_value, std::string(std::string key, std::string fallback));
SKEP_CALL(getVersion, std::string());
SKEP_CALL(shutdown, void());
SKEP_CALL(flushCache, void());
SKEP_CALL(get_current_notificationEventId, EventId());
SKEP_CALL(fire_listener_event, Empty(Empty));
SKEP_CALL(get_catalog, GetCatalogResponse(GetDatabaseRequest), NoSuchObject, Meta);
SKEP_CALL(get_catalogs, NameList(), Meta);

// ---- Databases

SKEP_CALL(get_all_databases, Names(), Meta);
SKEP_CALL(get_databases, Names(std::string pattern), Meta);
SKEP_CALL(get_databases_req, DatabaseList(GetDatabasesRequest), Meta);
SKEP_CALL(get_database, Database(std::string name), NoSuchObject, Meta);
SKEP_CALL(get_database_req, Database(GetDatabaseRequest), NoSuchObject, Meta);
SKEP_CALL(create_database, void(Database), AlreadyExists, InvalidObject, Meta);
SKEP_CALL(create_database_req, void(Database), AlreadyExists, InvalidObject, Meta);
SKEP_CALL(alter_database, void(std::string name, Database), Meta, NoSuchObject);
SKEP_CALL(alter_database_req, void(AlterDatabaseRequest), Meta, NoSuchObject);
SKEP_CALL(drop_database, void(std::string name, bool delete_data, bool cascade), NoSuchObject,
          InvalidOperation, Meta);
SKEP_CALL(drop_database_req, void(DropDatabaseRequest), NoSuchObject, InvalidOperation, Meta);

// ---- Tables

SKEP_CALL(get_all_tables, Names(std::string database), Meta);
SKEP_CALL(get_tables, Names(std::string database, std::string pattern), Meta);
SKEP_CALL(get_tables_by_type, Names(std::string database, std::string pattern, std::string type),
          Meta);
SKEP_CALL(get_table_meta,
          std::vector<TableMeta>(std::string databases, std::string tables, Names types), Meta);
SKEP_CALL(get_table_names_by_filter, Names(std::string database, std::string filter, int16_t limit),
          Meta, InvalidOperation, UnknownDatabase);
SKEP_CALL(get_table, Table(std::string database, std::string table), Meta, NoSuchObject);
SKEP_CALL(get_table_req, GetTableResult(GetTableRequest), Meta, NoSuchObject);
SKEP_CALL(get_table_objects_by_name, std::vector<Table>(std::string database, Names tables));
SKEP_CALL(get_table_objects_by_name_req, TableList(GetTablesRequest), Meta, InvalidOperation,
          UnknownDatabase);
SKEP_CALL(get_fields, std::vector<FieldSchema>(std::string database, std::string table), Meta,
          UnknownTable);
SKEP_CALL(get_fields_with_environment_context,
          std::vector<FieldSchema>(std::string database, std::string table), Meta, UnknownTable);
SKEP_CALL(get_fields_req, FieldList(CatalogThenTable), Meta, UnknownTable);
SKEP_CALL(get_schema, std::vector<FieldSchema>(std::string database, std::string table), Meta,
          UnknownTable);
SKEP_CALL(get_schema_with_environment_context,
          std::vector<FieldSchema>(std::string database, std::string table), Meta, UnknownTable);
SKEP_CALL(get_schema_req, FieldList(CatalogThenTable), Meta, UnknownTable);
SKEP_CALL(create_table, void(Table), AlreadyExists, InvalidObject, Meta, NoSuchObject);
SKEP_CALL(create_table_with_environment_context, void(Table, EnvironmentContext), AlreadyExists,
          InvalidObject, Meta, NoSuchObject);
SKEP_CALL(create_table_with_constraints,
          void(Table, std::vector<SQLPrimaryKey> primary_keys,
               std::vector<SQLForeignKey> foreign_keys, std::vector<SQLUniqueConstraint> uniques,
               std::vector<SQLNotNullConstraint> not_nulls,
               std::vector<SQLExpressionConstraint> defaults,
               std::vector<SQLExpressionConstraint> checks),
          AlreadyExists, InvalidObject, Meta, NoSuchObject);
SKEP_CALL(create_table_req, void(CreateTableRequest), AlreadyExists, InvalidObject, Meta,
          NoSuchObject);
SKEP_CALL(alter_table, void(std::string database, std::string table, Table), InvalidOperation,
          Meta);
SKEP_CALL(alter_table_with_environment_context,
          void(std::string database, std::string table, Table, EnvironmentContext),
          InvalidOperation, Meta);
SKEP_CALL(alter_table_with_cascade,
          void(std::string database, std::string table, Table, bool cascade), InvalidOperation,
          Meta);
SKEP_CALL(alter_table_req, Empty(AlterTableRequest), InvalidOperation, Meta);
SKEP_CALL(drop_table, void(std::string database, std::string table, bool delete_data), NoSuchObject,
          Meta);
SKEP_CALL(drop_table_with_environment_context,
          void(std::string database, std::string table, bool delete_data, EnvironmentContext),
          NoSuchObject, Meta);
SKEP_CALL(drop_table_req, void(DropTableRequest), NoSuchObject, Meta);
SKEP_CALL(truncate_table,
          void(std::string database, std::string table, std::optional<Names> partitions), Meta);
SKEP_CALL(truncate_table_req, Empty(TruncateTableRequest), Meta);

// ---- Reading partitions

SKEP_CALL(get_partition, Partition(std::string database, std::string table, Names values), Meta,
          NoSuchObject);
SKEP_CALL(get_partition_with_auth, Partition(std::string database, std::string table, Names values),
          Meta, NoSuchObject);
SKEP_CALL(get_partition_by_name,
          Partition(std::string database, std::string table, std::string name), Meta, NoSuchObject);
SKEP_CALL(get_partition_req, GetPartitionResponse(PartitionsByValuesRequest), Meta, NoSuchObject);
SKEP_CALL(get_partition_names, Names(std::string database, std::string table, int16_t limit),
          NoSuchObject, Meta);
SKEP_CALL(fetch_partition_names_req, Names(PartitionsRequest), NoSuchObject, Meta);
SKEP_CALL(get_partition_names_ps,
          Names(std::string database, std::string table, Names values, int16_t limit), Meta,
          NoSuchObject);
SKEP_CALL(get_partition_names_ps_req, NameList(PartitionsByValuesRequest), Meta, NoSuchObject);
SKEP_CALL(get_partitions,
          std::vector<Partition>(std::string database, std::string table, int16_t limit),
          NoSuchObject, Meta);
SKEP_CALL(get_partitions_with_auth,
          std::vector<Partition>(std::string database, std::string table, int16_t limit),
          NoSuchObject, Meta);
SKEP_CALL(get_partitions_req, PartitionList(PartitionsRequest), NoSuchObject, Meta);
SKEP_CALL(get_partitions_pspec,
          std::vector<PartitionSpec>(std::string database, std::string table, int32_t limit),
          NoSuchObject, Meta);
SKEP_CALL(get_partitions_ps,
          std::vector<Partition>(std::string database, std::string table, Names values,
                                 int16_t limit),
          Meta, NoSuchObject);
SKEP_CALL(get_partitions_ps_with_auth,
          std::vector<Partition>(std::string database, std::string table, Names values,
                                 int16_t limit),
          NoSuchObject, Meta);
SKEP_CALL(get_partitions_ps_with_auth_req, PartitionList(PartitionsByValuesRequest), Meta,
          NoSuchObject);
SKEP_CALL(get_partitions_by_names,
          std::vector<Partition>(std::string database, std::string table, Names names), Meta,
          NoSuchObject);
SKEP_CALL(get_partitions_by_names_req, PartitionList(PartitionsByNamesRequest), Meta, NoSuchObject);
SKEP_CALL(get_partitions_by_filter,
          std::vector<Partition>(std::string database, std::string table, std::string filter,
                                 int16_t limit),
          Meta, NoSuchObject);
SKEP_CALL(get_partitions_by_filter_req, std::vector<Partition>(PartitionsByFilterRequest), Meta,
          NoSuchObject);
SKEP_CALL(get_part_specs_by_filter,
          std::vector<PartitionSpec>(std::string database, std::string table, std::string filter,
                                     int32_t limit),
          Meta, NoSuchObject);
SKEP_CALL(get_num_partitions_by_filter,
          int32_t(std::string database, std::string table, std::string filter), Meta, NoSuchObject);
SKEP_CALL(partition_name_has_valid_characters, bool(Names values), Meta);
SKEP_CALL(partition_name_to_vals, Names(std::string name), Meta);
SKEP_CALL(partition_name_to_spec, Parameters(std::string name), Meta);

// ---- Changing partitions

SKEP_CALL(add_partition, Partition(Partition), InvalidObject, AlreadyExists, Meta);
SKEP_CALL(add_partition_with_environment_context, Partition(Partition), InvalidObject,
          AlreadyExists, Meta);
SKEP_CALL(add_partitions, int32_t(std::vector<Partition> partitions), InvalidObject, AlreadyExists,
          Meta);
SKEP_CALL(add_partitions_pspec, int32_t(std::vector<PartitionSpec> specs), InvalidObject,
          AlreadyExists, Meta);
SKEP_CALL(add_partitions_req, PartitionList(AddPartitionsRequest), InvalidObject, AlreadyExists,
          Meta);
SKEP_CALL(append_partition, Partition(std::string database, std::string table, Names values),
          InvalidObject, AlreadyExists, Meta);
SKEP_CALL(append_partition_by_name,
          Partition(std::string database, std::string table, std::string name), InvalidObject,
          AlreadyExists, Meta);
SKEP_CALL(append_partition_with_environment_context,
          Partition(std::string database, std::string table, Names values), InvalidObject,
          AlreadyExists, Meta);
SKEP_CALL(append_partition_by_name_with_environment_context,
          Partition(std::string database, std::string table, std::string name), InvalidObject,
          AlreadyExists, Meta);
SKEP_CALL(append_partition_req, Partition(AppendPartitionRequest), InvalidObject, AlreadyExists,
          Meta);
SKEP_CALL(alter_partition, void(std::string database, std::string table, Partition),
          InvalidOperation, Meta);
SKEP_CALL(alter_partition_with_environment_context,
          void(std::string database, std::string table, Partition, EnvironmentContext),
          InvalidOperation, Meta);
SKEP_CALL(alter_partitions,
          void(std::string database, std::string table, std::vector<Partition> changed),
          InvalidOperation, Meta);
SKEP_CALL(alter_partitions_with_environment_context,
          void(std::string database, std::string table, std::vector<Partition> changed,
               EnvironmentContext),
          InvalidOperation, Meta);
SKEP_CALL(alter_partitions_req, Empty(AlterPartitionsRequest), InvalidOperation, Meta);
SKEP_CALL(rename_partition, void(std::string database, std::string table, Names values, Partition),
          InvalidOperation, Meta);
SKEP_CALL(rename_partition_req, Empty(RenamePartitionRequest), InvalidOperation, Meta);
SKEP_CALL(exchange_partition,
          Partition(Parameters spec, std::string database, std::string table,
                    std::string to_database, std::string to_table),
          Meta, NoSuchObject);
SKEP_CALL(exchange_partitions,
          std::vector<Partition>(Parameters spec, std::string database, std::string table,
                                 std::string to_database, std::string to_table),
          Meta, NoSuchObject);
SKEP_CALL(drop_partition,
          bool(std::string database, std::string table, Names values, bool delete_data),
          NoSuchObject, Meta);
SKEP_CALL(drop_partition_with_environment_context,
          bool(std::string database, std::string table, Names values, bool delete_data,
               EnvironmentContext),
          NoSuchObject, Meta);
SKEP_CALL(drop_partition_by_name,
          bool(std::string database, std::string table, std::string name, bool delete_data),
          NoSuchObject, Meta);
SKEP_CALL(drop_partition_by_name_with_environment_context,
          bool(std::string database, std::string table, std::string name, bool delete_data,
               EnvironmentContext),
          NoSuchObject, Meta);
SKEP_CALL(drop_partition_req, bool(DropPartitionRequest), NoSuchObject, Meta);
SKEP_CALL(drop_partitions_req, PartitionList(DropPartitionsRequest), NoSuchObject, Meta);

// ---- Column statistics

SKEP_CALL(get_table_statistics_req, TableStatsResult(TableStatsRequest), NoSuchObject, Meta);
SKEP_CALL(get_partitions_statistics_req, PartitionsStatsResult(PartitionsStatsRequest),
          NoSuchObject, Meta);
SKEP_CALL(update_table_column_statistics, bool(ColumnStatistics), NoSuchObject, InvalidObject,
          Meta);
SKEP_CALL(update_partition_column_statistics, bool(ColumnStatistics), NoSuchObject, InvalidObject,
          Meta);
SKEP_CALL(update_table_column_statistics_req, SetStatsResponse(SetStatsRequest), NoSuchObject,
          InvalidObject, Meta);
SKEP_CALL(update_partition_column_statistics_req, SetStatsResponse(SetStatsRequest), NoSuchObject,
          InvalidObject, Meta);
SKEP_CALL(set_aggr_stats_for, bool(SetStatsRequest), NoSuchObject, InvalidObject, Meta);
SKEP_CALL(delete_table_column_statistics,
          bool(std::string database, std::string table, std::string column, std::string engine),
          NoSuchObject, Meta);
SKEP_CALL(delete_partition_column_statistics,
          bool(std::string database, std::string table, std::string partition, std::string column,
               std::string engine),
          NoSuchObject, Meta);
SKEP_CALL(delete_column_statistics_req, bool(DeleteStatsRequest), NoSuchObject, Meta);

// ---- Constraints

SKEP_CALL(get_primary_keys, PrimaryKeyRows(TableThenCatalog), Meta, NoSuchObject);
SKEP_CALL(get_foreign_keys, ForeignKeyRows(ForeignKeysRequest), Meta, NoSuchObject);
SKEP_CALL(get_unique_constraints, UniqueRows(CatalogThenTable), Meta, NoSuchObject);
SKEP_CALL(get_not_null_constraints, NotNullRows(CatalogThenTable), Meta, NoSuchObject);
SKEP_CALL(get_default_constraints, ExpressionRows(CatalogThenTable), Meta, NoSuchObject);
SKEP_CALL(get_check_constraints, ExpressionRows(CatalogThenTable), Meta, NoSuchObject);
SKEP_CALL(get_all_table_constraints, AllConstraintsResponse(TableThenCatalog), Meta, NoSuchObject);
SKEP_CALL(add_primary_key, void(PrimaryKeyRows), NoSuchObject, Meta);
SKEP_CALL(add_foreign_key, void(ForeignKeyRows), NoSuchObject, Meta);
SKEP_CALL(add_unique_constraint, void(UniqueRows), NoSuchObject, Meta);
SKEP_CALL(add_not_null_constraint, void(NotNullRows), NoSuchObject, Meta);
SKEP_CALL(add_default_constraint, void(ExpressionRows), NoSuchObject, Meta);
SKEP_CALL(add_check_constraint, void(ExpressionRows), NoSuchObject, Meta);
SKEP_CALL(drop_constraint, void(DropConstraintRequest), NoSuchObject, Meta);

// ---- Functions

SKEP_CALL(get_all_functions, FunctionList(), Meta);
SKEP_CALL(get_functions, Names(std::string database, std::string pattern), Meta);
SKEP_CALL(get_functions_req, GetFunctionsResponse(GetFunctionsRequest), Meta);
SKEP_CALL(get_function, Function(std::string database, std::string name), Meta, NoSuchObject);
SKEP_CALL(create_function, void(Function), AlreadyExists, InvalidObject, Meta, NoSuchObject);
SKEP_CALL(alter_function, void(std::string database, std::string name, Function), InvalidOperation,
          Meta);
SKEP_CALL(drop_function, void(std::string database, std::string name), NoSuchObject, Meta);

// ---- Transactions and locks

SKEP_CALL(open_txns, OpenTxnsResponse(OpenTxnRequest));
SKEP_CALL(commit_txn, void(TxnRequest), NoSuchTxn, TxnAborted);
SKEP_CALL(abort_txn, void(TxnRequest), NoSuchTxn);
SKEP_CALL(get_open_txns, GetOpenTxnsResponse());
SKEP_CALL(get_open_txns_req, GetOpenTxnsResponse(Empty));
SKEP_CALL(get_valid_write_ids, GetValidWriteIdsResponse(GetValidWriteIdsRequest), NoSuchTxn, Meta);
SKEP_CALL(allocate_table_write_ids, AllocateWriteIdsResponse(AllocateWriteIdsRequest), NoSuchTxn,
          TxnAborted, Meta);
SKEP_CALL(add_dynamic_partitions, void(AddDynamicPartitions), NoSuchTxn, TxnAborted);
SKEP_CALL(lock, LockResponse(LockRequest), NoSuchTxn, TxnAborted);
SKEP_CALL(check_lock, LockResponse(LockId), NoSuchTxn, TxnAborted, NoSuchLock);
SKEP_CALL(unlock, void(LockId), NoSuchLock, TxnOpen);
SKEP_CALL(show_locks, ShowLocksResponse(ShowLocksRequest));
SKEP_CALL(heartbeat, void(HeartbeatRequest), NoSuchLock, NoSuchTxn, TxnAborted);
SKEP_CALL(heartbeat_txn_range, HeartbeatTxnRangeResponse(HeartbeatTxnRangeRequest));

#undef SKEP_CALL

}  // namespace skep::wire::metastore::calls
