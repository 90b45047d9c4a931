#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <random>

#include "common/error.h"
#include "formats/io/padded_bytes.h"
#include "formats/io/vector_targets.h"
#include "types/text.h"
#include "unit/expect_error.h"
#include "unit/formats/support.h"

// After the choice of targets.
#include <hwy/targets.h>

namespace skep::formats::testing {
namespace {

/// Rows as the CLI prints them, with | between the columns.
std::vector<std::string> show(const Table& table, const Rows& rows) {
  std::vector<std::string> lines;
  for (const Row& row : rows) {
    std::vector<std::string> cells;
    cells.reserve(row.size());
    for (size_t i = 0; i < row.size(); ++i) {
      cells.push_back(value_to_text(row[i], table.columns()[i].type));
    }
    lines.push_back(fmt::to_string(fmt::join(cells, "|")));
  }
  return lines;
}

void expect_at_every_split_size(const Table& table, const std::string& text,
                                const std::vector<std::string>& lines) {
  for (uint64_t size = 1; size <= 64; ++size) {
    ASSERT_EQ(show(table, table.read(text, size)), lines) << "splits of " << size << " bytes";
  }
  EXPECT_EQ(show(table, table.read(text)), lines);
}

TEST(TextSplits, EveryKindOfLineEnd) {
  const Table table("a:int,b:string", {.properties = {{"field.delim", ","}}});
  expect_at_every_split_size(table,
                             "\xEF\xBB\xBF"
                             "1,a\r\n2,b\r3\n\n\r\n\r4,\\N,extra\n5," +
                                 std::string(150, 'x') + "\r\n6,",
                             {"1|a", "2|b", "3|NULL", "NULL|NULL", "NULL|NULL", "NULL|NULL",
                              "4|NULL", "5|" + std::string(150, 'x'), "6|"});
  expect_at_every_split_size(table, "\n", {"NULL|NULL"});
  expect_at_every_split_size(table, "\xEF\xBB\xBF", {});
}

TEST(TextSplits, HeadersAndFooters) {
  const Table table("a:string", {.properties = {{"skip.header.line.count", "2"},
                                                {"skip.footer.line.count", "3"}}});
  expect_at_every_split_size(table, "\nhead\r\none\ntwo\r\nthree\nf1\n\nf3\n",
                             {"one", "two", "three"});
  expect_at_every_split_size(table, "h1\nh2\nonly\nf1\nf2\nf3", {"only"});
  expect_at_every_split_size(table, "h1\nh2\nf2\nf3", {});
}

TEST(TextSplits, CustomLineEnds) {
  const auto ending_with = [](const std::string& end) {
    return Table("a:string", {.properties = {{"textinputformat.record.delimiter", end}}});
  };
  expect_at_every_split_size(ending_with("<br>"), "<br>a\n<b<br>c<br><br>d<",
                             {"", "a\n<b", "c", "", "d<"});
  expect_at_every_split_size(ending_with("||"), "a|||b||||c", {"a", "|b", "", "c"});
}

// Lines and fields that cross the reader's buffers, against the simplest possible reading.
TEST(TextSplits, LargeRaggedFiles) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  const Table table("a:string,b:string,c:string", {.properties = {{"field.delim", ","}}});
  for (const size_t longest : {2, 40, 3000, 900'000}) {
    std::string text;
    Rows expected;
    while (text.size() < 60'000 + longest * 4) {
      Row& row = expected.emplace_back(3);
      const size_t fields = random() % 5 + 1;
      for (size_t i = 0; i < fields; ++i) {
        const std::string field(random() % longest + 1, static_cast<char>('a' + random() % 26));
        text += (i > 0 ? "," : "") + field;
        if (i < 3) row[i] = Value::of_bytes(field);
      }
      text += std::array{"\n", "\r\n", "\r"}[random() % 3];
    }
    for (const uint64_t size : {uint64_t{20'479}, uint64_t{1} << 30}) {
      ASSERT_TRUE(table.read(text, size) == expected) << longest << " " << size;
    }
  }
}

TEST(TextSplits, Bzip2BlocksAndStreams) {
  const Table table("a:bigint,b:string", {.settings = compressed_with("BZip2Codec")});
  Rows rows;
  for (int i = 0; i < 15'000; ++i) {
    rows.push_back({Value::of_integer(i),
                    Value::of_bytes(fmt::format("{0}{0}{0}{0}", fmt::format("{:b}", i * 79190)))});
  }
  const std::string stream = table.write(rows);
  const std::string streams = table.write({}) + stream + table.write({rows[0]});
  EXPECT_TRUE(table.read(stream, stream.size() / 5) == rows);
  rows.push_back(rows[0]);
  EXPECT_TRUE(table.read(streams, 4099) == rows);
  EXPECT_THROW(table.read(stream.substr(0, stream.size() - 20), 4099), Error);
  expect_at_every_split_size(table,
                             table.write({}) + table.write({{Value::of_integer(1), {}}}) +
                                 table.write({{Value::of_integer(2), {}}}),
                             {"1|NULL", "2|NULL"});
}

TEST(Text, ReadsAPipeOnceInOrder) {
  class Pipe final : public MemoryInput {
   public:
    using MemoryInput::MemoryInput;
    uint64_t size() const override { return UINT64_MAX; }
    size_t read(uint64_t offset, std::span<char> buffer) const override {
      EXPECT_EQ(offset, position_);
      const size_t count = MemoryInput::read(offset, buffer);
      position_ += count;
      return count;
    }

   private:
    mutable uint64_t position_ = 0;
  };
  std::string text;
  for (int i = 0; i < 20'000; ++i) text += fmt::format("{}\n", i);
  Rows rows;
  Table("a:int").read({std::make_shared<Pipe>("script", text)}, rows);
  ASSERT_EQ(rows.size(), 20'000);
  EXPECT_EQ(rows.back()[0].as_int64(), 19'999);
}

TEST(Text, ConvertsOnlySelectedRowsAndReportsBadFields) {
  const Table table("a:int,b:int");
  std::vector<std::string> bad;
  const auto reader =
      table.format().open({.file = table.file("1\1x\n2\1y\n3\1\n4\1"
                                              "40\n"),
                           .columns = {1},
                           .on_unparsed = [&](size_t column, std::string_view text) {
                             bad.push_back(fmt::format("{}:{}", column, text));
                           }});
  ASSERT_EQ(reader->next_batch(), 4);
  ColumnBuffer column(TypeKind::Int);
  const uint32_t selected[] = {1, 2, 3};
  reader->read(1, {selected, 3}, column);
  EXPECT_EQ(bad, std::vector<std::string>{"1:y"});
  EXPECT_TRUE(column.view().is_null(2));
  EXPECT_EQ(column.view().get<int32_t>(3), 40);
  EXPECT_EQ(reader->block_offset(2), 8);
}

// With each set of vector instructions that this processor has.
TEST(Text, VectorParsersAgreeWithTheGeneralOnes) {
  std::mt19937 random(2);  // NOLINT(bugprone-random-generator-seed)
  constexpr std::string_view kBytes = "01234567890123456789012345678900999..--+e /:\x80\xBA";
  const Table table(
      "a:smallint,b:bigint,c:double,d:decimal(5,2),e:decimal(18,9),f:decimal(38,20),g:date,h:"
      "string");
  std::string text;
  Rows expected(6000);
  for (Row& row : expected) {
    std::string field(random() % 19, '\0');
    for (char& byte : field) byte = kBytes[random() % kBytes.size()];
    if (random() % 3 == 0) {
      field = fmt::format("{:04}-{:02}-{:02}", random() % 10'000, random() % 14, random() % 33);
      if (random() % 4 == 0) field[random() % 10] = kBytes[random() % kBytes.size()];
    }
    for (const Field& column : table.columns()) {
      const bool too_short = column.type.is(TypeKind::Date) && field.size() < 8;
      row.push_back(too_short ? Value() : value_from_text(field, column.type));
      text += field + (row.size() < table.columns().size() ? '\1' : '\n');
    }
  }
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    const Rows rows = table.read(text);
    ASSERT_EQ(rows.size(), expected.size());
    for (size_t i = 0; i < rows.size(); ++i) {
      ASSERT_TRUE(rows[i] == expected[i])
          << hwy::TargetName(target) << " " << rows[i][7].as_bytes();
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(Json, ReadsEveryValidLineAndGivesNoMalformedValue) {
  const std::vector<std::string> valid = {"{", R"("a")", ":",    "[", "[",      "1", ",", R"("a")",
                                          "]", ",",      "[",    "{", R"("a")", ":", "[", "]",
                                          "}", ",",      "null", "]", "]",      "}"};
  const Table as_text("a:string", {"jsonfile"});
  const Table as_lists("a:array<array<string>>", {"jsonfile"});
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (int round = 0; round < 3000; ++round) {
    std::vector<std::string> tokens = valid;
    for (size_t edits = random() % 4; edits > 0; --edits) {
      const auto at = tokens.begin() + 1 + random() % (tokens.size() - 1);
      random() % 2 == 0 ? tokens.erase(at) : tokens.insert(at, valid[random() % valid.size()]);
    }
    const std::string line = fmt::to_string(fmt::join(tokens, " "));
    const bool is_valid = nlohmann::json::accept(line);
    try {
      const Value text = as_text.read(line).at(0).at(0);
      if (text.is_null() || text.as_bytes().find_first_of("[{") != 0) continue;
      ASSERT_TRUE(nlohmann::json::accept(text.as_bytes())) << line;
    } catch (const Error& error) {
      ASSERT_FALSE(is_valid) << line << ": " << error.what();
    }
    const std::string message = error_of([&] { as_lists.read(line); });
    ASSERT_FALSE(is_valid && message.find("malformed") != std::string::npos) << line;
  }
}

TEST(Text, StringsLieInColumnsAsTheEngineExpects) {
  const ByteBuffer memory("abcdefghijklmnopqrstuvwxyz");
  for (size_t size = 0; size < 20; ++size) {
    using Words = std::array<uint64_t, 2>;
    const std::string_view text(memory.data(), size);
    EXPECT_EQ(std::bit_cast<Words>(padded_bytes(text)), std::bit_cast<Words>(Bytes(text)));
  }
}

}  // namespace
}  // namespace skep::formats::testing
