#include "common/secrets.h"

#include <gtest/gtest.h>

#include <random>

namespace skep {
namespace {

TEST(Secrets, AreHiddenInEachForm) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"SET fs.s3a.secret.key=a b;c", "SET fs.s3a.secret.key=***"},
      {"-- first\nset hivevar:db_password = it's", "-- first\nset hivevar:db_password = ***"},
      {R"(TBLPROPERTIES ('a'='b', "api.token" = 'x\'y'))",
       R"(TBLPROPERTIES ('a'='b', "api.token" = '***'))"},
      {"UPDATE t SET token=1 WHERE a=2", "UPDATE t SET token=*** WHERE a=2"},
      {"jdbc:mysql://h:3306/db?user=a@b&password=p&ssl=1",
       "jdbc:mysql://h:3306/db?user=a@b&password=***&ssl=1"},
      {"LOCATION 's3a://id:a/b+c@bucket/x@y'", "LOCATION 's3a://id:***@bucket/x@y'"},
      {"hdfs://host:8020/a@b", "hdfs://host:8020/a@b"},
      {"SELECT AES_DECRYPT(aes_encrypt(a, ')'), 'k'), b", "SELECT AES_DECRYPT(***), b"},
      {"SELECT password, token FROM t WHERE a = 'secret'",
       "SELECT password, token FROM t WHERE a = 'secret'"},
  };
  for (const auto& [text, hidden] : cases) EXPECT_EQ(hide_secrets(text), hidden);
}

TEST(Secrets, KnownValuesAreHiddenAnywhereUnlessShort) {
  const Properties values{{"a.password", "hive"},
                          {"b.password", "correct-horse"},
                          {"url", "x://me:battery-staple@host"},
                          {"plain", "ordinary-value"}};
  EXPECT_EQ(hide_secrets("hive correct-horse battery-staple ordinary-value", values),
            "hive *** *** ordinary-value");
}

TEST(Secrets, CutOffFormsAreSafeToScan) {
  const std::vector<std::string_view> pieces =
      split("set| |token|=|'|\"|\\|://|:|@|/|aes_encrypt|(|)|\n|;|1|\xff", '|');
  std::mt19937 random(6);  // NOLINT(bugprone-random-generator-seed)
  for (int round = 0; round < 20000; ++round) {
    std::string text = "('password'='hunter2') ";
    for (size_t count = random() % 12; count > 0; --count) text += pieces[random() % pieces.size()];
    ASSERT_TRUE(hide_secrets(text).starts_with("('password'='***') ")) << text;
  }
}

}  // namespace
}  // namespace skep
