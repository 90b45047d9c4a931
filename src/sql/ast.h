#pragma once

#include <memory>
#include <variant>
#include <vector>

#include "sql/ast_access.h"
#include "sql/ast_ddl.h"
#include "sql/ast_query.h"

namespace skep::sql {

struct Statement;

struct Explain {
  std::vector<std::string> options;  // In lower case: extended, formatted, analyze, dependency...
  std::shared_ptr<const Statement> statement;
};

/// PREPARE name FROM query. To run it, parse `query_text` with ParseOptions::parameters.
struct Prepare {
  Name name;
  QueryPtr query;
  std::string query_text;
  size_t parameter_count = 0;
};

/// EXECUTE name USING constants.
struct Execute {
  Name name;
  std::vector<Expr> arguments;
};

/// The statements that driver/ddl runs.
using Ddl = std::variant<CreateDatabase, AlterDatabase, DropDatabase, UseDatabase, CreateTable,
                         CreateView, CreateMaterializedView, DropTable, UndropTable, AlterTable,
                         Analyze, RepairTable, CreateMacro, DropMacro, CreateFunction, DropFunction,
                         ShowDatabases, ShowTables, ShowTableStatus, ShowColumns, ShowPartitions,
                         ShowProperties, ShowCreateTable, ShowCreateDatabase, ShowFunctions,
                         ShowSetting, ShowTrash, DescribeDatabase, DescribeTable, DescribeFunction,
                         Lock, ShowLocks, ShowTransactions, ShowCompactions, Abort>;

struct Statement {
  std::variant<QueryPtr, Insert, Update, Delete, Merge, Load, Export, Import, Truncate, Explain,
               Prepare, Execute, Ddl, AccessStatement>
      node;
  size_t offset = 0;
};

}  // namespace skep::sql
