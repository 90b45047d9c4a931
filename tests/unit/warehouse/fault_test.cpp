// Breaks each kind of write at each of its calls that change a file, the metastore's included, and
// checks from a new process that everything is as before the statement, or as after it.
//
// Every statement is killed at every step. The other faults, and the file system whose rename
// copies, get a seeded sample of the steps; with SKEP_ALL_FAULTS=1 they get all.
// SKEP_RANDOM_KILLS sets how many random kills there are, and SKEP_SEED their seed.

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <random>
#include <sstream>

#include "driver/instance.h"
#include "driver/session.h"
#include "storage/path.h"
#include "storage/temporary_folder.h"
#include "unit/warehouse/faults.h"
#include "warehouse/trash.h"

namespace skep::test {
namespace {

namespace fs = std::filesystem;

struct Scenario {
  const char* name;
  const char* statement;
};

constexpr std::array kSetUp{
    "CREATE TABLE plain (a INT)",
    "INSERT INTO plain VALUES (1)",
    "INSERT INTO plain VALUES (2)",
    "CREATE DATABASE d",
    "CREATE TABLE d.parts (a INT) PARTITIONED BY (p INT)",
    "INSERT INTO d.parts VALUES (10, 1), (20, 2)",
    "CREATE TABLE gone (a INT) PARTITIONED BY (p INT)",
    "INSERT INTO gone VALUES (7, 1)",
    "DROP TABLE gone",
    "INSERT OVERWRITE DIRECTORY '${hivevar:top}/out' SELECT 5",
    "EXPORT TABLE d.parts TO '${hivevar:top}/export'",
    "CREATE TABLE acid (a INT) STORED AS ORC TBLPROPERTIES ('transactional'='true')",
    "INSERT INTO acid VALUES (1), (2)",
    "DELETE FROM acid WHERE a = 1",
};

constexpr std::array kScenarios{
    Scenario{"insert", "INSERT INTO plain VALUES (3)"},
    Scenario{"overwrite_from_itself",
             "INSERT OVERWRITE TABLE plain SELECT a + 1 FROM plain WHERE a = 2"},
    Scenario{"overwrite_partitions",
             "INSERT OVERWRITE TABLE d.parts VALUES (11, 1), (21, 2), (31, 3)"},
    Scenario{"multi_insert",
             "FROM (SELECT 4 a) s INSERT INTO plain SELECT a"
             " INSERT OVERWRITE TABLE d.parts PARTITION (p = 1) SELECT a"
             " INSERT OVERWRITE DIRECTORY '${hivevar:top}/out' SELECT a"},
    Scenario{"create_as", "CREATE TABLE fresh AS SELECT 1 a"},
    Scenario{"load", "LOAD DATA INPATH '${hivevar:top}/out' OVERWRITE INTO TABLE plain"},
    Scenario{"load_local",
             "LOAD DATA LOCAL INPATH '${hivevar:local}/out' INTO TABLE d.parts PARTITION (p = 9)"},
    Scenario{"import", "IMPORT TABLE fresh FROM '${hivevar:top}/export'"},
    Scenario{"truncate", "TRUNCATE TABLE d.parts"},
    Scenario{"rename", "ALTER TABLE d.parts RENAME TO default.moved"},
    Scenario{"drop", "DROP TABLE d.parts"},
    Scenario{"drop_purge", "DROP TABLE plain PURGE"},
    Scenario{"drop_partition", "ALTER TABLE d.parts DROP PARTITION (p = 1)"},
    Scenario{"drop_database", "DROP DATABASE d CASCADE"},
    Scenario{"undrop", "UNDROP TABLE gone"},
    Scenario{"archive", "ALTER TABLE d.parts ARCHIVE PARTITION (p = 1)"},
    Scenario{"acid_insert", "INSERT INTO acid VALUES (3)"},
    Scenario{"acid_update", "UPDATE acid SET a = 4"},
    Scenario{"acid_overwrite", "INSERT OVERWRITE TABLE acid VALUES (5)"},
    Scenario{"acid_compact", "ALTER TABLE acid COMPACT 'major'"},
};

int option(const char* name, int fallback) {
  const char* value = std::getenv(name);
  return value ? std::stoi(value) : fallback;
}

std::string content_of(const fs::path& path) {
  return (std::ostringstream() << std::ifstream(path).rdbuf()).str();
}

enum class Ending { Succeeded, Failed, Killed, Crashed };

/// A home and a warehouse that only child processes open.
class Site {
 public:
  explicit Site(bool copying)
      : top_(folder_.path() + "/site"),
        top_uri_((copying ? "copy://store" : "file:") + top_),
        steps_(new (mmap(nullptr, sizeof(int), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
                         -1, 0)) std::atomic<int>) {
    register_copying_file_system(folder_.path());
    EXPECT_EQ(in_child(Fault::None, 0,
                       [](driver::Session& session) {
                         for (const char* statement : kSetUp) session.execute(statement);
                       }),
              Ending::Succeeded)
        << report();
    fs::copy(top_, top_ + ".saved", fs::copy_options::recursive);
    before_ = state();
  }
  ~Site() { munmap(steps_, sizeof(int)); }

  /// Runs the statement undisturbed, and returns its count of steps.
  int rehearse(const Scenario& scenario) {
    EXPECT_EQ(run(scenario, Fault::None, 0), Ending::Succeeded) << report();
    const int steps = *steps_;
    after_[scenario.name] = state();
    EXPECT_NE(after_[scenario.name], before_);
    return steps;
  }

  /// With `recovery_step`, the first process that finds the damage is killed too.
  void check(const Scenario& scenario, Fault fault, int step, int recovery_step = 0) {
    SCOPED_TRACE(fmt::format("{} on {}: fault {} at step {}, recovery killed at step {}",
                             scenario.name, top_uri_, static_cast<int>(fault), step,
                             recovery_step));
    const Ending ending = run(scenario, fault, step);
    ASSERT_NE(ending, Ending::Crashed);
    const std::string message = report();
    if (recovery_step > 0) {
      in_child(Fault::Kill, recovery_step, [](driver::Session& session) { session.catalog(); });
    }
    const std::string now = state();
    const std::string& after = after_.at(scenario.name);
    if (ending == Ending::Succeeded) {
      ASSERT_EQ(now, after);
    } else if (ending == Ending::Failed && fault == Fault::FailOnce) {
      ASSERT_EQ(now, before_) << message;
    } else if (now != after) {
      ASSERT_EQ(now, before_) << message;
    }
  }

 private:
  Ending run(const Scenario& scenario, Fault fault, int step) {
    fs::remove_all(top_);
    fs::copy(top_ + ".saved", top_, fs::copy_options::recursive);
    return in_child(fault, step,
                    [&](driver::Session& session) { session.execute(scenario.statement); });
  }

  Ending in_child(Fault fault, int step, const std::function<void(driver::Session&)>& body) {
    const pid_t child = fork();
    if (child == 0) {
      std::ofstream output(folder_.path() + "/report");
      output_ = &output;
      int status = 0;
      driver::Instance instance(top_ + "/home");
      {
        Settings settings;
        settings.set("hive.metastore.warehouse.dir", top_uri_ + "/warehouse");
        settings.set("hive.archive.enabled", "true");
        driver::Session session(instance, settings, "tester", [](const std::string&) {});
        session.execute("SET hivevar:top=" + top_uri_);
        session.execute("SET hivevar:local=" + top_);
        inject(fault, step, *steps_);
        try {
          body(session);
        } catch (const std::runtime_error& error) {
          output << error.what();
          status = 1;
        }
      }
      std::atomic<int> uncounted;
      inject(Fault::None, 0, uncounted);
      output.close();
      _exit(status);
    }
    int status = 0;
    waitpid(child, &status, 0);
    if (WIFSIGNALED(status)) return WTERMSIG(status) == SIGKILL ? Ending::Killed : Ending::Crashed;
    return WEXITSTATUS(status) == 0 ? Ending::Succeeded : Ending::Failed;
  }

  std::string report() const { return content_of(folder_.path() + "/report"); }

  /// The catalog, the trash and every file, as a new process finds them.
  std::string state() {
    const Ending ending = in_child(Fault::None, 0, [&](driver::Session& session) {
      describe_catalog(session.catalog());
      for (const warehouse::TrashEntry& entry : warehouse::list_trash(session.warehouse())) {
        *output_ << "trash " << entry.owner << "\n";
      }
      describe_files();
    });
    EXPECT_EQ(ending, Ending::Succeeded) << report();
    return report();
  }

  void describe_catalog(catalog::Catalog& catalog) {
    const auto describe = [&](const std::string& location, const Properties& parameters) {
      *output_ << fmt::format(" at {} ({}), {} files\n", location,
                              fs::exists(storage::local_path(location)) ? "present" : "missing",
                              property_or(parameters, "numFiles"));
    };
    for (const std::string& database : catalog.database_names()) {
      *output_ << "database " << database << "\n";
      for (const catalog::TableSummary& summary : catalog.tables(database)) {
        const catalog::TablePtr table = catalog.table(database, summary.name);
        *output_ << "table " << table->name;
        describe(table->storage.location, table->parameters);
        for (const catalog::PartitionPtr& partition : catalog.partitions(*table)) {
          *output_ << "partition " << partition->values[0];
          describe(partition->storage.location, partition->parameters);
        }
      }
    }
  }

  void describe_files() {
    std::multiset<std::string> lines;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(top_)) {
      const std::string path = entry.path().string().substr(top_.size());
      const std::string name = entry.path().filename();
      if (name.starts_with(".skep-staging") || name.find(".purge-") != std::string::npos) {
        lines.insert("left over " + path);
      }
      if (entry.is_directory() || name.starts_with("metastore.db") ||
          path.starts_with("/home/locks") || path.starts_with("/home/transactions")) {
        continue;
      }
      // The names in the trash are random, and an archive's indexes hold times.
      const bool is_trash = path.find("trash/") != std::string::npos;
      lines.insert(name.ends_with(".entry") ? "trash entry"
                   : name.ends_with("index")
                       ? path
                       : fmt::format("{} {:?}", is_trash ? "in trash" : path, content_of(entry)));
    }
    for (const std::string& line : lines) *output_ << line << "\n";
  }

  storage::TemporaryFolder folder_;
  std::string top_;
  std::string top_uri_;
  std::atomic<int>* steps_;  // Shared with the children.
  std::ofstream* output_ = nullptr;
  std::string before_;
  std::map<std::string, std::string> after_;
};

/// Applies the fault to one step in `sparseness`.
void break_steps(bool copying, Fault fault, int sparseness) {
  // With a sanitizer, each of the thousands of processes takes ten times as long.
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
  sparseness *= 8;
#endif
  if (option("SKEP_ALL_FAULTS", 0) != 0) sparseness = 1;
  std::mt19937 random(option("SKEP_SEED", 1) + static_cast<int>(fault));
  Site site(copying);
  int total = 0;
  for (const Scenario& scenario : kScenarios) {
    const int steps = site.rehearse(scenario);
    ASSERT_GT(steps, 10) << "The calls were not intercepted";
    for (int step = 1 + random() % sparseness; step <= steps; step += sparseness, ++total) {
      ASSERT_NO_FATAL_FAILURE(site.check(scenario, fault, step));
    }
  }
  testing::Test::RecordProperty("faults", total);
}

TEST(Faults, Kill) { break_steps(false, Fault::Kill, 1); }
TEST(Faults, FailedCall) { break_steps(false, Fault::FailOnce, 5); }
TEST(Faults, FullDisk) { break_steps(false, Fault::DiskFull, 11); }
TEST(Faults, KillWhereRenameCopies) { break_steps(true, Fault::Kill, 7); }
TEST(Faults, FailedCallWhereRenameCopies) { break_steps(true, Fault::FailOnce, 11); }

TEST(Faults, RandomKillsOfStatementAndRecovery) {
  std::mt19937 random(option("SKEP_SEED", 1));
  for (const bool copying : {false, true}) {
    Site site(copying);
    std::map<const Scenario*, int> steps;
    for (int left = option("SKEP_RANDOM_KILLS", 60) / 2; left > 0; --left) {
      const Scenario& scenario = kScenarios[random() % kScenarios.size()];
      if (!steps.contains(&scenario)) steps[&scenario] = site.rehearse(scenario);
      const int step = 1 + random() % steps[&scenario];
      ASSERT_NO_FATAL_FAILURE(site.check(scenario, Fault::Kill, step, 1 + random() % 45));
    }
  }
}

}  // namespace
}  // namespace skep::test
