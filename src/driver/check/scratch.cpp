#include "driver/check/scratch.h"

#include <cstdlib>
#include <filesystem>

#include "catalog/backend.h"
#include "catalog/session_catalog.h"
#include "common/error.h"
#include "driver/access/host.h"
#include "driver/ddl/objects.h"
#include "formats/storage_formats.h"
#include "sql/parser.h"

namespace skep::driver::check {
namespace {

namespace fs = std::filesystem;

/// So that the home's own SQLite file is the metastore.
Settings without_metastore(Settings settings) {
  for (const auto& [name, value] : Properties(settings.values())) {
    if (chooses_metastore(name)) settings.reset(name);
  }
  return settings;
}

catalog::Catalog& metastore_of(Session& session) {
  return session.warehouse().session_catalog().shared();
}

}  // namespace

bool chooses_metastore(std::string_view setting) {
  return setting.starts_with("javax.jdo.") || setting.ends_with("metastore.uris") ||
         setting.ends_with("metastore.thrift.uris") ||
         setting.ends_with("metastore.warehouse.external.dir");
}

void replace_class(std::string& name, std::string_view built_in,
                   std::vector<std::string>& classes) {
  if (name.empty() || access::is_built_in_class(name)) return;
  classes.push_back(std::exchange(name, built_in));
}

Scratch::Scratch(const std::string& real_home, Settings settings)
    : folder_(fs::temp_directory_path() / "skep-check-"), settings_(std::move(settings)) {
  instance_.emplace(folder_.path() + "/copy");
  if (real_home.empty()) return;
  // To open a home is to make it. The settings may still name a metastore elsewhere.
  const bool exists = fs::exists(fs::path(real_home) / "metastore.db");
  real_.emplace(exists ? real_home : folder_.path() + "/none", settings_, never_cancelled_);
}

Scratch::~Scratch() = default;

// Warehouse::catalog would first finish the commits of dead processes.
catalog::Catalog& Scratch::real() { return real_->session_catalog().shared(); }

std::unique_ptr<Session> Scratch::open_session(Session::WarningHandler on_warning) {
  auto session = std::make_unique<Session>(*instance_, without_metastore(settings_), default_user(),
                                           std::move(on_warning));
  warehouse::Warehouse& warehouse = session->warehouse();
  // Both are opened now, before a script can name another metastore.
  catalog::Catalog& copy = metastore_of(*session);
  warehouse.scratch_folder();
  warehouse.rehearse();
  if (real_ && !std::exchange(has_databases_, true)) copy.atomically([&] { copy_databases(copy); });
  warehouse.session_catalog().watch(
      std::bind_front(&Scratch::copy_table, this, std::ref(*session)));
  return session;
}

bool Scratch::copies_hive_metastore() const {
  return real_ && catalog::Backend::of(settings_).kind == catalog::Backend::Kind::Hive;
}

void Scratch::copy_databases(catalog::Catalog& copy) {
  for (const std::string& name : real().database_names()) {
    const std::optional<catalog::Database> database = real().find_database(name);
    if (!database) continue;
    copy.find_database(name) ? copy.alter_database(*database) : copy.create_database(*database);
    for (const catalog::Function& function : real().functions(name)) copy.create_function(function);
    unlisted_databases_.insert(name);
  }
  for (const catalog::Role& role : real().roles()) copy.create_role(role);
  for (const catalog::RoleGrant& grant : real().role_grants()) copy.put_role_grant(grant);
}

void Scratch::copy_names(Session& session, const std::string& database) {
  if (unlisted_databases_.erase(database) == 0) return;
  catalog::Catalog& copy = metastore_of(session);
  copy.atomically([&] {
    for (const catalog::Grant& grant : real().grants_on(database, "")) copy.put_grant(grant);
    for (const catalog::TableSummary& table : real().tables(database)) {
      copy.create_table({.database = database, .name = table.name, .type = table.type});
      names_only_.emplace(database, table.name);
    }
  });
}

void Scratch::make_native(catalog::StorageDescriptor& storage) {
  const size_t before = classes.size();
  replace_class(storage.serde, formats::kLazySimpleSerDe, classes);
  replace_class(storage.input_format, formats::kTextInputFormat, classes);
  replace_class(storage.output_format, formats::kTextOutputFormat, classes);
  if (classes.size() > before) formats::storage_format("textfile", settings_).apply_to(storage);
}

void Scratch::copy_table(Session& session, const std::string& database, const std::string& name) {
  looked_up.insert(fmt::format("{}.{}", database, name));
  copy_names(session, database);
  if (names_only_.erase({database, name}) == 0) return;
  catalog::Catalog& copy = metastore_of(session);
  const catalog::TablePtr place = copy.table(database, name);
  const catalog::TablePtr original = real().find_table(database, name);
  if (!original) return copy.drop_table(*place);
  catalog::Table table = *original;
  table.id = place->id;
  make_native(table.storage);
  if (table.type == catalog::TableType::MaterializedView) {  // Its sources have other ids here.
    set_view_sources(table,
                     session.analyzer().tables_read(*sql::parse_query(table.view_expanded_text)));
  }
  copy.alter_table(table);
  for (const catalog::Grant& grant : real().grants_on(database, name)) copy.put_grant(grant);
  if (table.is_partitioned()) without_partitions_[table.id] = original;
}

void Scratch::copy_partitions(Session& session, const catalog::Table& table) {
  if (table.temporary) return;
  const auto original = without_partitions_.extract(table.id);
  if (!original) return;
  catalog::Catalog& copy = metastore_of(session);
  const std::vector<catalog::PartitionValues> added = copy.partition_values(table, {});
  const std::set<catalog::PartitionValues> present(added.begin(), added.end());
  std::vector<catalog::Partition> partitions;
  for (const catalog::PartitionPtr& partition : real().partitions(*original.mapped())) {
    if (!present.contains(partition->values))
      make_native(partitions.emplace_back(*partition).storage);
  }
  copy.add_partitions(table, partitions);
}

}  // namespace skep::driver::check
