#include "warehouse/warehouse.h"

#include <gtest/gtest.h>

#include <future>
#include <random>

#include "common/error.h"
#include "storage/files.h"
#include "storage/har.h"
#include "storage/layout.h"
#include "storage/path.h"
#include "storage/temporary_folder.h"
#include "unit/expect_error.h"
#include "warehouse/lock_table.h"
#include "warehouse/operations.h"
#include "warehouse/snapshot.h"
#include "warehouse/trash.h"

namespace skep::warehouse {
namespace {

using Strings = std::vector<std::string>;

storage::FileSystem& local() { return *storage::local_file_system(); }

std::string content_of(const storage::InputFile& file) {
  std::string content(file.size(), '\0');
  file.read(0, content);
  return content;
}

TEST(Paths, Qualify) {
  EXPECT_EQ(storage::qualify("a/./b//../c/", "file:/x"), "file:/x/a/c");
  EXPECT_EQ(storage::qualify("/../..", "file:/x"), "file:/");
  EXPECT_EQ(storage::qualify("FILE:///a b/k=1%2F", "hdfs://n:1/u"), "file:/a b/k=1%2F");
  EXPECT_EQ(storage::qualify("hdfs:///a", "hdfs://n:1/u"), "hdfs://n:1/a");
  EXPECT_EQ(storage::qualify("s3a://bucket", "file:/x"), "s3a://bucket/");
  EXPECT_EQ(storage::qualify("k=12:30", "file:/x"), "file:/x/k=12:30");
  EXPECT_FAILS(storage::qualify("file://tmp/x", "file:/"), "names the host 'tmp'");
  EXPECT_EQ(storage::parent("s3a://bucket/a"), "s3a://bucket/");
  EXPECT_EQ(storage::parent("s3a://bucket/"), "s3a://bucket/");
  EXPECT_FALSE(storage::is_within("file:/t2", "file:/t"));
}

TEST(Paths, Glob) {
  const storage::TemporaryFolder folder;
  const std::string top = "file:" + folder.path();
  for (const char* name : {"a/1.txt", "a/2.csv", "b/3.txt", "c/*"}) {
    storage::write_file(local(), storage::join(top, name), "");
  }
  const auto matches = [&](const char* pattern) {
    Strings names;
    for (auto& file : storage::glob(local(), storage::join(top, pattern))) {
      names.push_back(file.path.substr(top.size() + 1));
    }
    return names;
  };
  EXPECT_EQ(matches("*/?.txt"), (Strings{"a/1.txt", "b/3.txt"}));
  EXPECT_EQ(matches("{a/{1,2}.*,b,a/1.txt}"), (Strings{"a/1.txt", "a/2.csv", "b"}));
  EXPECT_EQ(matches("[^a-b]/\\*"), (Strings{"c/*"}));
  EXPECT_EQ(matches("a/1.txt/*"), Strings());
}

TEST(Layout, NamesAsHiveGivesThem) {
  EXPECT_EQ(storage::partition_name(Strings{"d", "t"}, Strings{"a/b c", "1:2%"}),
            "d=a%2Fb c/t=1%3A2%25");
  EXPECT_EQ(storage::unescape_path_name("100%_%zz%E9%4"), "100%_%zzé%4");
  EXPECT_EQ(storage::bucket_of_file("000013_0_copy_2.gz"), 13);
  EXPECT_EQ(storage::bucket_of_file("bucket_00002_0"), 2);
  EXPECT_EQ(storage::bucket_of_file("2024.csv"), std::nullopt);
  EXPECT_EQ(storage::copy_name("000000_0.gz", 1), "000000_0_copy_1.gz");
}

TEST(Layout, AnyPartitionValueIsOneFolderAndComesBack) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same cases each run.
  for (int round = 0; round < 2000; ++round) {
    std::string value(1 + random() % 6, '\0');
    for (char& c : value) c = random() % 2 ? "%/=.2F"[random() % 6] : static_cast<char>(random());
    const auto pairs =
        storage::parse_partition_name(storage::partition_name(Strings{"k"}, {&value, 1}));
    ASSERT_EQ(pairs, (std::vector<std::pair<std::string, std::string>>{{"k", value}}));
  }
}

TEST(Har, ReadsWhatItWroteAndNoticesDamage) {
  const storage::TemporaryFolder folder;
  const std::string top = "file:" + folder.path();
  storage::write_file(local(), top + "/in/k=é +/one", "first");
  storage::write_file(local(), top + "/in/two", "second");
  storage::write_har(local(), top + "/in", storage::list_data_files(local(), top + "/in"),
                     top + "/a.har", {});
  const std::string index = storage::read_file(local(), *local().stat(top + "/a.har/_index"));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "%2Fk%3D%C3%A9+%2B%2Fone file part-0 0 5 ", index);

  const std::string archive = storage::har_path(top + "/a.har");
  const auto file_system = storage::file_system_for(archive, Settings());
  const auto files = storage::list_data_files(*file_system, archive);
  ASSERT_EQ(files.size(), 2);
  EXPECT_EQ(files[0].path, archive + "/k=é +/one");
  EXPECT_EQ(storage::read_file(*file_system, files[1]), "second");
  std::filesystem::resize_file(folder.path() + "/a.har/part-0", 8);
  EXPECT_FAILS(file_system->open(files[1]), "cut short");
  std::filesystem::resize_file(folder.path() + "/a.har/_index", index.size() - 3);
  EXPECT_FAILS(file_system->list(archive), "cut short");
}

/// A session of its own on a shared home.
struct Client {
  explicit Client(const storage::TemporaryFolder& home)
      : warehouse(home.path(), settings, cancelled) {}

  catalog::TablePtr table(const std::string& name) {
    return warehouse.catalog().table("default", name);
  }

  void change(const Strings& tables, const std::function<void(Transaction&)>& body) {
    std::vector<Lock> locks;
    for (const std::string& name : tables) locks.push_back(write_lock("default", name));
    Transaction transaction(warehouse, locks);
    body(transaction);
    transaction.commit();
  }

  void create(const std::string& name, std::vector<Field> keys = {}) {
    change({name}, [&](Transaction& transaction) {
      create_table(transaction, {.database = "default", .name = name, .partition_keys = keys});
    });
  }

  void overwrite(const std::string& name, std::string_view content) {
    change({name}, [&](Transaction& transaction) {
      const std::string location = table(name)->storage.location;
      const std::string staged = transaction.staging_folder(location) + "/file";
      storage::write_file(local(), staged, content);
      discard_data(transaction, *table(name), nullptr);
      transaction.move(staged, location + "/000000_0");
    });
  }

  /// Returns once this many sessions are waiting for locks.
  void await_waiters(long count) {
    while (std::ranges::count_if(warehouse.locks().holders(),
                                 [](auto& h) { return !h.awaited.empty(); }) < count) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }

  Settings settings;
  std::atomic<bool> cancelled = false;
  Warehouse warehouse;
};

class SharedHome : public testing::Test {
 protected:
  storage::TemporaryFolder home;
  Client first{home};
  Client second{home};
  Client third{home};
};

TEST_F(SharedHome, PartitionFiltersMatchValuesNotNames) {
  first.create("t", {{"a", TypeKind::String}, {"b", TypeKind::String}});
  const catalog::TablePtr table = first.table("t");
  std::vector<catalog::Partition> partitions;
  for (const char* a : {"1", "1/b=2", "10", "\xfe"}) {
    for (const char* b : {"2", "20"}) partitions.push_back(new_partition(*table, {a, b}));
  }
  partitions[0].storage.serde_parameters["field.delim"] = "\xfe";
  first.warehouse.catalog().add_partitions(*table, partitions);

  catalog::Catalog& catalog = second.warehouse.catalog();
  using catalog::KeyFilter;
  EXPECT_EQ(catalog.partition_values(*table, {}).size(), 8);
  EXPECT_EQ(catalog.partition_values(*table, {KeyFilter::equal(0, "1")}),
            (std::vector<Strings>{{"1", "2"}, {"1", "20"}}));
  EXPECT_EQ(catalog.partition_values(*table, {KeyFilter::equal(1, "2"), KeyFilter::equal(0, "1")}),
            (std::vector<Strings>{{"1", "2"}}));
  EXPECT_EQ(catalog.partition_values(*table, {KeyFilter::equal(1, "20"), {.key = 0, .min = "10"}}),
            (std::vector<Strings>{{"10", "20"}, {"\xfe", "20"}}));
  EXPECT_EQ(catalog.find_partition(*table, {"1", "2"})->storage.serde_parameters.at("field.delim"),
            "\xfe");
  EXPECT_TRUE(catalog.find_partition(*table, {"1", "20"})->storage.serde_parameters.empty());
}

TEST_F(SharedHome, AReaderKeepsItsVersionThroughOverwriteRenameAndPurge) {
  first.settings.set("skep.trash.retention", "0");
  first.create("t");
  first.overwrite("t", "old");
  {
    Snapshot snapshot(second.warehouse);
    const storage::FileInfo file = snapshot.files(*second.table("t"), nullptr).at(0);
    snapshot.seal();
    first.change({"t", "u"}, [&](Transaction& transaction) {
      catalog::Table renamed = *first.table("t");
      renamed.name = "u";
      alter_table(transaction, *first.table("t"), renamed);
    });
    EXPECT_EQ(content_of(*snapshot.open(file)), "old");
    first.overwrite("u", "new");
    first.create("t");
    first.overwrite("t", "odd");
    first.change(
        {"u"}, [&](Transaction& transaction) { drop_table(transaction, first.table("u"), true); });
    EXPECT_EQ(content_of(*snapshot.open(file)), "old");
  }
  EXPECT_TRUE(local().list("file:" + home.path() + "/trash").empty());
  EXPECT_TRUE(local().list("file:" + home.path() + "/journal").empty());
}

TEST_F(SharedHome, RecoveryLeavesALiveWritersFilesAlone) {
  first.create("t");
  const std::string location = first.table("t")->storage.location;
  std::string staging;
  {
    Transaction transaction(first.warehouse, {{LockMode::Append, "default", "t"}});
    staging = transaction.staging_folder(location);
    Transaction(second.warehouse, {{LockMode::Append, "default", "t"}}).commit();
    EXPECT_TRUE(local().stat(staging));
  }
  EXPECT_FALSE(local().stat(staging));
}

TEST_F(SharedHome, WritersOfOnePlaceWaitAndOthersDoNot) {
  second.settings.set("hive.lock.sleep.between.retries", "0s");
  const Transaction holder(first.warehouse, {{LockMode::Write, "default", "t", "p=1"}});
  const auto attempt = [&](const Lock& lock) { Transaction(second.warehouse, {lock}).commit(); };
  attempt({LockMode::Write, "default", "t", "p=10"});
  attempt({LockMode::Write, "default", "u"});
  EXPECT_FAILS(attempt({LockMode::Append, "default", "t", "p=1/q=2"}), "default.t (p=1)");
  EXPECT_FAILS(attempt({LockMode::Append, "default", "t"}), "Gave up waiting");
  EXPECT_FAILS(attempt(write_lock("default")), "Gave up waiting");
}

TEST_F(SharedHome, AWaitingWriterIsNotOvertakenAndCanBeCancelled) {
  const Lock append{LockMode::Append, "default", "t"};
  const Transaction holder(first.warehouse, {append});
  auto waiter =
      std::async(std::launch::async, error_of, [&] { second.change({"t"}, [](Transaction&) {}); });
  first.await_waiters(1);
  third.settings.set("hive.lock.sleep.between.retries", "0s");
  EXPECT_FAILS(Transaction(third.warehouse, {append}), "Gave up waiting");
  second.cancelled = true;
  EXPECT_EQ(waiter.get(), "The statement was cancelled");
  Transaction(third.warehouse, {append}).commit();
}

TEST_F(SharedHome, ADeadlockOfExplicitLocksIsAnError) {
  Holder& one = first.warehouse.locks().session_holder();
  Holder& other = second.warehouse.locks().session_holder();
  one.acquire({{LockMode::Exclusive, "default", "a"}});
  other.acquire({{LockMode::Exclusive, "default", "b"}});
  auto waiter =
      std::async(std::launch::async, [&] { other.acquire({{LockMode::Shared, "default", "a"}}); });
  third.await_waiters(1);
  EXPECT_FAILS(one.acquire({{LockMode::Shared, "default", "b"}}), "Deadlock");
  one.release([](const Lock&) { return true; });
  waiter.get();
}

TEST_F(SharedHome, TheTrashIsEmptiedAfterItsRetention) {
  first.create("t");
  first.overwrite("t", "kept");
  first.overwrite("t", "expired");
  first.settings.set("skep.trash.retention", "1s");
  first.overwrite("t", "current");
  while (list_trash(second.warehouse).size() > 1)
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  list_trash(second.warehouse);
  const auto files = storage::list_data_files(local(), "file:" + home.path() + "/trash");
  ASSERT_EQ(files.size(), 2);  // The entry's description and its one file.
  EXPECT_EQ(storage::read_file(local(), files[0]), "kept");
}

}  // namespace
}  // namespace skep::warehouse
