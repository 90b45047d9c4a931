#include "warehouse/metastore.h"

#include <fcntl.h>
#include <fmt/ranges.h>
#include <sys/file.h>

#include <set>

#include "catalog/hive_metastore.h"
#include "catalog/sql_catalog.h"
#include "catalog/sql_server.h"
#include "common/error.h"
#include "common/identity.h"
#include "storage/descriptor.h"
#include "storage/files.h"
#include "storage/layout.h"
#include "storage/path.h"
#include "warehouse/warehouse.h"

namespace skep::warehouse {
namespace {

using catalog::Backend;

const Setting kExternalDir{"hive.metastore.warehouse.external.dir", SettingType::Text, "",
                           "A Hive metastore service follows its own value. Skep's own metastore "
                           "refuses any."};

// A file name has at most 255 bytes.
constexpr size_t kMaxFolderName = 240;

}  // namespace

Metastore::Metastore(Warehouse& warehouse)
    : warehouse_(warehouse), catalog_([this] { return open(); }) {}

void Metastore::choose() {
  if (backend_) return;
  if (Backend::of(warehouse_.settings()).kind == Backend::Kind::Home) {
    backend_.emplace();  // Locks need no SQLite.
  } else {
    catalog_.shared();
  }
}

catalog::SqlServer* Metastore::server() {
  choose();
  return server_.get();
}

catalog::HiveMetastore* Metastore::hive() {
  choose();
  return hive_;
}

void Metastore::check_settings() const {
  if (!backend_ || *backend_ == Backend::of(warehouse_.settings())) return;
  fail(
      "A session keeps the metastore that it first used; set {} and {} in hive-site.xml, with "
      "--hiveconf, or before any other statement",
      catalog::kMetastoreUris.name, catalog::kConnectionUrl.name);
}

std::shared_ptr<void> Metastore::remember() { return hive() ? hive_->remember() : nullptr; }

std::unique_ptr<catalog::Catalog> Metastore::open() {
  check_settings();
  const Settings& settings = warehouse_.settings();
  const Backend backend = Backend::of(settings);
  storage::local_file_system()->make_folders(warehouse_.home());
  std::unique_ptr<catalog::Catalog> opened;
  if (backend.kind == Backend::Kind::Hive) {
    auto hive = catalog::open_hive_metastore(settings, hive_folder(backend));
    hive_ = hive.get();
    opened = std::move(hive);
  } else if (!settings.text(kExternalDir).empty()) {
    unsupported("{} is not supported: Skep's own metastore puts all tables under {}",
                kExternalDir.name, kWarehouseDir.name);
  } else {
    const catalog::Database first{.name = std::string(catalog::kDefaultDatabase),
                                  .comment = "Default Hive database",
                                  .location = warehouse_.root(),
                                  .owner = "public",
                                  .owner_type = "ROLE"};
    if (backend.kind == Backend::Kind::Home) {
      opened = catalog::open_sqlite_catalog(warehouse_.home_folder("metastore.db"), first);
    } else {
      auto server = catalog::SqlServer::of(settings);
      opened = server->open_catalog(first);
      server_ = std::move(server);
    }
  }
  backend_ = backend;
  return opened;
}

std::string Metastore::hive_folder(const Backend& backend) const {
  std::set<std::string_view> hosts;
  for (const std::string_view uri : split(backend.address, ',')) {
    hosts.insert(storage::parse_uri(trim(uri)).authority);
  }
  const std::string name = storage::escape_path_name(fmt::to_string(fmt::join(hosts, ",")));
  return warehouse_.home_folder("metastores/hive-" + name.substr(0, kMaxFolderName));
}

std::string Metastore::journal_folder() {
  return hive() ? storage::join(hive_folder(backend_.value()), "journal")
                : warehouse_.home_folder("journal");
}

const std::string& Metastore::home_id() {
  if (home_id_.empty()) {
    const storage::Descriptor file(warehouse_.home_folder("id"), O_RDWR | O_CREAT);
    file.lock(LOCK_EX);
    std::string id = file.read_all();
    if (id.empty()) {
      file.write(id = unique_id());
      file.sync();
    }
    home_id_ = fmt::format("{}@{}", id, host_name());
  }
  return home_id_;
}

}  // namespace skep::warehouse
