#include <gtest/gtest.h>

#include "driver/instance.h"
#include "driver/session.h"
#include "storage/temporary_folder.h"

namespace skep::driver {
namespace {

/// The first column, a line for each row.
std::string run(Session& session, const std::string& statement) {
  const Result result = session.execute(statement);
  std::string text;
  while (const std::optional<Batch> batch = result.rows ? result.rows->next() : std::nullopt) {
    for (size_t row = 0; row < batch->rows; ++row) {
      text += batch->columns[0].value(row).as_bytes() + "\n";
    }
  }
  return text;
}

/// Without the time of its making, which moves on.
std::string timeless(std::string text) {
  const size_t at = text.find("'transient_lastDdlTime'");
  return at == std::string::npos ? text : text.erase(at, text.find('\n', at) - at);
}

TEST(ShowCreate, MakesTheSameObjectAgain) {
  const std::pair<std::string, std::string> objects[] = {
      {"TABLE",
       R"((`a b` INT NOT NULL DEFAULT -1 COMMENT 'it\'s\n\\;', s STRUCT<`select`:MAP<INT,CHAR(2)>>,
          u UNIONTYPE<INT,DECIMAL(5,2)>, CHECK (`a b` < 9), UNIQUE (`a b`) DISABLE RELY,
          FOREIGN KEY (`a b`) REFERENCES parent (id) DISABLE) COMMENT '表'
          PARTITIONED BY (`date` DATE COMMENT 'p') CLUSTERED BY (`a b`) SORTED BY (`a b` DESC) INTO 3 BUCKETS
          SKEWED BY (`a b`) ON (1, 2) STORED AS DIRECTORIES
          ROW FORMAT DELIMITED FIELDS TERMINATED BY '\001' ESCAPED BY '\\' NULL DEFINED AS ''
          STORED AS SEQUENCEFILE TBLPROPERTIES ('k\''='"v"'))"},
      {"TABLE", "(a INT) STORED AS ORC TBLPROPERTIES ('EXTERNAL'='TRUE')"},
      {"TABLE", "(a INT) STORED AS ORC TBLPROPERTIES ('transactional'='true')"},
      {"VIEW", "(n COMMENT 'c', k) COMMENT 'v' PARTITIONED ON (k) AS SELECT id + 1, * FROM parent"},
      {"MATERIALIZED VIEW",
       "DISABLE REWRITE CLUSTERED ON (id) STORED AS TEXTFILE AS SELECT * FROM parent"},
  };
  const storage::TemporaryFolder home;
  Instance instance(home.path());
  Session session(instance, {}, "someone", [](const std::string&) {});
  run(session, "CREATE TABLE parent (id INT PRIMARY KEY DISABLE)");
  for (const auto& [kind, definition] : objects) {
    run(session, fmt::format("CREATE {} x {}", kind, definition));
    const std::string shown = run(session, "SHOW CREATE TABLE x");
    const std::string columns = run(session, "DESCRIBE x");
    run(session, fmt::format("DROP {} x", kind));
    run(session, shown);
    EXPECT_EQ(timeless(run(session, "SHOW CREATE TABLE x")), timeless(shown));
    EXPECT_EQ(run(session, "DESCRIBE x"), columns);
    run(session, fmt::format("DROP {} x", kind));
  }
}

}  // namespace
}  // namespace skep::driver
