// Parses and plans any text against a small catalog. Only a user's Error may come of it.
// Start it from the statements in seeds/, with a stack of 512 MB (ulimit -s).

#include "catalog/sql_catalog.h"
#include "common/error.h"
#include "common/overloaded.h"
#include "plan/analyzer.h"
#include "sql/parser.h"

namespace skep {
namespace {

std::unique_ptr<catalog::Catalog> make_catalog() {
  auto tables = catalog::open_memory_catalog();
  catalog::Table table{.database = "default", .name = "t"};
  const Type row = parse_type(
      "struct<k:int,n:bigint,v:string,f:double,d:decimal(10,2),c:char(3),day:date,ts:timestamp,"
      "b:boolean,a:array<int>,m:map<string,int>,s:struct<x:int,y:string>>");
  table.storage.columns.assign(row.fields().begin(), row.fields().end());
  tables->create_table(table);

  catalog::Table view = table;
  view.name = "w";
  view.type = catalog::TableType::View;
  view.view_expanded_text = "SELECT * FROM t WHERE k > 0";
  tables->create_table(view);

  table.name = "p";
  table.partition_keys = {{"ds", TypeKind::String}, {"hr", TypeKind::Int}};
  table.storage.bucket_columns = {"k"};
  table.storage.bucket_count = 4;
  table.parameters = {{"transactional", "true"}};
  const catalog::Partition partitions[] = {{{"a", "1"}, table.storage},
                                           {{"b", "2"}, table.storage}};
  tables->add_partitions(*tables->create_table(table), partitions);
  return tables;
}

void explain(const plan::Modification& change) {
  if (change.deletes) plan::explain(*change.deletes);
  if (change.inserts) plan::explain(*change.inserts->plan);
}

void analyze(std::string_view text) {
  static const std::unique_ptr<catalog::Catalog> tables = make_catalog();
  const Settings settings;
  const plan::Macros macros{{"twice", {{{"x", TypeKind::Int}}, sql::parse_expression("x + x")}}};
  const plan::Analyzer analyzer(
      {[]() -> catalog::Catalog& { return *tables; }, {settings, 0, "default", "user"}, macros});
  std::visit(Overloaded{
                 [&](const sql::QueryPtr& query) {
                   analyzer.tables_read(*query);
                   plan::explain(*analyzer.query(*query));
                   analyzer.view(*query, text.substr(query->offset, query->end - query->offset));
                 },
                 [&](const sql::Insert& insert) {
                   for (const plan::Write& write : analyzer.insert(insert, {})) {
                     plan::explain(*write.plan);
                   }
                 },
                 [&](const sql::Update& update) { explain(analyzer.update(update, {})); },
                 [&](const sql::Delete& deletion) { explain(analyzer.remove(deletion)); },
                 [&](const sql::Merge& merge) { explain(analyzer.merge(merge, {})); },
                 [](const auto&) {},
             },
             sql::parse_statement(text).node);
}

}  // namespace
}  // namespace skep

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    skep::analyze({reinterpret_cast<const char*>(data), size});
  } catch (const skep::Error& error) {
    if (error.kind() == skep::ErrorKind::Internal) throw;
  }
  return 0;
}
