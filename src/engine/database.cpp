#include "engine/database.h"

#include <mimalloc.h>
#include <unistd.h>

#include "common/error.h"
#include "engine/calls.h"
#include "engine/optimizer.h"
#include "engine/source.h"
#include "storage/path.h"

namespace skep::engine {
namespace {

const Setting kMemoryLimit{"skep.memory.limit", SettingType::Size, "0",
                           "Memory for joins, groups, sorts and windows, past which they spill to "
                           "disk. 0 means 80% of the machine's."};
const Setting kThreads{"skep.threads", SettingType::Integer, "0",
                       "Threads that run a query. 0 means one for each core."};

constexpr int64_t kLeastMemory = int64_t{64} << 20;
constexpr int64_t kMostThreads = 4096;

/// One allocator serves the whole process. It does not ask for huge pages: they save a quarter of a
/// large query, but double it on a virtual machine whose host takes free pages back.
duck::unique_ptr<duck::Allocator> process_allocator() {
  using Private = duck::PrivateAllocatorData;
  return duck::make_uniq<duck::Allocator>(
      [](Private*, duck::idx_t size) { return static_cast<duck::data_ptr_t>(mi_malloc(size)); },
      [](Private*, duck::data_ptr_t memory, duck::idx_t) { mi_free(memory); },
      [](Private*, duck::data_ptr_t memory, duck::idx_t, duck::idx_t size) {
        return static_cast<duck::data_ptr_t>(mi_realloc(memory, size));
      },
      nullptr);
}

struct Fixed {
  Resources resources;
  std::string scratch_folder;
  Queue queue;
};

std::optional<Fixed>& fixed() {
  static std::optional<Fixed> value;
  return value;
}

Resources machine_resources() {
  const auto files = duck::FileSystem::CreateLocal();
  return {duck::DBConfig::GetSystemAvailableMemory(*files) / 10 * 8,
          duck::DBConfig::GetSystemMaxThreads(*files)};
}

void make_local_folder(const std::string& path, const Settings& settings) {
  const std::string folder = storage::qualify_local(path);
  storage::file_system_for(folder, settings)->make_folders(folder);
}

/// With one thread and the least memory, until a statement's settings say more.
std::unique_ptr<duck::DuckDB> start_duckdb() {
  duck::DBConfig config;
  config.options.load_extensions = false;
  config.allocator = process_allocator();
  config.options.maximum_memory = kLeastMemory;
  config.options.maximum_threads = 1;
  config.SetOptionByName("autoinstall_known_extensions", false);
  config.SetOptionByName("autoload_known_extensions", false);
  // It holds no data that a failed query could damage.
  config.SetOptionByName("disable_database_invalidation", true);

  auto duckdb = std::make_unique<duck::DuckDB>(nullptr, &config);
  configure_optimizer(duckdb->instance->config);
  duck::ExtensionLoader loader(*duckdb->instance, "skep");
  register_calls(loader);
  register_source(loader);
  return duckdb;
}

}  // namespace

Resources resources_of(const Settings& settings) {
  const int64_t memory = settings.bytes(kMemoryLimit);
  const int64_t threads = settings.integer(kThreads);
  if (memory != 0 && memory < kLeastMemory) fail("{} must be at least 64MB", kMemoryLimit.name);
  if (threads < 0 || threads > kMostThreads) {
    fail("{} must be between 0 and {}", kThreads.name, kMostThreads);
  }
  static const Resources machine = machine_resources();
  return {memory ? memory : machine.memory, threads ? threads : machine.threads};
}

void fix_resources(const Settings& settings, std::string scratch_folder, Queue queue) {
  fixed() = {resources_of(settings), std::move(scratch_folder), std::move(queue)};
}

Turn take_turn(const Progress& progress) {
  const std::optional<Fixed>& server = fixed();
  return server ? server->queue(progress) : nullptr;
}

void create_scratch_folder(const RunContext& context) {
  make_local_folder(context.scratch_folder, context.functions.settings);
}

duck::DatabaseInstance& Database::instance(const RunContext& context) {
  Resources wanted = resources_of(context.functions.settings);
  if (const std::optional<Fixed>& server = fixed(); server && wanted != server->resources) {
    context.warn(fmt::format("{} and {} are the server's: setting them in a session has no effect",
                             kMemoryLimit.name, kThreads.name));
    wanted = server->resources;
  }

  const std::scoped_lock lock(mutex_);
  if (!duckdb_) {
    const std::string& scratch = fixed() ? fixed()->scratch_folder : context.scratch_folder;
    make_local_folder(scratch, context.functions.settings);
    duckdb_ = starting_.valid() ? starting_.get() : start_duckdb();
    std::string& spill = duckdb_->instance->config.options.temporary_directory;
    spill = fmt::format("{}/spill-{}", scratch, getpid());
    duckdb_->instance->GetBufferManager().SetTemporaryDirectory(spill);
  }
  duck::DatabaseInstance& instance = *duckdb_->instance;
  duck::DBConfigOptions& options = instance.config.options;
  if (wanted.memory != options.maximum_memory) {
    instance.GetBufferManager().SetMemoryLimit(wanted.memory);
    options.maximum_memory = wanted.memory;
  }
  if (wanted.threads != options.maximum_threads) {
    instance.GetScheduler().SetThreads(wanted.threads, 1);
    instance.GetScheduler().RelaunchThreads();
    options.maximum_threads = wanted.threads;
  }
  return instance;
}

void Database::warm_up() {
  const std::scoped_lock lock(mutex_);
  if (!duckdb_ && !starting_.valid()) starting_ = std::async(std::launch::async, start_duckdb);
}

}  // namespace skep::engine
