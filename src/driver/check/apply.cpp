// What each kind of statement does to the catalog's copy. Only the kinds that touch nothing but
// metadata are run.

#include "common/error.h"
#include "common/overloaded.h"
#include "driver/access/guard.h"
#include "driver/check/checker.h"
#include "driver/ddl/objects.h"
#include "driver/ddl/partition_spec.h"
#include "driver/ddl/statements.h"
#include "driver/ddl/table_definition.h"
#include "driver/dispatch.h"
#include "driver/write/delivery.h"
#include "storage/path.h"
#include "warehouse/operations.h"

namespace skep::driver::check {
namespace {

namespace alter = sql::alter;

template <class... Kinds, class Variant>
bool is_one_of(const Variant& node) {
  return (std::holds_alternative<Kinds>(node) || ...);
}

bool touches_only_metadata(const sql::Ddl& definition) {
  if (const auto* create = std::get_if<sql::CreateTable>(&definition)) return !create->query;
  if (const auto* change = std::get_if<sql::AlterTable>(&definition)) {
    return !is_one_of<alter::Archive, alter::Unarchive, alter::Concatenate, alter::Compact,
                      alter::Rebuild>(change->action);
  }
  return is_one_of<sql::CreateDatabase, sql::AlterDatabase, sql::DropDatabase, sql::UseDatabase,
                   sql::CreateView, sql::DropTable, sql::CreateMacro, sql::DropMacro,
                   sql::ShowDatabases, sql::ShowTables, sql::ShowTableStatus, sql::ShowColumns,
                   sql::ShowPartitions, sql::ShowProperties, sql::ShowCreateTable,
                   sql::ShowCreateDatabase, sql::ShowSetting, sql::DescribeDatabase,
                   sql::DescribeTable>(definition);
}

/// Fails unless the table, and the partition that the clause gives whole, exist.
catalog::TablePtr stored_table(Session& session, const sql::TableName& name,
                               const sql::PartitionSpec& spec, std::string_view verb) {
  catalog::TablePtr table = table_named(session, name);
  locate_errors(name.offset, [&] {
    if (table->type != catalog::TableType::MaterializedView) write::check_writable(*table, verb);
    if (!spec.empty() && is_full_spec(*table, spec)) existing_partition(session, *table, spec);
  });
  return table;
}

}  // namespace

void Checker::create(catalog::Table table) {
  if (table.is_partitioned()) open_ended_.insert(table.qualified_name());
  warehouse::Transaction transaction(session_->warehouse(), {});
  warehouse::create_table(transaction, std::move(table));
  transaction.commit();
}

void Checker::add_partition(const catalog::Table& table, const catalog::PartitionValues& values) {
  if (session_->catalog().find_partition(table, values)) return;
  const catalog::Partition partition = warehouse::new_partition(table, values);
  session_->catalog().add_partitions(table, {&partition, 1});
}

/// Adds the partitions that the statement's clauses name.
void Checker::apply_writes() {
  for (const access::Entity& entity : session_->guard().footprint()->outputs) {
    if (entity.table.empty()) continue;
    const catalog::TablePtr table = session_->catalog().table(entity.database, entity.table);
    if (!table->is_partitioned()) continue;
    if (entity.specs.empty()) open_ended_.insert(entity.name());
    for (const sql::PartitionSpec& spec : entity.specs) {
      if (is_full_spec(*table, spec)) {
        add_partition(*table, full_partition_values(*session_, *table, spec));
      } else {
        open_ended_.insert(entity.name());
      }
    }
  }
}

void Checker::apply_load(const sql::Load& load) {
  const catalog::TablePtr table = table_named(*session_, load.table);
  locate_errors(load.table.offset, [&] { write::check_writable(*table, "LOAD DATA"); });
  write::only_leading_values(*session_, *table, load.partition);
  apply_writes();
  locate_errors(load.path_offset, [&] {
    require_file("load", load.local ? storage::qualify_local(load.path)
                                    : storage::qualify(load.path, session_->settings()));
  });
}

void Checker::apply(const sql::Statement& statement) {
  Session& session = *session_;
  const auto changes_rows = [&](const sql::TableName& name, std::string_view verb) {
    locate_errors(name.offset, [&] { write::check_writable(*table_named(session, name), verb); });
  };
  std::visit(
      Overloaded{
          [](const sql::QueryPtr&) {}, [](const sql::Execute&) {},
          [](const sql::Explain& explain) { check_explain_options(explain); },
          [&](const sql::Prepare&) { run_statement(session, statement); },
          [&](const sql::AccessStatement&) { run_statement(session, statement); },
          [&](const sql::Ddl& definition) { apply(definition, statement); },
          [&](const sql::Insert& insert) {
            for (const sql::InsertBranch& branch : insert.branches) {
              const auto* target = std::get_if<sql::TableTarget>(&branch.target);
              if (target) changes_rows(target->table, "INSERT");
            }
            apply_writes();
          },
          [&](const sql::Update& update) { changes_rows(update.table, "UPDATE"); },
          [&](const sql::Delete& deletion) { changes_rows(deletion.table, "DELETE"); },
          [&](const sql::Merge& merge) {
            changes_rows(merge.table, "MERGE");
            apply_writes();
          },
          [&](const sql::Load& load) { apply_load(load); },
          [&](const sql::Export& copy) {
            stored_table(session, copy.table, copy.partition, "EXPORT");
          },
          [&](const sql::Import& copy) {
            findings_.unchecked = "IMPORT reads its table's definition from files";
            if (!copy.table) return;
            const std::string name = full_name(session, *copy.table);
            open_ended_.insert(name);
            if (!find_table(session, *copy.table)) doubted_[name] = {"IMPORT defines it"};
          },
          [&](const sql::Truncate& truncate) {
            const catalog::TablePtr table =
                stored_table(session, truncate.table, truncate.partition, "TRUNCATE");
            if (truncate.force || catalog::owns_files(*table)) return;
            fail_at(truncate.table.offset, "Cannot truncate {} without FORCE: it is external",
                    table->qualified_name());
          },
          [&](const auto&) { findings_.unchecked = "this kind of statement is not checked"; }},
      statement.node);
}

void Checker::apply(const sql::Ddl& definition, const sql::Statement& statement) {
  Session& session = *session_;
  if (touches_only_metadata(definition)) {
    run_statement(session, statement);
    return;
  }
  std::visit(
      Overloaded{
          [&](const sql::CreateTable& table) {
            if (table_exists_already(session, table.name, table.if_not_exists, table.temporary)) {
              return;
            }
            const plan::PlanPtr rows = session.analyzer().table_source(*table.query);
            std::vector<Field> columns;
            for (const plan::Column& column : rows->output) {
              columns.push_back({column.name, column.type});
            }
            create(define_table(session, table, std::move(columns)));
          },
          [&](const sql::CreateMaterializedView& view) {
            if (table_exists_already(session, view.name, view.if_not_exists)) return;
            create(ddl::define_materialized_view(session, view));
          },
          [&](const sql::AlterTable& change) {
            stored_table(session, change.name, change.partition, "ALTER TABLE");
          },
          [&](const sql::Analyze& analyze) {
            column_names(
                stored_table(session, analyze.table, analyze.partition, "ANALYZE")->storage.columns,
                analyze.columns);
          },
          [&](const sql::RepairTable& repair) {
            open_ended_.insert(stored_table(session, repair.table, {}, "MSCK")->qualified_name());
          },
          [&](const sql::CreateFunction& function) {
            for (const sql::CreateFunction::Resource& resource : function.resources) {
              note_resource(resource.kind == "jar" ? Need::Kind::Jar : Need::Kind::File,
                            resource.uri);
            }
            note_class(function.class_name);
            stand_ins_->create(function);
            for (const sql::CreateFunction::Resource& resource : function.resources) {
              if (resource.kind != "jar") require_file("use", storage::qualify_local(resource.uri));
            }
          },
          [&](const sql::DropFunction& function) { stand_ins_->drop(function); },
          [&](const sql::Lock& lock) {
            if (lock.table && lock.mode != sql::Lock::Mode::Unlock)
              table_named(session, *lock.table);
          },
          [&](const sql::UndropTable& undrop) {
            findings_.unchecked = "the trash is not read";
            doubted_[full_name(session, undrop.name)] = {"that comes from the trash"};
          },
          [&](const sql::Abort&) { findings_.unchecked = "running transactions are not read"; },
          [](const auto&) {},  // It shows functions, locks, transactions or the trash.
      },
      definition);
}

}  // namespace skep::driver::check
