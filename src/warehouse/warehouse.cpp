#include "warehouse/warehouse.h"

#include <filesystem>

#include "common/error.h"
#include "storage/files.h"
#include "storage/path.h"
#include "warehouse/journal.h"
#include "warehouse/lock_table.h"
#include "warehouse/metastore.h"
#include "warehouse/records.h"

namespace skep::warehouse {

const Setting kWarehouseDir{"hive.metastore.warehouse.dir", SettingType::Text, "",
                            "Where databases and tables go that name no location; if empty, the "
                            "folder `warehouse` in SKEP_HOME."};

namespace {

/// Hive's name for the folder of a table, which no table's name can lead out of.
std::string folder_name(std::string_view name) {
  std::string encoded;
  for (unsigned char c : name) {
    if (std::isalnum(c) || c == '_' || c >= 0x80) {
      encoded += static_cast<char>(c);
    } else {
      encoded += fmt::format("-{}-", static_cast<int>(c));
    }
  }
  if (encoded.empty()) fail("The name of a database or table cannot be empty");
  return encoded;
}

/// Holds nothing, and takes nothing.
class NoFiles final : public storage::FileSystem {
 public:
  std::optional<storage::FileInfo> stat(const std::string&) override { return std::nullopt; }
  std::vector<storage::FileInfo> list(const std::string&) override { return {}; }
  std::unique_ptr<storage::InputFile> open(const storage::FileInfo&) override { refuse(); }
  std::unique_ptr<storage::OutputFile> create(const std::string&) override { refuse(); }
  void make_folders(const std::string&) override { refuse(); }
  void rename(const std::string&, const std::string&) override { refuse(); }
  void remove(const std::string&) override { refuse(); }
  void set_permissions(const std::string&, uint32_t) override { refuse(); }
  void sync_folder(const std::string&) override { refuse(); }

 private:
  [[noreturn]] static void refuse() { internal_error("A rehearsal has reached for a file"); }
};

}  // namespace

struct Warehouse::State {
  explicit State(Warehouse& warehouse) : metastore(warehouse) {}

  Metastore metastore;
  std::unique_ptr<LockTable> locks;
  std::string scratch_folder;
  bool recovered = false;
  bool rehearsal = false;
};

Warehouse::Warehouse(const std::string& home, const Settings& settings,
                     const std::atomic<bool>& cancelled)
    : home_(storage::qualify_local(home)),
      settings_(settings),
      cancelled_(cancelled),
      state_(std::make_unique<State>(*this)) {}

Warehouse::~Warehouse() {
  std::error_code left_for_the_next_session;
  if (!state_->scratch_folder.empty()) {
    std::filesystem::remove_all(state_->scratch_folder, left_for_the_next_session);
  }
}

catalog::Catalog& Warehouse::catalog() {
  state_->metastore.check_settings();
  if (!std::exchange(state_->recovered, true)) recover(*this, {});
  return session_catalog();
}

bool Warehouse::uses_hive_metastore() const { return state_->metastore.hive() != nullptr; }

std::string Warehouse::root() const {
  const std::string_view folder = settings_.text(kWarehouseDir);
  return folder.empty() ? storage::join(home_, "warehouse") : storage::qualify(folder, settings_);
}

std::string Warehouse::default_location(const catalog::Database& database) const {
  if (uses_hive_metastore()) return {};  // It chooses.
  return storage::join(root(), folder_name(database.name) + ".db");
}

std::string Warehouse::default_location(const catalog::Table& table) {
  if (table.temporary) {
    return storage::join(
        storage::qualify_local(scratch_folder()),
        fmt::format("tables/{}/{}", folder_name(table.database), folder_name(table.name)));
  }
  const catalog::Database database = catalog().database(table.database);
  std::string folder = database.location;
  // There, the managed location is for transactional tables alone.
  if (uses_hive_metastore()) return storage::join(folder, folder_name(table.name));
  if (table.type != catalog::TableType::External && !database.managed_location.empty()) {
    folder = database.managed_location;
  } else if (database.name == catalog::kDefaultDatabase && settings_.is_set(kWarehouseDir)) {
    folder = root();
  }
  return storage::join(folder, folder_name(table.name));
}

std::string Warehouse::scratch_folder() {
  if (state_->scratch_folder.empty()) {
    const std::string folders = home_folder("scratch");
    for (const std::string& id : folder_names(folders)) {
      std::error_code left_for_the_next_session;
      if (locks().is_alive_here(id)) continue;
      std::filesystem::remove_all(storage::join(folders, id), left_for_the_next_session);
    }
    state_->scratch_folder = storage::join(folders, locks().session_holder().id());
  }
  return state_->scratch_folder;
}

std::shared_ptr<storage::FileSystem> Warehouse::file_system(std::string_view path) const {
  if (state_->rehearsal) return std::make_shared<NoFiles>();
  return storage::file_system_for(path, settings_);
}

void Warehouse::rehearse() { state_->rehearsal = true; }

bool Warehouse::is_rehearsal() const { return state_->rehearsal; }

void Warehouse::check_cancelled() const {
  if (cancelled_) throw Error(ErrorKind::Cancelled, "The statement was cancelled");
}

std::string Warehouse::home_folder(std::string_view name) const {
  return storage::local_path(storage::join(home_, name));
}

catalog::SessionCatalog& Warehouse::session_catalog() { return state_->metastore.catalog(); }

Metastore& Warehouse::metastore() { return state_->metastore; }

LockTable& Warehouse::locks() {
  if (!state_->locks) state_->locks = std::make_unique<LockTable>(*this);
  return *state_->locks;
}

}  // namespace skep::warehouse
