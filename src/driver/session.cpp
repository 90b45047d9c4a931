#include "driver/session.h"

#include <chrono>

#include "cluster/cluster.h"
#include "cluster/runner.h"
#include "common/error.h"
#include "driver/access/guard.h"
#include "driver/dispatch.h"
#include "driver/hooks.h"
#include "driver/instance.h"
#include "driver/materialized/view_state.h"
#include "driver/peek.h"
#include "driver/repair_hint.h"
#include "driver/resources.h"
#include "driver/set_command.h"
#include "plan/trees.h"
#include "storage/concurrently.h"
#include "storage/path.h"

namespace skep::driver {
namespace {

/// A query's rows, with the snapshot that they are read from.
class QueryStream final : public engine::RowStream {
 public:
  QueryStream(Session& session, const std::function<plan::PlanPtr()>& analyze)
      : snapshot_(session.warehouse()), plan_(analyze()), context_(session.run_context(snapshot_)) {
    warn_of_unrepaired_tables(session, *plan_);
    list_scanned_files(snapshot_, *plan_);
    // Tasks cannot follow a file that a commit moves, so for them commits must go on waiting.
    const bool in_tasks = cluster::Cluster::takes(*plan_, context_);
    if (!in_tasks) snapshot_.seal();
    rows_ = session.cluster().query(plan_, context_);
    if (in_tasks) snapshot_.seal();
  }

  const plan::Plan& plan() const { return *plan_; }
  std::optional<Batch> next() override { return rows_->next(); }

 private:
  warehouse::Snapshot snapshot_;
  plan::PlanPtr plan_;
  engine::RunContext context_;
  std::unique_ptr<engine::RowStream> rows_;
};

template <class Body>
auto hiding_secrets(Session& session, Body body) {
  try {
    return body();
  } catch (const Error& error) {
    const std::string message = without_secrets(session, error.what());
    if (message == error.what()) throw;
    throw Error(error.kind(), message, error.offset());
  }
}

/// Rows whose errors tell no secrets.
class DiscreetStream final : public engine::RowStream {
 public:
  DiscreetStream(Session& session, std::unique_ptr<engine::RowStream> rows)
      : session_(session), rows_(std::move(rows)) {}

  std::optional<Batch> next() override {
    return hiding_secrets(session_, [&] { return rows_->next(); });
  }

 private:
  Session& session_;
  std::unique_ptr<engine::RowStream> rows_;
};

/// Scripts read the setting, so it holds the default folder too.
Settings with_warehouse_folder(Settings settings, const std::string& home) {
  if (settings.text(warehouse::kWarehouseDir).empty()) {
    settings.set(warehouse::kWarehouseDir.name,
                 storage::join(storage::qualify_local(home), "warehouse"));
  }
  return settings;
}

}  // namespace

Session::Session(Instance& instance, Settings settings, std::string user, WarningHandler on_warning,
                 Access access)
    : instance_(instance),
      initial_settings_(with_warehouse_folder(std::move(settings), instance.home)),
      settings_(initial_settings_),
      user_(std::move(user)),
      access_(access),
      variables_(user_),
      on_warning_(std::move(on_warning)),
      warehouse_(instance.home, settings_, progress_.cancelled),
      guard_(std::make_unique<access::Guard>(*this)),
      cluster_(std::make_unique<cluster::Cluster>(instance.engine)) {
  variables_.check_read = std::bind_front(check_variable_read, std::ref(*this));
  attach_user_code(*this, initial_settings_);
  if (access_ != Access::Local) return;  // A server's hooks are not for its clients to know.
  for (const auto& [name, value] : settings_.values()) warn_of_hook_classes(*this, name);
}

Session::~Session() = default;

Result Session::execute(std::string_view text) {
  return hiding_secrets(*this, [&] {
    begin(text);
    Result result = dispatch(*this, statement_.text());
    if (result.rows) result.rows = std::make_unique<DiscreetStream>(*this, std::move(result.rows));
    return result;
  });
}

void Session::begin(std::string_view text) {
  using namespace std::chrono;
  progress_.cancelled = false;
  progress_.bytes_to_read = 0;
  progress_.bytes_read = 0;
  progress_.changed_rows = 0;
  // Hive's clock counts milliseconds.
  statement_time_ =
      nanoseconds(floor<milliseconds>(system_clock::now().time_since_epoch())).count();
  analyzer_.reset();
  guard_->reset();
  statement_ = Substituted(text);  // Should the next line fail, its offset is into this.
  statement_ = variables_.substitute(text, settings_);
}

void Session::act_as(std::string user, Access access) {
  user_ = std::move(user);
  access_ = access;
}

void Session::warn(const std::string& message) {
  const std::lock_guard lock(warning_mutex_);
  on_warning_(hide_secrets(message));
}

engine::Engine& Session::engine() { return instance_.engine; }

functions::Context Session::function_context() const {
  return {settings_, statement_time_, database_, user_};
}

plan::Analyzer& Session::analyzer() {
  if (!analyzer_) {
    analyzer_.emplace(plan::AnalyzerContext{[this]() -> catalog::Catalog& { return catalog(); },
                                            function_context(), macros_, guard_.get(),
                                            std::bind_front(peek, std::ref(*this)),
                                            std::bind_front(can_answer_from, std::ref(*this))});
  }
  return *analyzer_;
}

engine::RunContext Session::run_context(warehouse::Snapshot& snapshot) {
  ProfileHandler on_profile;
  if (on_profile_) {
    on_profile = [this, handler = on_profile_](engine::OperatorProfile profile) {
      if (!guard_->reads_hidden_table()) handler(std::move(profile));
    };
  }
  return {.functions = function_context(),
          .progress = progress_,
          .list_files = std::bind_front(&warehouse::Snapshot::files, &snapshot),
          .open_file = std::bind_front(&warehouse::Snapshot::open, &snapshot),
          .warn = std::bind_front(&Session::warn, this),
          .scratch_folder = warehouse_.scratch_folder(),
          .script_files = resources_.files,
          .on_profile = std::move(on_profile)};
}

Result Session::query(const std::function<plan::PlanPtr()>& analyze) {
  auto stream = std::make_unique<QueryStream>(*this, analyze);
  std::vector<Field> columns;
  for (const plan::Column& column : stream->plan().output) {
    columns.push_back({column.name, column.type});
  }
  return {std::move(columns), std::move(stream)};
}

void list_scanned_files(warehouse::Snapshot& snapshot, const plan::Plan& plan) {
  plan::for_each_node(plan, [&](const plan::Plan& node) {
    const auto* scan = node.as<plan::Scan>();
    if (!scan) return;
    storage::for_each_concurrently(
        scan->table->storage.location, scan->partitions.size(),
        [&](size_t i) { snapshot.files(*scan->table, scan->partitions[i].partition.get()); });
  });
}

std::vector<std::string> explain_plan(Session& session, const plan::PlanPtr& plan,
                                      const engine::SinkTarget* target) {
  if (session.settings().text(cluster::kCluster).empty()) return plan::explain(*plan);
  warehouse::Snapshot snapshot(session.warehouse());
  list_scanned_files(snapshot, *plan);
  snapshot.seal();
  return session.cluster().explain(plan, target, session.run_context(snapshot));
}

}  // namespace skep::driver
