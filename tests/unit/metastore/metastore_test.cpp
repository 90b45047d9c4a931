#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <random>

#include "catalog/hive/conversions.h"
#include "catalog/hive/filter.h"
#include "common/error.h"

namespace skep::catalog::hive {
namespace {

const std::vector<Field> kKeys{
    {"n", TypeKind::Int}, {"date", TypeKind::Date}, {"s", TypeKind::String}};

bool passes(std::string_view text, const PartitionValues& values) {
  const Filter filter(text, kKeys);
  return filter.matches(values) &&
         std::ranges::all_of(filter.narrowing(),
                             [&](const KeyFilter& key) { return key.matches(values[key.key]); });
}

std::string complaint(std::string_view text) {
  try {
    Filter(text, kKeys).narrowing();
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

TEST(Filter, ReadsWhatClientsWrite) {
  const PartitionValues row{"010", "2020-2-1", "a(b_c"};
  for (const char* text :
       {"", "n > 9", "9 < N", "n == '10'", "`n` between -1 and 10", "n not between 1 and 9",
        "(n) in (1, 10)", "n not in (1, 2)", "date = 2020-02-01", "date > DATE '2020-01-31'",
        "(struct(n, s)) in (const struct(1, 'x'), struct(10, 'a(b_c'))", "s like \"a(.*\"",
        "s like '%\\_c'", "n = 1 and n = 2 or s > 'a'", "n <> '__HIVE_DEFAULT_PARTITION__'"}) {
    EXPECT_TRUE(passes(text, row)) << text;
  }
  for (const char* text : {"n < 9", "n = 1 and (n = 2 or s > 'a')", "s like 'a'", "s like 'a\\_%'",
                           "(struct(n, s)) not in (struct(10, 'a(b_c'))"}) {
    EXPECT_FALSE(passes(text, row)) << text;
  }
}

TEST(Filter, TakesTheDefaultPartitionAsNull) {
  const PartitionValues row(3, std::string(kDefaultPartition));
  EXPECT_FALSE(passes("n != 1 or date < 9999-01-01", row));
  EXPECT_TRUE(passes("n = '__HIVE_DEFAULT_PARTITION__' and s != 'x'", row));
}

TEST(Filter, SaysWhatIsWrongAndWhere) {
  EXPECT_EQ(complaint("n = 1 and"),
            "The filter is wrong at character 10: expected a partition key");
  for (const std::string text : {"n = 'x'", "n = '1.5'", "s = 1", "date = 2020-02-30", "s = 'a",
                                 "n = 99999999999999999999", "n = 1 n", "(n = 1", "`n = 1"}) {
    EXPECT_NE(complaint(text), "") << text;
  }
  EXPECT_TRUE(complaint(std::string(1'000'000, '(')).ends_with("more than 1000 deep"));
}

/// A random condition, and its truth for n = `n` and s = `s`.
std::pair<std::string, bool> random_condition(std::mt19937& random, int depth, int n, char s) {
  if (depth > 0 && random() % 3 != 0) {
    const auto [left, left_holds] = random_condition(random, depth - 1, n, s);
    const auto [right, right_holds] = random_condition(random, depth - 1, n, s);
    if (random() % 2 == 0)
      return {fmt::format("({} or {})", left, right), left_holds || right_holds};
    return {fmt::format("{} and {}", left, right), left_holds && right_holds};
  }
  const bool on_text = random() % 2 == 0;
  const int key = on_text ? s : n;
  const int value = static_cast<int>(random() % 4) + (on_text ? 'a' : 8);
  const std::pair<const char*, bool> tests[] = {{"=", key == value}, {"!=", key != value},
                                                {"<", key < value},  {"<=", key <= value},
                                                {">", key > value},  {">=", key >= value}};
  const auto [symbol, holds] = tests[random() % std::size(tests)];
  return {
      on_text ? fmt::format("s {} '{:c}'", symbol, value) : fmt::format("n {} {}", symbol, value),
      holds};
}

TEST(Filter, AgreesWithRandomConditionsAndSurvivesTheirPieces) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (int round = 0; round < 3000; ++round) {
    const int n = static_cast<int>(random() % 4) + 8;
    const auto s = static_cast<char>('a' + random() % 4);
    auto [text, holds] = random_condition(random, 4, n, s);
    ASSERT_EQ(passes(text, {std::to_string(n), "2020-01-01", {s}}), holds) << text;
    text.erase(random() % text.size(), random() % 4);
    const std::string error = complaint(text);
    ASSERT_TRUE(error.empty() || error.starts_with("The filter is wrong at")) << text;
  }
}

TEST(Conversions, KeepWhatOnlyOtherToolsUse) {
  idl::StorageDescriptor sent;
  sent.columns.resize(1);
  sent.columns[0].name = "shape";
  sent.columns[0].type = "array<geometry>";
  sent.skew.locations[{"a", "", "b"}] = "file:/skewed";
  sent.parameters["k"] = "v";
  sent.serde.__set_kind(2);
  const idl::StorageDescriptor back = to_wire(from_wire(sent));
  EXPECT_EQ(back.columns.at(0).type, "array<geometry>");
  EXPECT_EQ(back.skew.locations, sent.skew.locations);
  EXPECT_EQ(back.parameters, sent.parameters);
  EXPECT_EQ(back.serde.kind, 2);
}

TEST(Conversions, KeepBoundsOfEveryType) {
  const std::string most(37, '9');
  const std::tuple<Type, std::string, std::string> cases[] = {
      {TypeKind::BigInt, "-9223372036854775808", "9223372036854775807"},
      {TypeKind::Double, "-1.0E-300", "2.5"},
      {Type::decimal(5, 2), "-1.29", "1.28"},
      {Type::decimal(38, 1), "-" + most + ".9", most + ".9"},
      {TypeKind::Date, "0001-01-01", "9999-12-31"},
      {TypeKind::Timestamp, "1969-12-31 23:59:59", "2020-01-02 03:04:05"}};
  for (const auto& [type, min, max] : cases) {
    const Table table{.storage = {.columns = {{"c", type}}}};
    const ColumnStatistics back =
        from_wire(to_wire(table, {.column = "c", .min = min, .max = max, .nulls = 3})
                      .value_or(idl::ColumnStatisticsObj()));
    EXPECT_EQ(back.min, min);
    EXPECT_EQ(back.max, max);
    EXPECT_EQ(back.nulls, 3);
    EXPECT_EQ(back.distinct, std::nullopt);
  }
}

TEST(Conversions, GatherTheRowsOfConstraints) {
  const Table table{.constraints = {{.kind = ConstraintKind::Unique, .columns = {"b", "a"}},
                                    {.kind = ConstraintKind::Unique, .columns = {"c"}},
                                    {.kind = ConstraintKind::Check, .expression = "a > b"}}};
  const std::vector<Constraint> back = from_wire(constraints_to_wire(table));
  ASSERT_EQ(back.size(), table.constraints.size());
  for (size_t i = 0; i < back.size(); ++i) {
    EXPECT_EQ(back[i].columns, table.constraints[i].columns);
    EXPECT_EQ(back[i].expression, table.constraints[i].expression);
  }
}

}  // namespace
}  // namespace skep::catalog::hive
