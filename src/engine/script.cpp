#include "engine/script.h"

#include <unistd.h>

#include <condition_variable>

#include "common/error.h"
#include "engine/database.h"
#include "engine/distribution.h"
#include "engine/process.h"
#include "engine/vectors.h"
#include "formats/format.h"
#include "storage/temporary_folder.h"
#include "types/hash.h"

namespace skep::engine {
namespace {

namespace fs = std::filesystem;

const Setting kAllowPartialInput{"hive.exec.script.allow.partial.consumption", SettingType::Boolean,
                                 "false", "Let a script succeed without reading all of its input."};
const Setting kIdVariable{"hive.script.operator.id.env.var", SettingType::Text,
                          "HIVE_SCRIPT_OPERATOR_ID",
                          "The environment variable that tells one running script from another."};

/// One more script starts, up to the number of threads, after each such amount of unordered input.
constexpr uint64_t kBytesPerScript = uint64_t{16} << 20;
constexpr int kMostScripts = 64;
constexpr size_t kQueuedChunks = 16;
/// Input that fits in a pipe is taken or not by chance, so only more than that counts as unread.
constexpr uint64_t kPipeBytes = uint64_t{64} << 10;

/// A folder with copies of the added files, removed afterwards.
class WorkingFolder {
 public:
  explicit WorkingFolder(const RunContext& context) : folder_(prefix(context)) {
    for (const fs::path source : context.script_files) {
      const fs::path copy = path() / source.filename();
      std::error_code error;
      fs::copy(source, copy, fs::copy_options::recursive | fs::copy_options::overwrite_existing,
               error);
      if (error) fail("Cannot copy the added file {}: {}", source.string(), error.message());
      fs::permissions(copy, fs::perms::owner_exec, fs::perm_options::add);
    }
  }

  const std::string& path() const { return folder_.path(); }

 private:
  static std::string prefix(const RunContext& context) {
    create_scratch_folder(context);
    return context.scratch_folder + "/script-";
  }

  storage::TemporaryFolder folder_;
};

/// Scripts see the session's settings as variables, but for those that may hold credentials.
std::vector<std::string> script_environment(const Settings& settings) {
  static std::atomic<uint64_t> scripts_started = 0;
  const auto variable = [](std::string_view name, std::string_view value) {
    std::string entry(name);
    std::ranges::replace_if(entry, [](unsigned char c) { return !std::isalnum(c); }, '_');
    return entry.append("=").append(value);
  };
  std::vector<std::string> entries;
  for (char** entry = environ; *entry; ++entry) entries.emplace_back(*entry);
  for (const auto& [name, value] : settings.values()) {
    const std::string lower = to_lower(name);
    const auto has = [&](const char* word) { return lower.find(word) != std::string::npos; };
    if (!has("password") && !has("secret") && !has("token") && !lower.ends_with(".key")) {
      entries.push_back(variable(name, value));
    }
  }
  entries.push_back(variable(settings.text(kIdVariable), fmt::format("SCR_{}", scripts_started++)));
  return entries;
}

/// What the session says of files does not apply to pipes.
std::shared_ptr<const formats::Format> pipe_format(const catalog::StorageDescriptor& rows,
                                                   Settings settings) {
  settings.reset("hive.exec.compress.output");
  settings.reset("textinputformat.record.delimiter");
  return formats::make_format(rows, {}, settings);
}

/// Chunks from the scripts' readers to DuckDB's threads, and the first failure.
class ChunkQueue {
 public:
  /// False once the queue is stopped.
  bool push(duck::unique_ptr<duck::DataChunk> chunk) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return stopped_ || chunks_.size() < kQueuedChunks; });
    chunks_.push_back(std::move(chunk));
    changed_.notify_all();
    return !stopped_;
  }

  /// Null at the end.
  duck::unique_ptr<duck::DataChunk> pop(const duck::ClientContext& client) {
    std::unique_lock lock(mutex_);
    while (!changed_.wait_for(lock, std::chrono::milliseconds(20),
                              [&] { return stopped_ || !chunks_.empty(); })) {
      if (client.IsInterrupted()) throw duck::InterruptException();
    }
    if (error_) std::rethrow_exception(error_);
    if (chunks_.empty()) return nullptr;
    auto chunk = std::move(chunks_.front());
    chunks_.pop_front();
    changed_.notify_all();
    return chunk;
  }

  /// No more chunks will come, or are wanted.
  void stop(const std::exception_ptr& error = nullptr) {
    const std::scoped_lock lock(mutex_);
    if (!stopped_) error_ = error;
    stopped_ = true;
    changed_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<duck::unique_ptr<duck::DataChunk>> chunks_;
  bool stopped_ = false;
  std::exception_ptr error_;
};

class ScriptPass final : public Source::Pass {
 public:
  ScriptPass(const plan::Plan& plan, Execution& outer, SourceRequest request)
      : node_(*plan.as<plan::Transform>()),
        context_(outer.context()),
        request_(std::move(request)),
        output_types_(output_types(plan)),
        to_script_(pipe_format(node_.to_script, settings())),
        from_script_(pipe_format(node_.from_script, settings())),
        distribution_(distribution_of(plan.inputs[0], settings())),
        most_scripts_(has_order(*plan.inputs[0]) ? 1 : outer.threads()),
        folder_(context_),
        input_(outer.database(), context_),
        feeder_([this] { guard([this] { feed(); }); }) {}

  ~ScriptPass() override {
    queue_.stop();
    {
      const std::scoped_lock lock(mutex_);
      abandoned_ = true;
      for (Script& script : scripts_) script.process->kill();
    }
    input_.interrupt();
  }

  size_t max_threads() const override { return 1; }

  std::unique_ptr<Source::Cursor> new_cursor(duck::ClientContext& client) override {
    return std::make_unique<Cursor>(*this, client);
  }

 private:
  struct Script {
    std::unique_ptr<Process> process;
    std::unique_ptr<formats::FileWriter> writer;
    std::jthread reader;
  };

  class Cursor final : public Source::Cursor {
   public:
    Cursor(ScriptPass& pass, duck::ClientContext& client) : pass_(pass), client_(client) {}

    void next(duck::DataChunk& chunk) override {
      current_ = pass_.queue_.pop(client_);
      if (!current_) return;
      for (size_t i = 0; i < chunk.ColumnCount(); ++i) {
        const size_t column = pass_.request_.output[i];
        if (column == SourceRequest::kFiller) {
          set_filler(chunk.data[i]);
        } else {
          chunk.data[i].Reference(current_->data[column]);
        }
      }
      chunk.SetCardinality(*current_);
    }

   private:
    ScriptPass& pass_;
    duck::ClientContext& client_;
    duck::unique_ptr<duck::DataChunk> current_;
  };

  const Settings& settings() const { return context_.functions.settings; }

  void guard(const std::function<void()>& body) {
    try {
      body();
    } catch (...) {
      queue_.stop(std::current_exception());
    }
  }

  void feed() {
    const std::vector<Type> types = output_types(*distribution_.plan);
    const int parts = std::min(distribution_.parts, kMostScripts);
    std::vector<ColumnView> views;
    input_.start(*distribution_.plan);
    for (size_t turn = 0; const auto chunk = input_.fetch(); ++turn) {
      if (abandoned_) return;
      if (parts > 1) {
        write_by_key(*chunk, types, parts);
        continue;
      }
      if (scripts_.empty() || (parts == 0 && scripts_.size() < most_scripts_ &&
                               scripts_.back().writer->written_bytes() > kBytesPerScript)) {
        start_script();
      }
      scripts_[turn % scripts_.size()].writer->write(
          batch_of(chunk->data.data(), types, chunk->size(), views));
      if (std::ranges::all_of(scripts_, stopped_reading)) break;
    }

    for (Script& script : scripts_) script.writer->close();
    for (Script& script : scripts_) script.reader.join();
    if (std::ranges::any_of(scripts_, stopped_reading) && !settings().boolean(kAllowPartialInput)) {
      fail("The script '{}' exited before it had read its input. If that is meant, set {}=true",
           node_.command, kAllowPartialInput.name);
    }
    queue_.stop();
  }

  static bool stopped_reading(const Script& script) {
    return script.process->unread_bytes() > 0 && script.writer->written_bytes() > kPipeBytes;
  }

  void write_by_key(duck::DataChunk& chunk, std::span<const Type> types, int parts) {
    std::vector<ColumnView> views;
    std::vector<int32_t> hashes(chunk.size());
    const Batch batch = batch_of(chunk.data.data(), types, chunk.size(), views);
    for (const ColumnView& key : batch.columns.last(distribution_.keys)) {
      add_to_hashes(key, BucketingVersion::V2, hashes);
    }
    std::map<int, std::vector<duck::sel_t>> rows_of_part;
    for (size_t row = 0; row < hashes.size(); ++row) {
      rows_of_part[bucket_of_hash(hashes[row], parts)].push_back(row);
    }
    for (auto& [part, rows] : rows_of_part) {
      Script*& script = script_of_part_[part];
      if (!script) script = &start_script();
      duck::DataChunk share;
      share.InitializeEmpty(chunk.GetTypes());
      share.Slice(chunk, duck::SelectionVector(rows.data()), rows.size());
      script->writer->write(batch_of(
          share.data.data(), types.first(types.size() - distribution_.keys), rows.size(), views));
    }
  }

  Script& start_script() {
    const std::scoped_lock lock(mutex_);
    if (abandoned_) throw_cancelled();
    auto process =
        std::make_unique<Process>(node_.command, folder_.path(), script_environment(settings()));
    auto writer = to_script_->create(process->input());
    std::jthread reader([this, &started = *process] { guard([&] { read_output(started); }); });
    return scripts_.emplace_back(std::move(process), std::move(writer), std::move(reader));
  }

  void read_output(Process& process) {
    formats::ReadRequest request{.file = process.output()};
    for (size_t i = 0; i < output_types_.size(); ++i) request.columns.push_back(i);
    const auto reader = from_script_->open(std::move(request));
    auto& allocator = duck::Allocator::DefaultAllocator();
    duck::DataChunk decoded;
    decoded.Initialize(allocator, to_duck(output_types_));
    while (const size_t rows = reader->next_batch()) {
      decoded.Reset();
      for (size_t i = 0; i < output_types_.size(); ++i) {
        VectorWriter column(decoded.data[i], output_types_[i]);
        reader->read(i, {nullptr, rows}, column);
      }
      decoded.SetCardinality(rows);
      // Copied, since its strings lie in the reader's buffer.
      auto chunk = duck::make_uniq<duck::DataChunk>();
      chunk->Initialize(allocator, decoded.GetTypes());
      decoded.Copy(*chunk);
      if (!queue_.push(std::move(chunk))) return;
    }
    process.wait();
  }

  const plan::Transform& node_;
  const RunContext& context_;
  const SourceRequest request_;
  const std::vector<Type> output_types_;
  const std::shared_ptr<const formats::Format> to_script_;
  const std::shared_ptr<const formats::Format> from_script_;
  const Distribution distribution_;
  const size_t most_scripts_;
  const WorkingFolder folder_;
  ChunkQueue queue_;
  std::mutex mutex_;  // Over additions to `scripts_`, which only the feeder makes.
  std::atomic<bool> abandoned_ = false;
  std::deque<Script> scripts_;
  std::map<int, Script*> script_of_part_;
  Execution input_;
  std::jthread feeder_;  // Last, so that it starts after and ends before the rest.
};

class ScriptSource final : public Source {
 public:
  ScriptSource(const plan::Plan& plan, Execution& execution)
      : plan_(plan), execution_(execution), types_(output_types(plan)) {}

  std::span<const Type> types() const override { return types_; }
  std::string name() const override { return plan_.as<plan::Transform>()->command; }
  bool takes_filters() const override { return false; }

  std::unique_ptr<Pass> start(SourceRequest request) override {
    return std::make_unique<ScriptPass>(plan_, execution_, std::move(request));
  }

 private:
  const plan::Plan& plan_;
  Execution& execution_;
  std::vector<Type> types_;
};

}  // namespace

SourcePtr make_script(const plan::Plan& plan, Execution& execution) {
  return std::make_shared<ScriptSource>(plan, execution);
}

}  // namespace skep::engine
