#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/settings.h"
#include "driver/result.h"
#include "driver/variables.h"
#include "engine/engine.h"
#include "plan/analyzer.h"
#include "warehouse/snapshot.h"
#include "warehouse/warehouse.h"

namespace skep::cluster {
class Cluster;
}
namespace skep::jvm {
class UserCode;
}

namespace skep::driver {

struct Instance;
namespace access {
class Guard;
}

/// How far a session's user is trusted.
enum class Access {
  Local,      // The home's owner, in a process of their own: nothing is barred or hidden.
  Unchecked,  // A client of a server without authentication: only the server's secrets are hidden.
  Checked,    // A signed-in user: roles and privileges are enforced.
};

/// The user who always has the admin role, and whose sessions start with it on.
inline constexpr std::string_view kAdminUser = "admin";

/// The local paths given to ADD FILE and ADD JAR.
struct Resources {
  std::vector<std::string> files;
  std::vector<std::string> jars;
  /// The session's jars, plug-ins and functions. It is attached to the session's settings.
  std::shared_ptr<jvm::UserCode> code;
};

/// One user's state, and the way to run statements in it. Used by one thread at a time, but for
/// `progress` and `warn`. Many sessions may share one Instance.
class Session {
 public:
  using WarningHandler = std::function<void(const std::string&)>;
  using ProfileHandler = std::function<void(engine::OperatorProfile)>;

  /// `settings` are trusted. Pass what a client asks for to set_for_client (set_command.h).
  Session(Instance& instance, Settings settings, std::string user, WarningHandler on_warning,
          Access access = Access::Local);
  ~Session();

  /// Runs one statement or command, given without its semicolon, on a thread with a deep stack
  /// (see run_on_deep_stack). An Error, from here or from the rows, has its offset in
  /// `statement_text()`.
  Result execute(std::string_view text);
  /// The first half of `execute`: starts a statement and substitutes its variables.
  void begin(std::string_view text);

  /// The running or last statement, after variables were substituted.
  const std::string& statement_text() const { return statement_.text(); }
  /// Where a byte of `statement_text()` is in the text that `execute` was given.
  size_t original_offset(size_t offset) const { return statement_.original_offset(offset); }

  Settings& settings() { return settings_; }
  const Settings& initial_settings() const { return initial_settings_; }
  Variables& variables() { return variables_; }
  plan::Macros& macros() { return macros_; }
  Resources& resources() { return resources_; }
  /// The text of each PREPARE, by its name.
  Properties& prepared() { return prepared_; }

  const std::string& user() const { return user_; }
  Access access() const { return access_; }
  /// For SET SESSION AUTHORIZATION.
  void act_as(std::string user, Access access);
  access::Guard& guard() { return *guard_; }
  const std::string& database() const { return database_; }
  /// The caller checks that it exists.
  void set_database(std::string name) { database_ = std::move(name); }

  /// Passes one line to the user.
  void warn(const std::string& message);
  engine::Progress& progress() { return progress_; }
  /// If set, it is given the operators' rows and times after each plan has run.
  ProfileHandler& on_profile() { return on_profile_; }

  warehouse::Warehouse& warehouse() { return warehouse_; }
  catalog::Catalog& catalog() { return warehouse_.catalog(); }
  engine::Engine& engine();
  /// Runs plans on the engine, or on the cluster that the settings name.
  cluster::Cluster& cluster() { return *cluster_; }

  /// These three are the running statement's.
  functions::Context function_context() const;
  plan::Analyzer& analyzer();
  /// Reads tables through `snapshot`. Pass each plan to list_scanned_files before sealing it.
  engine::RunContext run_context(warehouse::Snapshot& snapshot);

  /// Takes a snapshot, calls `analyze` in it, and runs the plan that it returns.
  Result query(const std::function<plan::PlanPtr()>& analyze);

 private:
  Instance& instance_;
  Settings initial_settings_;
  Settings settings_;
  std::string user_;
  Access access_;
  std::string database_{catalog::kDefaultDatabase};
  Variables variables_;
  plan::Macros macros_;
  Resources resources_;
  Properties prepared_;

  std::mutex warning_mutex_;
  WarningHandler on_warning_;
  ProfileHandler on_profile_;
  engine::Progress progress_;
  warehouse::Warehouse warehouse_;
  std::unique_ptr<access::Guard> guard_;
  std::unique_ptr<cluster::Cluster> cluster_;

  Substituted statement_;
  Int128 statement_time_ = 0;
  std::optional<plan::Analyzer> analyzer_;
};

/// Has `snapshot` list the files of everything that `plan` reads, in subqueries too.
void list_scanned_files(warehouse::Snapshot& snapshot, const plan::Plan& plan);

/// The lines of EXPLAIN for a plan: its stages, if it would run on a cluster. `target` is null for
/// a query.
std::vector<std::string> explain_plan(Session& session, const plan::PlanPtr& plan,
                                      const engine::SinkTarget* target = nullptr);

}  // namespace skep::driver
