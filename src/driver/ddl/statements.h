#pragma once

// One function for each kind of statement, by the file that holds it.

#include <optional>

#include "driver/session.h"
#include "sql/ast_ddl.h"

namespace skep::driver::ddl {

// databases.cpp
void run(Session& session, const sql::CreateDatabase& statement);
void run(Session& session, const sql::AlterDatabase& statement);
void run(Session& session, const sql::DropDatabase& statement);
void run(Session& session, const sql::UseDatabase& statement);

// tables.cpp
void run(Session& session, const sql::CreateTable& statement);
void run(Session& session, const sql::DropTable& statement);

// views.cpp
void run(Session& session, const sql::CreateView& statement);
void run(Session& session, const sql::CreateMaterializedView& statement);
catalog::Table define_materialized_view(Session& session,
                                        const sql::CreateMaterializedView& statement);
void rebuild(Session& session, const sql::TableName& name);
void set_rewrite(Session& session, catalog::Table& view, bool enabled);

// alter_table.cpp
void run(Session& session, const sql::AlterTable& statement);

// statistics.cpp
void run(Session& session, const sql::Analyze& statement);

// repair.cpp
Result run(Session& session, const sql::RepairTable& statement);

// functions.cpp
void run(Session& session, const sql::CreateMacro& statement);
void run(Session& session, const sql::DropMacro& statement);
void run(Session& session, const sql::CreateFunction& statement);
void run(Session& session, const sql::DropFunction& statement);
Result run(Session& session, const sql::ShowFunctions& statement);
Result run(Session& session, const sql::DescribeFunction& statement);

// show.cpp
Result run(Session& session, const sql::ShowDatabases& statement);
Result run(Session& session, const sql::ShowTables& statement);
Result run(Session& session, const sql::ShowTableStatus& statement);
Result run(Session& session, const sql::ShowColumns& statement);
Result run(Session& session, const sql::ShowProperties& statement);
Result run(Session& session, const sql::ShowSetting& statement);
Result run(Session& session, const sql::DescribeDatabase& statement);

// show_partitions.cpp
Result run(Session& session, const sql::ShowPartitions& statement);

// show_create.cpp
Result run(Session& session, const sql::ShowCreateTable& statement);
Result run(Session& session, const sql::ShowCreateDatabase& statement);

// describe.cpp
Result run(Session& session, const sql::DescribeTable& statement);

}  // namespace skep::driver::ddl
