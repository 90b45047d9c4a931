// The `Stored` tests run on SQLite or, if SKEP_TEST_JDBC_URL is set, on that server.

#include "catalog/catalog.h"

#include <gtest/gtest.h>

#include <fstream>
#include <random>
#include <thread>

#include "catalog/encoding.h"
#include "catalog/own_properties.h"
#include "catalog/partition_names.h"
#include "catalog/sql/jdbc_url.h"
#include "catalog/sql_catalog.h"
#include "catalog/sql_server.h"
#include "common/error.h"
#include "common/identity.h"
#include "storage/temporary_folder.h"
#include "unit/expect_error.h"

namespace skep::catalog {
namespace {

using Names = std::vector<std::string>;
using Tls = ServerAddress::Tls;

void in_threads(int count, const std::function<void(int)>& body) {
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (int i = 0; i < count; ++i) {
    threads.emplace_back([&, i] { EXPECT_EQ(error_of([&] { body(i); }), "no error"); });
  }
}

class Stored : public testing::Test {
 protected:
  Stored() { catalog->create_database({.name = database}); }

  static const char* server_url() { return secure_getenv("SKEP_TEST_JDBC_URL"); }

  std::unique_ptr<Catalog> open() const {
    if (!server_url()) return open_sqlite_catalog(folder.path() + "/db", {.name = "default"});
    Settings settings;
    settings.set(kConnectionUrl.name, server_url());
    return SqlServer::of(settings)->open_catalog({.name = "default"});
  }

  TablePtr create(const std::string& name, std::vector<Field> keys = {}) {
    return catalog->create_table({.database = database,
                                  .name = name,
                                  .storage = {.columns = {{"a", TypeKind::Int}},
                                              .location = "s3://" + database + "/" + name},
                                  .partition_keys = std::move(keys)});
  }

  static Partition partition(const Table& table, PartitionValues values) {
    Partition made{.values = std::move(values), .storage = table.storage};
    made.storage.location += "/" + partition_name(table, made.values);
    return made;
  }

  storage::TemporaryFolder folder;
  std::unique_ptr<Catalog> catalog = open();
  std::string database = "d" + unique_id();
};

TEST_F(Stored, ObjectsComeBackByteForByte) {
  const std::string odd("\xff\0'\\?%{}\xf0\x9f\x90\x9d ", 13);
  Table table = *create("t", {{"p", TypeKind::String}});
  table.parameters[odd] = odd + std::string(300'000, 'x');
  table.foreign["retention"] = odd;
  table.storage.foreign_types["u"] = "variant";
  catalog->alter_table(table);
  EXPECT_EQ(encode(*open()->table(database, "t")), encode(table));

  Partition added = partition(table, {"\xff'? x"});
  added.create_time = 5;
  added.foreign["f"] = odd;
  added.storage.foreign["g"] = odd;
  catalog->add_partitions(table, {&added, 1});
  EXPECT_EQ(encode(*catalog->partitions(table).at(0)), encode(added));
}

TEST_F(Stored, NamesCompareAsBytes) {
  const TablePtr table = create("t", {{"p", TypeKind::String}});
  const Names sorted{"A", "B", "a", "a ", "e", "\xc3\xa9"};
  for (const std::string& value : sorted)
    catalog->add_partitions(*table, {{partition(*table, {value})}});
  Names found;
  for (const PartitionValues& values : catalog->partition_values(*table, {}))
    found.push_back(values[0]);
  EXPECT_EQ(found, sorted);
  for (const std::string& value : sorted) {
    EXPECT_EQ(catalog->partition_values(*table, {KeyFilter::equal(0, value)}).size(), 1U);
  }
  EXPECT_FALSE(catalog->find_table(database, "T"));
  EXPECT_FALSE(catalog->find_table(database, "t "));
}

TEST_F(Stored, LongKeysAreKeptWholeOrRefused) {
  const TablePtr table = create("t", {{"p", TypeKind::String}});
  // So that it does not compress.
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  std::string stem;
  while (stem.size() < 1900) stem += static_cast<char>('a' + random() % 26);
  catalog->add_partitions(*table,
                          {{partition(*table, {stem + "a"}), partition(*table, {stem + "b"})}});
  EXPECT_EQ(catalog->partition_values(*table, {{.key = 0, .min = stem + "b"}}),
            std::vector<PartitionValues>{{stem + "b"}});
  EXPECT_FAILS(catalog->add_partitions(*table, {{partition(*table, {stem + stem})}}),
               server_url() ? "at most 2048" : "no error");
}

TEST_F(Stored, FiltersFindWhatAScanWould) {
  const TablePtr table =
      create("t", {{"d", TypeKind::Date}, {"n", TypeKind::Int}, {"s", TypeKind::String}});
  const std::vector<Names> texts{
      {"2024-01-31", "2024-02-01", "1969-12-31", "2024-2-1", std::string(kDefaultPartition)},
      {"-10", "-1", "0", "7", "007", "9", "10", "100", "x"},
      {"", "7", "a", "a/b", "a=b", "ab", "b", "\xff"}};
  std::vector<Partition> all;
  for (const std::string& d : texts[0]) {
    for (const std::string& n : texts[1]) {
      for (const std::string& s : std::span(texts[2]).subspan(1))
        all.push_back(partition(*table, {d, n, s}));
    }
  }
  catalog->add_partitions(*table, all);
  catalog->drop_partitions(*table, {{all[3].values, all[90].values}});
  catalog->alter_partition(*table, all[5].values, partition(*table, {"2024-01-31", "8", "b"}));
  const std::vector<PartitionValues> stored = catalog->partition_values(*table, {});
  ASSERT_EQ(stored.size(), all.size() - 2);

  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed)
  for (int round = 0; round < 300; ++round) {
    PartitionFilter filter;
    for (size_t key = 0; key < texts.size(); ++key) {
      const auto text = [&] { return texts[key][random() % texts[key].size()]; };
      const auto number = [&] { return key_number(text()).value_or(8); };
      const int64_t point = number();
      const KeyFilter choices[] = {
          KeyFilter::equal(key, text()),
          {.key = key, .values = Names{text(), text()}},
          {.key = key, .min = text()},
          {.key = key, .min = text(), .max = text()},
          {.key = key, .numbers = std::vector<NumberRange>{{point, point}}},
          {.key = key,
           .numbers = std::vector<NumberRange>{{.max = number()}, {number(), number()}}}};
      if (random() % 3 != 0) filter.push_back(choices[random() % (key < 2 ? 6 : 4)]);
    }
    std::vector<PartitionValues> expected = stored;
    std::erase_if(expected, [&](const PartitionValues& values) { return !passes(filter, values); });
    ASSERT_EQ(catalog->partition_values(*table, filter), expected) << "round " << round;
  }
}

TEST_F(Stored, AFailedTransactionChangesNothing) {
  const TablePtr table = create("t", {{"p", TypeKind::Int}});
  catalog->add_partitions(*table, {{partition(*table, {"1"})}});
  EXPECT_FAILS(catalog->atomically([&] {
    create("u");
    catalog->add_partitions(*table, {{partition(*table, {"2"}), partition(*table, {"1"})}});
  }),
               "Partition p=1 of");
  EXPECT_FAILS(
      catalog->add_partitions(*table, {{partition(*table, {"3"}), partition(*table, {"3"})}}),
      "already exists");
  EXPECT_EQ(catalog->tables(database).size(), 1U);
  EXPECT_EQ(catalog->partitions(*table).size(), 1U);
}

TEST_F(Stored, LocationsAreFoundByFolder) {
  const TablePtr table = create("t", {{"p", TypeKind::Int}});
  create("t2");
  catalog->add_partitions(*table, {{partition(*table, {"1"})}});
  EXPECT_EQ(catalog->location_uses(table->storage.location, false).size(), 1U);
  const auto below = catalog->location_uses(table->storage.location, true);
  ASSERT_EQ(below.size(), 2U);
  EXPECT_EQ(below[1].partition, "p=1");
}

TEST_F(Stored, GrantsFollowTheirObjects) {
  Table table = *create("t");
  const Principal role{"ROLE", database};
  catalog->create_role({.name = role.name});
  EXPECT_FAILS(catalog->create_role({.name = role.name}), "already exists");
  catalog->put_role_grant({.role = role.name, .member = {.name = "Ann"}});
  catalog->put_grant({database, "t", role, "SELECT"});
  catalog->put_grant({database, "t", role, "SELECT", true, {.name = "bob"}});
  catalog->put_grant({database, "", role, "CREATE"});
  EXPECT_FAILS(catalog->put_grant({database, "none", role, "SELECT"}), "Table not found");

  table.name = "u";
  catalog->alter_table(table);
  EXPECT_TRUE(catalog->grants_on(database, "t").empty());
  const std::vector<Grant> moved = catalog->grants_on(database, "u");
  ASSERT_EQ(moved.size(), 1U);
  EXPECT_TRUE(moved[0].grant_option);
  EXPECT_EQ(moved[0].grantor.name, "bob");

  catalog->drop_table(table);
  create("u");
  EXPECT_TRUE(catalog->grants_on(database, "u").empty());
  EXPECT_EQ(catalog->grants_to(role).size(), 1U);
  EXPECT_EQ(std::ranges::count(catalog->role_grants(), role.name, &RoleGrant::role), 1);
  catalog->drop_role(role.name);
  EXPECT_TRUE(catalog->grants_to(role).empty());
  EXPECT_EQ(std::ranges::count(catalog->role_grants(), role.name, &RoleGrant::role), 0);
}

TEST_F(Stored, FunctionsGoWithTheirDatabase) {
  const Function function{
      database, "f", "a.B", "ann", "USER", 9, {{FunctionResource::Kind::Archive, "file:/x.zip"}}};
  catalog->create_function(function);
  EXPECT_FAILS(catalog->create_function(function), "already exists");
  EXPECT_EQ(encode(catalog->functions(database).at(0)), encode(function));
  catalog->drop_database(database);
  EXPECT_FALSE(catalog->find_function(database, "f"));
}

TEST_F(Stored, ManySessionsLoseNoUpdate) {
  constexpr int kSessions = 200;
  create("t");
  in_threads(server_url() ? kSessions : kSessions / 10, [&](int) {
    const auto session = open();
    session->atomically([&] {
      Table table = *session->table(database, "t");
      table.owner += "x";
      session->alter_table(table);
    });
  });
  EXPECT_EQ(catalog->table(database, "t")->owner.size(), server_url() ? kSessions : kSessions / 10);
}

void restore_version_1(const std::string& path) {
  const auto sql = open_sqlite(path);
  std::ifstream dump(SKEP_TEST_FOLDER "/schema_1.sql");
  for (std::string line; std::getline(dump, line);) {
    if (!line.starts_with("--")) sql->execute(line, {}, {});
  }
}

TEST(Schema, Version1OpensWholeInManyProcessesAtOnce) {
  const storage::TemporaryFolder folder;
  const std::string path = folder.path() + "/db";
  restore_version_1(path);
  in_threads(8, [&](int) {
    const auto catalog = open_sqlite_catalog(path, {.name = "default"});
    EXPECT_EQ(catalog->database_names(), (Names{"default", "shop"}));
    EXPECT_EQ(catalog->database("shop").comment, "Sales");
    EXPECT_EQ(catalog->table("shop", "ids")->type, TableType::View);
    const TablePtr sales = catalog->table("shop", "sales");
    EXPECT_EQ(sales->constraints.size(), 1U);
    const auto by_region = catalog->partitions(*sales, {KeyFilter::equal(1, "a/b")});
    ASSERT_EQ(by_region.size(), 1U);
    EXPECT_EQ(by_region[0]->parameters.at("numRows"), "1");
    EXPECT_EQ(by_region[0]->storage.columns.at(1).type.name(), "array<string>");
    EXPECT_EQ(by_region[0]->storage.serde_parameters, sales->storage.serde_parameters);
    const std::vector<NumberRange> february{{key_number("2024-02-01").value_or(0)}};
    const auto by_day = catalog->partition_values(*sales, {{.key = 0, .numbers = february}});
    ASSERT_EQ(by_day, (std::vector<PartitionValues>{{"2024-02-01", "north"}}));
    EXPECT_EQ(catalog->column_statistics(*sales, by_day[0]).at(0).max, "2");
    EXPECT_TRUE(catalog->all_grants().empty());
  });
}

TEST(Schema, PartitionsOfVersion1KeepTheirOwnSerDeProperties) {
  const storage::TemporaryFolder folder;
  const std::string path = folder.path() + "/db";
  restore_version_1(path);
  {
    const auto sql = open_sqlite(path);
    Table table;
    sql->execute("SELECT document FROM skep_tables WHERE id = 1", {},
                 [&](const auto& row) { table = decode<Table>(row.bytes(0)); });
    table.storage.serde_parameters["escape.delim"] = "!";
    const std::string document = encode(table);
    const SqlConnection::Argument arguments[] = {document};
    sql->execute("UPDATE skep_tables SET document = ? WHERE id = 1", arguments, {});
  }
  const auto catalog = open_sqlite_catalog(path, {});
  const auto partitions = catalog->partitions(*catalog->table("shop", "sales"), {});
  ASSERT_EQ(partitions.size(), 2U);
  for (const PartitionPtr& partition : partitions) {
    EXPECT_TRUE(is_true(partition->storage.serde_parameters, kOwnSerDeProperties));
  }
}

TEST(Schema, ANewerOneIsRefused) {
  const storage::TemporaryFolder folder;
  const std::string path = folder.path() + "/db";
  open_sqlite_catalog(path, {.name = "default"});
  open_sqlite(path)->execute("UPDATE skep_metastore SET schema_version = 99", {}, {});
  EXPECT_FAILS(open_sqlite_catalog(path, {}), "schema version 99");
}

TEST(KeyNumber, IsOnlyForTheUsualForm) {
  EXPECT_EQ(key_number("-12"), -12);
  EXPECT_EQ(key_number("0"), 0);
  EXPECT_EQ(key_number("1969-12-31"), -1);
  for (const char* text : {"", "-0", "012", "+1", " 1", "1.0", "9223372036854775808", "2023-02-29",
                           "2024-1-011", "-024-01-01"}) {
    EXPECT_FALSE(key_number(text)) << text;
  }
}

TEST(JdbcUrl, GivesHostsCredentialsAndTls) {
  const ServerAddress address =
      parse_jdbc_url("jdbc:postgresql://a,[::1]:99/m?user=u&password=p%26%C3%A9&ssl=true&x=1");
  EXPECT_EQ(address.describe(), "PostgreSQL database m at a:5432, ::1:99");
  EXPECT_EQ(address.password, "p&\xc3\xa9");
  const std::pair<const char*, Tls> cases[] = {
      {"postgresql:m", Tls::Preferred},
      {"postgresql://h/m?ssl", Tls::VerifyHost},
      {"postgresql://h/m?ssl=true&sslmode=require", Tls::Required},
      {"mysql://h/m?useSSL=false&allowPublicKeyRetrieval=true", Tls::Disabled},
      {"mysql://h/m?useSSL=true", Tls::Required},
      {"mysql://h/m?useSSL=true&verifyServerCertificate=true", Tls::VerifyChain},
      {"mysql://h/m?sslMode=VERIFY_IDENTITY", Tls::VerifyHost},
      {"mariadb://h/m?useSsl=true", Tls::VerifyHost}};
  for (const auto& [url, tls] : cases) {
    EXPECT_EQ(parse_jdbc_url(std::string("jdbc:") + url).tls, tls) << url;
  }
}

TEST(JdbcUrl, IsRefusedWithoutShowingItsPassword) {
  const std::pair<const char*, const char*> cases[] = {
      {"oracle:thin:u/hunter2@h", "must start with"},
      {"postgresql://u:hunter2@h/m", "hosts and ports"},
      {"postgresql://h/m;password=hunter2", "names no database"},
      {"postgresql://h/m?sslmode=hunter2", "names no TLS mode"},
      {"mysql://h/m?trustCertificateKeyStorePassword=hunter2", "trustCertificateKeyStorePassword"}};
  for (const auto& [url, reason] : cases) {
    const std::string error = error_of([&] { parse_jdbc_url(std::string("jdbc:") + url); });
    EXPECT_PRED_FORMAT2(testing::IsSubstring, reason, error);
    EXPECT_PRED_FORMAT2(testing::IsNotSubstring, "hunter2", error);
  }
}

}  // namespace
}  // namespace skep::catalog
