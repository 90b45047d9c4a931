#include "warehouse/journal_store.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "catalog/sql_server.h"
#include "storage/concurrently.h"
#include "storage/files.h"
#include "storage/path.h"
#include "warehouse/lock_table.h"
#include "warehouse/metastore.h"
#include "warehouse/records.h"
#include "warehouse/warehouse.h"

namespace skep::warehouse {
namespace {

using storage::Descriptor;

class HomeJournal final : public JournalFile {
 public:
  HomeJournal(Descriptor file, const Holder* owner) : file_(std::move(file)), owner_(owner) {}

  std::optional<std::string> read() override {
    if (!storage::local_file_system()->stat(file_.path())) return {};
    return file_.read_all();
  }

  void append(std::string_view records) override { file_.write(records); }
  void flush() override {}

  void sync() override {
    // The first time, its name in the folder too.
    storage::for_each_on_threads(2, is_listed_ ? 1 : 2, [&](size_t i) {
      if (i == 0) return file_.sync();
      storage::local_file_system()->sync_folder(storage::parent(file_.path()));
    });
    is_listed_ = true;
  }

  void truncate(size_t size) override {
    file_.truncate(size);
    file_.sync();
  }

  void remove() override { storage::local_file_system()->remove(file_.path()); }

  bool claim(bool wait) override {
    owner_ = nullptr;  // No other home can take this journal over.
    return file_.lock(wait ? LOCK_EX : LOCK_EX | LOCK_NB);
  }

  void confirm() override {
    if (owner_) owner_->confirm();
    ::futimens(file_.get(), nullptr);
  }

  std::string name() const override { return file_.path(); }

  int64_t last_active() const override {
    return storage::local_file_system()->stat(file_.path()).value_or(storage::FileInfo()).modified;
  }

 private:
  Descriptor file_;
  const Holder* owner_;
  bool is_listed_ = false;
};

class SharedJournal final : public JournalFile {
 public:
  SharedJournal(Warehouse& warehouse, std::string id, const Holder* owner)
      : warehouse_(warehouse),
        server_(*warehouse.metastore().server()),
        id_(std::move(id)),
        writer_(owner) {}

  std::optional<std::string> read() override { return server_.read_journal(id_); }
  void append(std::string_view records) override { unwritten_ += records; }

  void flush() override {
    if (unwritten_.empty()) return;
    server_.write_journal(id_, size_, unwritten_, writer_->id());
    size_ += std::exchange(unwritten_, {}).size();
  }

  void sync() override { flush(); }
  void truncate(size_t size) override { server_.write_journal(id_, size, {}, writer_->id()); }
  void remove() override { server_.remove_journal(id_); }

  bool claim(bool wait) override {
    const std::vector<Lock> right{{.partition = name()}};
    writer_ = &claimant_.emplace(warehouse_.locks());
    if (!wait) return claimant_->try_acquire(right);
    claimant_->acquire(right);
    return true;
  }

  void confirm() override { writer_->confirm(); }
  std::string name() const override { return "journal:" + id_; }

 private:
  Warehouse& warehouse_;
  catalog::SqlServer& server_;
  std::string id_;
  const Holder* writer_;
  std::optional<Holder> claimant_;
  std::string unwritten_;
  size_t size_ = 0;
};

}  // namespace

std::vector<std::string> journal_ids(Warehouse& warehouse) {
  Metastore& metastore = warehouse.metastore();
  return metastore.server() ? metastore.server()->journal_ids()
                            : folder_names(metastore.journal_folder());
}

std::unique_ptr<JournalFile> create_journal_file(Warehouse& warehouse, const Holder& holder) {
  if (warehouse.metastore().server()) {
    return std::make_unique<SharedJournal>(warehouse, holder.id(), &holder);
  }
  const std::string folder = warehouse.metastore().journal_folder();
  storage::local_file_system()->make_folders(folder);
  return std::make_unique<HomeJournal>(
      Descriptor(storage::join(folder, holder.id()), O_RDWR | O_CREAT | O_EXCL | O_APPEND),
      &holder);
}

std::unique_ptr<JournalFile> open_journal_file(Warehouse& warehouse, const std::string& id) {
  if (warehouse.metastore().server())
    return std::make_unique<SharedJournal>(warehouse, id, nullptr);
  auto file =
      Descriptor::open_if_exists(storage::join(warehouse.metastore().journal_folder(), id), O_RDWR);
  return file ? std::make_unique<HomeJournal>(std::move(*file), nullptr) : nullptr;
}

}  // namespace skep::warehouse
