#include "driver/access/guard.h"

#include <fmt/ranges.h>

#include "common/error.h"
#include "driver/access/host.h"
#include "driver/access/visibility.h"
#include "storage/path.h"

namespace skep::driver::access {
namespace {

using Presence = Entity::Presence;

/// The property of a view that names the user whose privileges its reads rest on.
constexpr const char* kDefiner = "skep.view.definer";

std::string rights_text(Rights rights) {
  if (rights & kOwn) return "ownership of";
  std::vector<std::string> names;
  for (const Privilege& privilege : kPrivileges) {
    if (rights & grant_option(privilege.right)) {
      names.push_back(fmt::format("{} WITH GRANT OPTION", privilege.name));
    } else if (rights & privilege.right) {
      names.emplace_back(privilege.name);
    }
  }
  return fmt::format("the privilege {} on", fmt::join(names, " and "));
}

}  // namespace

void Guard::reset() {
  authority_.reset();
  definers_.clear();
  footprint_.reset();
  collecting_ = false;
  reads_hidden_table_ = false;
  denials_.clear();
}

bool Guard::is_admin() {
  if (session_.access() != Access::Checked) return true;
  if (session_.user() == kAdminUser) return role_.empty() || role_ == kAdminRole;
  return role_ == kAdminRole && authority().roles().contains(role_);
}

Authority& Guard::authority() {
  if (!authority_) {
    authority_.emplace(session_.warehouse(), session_.user(), role_);
  }
  return *authority_;
}

void Guard::set_role(std::string role) {
  role_ = std::move(role);
  authority_.reset();
}

const std::optional<std::pair<std::string, Access>>& Guard::true_identity() {
  if (session_.access() != Access::Checked) {
    true_identity_.emplace(session_.user(), session_.access());
  }
  return true_identity_;
}

void Guard::deny(std::string reason) {
  reason.insert(0, "Permission denied: ");
  if (!collecting_) fail("{}", reason);
  if (std::ranges::count(denials_, reason) == 0) denials_.push_back(std::move(reason));
}

// This fails even where denials are collected: binding goes on to compute constant calls.
void Guard::require_admin(std::string_view what) {
  if (is_admin()) return;
  const bool has_role = authority()
                            .memberships()
                            .roles_of({.name = session_.user()}, true)
                            .contains(std::string(kAdminRole));
  fail("Permission denied: {} needs the admin role{}", what,
       has_role ? "; SET ROLE ADMIN first" : "");
}

void Guard::require(Rights held, Rights needs, std::string_view object) {
  const Rights missing = needs & ~held;
  if (missing == kLasting) fail("{} is temporary", object);
  if (missing == 0) return;
  deny(fmt::format("user {} needs {} {}", session_.user(), rights_text(missing), object));
}

void Guard::require(const catalog::Table& table, Rights needs) {
  if (!is_admin()) require(authority().on(table), needs, table.qualified_name());
}

void Guard::require(const catalog::Database& database, Rights needs) {
  if (!is_admin()) require(authority().on(database) | kSee, needs, "database " + database.name);
}

catalog::Database Guard::database(const std::string& name) {
  if (is_admin()) return session_.catalog().database(name);
  std::optional<catalog::Database> found = session_.catalog().find_database(name);
  if (found && authority().can_see(*found)) return std::move(*found);
  fail("Database does not exist: {}, or permission denied: user {} has no privilege in it{}", name,
       session_.user(), suggest(name, visible_databases(session_)));
}

catalog::TablePtr Guard::table(const std::string& database, const std::string& name) {
  if (is_admin()) return session_.catalog().table(database, name);
  catalog::TablePtr found = session_.catalog().find_table(database, name);
  if (found && authority().on(*found) != 0) return found;
  std::vector<std::string> names;
  for (catalog::TableSummary& other : visible_tables(session_, database)) {
    names.push_back(std::move(other.name));
  }
  // Clients recognise a missing table by the first words.
  fail("Table not found {} in database {}, or permission denied: user {} has no privilege on it{}",
       name, database, session_.user(), suggest(name, names));
}

void Guard::admit(Footprint footprint) {
  footprint_ = std::move(footprint);
  if (is_admin()) return;
  for (const auto* entities : {&footprint_->outputs, &footprint_->inputs}) {
    for (const Entity& entity : *entities) {
      if (entity.path.empty()) locate_errors(entity.offset, [&] { check(entity); });
    }
  }
  for (const AdminUse& use : footprint_->admin_uses) {
    if (collecting_) {
      deny(use.what + " needs the admin role");
    } else {
      locate_errors(use.offset, [&] { require_admin(use.what); });
    }
  }
}

void Guard::check(const Entity& entity) {
  if (entity.presence == Presence::New) return check_new(entity);
  catalog::Catalog& catalog = session_.catalog();
  const bool optional = entity.presence == Presence::Optional;
  if (entity.is_database()) {
    if (optional && !catalog.find_database(entity.database)) return;
    return require(database(entity.database), entity.needs);
  }
  // Only a user who could learn it by trying the name is told that no table has it.
  if (optional && !catalog.find_table(entity.database, entity.table)) {
    const std::optional<catalog::Database> parent = catalog.find_database(entity.database);
    if (parent && authority().on(*parent) & (kCreate | kSelect)) return;
  }
  require(*table(entity.database, entity.table), entity.needs);
}

void Guard::check_new(const Entity& entity) {
  catalog::Catalog& catalog = session_.catalog();
  warehouse::Warehouse& warehouse = session_.warehouse();
  if (entity.is_database()) {
    if (catalog.find_database(entity.database)) return;
    return check_unused(warehouse.default_location(catalog::Database{entity.database}), entity);
  }
  require(database(entity.database), entity.needs);
  if (!(entity.needs & kCreate) || !denials_.empty() || !entity.has_folder) return;
  const catalog::TablePtr existing = catalog.find_table(entity.database, entity.table);
  if (existing && !existing->temporary) return;
  std::set<std::string> folders;
  for (const auto type : {catalog::TableType::Managed, catalog::TableType::External}) {
    folders.insert(warehouse.default_location(
        catalog::Table{.database = entity.database, .name = entity.table, .type = type}));
  }
  for (const std::string& folder : folders) check_unused(folder, entity);
}

/// A name must not be a way to the files of a table that was renamed, dropped or placed there.
void Guard::check_unused(const std::string& folder, const Entity& entity) {
  if (folder.empty()) return;  // A Hive metastore will choose it.
  const std::vector<catalog::LocationUse> uses =
      session_.catalog().location_uses(storage::canonical(folder), true);
  const auto is_renamed = [&](const catalog::LocationUse& use) {
    const Entity* source = find_entity(footprint_->inputs, use.database, use.table);
    return source && source->needs & kOwn;
  };
  if (uses.empty() ? session_.warehouse().file_system(folder)->list(folder).empty()
                   : std::ranges::all_of(uses, is_renamed)) {
    return;
  }
  deny(fmt::format("the folder of {} is in use already, so this name needs the admin role",
                   entity.name()));
}

void Guard::recheck(const catalog::Table& table) {
  if (!footprint_ || is_admin()) return;
  for (auto* entities : {&footprint_->outputs, &footprint_->inputs}) {
    const Entity* entity = find_entity(*entities, table.database, table.name);
    if (entity && entity->presence != Presence::New && entity->view.empty()) {
      require(table, entity->needs);
    }
  }
}

void Guard::writes(const catalog::Table& table, const catalog::PartitionValues& values) {
  Entity* entity =
      footprint_ ? find_entity(footprint_->outputs, table.database, table.name) : nullptr;
  if (!entity) return;
  if (entity->partitions.empty() || values.empty()) recheck(table);
  if (!values.empty()) entity->partitions.insert(catalog::partition_name(table, values));
}

void Guard::sign(catalog::Table& view) {
  if (is_admin()) {
    view.parameters.erase(kDefiner);
  } else {
    view.parameters[kDefiner] = session_.user();
  }
}

catalog::TablePtr Guard::read(const std::string& database, const std::string& name,
                              const Properties& overrides, const catalog::Table* view) {
  session_.engine().warm_up();
  if (!overrides.empty()) require_admin("reading a table with other properties");
  const Rights needs = footprint_ ? footprint_->read_needs : kSelect;
  catalog::TablePtr found = view ? read_under(*view, database, name) : table(database, name);
  if (!view) require(*found, needs);
  if (!footprint_) return found;
  Entity* entity = find_entity(footprint_->inputs, database, name);
  if (!entity) {
    footprint_->inputs.push_back(
        {.database = database, .table = name, .view = view ? view->qualified_name() : ""});
  } else if (!view) {
    entity->view.clear();
  }
  return found;
}

catalog::TablePtr Guard::read_under(const catalog::Table& view, const std::string& database,
                                    const std::string& name) {
  if (is_admin()) return session_.catalog().table(database, name);
  catalog::TablePtr found = session_.catalog().find_table(database, name);
  // Else a user could choose the rows by which a view decides what to show.
  if (found && found->temporary) {
    fail("The temporary table {} hides one that this view reads; drop it", found->qualified_name());
  }
  const std::string definer(property_or(view.parameters, kDefiner));
  const auto is_vouched_for = [&] {
    Authority& rights =
        definers_.try_emplace(definer, session_.warehouse(), definer, "").first->second;
    return (rights.on(*found) & grant_option(kSelect)) != 0;
  };
  if (!found || (!definer.empty() && !is_vouched_for())) {
    fail(
        "Permission denied: a table that {} reads is gone, or the user who defined the view no "
        "longer has SELECT WITH GRANT OPTION on it",
        view.qualified_name());
  }
  if (!may_read_unnamed(*found)) {
    fail("Permission denied: EXPLAIN needs a privilege on each table under {}",
         view.qualified_name());
  }
  return found;
}

bool Guard::may_read_unnamed(const catalog::Table& table) {
  if (is_admin() || authority().on(table) != 0) return true;
  if (footprint_ && footprint_->shows_plan) return false;
  reads_hidden_table_ = true;
  return true;
}

bool Guard::may_select(const catalog::Table& table) {
  return is_admin() || (authority().on(table) & kSelect) != 0;
}

void Guard::call(const std::string& name, const catalog::Table* /*view*/) {
  if (is_host_function(name)) require_admin("the function " + name);
}

void Guard::run_script(const std::string& /*command*/) { require_admin("TRANSFORM"); }

}  // namespace skep::driver::access
