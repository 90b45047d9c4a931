#include "driver/access/footprint.h"

#include "driver/access/host.h"
#include "driver/ddl/objects.h"
#include "driver/words.h"
#include "storage/path.h"

namespace skep::driver::access {
namespace {

namespace alter = sql::alter;
using Presence = Entity::Presence;

/// One `add` for each kind of statement, and one `change` for each kind of ALTER TABLE. A kind that
/// has none needs the admin role.
class Tracer {
 public:
  explicit Tracer(Session& session) : session_(session) {}

  Footprint trace(const sql::Statement& statement) && {
    add(statement);
    return std::move(footprint_);
  }

 private:
  // ------------------------------------------------------------------------------------- Parts

  void is(std::string_view operation) { footprint_.operation = operation; }

  void admin(std::string what) { footprint_.admin_uses.push_back({std::move(what), offset_}); }
  void admin_only(std::string_view operation, std::string what) {
    is(operation);
    admin(std::move(what));
  }

  Entity& add_table(std::vector<Entity>& entities, const sql::TableName& name, Rights needs,
                    const sql::PartitionSpec& spec) {
    const std::string& database = database_of(session_, name);
    Entity* entity = find_entity(entities, database, name.name);
    if (!entity) entity = &entities.emplace_back(Entity{database, name.name, 0, name.offset});
    entity->needs |= needs;
    if (!spec.empty()) entity->specs.push_back(spec);
    return *entity;
  }
  Entity& input(const sql::TableName& name, Rights needs, const sql::PartitionSpec& spec = {}) {
    return add_table(footprint_.inputs, name, needs, spec);
  }
  Entity& output(const sql::TableName& name, Rights needs, const sql::PartitionSpec& spec = {}) {
    return add_table(footprint_.outputs, name, needs, spec);
  }
  void creates(const sql::TableName& name, Rights needs = kCreate, bool has_folder = true) {
    footprint_.outputs.push_back(
        {database_of(session_, name), name.name, needs, name.offset, Presence::New, has_folder});
  }

  Entity database(const sql::Name& name, Rights needs = kSee) const {
    return {name.empty() ? session_.database() : name.text, "", needs, name.offset};
  }
  void shows(std::string_view operation, const sql::Name& name) {
    is(operation);
    footprint_.inputs.push_back(database(name));
  }
  void shows(std::string_view operation, const sql::TableName& name,
             const sql::PartitionSpec& spec = {}) {
    is(operation);
    input(name, kSelect, spec);
  }

  void path(std::vector<Entity>& entities, const std::string& text, bool local = false) {
    if (text.empty()) return;  // The statement fails on it.
    entities.push_back({.path = local ? storage::qualify_local(text)
                                      : storage::qualify(text, session_.settings())});
  }
  void location(const std::optional<std::string>& text) {
    if (!text) return;
    admin("LOCATION");
    path(footprint_.outputs, *text);
  }

  void property(const std::string& key) {
    if (is_host_property(key)) admin(fmt::format("the property {}", key));
  }
  void properties(const Properties& values) {
    for (const auto& [key, value] : values) property(key);
  }
  void class_name(const std::string& name) {
    if (!name.empty() && !is_built_in_class(name)) admin("the class " + name);
  }
  void file_format(const sql::FileFormat& format) {
    class_name(format.input_format);
    class_name(format.output_format);
    class_name(format.serde);
  }
  void storage_clauses(const sql::StorageClauses& clauses) {
    location(clauses.location);
    properties(clauses.properties);
    if (clauses.file_format) file_format(*clauses.file_format);
    if (!clauses.row_format) return;
    class_name(clauses.row_format->serde);
    properties(clauses.row_format->properties);
  }

  /// Nobody knows what a user's class makes of its properties.
  void configures_classes_of(const sql::TableName& name) {
    if (session_.access() != Access::Checked) return;
    const catalog::TablePtr table =
        session_.catalog().find_table(database_of(session_, name), name.name);
    if (!table) return;
    const catalog::StorageDescriptor& storage = table->storage;
    file_format({"", storage.input_format, storage.output_format, storage.serde});
  }

  void constraints(const sql::TableName& table, std::span<const sql::ConstraintDefinition> all) {
    for (const sql::ConstraintDefinition& constraint : all) {
      const sql::TableName& parent = constraint.parent;
      const bool is_self = parent.name == table.name &&
                           database_of(session_, parent) == database_of(session_, table);
      if (!parent.name.empty() && !is_self) input(parent, kSelect);
    }
  }

  // -------------------------------------------------------------------------------- Statements

  template <class Node>
  void add(const Node&) {
    admin_only("UNKNOWN", "this kind of statement");
  }
  template <class... Nodes>
  void add(const std::variant<Nodes...>& nodes) {
    std::visit([this](const auto& node) { this->add(node); }, nodes);
  }
  void add(const sql::Statement& statement) {
    offset_ = statement.offset;
    add(statement.node);
  }

  void add(const sql::QueryPtr&) { is("QUERY"); }
  void add(const sql::Execute&) { is("EXECUTE"); }
  void add(const sql::Prepare&) { is("PREPARE"); }

  /// It needs what the statement itself would.
  void add(const sql::Explain& explain) {
    add(*explain.statement);
    is("EXPLAIN");
    footprint_.shows_plan = true;
  }

  void add(const sql::Insert& insert) {
    is("QUERY");
    for (const sql::InsertBranch& branch : insert.branches) {
      if (const auto* target = std::get_if<sql::TableTarget>(&branch.target)) {
        output(target->table, target->overwrite ? kInsert | kDelete : kInsert, target->partition);
        continue;
      }
      const auto& directory = std::get<sql::DirectoryTarget>(branch.target);
      offset_ = branch.offset;
      admin("INSERT OVERWRITE DIRECTORY");
      path(footprint_.outputs, directory.path, directory.local);
    }
  }

  void modifies(const sql::TableName& table, Rights needs) {
    is("QUERY");
    input(table, kSee);
    output(table, needs);
  }
  void add(const sql::Update& update) { modifies(update.table, kUpdate); }
  void add(const sql::Delete& deletion) { modifies(deletion.table, kDelete); }
  void add(const sql::Merge& merge) {
    using Action = sql::MergeClause::Action;
    is("QUERY");
    input(merge.table, kSelect);
    for (const sql::MergeClause& clause : merge.clauses) {
      output(merge.table, clause.action == Action::Update   ? kUpdate
                          : clause.action == Action::Delete ? kDelete
                                                            : kInsert);
    }
  }

  void add(const sql::Load& load) {
    admin_only("LOAD", "LOAD DATA");
    path(footprint_.inputs, load.path, load.local);
    output(load.table, kSee, load.partition);
  }
  void add(const sql::Export& statement) {
    admin_only("EXPORT", "EXPORT");
    input(statement.table, kSee, statement.partition);
    path(footprint_.outputs, statement.path);
  }
  void add(const sql::Import& statement) {
    admin_only("IMPORT", "IMPORT");
    path(footprint_.inputs, statement.path);
    if (!statement.table) return;
    output(*statement.table, kSee, statement.partition).presence = Presence::Optional;
  }
  void add(const sql::Truncate& truncate) {
    is("TRUNCATETABLE");
    output(truncate.table, kOwn, truncate.partition);
  }

  void add(const sql::CreateDatabase& create) {
    is("CREATEDATABASE");
    footprint_.outputs.emplace_back(database(create.name)).presence = Presence::New;
    location(create.location);
    location(create.managed_location);
    properties(create.properties);
  }
  void add(const sql::AlterDatabase& statement) {
    const bool moves = statement.location || statement.managed_location;
    admin_only(statement.owner ? "ALTERDATABASE_OWNER"
               : moves         ? "ALTERDATABASE_LOCATION"
                               : "ALTERDATABASE",
               "ALTER DATABASE");
    footprint_.outputs.push_back(database(statement.name));
  }
  void add(const sql::DropDatabase& drop) {
    is("DROPDATABASE");
    Entity& entity = footprint_.outputs.emplace_back(database(drop.name, kOwn));
    if (drop.if_exists) entity.presence = Presence::Optional;
  }
  void add(const sql::UseDatabase& use) { shows("SWITCHDATABASE", use.name); }

  void add(const sql::CreateTable& create) {
    is(create.query ? "CREATETABLE_AS_SELECT" : "CREATETABLE");
    creates(create.name, create.temporary ? kSee : kCreate);
    storage_clauses(create.storage);
    constraints(create.name, create.constraints);
    if (create.like) {
      input(*create.like, kSelect);
      configures_classes_of(*create.like);
    }
    if (create.like_file) {
      admin("LIKE FILE");
      path(footprint_.inputs, create.like_file->path);
    }
  }
  void add(const sql::CreateView& create) {
    is(create.alter ? "ALTERVIEW_AS" : "CREATEVIEW");
    footprint_.read_needs |= grant_option(kSelect);
    properties(create.properties);
    if (create.alter) {
      output(create.name, kOwn);
    } else {
      // OR REPLACE checks the old view's owner once it has the lock.
      creates(create.name, kCreate, false);
    }
  }
  void add(const sql::CreateMaterializedView& create) {
    is("CREATE_MATERIALIZED_VIEW");
    footprint_.read_needs |= grant_option(kSelect);
    creates(create.name);
    storage_clauses(create.storage);
  }
  void add(const sql::DropTable& drop) {
    constexpr std::string_view kNames[] = {"DROPTABLE", "DROPVIEW", "DROP_MATERIALIZED_VIEW"};
    is(kNames[static_cast<size_t>(drop.kind)]);
    Entity& entity = output(drop.name, kOwn);
    if (drop.if_exists || session_.settings().boolean(kDropIgnoresMissing)) {
      entity.presence = Presence::Optional;
    }
  }
  void add(const sql::UndropTable& undrop) {
    admin_only("UNDROPTABLE", "UNDROP TABLE");
    creates(undrop.name);
  }
  void add(const sql::Analyze& analyze) {
    is("ANALYZE_TABLE");
    input(analyze.table, kSelect, analyze.partition);
    output(analyze.table, kInsert, analyze.partition);
  }
  void add(const sql::RepairTable& repair) {
    is("MSCK");
    output(repair.table, repair.drop ? kInsert | kDelete : kInsert);
  }

  // A macro could take the name of a function that a view or a constraint relies on.
  void add(const sql::CreateMacro&) { admin_only("CREATEMACRO", "CREATE MACRO"); }
  void add(const sql::DropMacro&) { admin_only("DROPMACRO", "DROP MACRO"); }
  void add(const sql::CreateFunction&) { admin_only("CREATEFUNCTION", "CREATE FUNCTION"); }
  void add(const sql::DropFunction&) { admin_only("DROPFUNCTION", "DROP FUNCTION"); }

  void add(const sql::ShowDatabases&) { is("SHOWDATABASES"); }
  void add(const sql::ShowFunctions&) { is("SHOWFUNCTIONS"); }
  void add(const sql::ShowSetting&) { is("SHOWCONF"); }
  void add(const sql::DescribeFunction&) { is("DESCFUNCTION"); }
  void add(const sql::ShowTables& show) {
    constexpr std::string_view kNames[] = {"SHOWTABLES", "SHOWVIEWS", "SHOWMATERIALIZEDVIEWS"};
    shows(kNames[static_cast<size_t>(show.kind)], show.database);
  }
  void add(const sql::ShowTableStatus& show) {
    shows("SHOW_TABLESTATUS", show.database);
    if (show.partition.empty()) return;
    input({show.database.text, to_lower(show.pattern)}, kSelect, show.partition);
  }
  void add(const sql::ShowColumns& show) { shows("SHOWCOLUMNS", show.table); }
  void add(const sql::ShowPartitions& show) { shows("SHOWPARTITIONS", show.table); }
  void add(const sql::ShowProperties& show) { shows("SHOW_TBLPROPERTIES", show.table); }
  void add(const sql::ShowCreateTable& show) { shows("SHOW_CREATETABLE", show.table); }
  void add(const sql::ShowCreateDatabase& show) { shows("SHOW_CREATEDATABASE", show.name); }
  void add(const sql::DescribeDatabase& show) { shows("DESCDATABASE", show.name); }
  void add(const sql::DescribeTable& show) { shows("DESCTABLE", show.table, show.partition); }
  void add(const sql::ShowTrash&) { admin_only("SHOW_TRASH", "SHOW TRASH"); }
  void add(const sql::ShowTransactions&) { admin_only("SHOW_TRANSACTIONS", "SHOW TRANSACTIONS"); }

  void monitors(std::string_view operation, std::string_view words,
                const std::optional<sql::TableName>& table) {
    if (!table) return admin_only(operation, fmt::format("{} without a table's name", words));
    is(operation);
    input(*table, kSelect | kLasting);
  }
  void add(const sql::ShowLocks& show) { monitors("SHOWLOCKS", "SHOW LOCKS", show.table); }
  void add(const sql::ShowCompactions& show) {
    monitors("SHOW_COMPACTIONS", "SHOW COMPACTIONS", show.table);
  }
  void add(const sql::Abort& abort) {
    admin_only(abort.compactions ? "ABORT_COMPACTION" : "ABORT_TRANSACTIONS", "ABORT");
  }

  /// A session can unlock only what it has locked.
  void add(const sql::Lock& lock) {
    const bool unlock = lock.mode == sql::Lock::Mode::Unlock;
    is(fmt::format("{}{}", unlock ? "UNLOCK" : "LOCK", lock.table ? "TABLE" : "DB"));
    if (unlock) return;
    if (!lock.table) return footprint_.inputs.push_back(database(lock.database, kOwn));
    input(*lock.table, kOwn | kLasting, lock.partition);
  }

  // The statements about roles and privileges make their own checks.

  void add(const sql::CreateRole&) { admin_only("CREATEROLE", "CREATE ROLE"); }
  void add(const sql::DropRole&) { admin_only("DROPROLE", "DROP ROLE"); }
  void add(const sql::SetRole&) { is("SET_ROLE"); }
  void add(const sql::SetSessionUser&) { is("SET_SESSION_AUTHORIZATION"); }
  void add(const sql::GrantRoles& grant) { is(grant.revoke ? "REVOKE_ROLE" : "GRANT_ROLE"); }
  void add(const sql::ShowRoleGrants&) { is("SHOW_ROLE_GRANT"); }
  void add(const sql::ShowPrincipals&) { is("SHOW_ROLE_PRINCIPALS"); }
  void add(const sql::ShowRoles& show) {
    is("SHOW_ROLES");
    if (!show.current) admin("SHOW ROLES");
  }
  void secures(std::vector<Entity>& entities, const sql::SecuredObject& object) {
    if (!object.table) return entities.push_back(database(object.database));
    add_table(entities, *object.table, kSee | kLasting, {});
  }
  void add(const sql::GrantPrivileges& grant) {
    is(grant.revoke ? "REVOKE_PRIVILEGE" : "GRANT_PRIVILEGE");
    secures(footprint_.outputs, grant.object);
  }
  void add(const sql::ShowGrants& show) {
    is("SHOW_GRANT");
    if (show.object) secures(footprint_.inputs, *show.object);
  }

  // ------------------------------------------------------------------------------- ALTER TABLE

  void add(const sql::AlterTable& statement) {
    alter_ = &statement;
    offset_ = statement.action_offset;
    std::visit([this](const auto& action) { this->change(action); }, statement.action);
  }

  /// `action` ends the operation's name.
  Entity& alters(std::string_view action, Rights needs = kOwn) {
    is(fmt::format("ALTERTABLE_{}", action));
    return output(alter_->name, needs, alter_->partition);
  }
  /// Hive has other names for some actions on a partition, and on a view.
  void alters_storage(std::string_view action) {
    alters(action);
    if (!alter_->partition.empty()) is(fmt::format("ALTERPARTITION_{}", action));
  }
  void alters_table_or_view(std::string_view action) {
    alters(action);
    if (alter_->kind == sql::ObjectKind::View) is(fmt::format("ALTERVIEW_{}", action));
  }

  template <class Action>
  void change(const Action&) {
    alters("UNKNOWN");
    admin("this form of ALTER TABLE");
  }

  void change(const alter::Rename& rename) {
    alters_table_or_view("RENAME");
    input(alter_->name, kOwn);
    const catalog::TablePtr table = find_table(session_, alter_->name);
    creates(rename.to, table && table->temporary ? kSee : kCreate,
            alter_->kind != sql::ObjectKind::View);
    if (table && leaves_folder_behind(*table)) admin("a rename that leaves the table's folder");
  }
  /// A later table of the old name would get that folder too, and so show its rows in this one.
  bool leaves_folder_behind(catalog::Table table) {
    if (table.temporary || table.type == catalog::TableType::View) return false;
    const auto is_at_default = [&] {
      return table.storage.location == session_.warehouse().default_location(table);
    };
    if (is_at_default()) return !catalog::owns_files(table);
    const bool external = table.type == catalog::TableType::External;
    table.type = external ? catalog::TableType::Managed : catalog::TableType::External;
    return is_at_default();
  }
  void change(const alter::SetProperties& set) {
    alters_table_or_view("PROPERTIES");
    properties(set.properties);
    configures_classes_of(alter_->name);
  }
  void change(const alter::UnsetProperties& unset) {
    alters_table_or_view("PROPERTIES");
    for (const std::string& key : unset.keys) property(key);
    configures_classes_of(alter_->name);
  }
  void change(const alter::SetSerde& set) {
    alters_storage(set.serde.empty() ? "SERDEPROPERTIES" : "SERIALIZER");
    class_name(set.serde);
    properties(set.properties);
    configures_classes_of(alter_->name);
  }
  void change(const alter::UnsetSerdeProperties& unset) {
    alters_storage("SERDEPROPERTIES");
    for (const std::string& key : unset.keys) property(key);
    configures_classes_of(alter_->name);
  }
  void change(const alter::SetFileFormat& set) {
    alters_storage("FILEFORMAT");
    file_format(set.format);
  }
  void change(const alter::SetLocation& set) {
    alters_storage("LOCATION");
    location(set.location);
  }
  void change(const alter::SetSkewedLocations&) {
    alters("SKEWED");
    admin_only("ALTERTBLPART_SKEWED_LOCATION", "LOCATION");
  }
  void change(const alter::ChangeColumn& column) {
    alters("RENAMECOL");
    constraints(alter_->name, column.constraints);
  }
  void change(const alter::AddConstraint& added) {
    alters("ADDCONSTRAINT");
    constraints(alter_->name, {&added.constraint, 1});
  }
  void change(const alter::AddPartitions& added) {
    for (const alter::AddPartitions::Item& item : added.partitions) {
      alters("ADDPARTS", kInsert).specs.push_back(item.spec);
      location(item.location);
    }
  }
  void change(const alter::DropPartitions& dropped) {
    alters("DROPPARTS", kDelete).specs = dropped.specs;
  }
  void change(const alter::RenamePartition& rename) {
    alters("RENAMEPART").specs.push_back(rename.to);
  }
  void change(const alter::ExchangePartition& exchange) {
    alters("EXCHANGEPARTITION", kInsert).specs.push_back(exchange.spec);
    input(exchange.source, kSelect | kDelete, exchange.spec);
  }
  void change(const alter::Compact& compact) {
    alters("COMPACT");
    properties(compact.properties);
  }
  void change(const alter::ConvertToAcid& convert) {
    alters("CONVERT");
    properties(convert.properties);
    configures_classes_of(alter_->name);
  }
  void change(const alter::UpdateStatistics& update) {
    alters(alter_->partition.empty() ? "UPDATETABLESTATS" : "UPDATEPARTSTATS");
    properties(update.values);
    configures_classes_of(alter_->name);
  }
  void change(const alter::SetRewrite&) {
    output(alter_->name, kOwn);
    is("ALTER_MATERIALIZED_VIEW_REWRITE");
  }
  void change(const alter::Rebuild&) {
    output(alter_->name, kInsert | kDelete);
    is("ALTER_MATERIALIZED_VIEW_REBUILD");
  }
  void change(const alter::AddColumns& added) { alters(added.replace ? "REPLACECOLS" : "ADDCOLS"); }
  void change(const alter::SetOwner&) { alters("OWNER"); }
  void change(const alter::SetBuckets&) { alters("CLUSTER_SORT"); }
  void change(const alter::NotSorted&) { alters("CLUSTER_SORT"); }
  void change(const alter::SetSkew&) { alters("SKEWED"); }
  void change(const alter::NotStoredAsDirectories&) { alters("SKEWED"); }
  void change(const alter::DropColumn&) { alters("DROPCOL"); }
  void change(const alter::UpdateColumns&) { alters("UPDATECOLUMNS"); }
  void change(const alter::ChangePartitionColumn&) { alters("PARTCOLTYPE"); }
  void change(const alter::DropConstraint&) { alters("DROPCONSTRAINT"); }
  void change(const alter::Touch&) { alters("TOUCH"); }
  void change(const alter::Archive&) { alters("ARCHIVE"); }
  void change(const alter::Unarchive&) { alters("UNARCHIVE"); }
  void change(const alter::Concatenate&) { alters_storage("MERGEFILES"); }

  Session& session_;
  Footprint footprint_;
  size_t offset_ = 0;
  const sql::AlterTable* alter_ = nullptr;
};

}  // namespace

std::string Entity::name() const {
  if (!path.empty()) return path;
  return table.empty() ? database : database + "." + table;
}

Footprint footprint_of(Session& session, const sql::Statement& statement) {
  return Tracer(session).trace(statement);
}

std::optional<Footprint> footprint_of_command(std::string_view text) {
  for (const std::string_view word : {"DFS", "ADD", "LIST", "RELOAD", "DELETE"}) {
    if (!take_word(text, word)) continue;
    if (word == "DELETE" &&
        std::ranges::none_of(split("file files jar jars archive archives", ' '),
                             [&](std::string_view kind) { return take_word(text, kind); })) {
      break;
    }
    return Footprint{.operation = std::string(word),
                     .admin_uses = {{fmt::format("the command {}", word)}}};
  }
  return std::nullopt;
}

Entity* find_entity(std::vector<Entity>& entities, std::string_view database,
                    std::string_view table) {
  const auto found = std::ranges::find_if(entities, [&](const Entity& entity) {
    return entity.database == database && entity.table == table;
  });
  return found == entities.end() ? nullptr : &*found;
}

}  // namespace skep::driver::access
