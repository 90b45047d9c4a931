#include <gtest/gtest.h>

#include <numeric>
#include <random>

#include "common/error.h"
#include "formats/orc/orc_format.h"
#include "types/text.h"
#include "unit/expect_error.h"
#include "unit/formats/support.h"

namespace skep::formats::testing {
namespace {

constexpr std::string_view kPrimitives =
    "a:boolean,b:tinyint,c:smallint,d:int,e:bigint,f:float,g:double,h:decimal(9,2),"
    "i:decimal(18,7),j:decimal(38,10),k:string,l:char(5),m:varchar(9),n:binary,o:date,p:timestamp";
constexpr std::string_view kNested =
    "a:array<int>,b:map<string,array<decimal(5,1)>>,"
    "c:struct<x:string,y:struct<z:boolean>,w:array<array<timestamp>>>,"
    "d:array<struct<s:string,m:map<int,double>>>";

// Goes through stretches of repeats, steps, few values, outliers and noise, with and without NULLs,
// so that writers use every kind of run.
class Generator {
 public:
  explicit Generator(uint64_t seed) : random_(seed) {}

  std::vector<Row> rows(const std::vector<Field>& columns, size_t count) {
    std::vector<Row> result(count);
    for (const Field& column : columns) {
      for (Row& row : result) row.push_back(value(column.type));
    }
    return result;
  }

  uint64_t below(uint64_t limit) { return random_() % limit; }

 private:
  int64_t number() {
    if (stretch_-- == 0) {
      stretch_ = below(below(3) == 0 ? 5000 : 200);
      style_ = below(6);
      bits_ = 1 + below(63);
      null_percent_ = std::array{0, 0, 0, 3, 50, 100}[below(6)];
    }
    const auto noise = static_cast<int64_t>(random_() >> (64 - bits_));
    const std::array<int64_t, 6> choices = {last_,
                                            last_ / 2 + 3,
                                            last_ % 1'000'000 - noise % 100,
                                            noise % 5,
                                            below(40) == 0 ? noise : noise % 64 - 9,
                                            below(2) == 0 ? noise : -noise};
    return last_ = choices[style_];
  }

  Value value(const Type& type, bool nullable = true) {
    const int64_t seed = number();
    if (nullable && std::cmp_less(below(100), null_percent_)) return {};
    const auto days = static_cast<int32_t>(seed % 700'000);
    const bool is_skipped_day = days >= kFirstGregorianDay - 10 && days < kFirstGregorianDay;
    std::vector<Value> items;
    switch (type.kind()) {
      case TypeKind::Boolean:
        return Value::of_bool(seed & 1);
      case TypeKind::Float:
      case TypeKind::Double:
        return Value::of_double(seed % 97 == 96 ? NAN : static_cast<float>(seed) / 8);
      case TypeKind::Decimal:
        return Value::of_integer(Int128{seed} * (seed % 3 == 0 ? seed : 10) %
                                 kPowersOfTen[type.precision()]);
      case TypeKind::Date:
        return Value::of_integer(is_skipped_day ? 0 : days);
      case TypeKind::Timestamp: {
        // ORC cannot store a fraction in the last second of 1969.
        const Int128 day = timestamp_from_days(is_skipped_day || days == -1 ? 0 : days);
        return Value::of_integer(day + floor_mod(seed, kNanosPerDay));
      }
      case TypeKind::Array:
        for (size_t i = below(4); i > 0; --i) items.push_back(value(type.element()));
        return Value::of_items(std::move(items));
      case TypeKind::Map:
        for (size_t i = below(3); i > 0; --i) {
          items.push_back(Value::of_items({value(type.key(), false), value(type.value())}));
        }
        return Value::of_items(std::move(items));
      case TypeKind::Struct:
        for (const Field& field : type.fields()) items.push_back(value(field.type));
        return Value::of_items(std::move(items));
      case TypeKind::Union: {
        const size_t tag = below(type.fields().size());
        items.resize(type.children().size());
        items[0] = Value::of_integer(tag);
        items[tag + 1] = value(type.fields()[tag].type);
        return Value::of_items(std::move(items));
      }
      default:
        if (type.is_integer()) {
          const size_t unused = 64 - 8 * slot_size(type.storage());
          return Value::of_integer(seed << unused >> unused);
        }
        const std::string text = seed % 11 == 0 ? "" : fmt::format("é{}", seed);
        return Value::of_bytes(std::string(fit_text(text, type)));
    }
  }

  std::mt19937_64 random_;
  uint64_t stretch_ = 0;
  uint64_t style_ = 0;
  uint64_t bits_ = 1;
  int null_percent_ = 0;
  int64_t last_ = 0;
};

std::unique_ptr<BatchReader> open(const Table& table, const std::string& bytes,
                                  ReadRequest request = {}) {
  request.file = table.file(bytes);
  request.columns.resize(table.columns().size());
  std::iota(request.columns.begin(), request.columns.end(), 0);
  return table.format().open(std::move(request));
}

// Decodes every column, and returns the number of rows.
size_t scan(const Table& table, const std::string& bytes, ReadRequest request = {}) {
  const auto reader = open(table, bytes, std::move(request));
  size_t rows = 0;
  for (size_t count = 0; (count = reader->next_batch()) > 0; rows += count) {
    for (size_t i = 0; i < table.columns().size(); ++i) {
      ColumnBuffer buffer(reader->stored_type(i).value_or(table.columns()[i].type));
      reader->read(i, {nullptr, count}, buffer);
    }
  }
  return rows;
}

// Reads in three splits, leaving out columns and rows at random, as a scan with filters does.
void expect_same_rows(const Table& table, const std::string& bytes, const std::vector<Row>& rows,
                      Generator& random) {
  const uint64_t cut = random.below(bytes.size());
  const std::array<uint64_t, 4> cuts = {0, cut / 2, cut, bytes.size()};
  size_t first = 0;
  for (size_t split = 0; split + 1 < cuts.size(); ++split) {
    const auto reader = open(table, bytes, {.begin = cuts[split], .end = cuts[split + 1]});
    for (size_t count = 0; (count = reader->next_batch()) > 0; first += count) {
      ASSERT_EQ(reader->block_offset(0), static_cast<int64_t>(first));
      for (size_t i = 0; i < table.columns().size(); ++i) {
        if (random.below(3) == 0) continue;
        std::vector<uint32_t> picked;
        const uint64_t one_in = random.below(2) == 0 ? 1 : 9;
        for (uint32_t row = 0; row < count; ++row) {
          if (random.below(one_in) == 0) picked.push_back(row);
        }
        ColumnBuffer buffer(table.columns()[i].type);
        reader->read(i, {picked.data(), picked.size()}, buffer);
        const ColumnView view = buffer.view();
        for (const uint32_t row : picked) {
          ASSERT_TRUE(view.value(row) == rows[first + row][i])
              << "row " << first + row << " of " << view.type->name() << ": "
              << value_to_text(view.value(row), *view.type) << " is not "
              << value_to_text(rows[first + row][i], *view.type);
        }
      }
    }
  }
  EXPECT_EQ(first, rows.size());
}

void expect_round_trips(std::string_view format, std::string_view row_type,
                        std::span<const Properties> variants) {
  uint64_t seed = 0;
  for (const Properties& properties : variants) {
    SCOPED_TRACE(fmt::format("{} with {}", row_type, properties));
    const Table table(row_type, {format, {}, properties});
    Generator random(++seed);
    const auto rows = random.rows(table.columns(), 7000);
    expect_same_rows(table, table.write(rows), rows, random);
  }
}

const Properties kOrcVariants[] = {
    {},
    {{"orc.compress", "none"},
     {"orc.row.index.stride", "1000"},
     {"orc.proleptic.gregorian", "true"}},
    {{"orc.compress", "snappy"}, {"orc.write.format", "0.11"}, {"orc.row.index.stride", "333"}},
    {{"orc.compress", "lz4"}, {"orc.stripe.size", "1"}, {"orc.create.index", "false"}},
    {{"orc.compress", "zstd"},
     {"orc.compress.size", "4096"},
     {"orc.row.index.stride", "1001"},
     {"orc.dictionary.key.threshold", "0"},
     {"orc.compression.strategy", "compression"}}};

const Properties kParquetVariants[] = {
    {},
    {{"parquet.compression", "snappy"}, {"parquet.page.size", "100"}},
    {{"parquet.compression", "gzip"}, {"parquet.block.size", "1"}},
    {{"parquet.compression", "lz4"}, {"hive.parquet.date.proleptic.gregorian", "true"}},
    {{"parquet.compression", "zstd"},
     {"parquet.page.size", "100"},
     {"parquet.writer.version", "v2"},
     {"parquet.enable.dictionary", "false"}}};

TEST(Orc, RoundTripsEveryType) {
  expect_round_trips("orc", kPrimitives, kOrcVariants);
  expect_round_trips("orc", kNested, kOrcVariants);
  expect_round_trips("orc", "u:uniontype<int,string,array<date>>,s:struct<u:uniontype<double>>",
                     kOrcVariants);
}

TEST(Parquet, RoundTripsEveryType) {
  expect_round_trips("parquet", kPrimitives, kParquetVariants);
  expect_round_trips("parquet", kNested, kParquetVariants);
}

TEST(Parquet, SplitsALargeRowGroupWhoseDictionaryOverflows) {
  const Table table("s:string", {"parquet"});
  std::vector<Row> rows;
  rows.reserve(400'000);
  for (int i = 0; i < 400'000; ++i) {
    rows.push_back({i % 1000 == 7 ? Value() : Value::of_bytes(fmt::format("{:020}", i / 4))});
  }
  const std::string bytes = table.write(rows);
  Generator random(1);
  expect_same_rows(table, bytes, rows, random);
  const size_t in_first_third = scan(table, bytes, {.end = bytes.size() / 3});
  EXPECT_GT(in_first_third, 0U);
  EXPECT_LT(in_first_third, rows.size());
}

TEST(Parquet, RefusesAnUnknownEncodingByItsNumber) {
  const Table table("a:int", {"parquet", {}, {{"parquet.enable.dictionary", "false"}}});
  std::string bytes = table.write({{Value::of_integer(7)}});
  // A data page's header, in Thrift's compact form: one value, PLAIN, and levels as runs.
  const size_t details = bytes.find("\x15\x02\x15\x00\x15\x06\x15\x06", 0, 8);
  ASSERT_NE(details, std::string::npos);
  for (const int encoding : {1, 10, 63}) {
    bytes[details + 3] = static_cast<char>(2 * encoding);
    const std::string message = error_of([&] { scan(table, bytes); });
    EXPECT_NE(message.find(fmt::format("encoding numbered {} ", encoding)), std::string::npos)
        << message;
  }
}

TEST(Parquet, ReadsAColumnOfNoTypeAsAnyType) {
  std::string bytes = Table("a:tinyint", {"parquet"}).write({{Value()}, {Value()}});
  // In Thrift's compact form, the logical type INTEGER of 8 bits. UNKNOWN has the next number.
  const size_t logical_type = bytes.find("\xac\x13\x08");
  ASSERT_NE(logical_type, std::string::npos);
  EXPECT_NE(error_of([&] { scan(Table("a:timestamp", {"parquet"}), bytes); }), "");
  bytes[logical_type] = '\xbc';
  for (const char* columns : {"a:timestamp", "a:array<string>", "a:struct<x:int>", "a:string"}) {
    EXPECT_EQ(scan(Table(columns, {"parquet"}), bytes), 2U) << columns;
  }
}

// No stream of values is read, so none runs out to show that the lengths are false.
TEST(Orc, CapsListsWhoseElementsHaveNoFieldInTheFile) {
  const TableOptions options{.stored_as = "orc", .properties = {{"orc.compress", "NONE"}}};
  const Row row = {Value::of_items(std::vector<Value>(1 << 14))};
  std::string bytes = Table("a:array<struct<old:int>>", options).write(Rows(40, row));
  const Table renamed("a:array<struct<new:int>>", options);
  EXPECT_EQ(scan(renamed, bytes), 40U);

  // A run of 40 equal lengths, whose value has seven bits in each of three bytes.
  const size_t lengths = bytes.find("\xc0\x27\x80\x80\x01");
  ASSERT_NE(lengths, std::string::npos);
  bytes[lengths + 4] = '\x7f';
  const std::string message = error_of([&] { scan(renamed, bytes); });
  EXPECT_NE(message.find(fmt::format("its lists claim {} elements", 40 * (0x7f << 14))),
            std::string::npos)
      << message;
}

TEST(Orc, KeepsMetadata) {
  std::string bytes;
  const Table table("a:int", {.stored_as = "orc", .properties = {{"orc.compress", "NONE"}}});
  const auto writer = table.format().create(std::make_unique<MemoryOutput>("file:/f", bytes));
  dynamic_cast<OrcWriter&>(*writer).add_metadata("key", "value");
  writer->close();
  EXPECT_NE(bytes.find("\x0a\x03key\x12\x05value"), std::string::npos);  // As Protocol Buffers.
}

class Both : public ::testing::TestWithParam<const char*> {
 protected:
  static Properties small_groups() {
    return {{"orc.row.index.stride", "1000"},
            {"orc.bloom.filter.columns", "*"},
            {"parquet.block.size", "1"},
            {"parquet.bloom.filter.enabled", "true"}};
  }
};

INSTANTIATE_TEST_SUITE_P(Formats, Both, ::testing::Values("orc", "parquet"));

TEST_P(Both, TellsAFilesColumns) {
  const Table table(kNested, {GetParam()});
  EXPECT_EQ(Type::structure(file_columns(table.file(table.write({})), {})),
            Type::structure(table.columns()));
}

TEST_P(Both, FiltersNeverDropAMatchingRow) {
  const Table table(kPrimitives, {GetParam(), {}, small_groups()});
  Generator random(7);
  const auto rows = random.rows(table.columns(), 9000);
  const std::string bytes = table.write(rows);
  for (int round = 0; round < 400; ++round) {
    const size_t column = random.below(table.columns().size());
    const size_t row = random.below(rows.size());
    const Value& value = rows[row][column];
    ColumnFilter filter{column, value, value, std::vector{value}};
    if (value.is_null()) filter = {column, {}, {}, std::vector<Value>{}, true};
    const auto reader = open(table, bytes, {.filters = {filter}});
    bool found = false;
    while (const size_t count = reader->next_batch()) {
      found |= row - reader->block_offset(0) < count;
    }
    ASSERT_TRUE(found) << "row " << row << " of " << table.columns()[column].type.name();
  }
}

TEST_P(Both, FiltersSkipByBoundsAndByBloomFilters) {
  const Table table("rising:date,even:bigint,name:string", {GetParam(), {}, small_groups()});
  std::vector<Row> rows;
  rows.reserve(9000);
  for (int i = 0; i < 9000; ++i) {
    rows.push_back({Value::of_integer(i), Value::of_integer(i % 50 * 2),
                    Value::of_bytes(std::to_string(i % 50 * 2))});
  }
  const std::string bytes = table.write(rows);
  const auto count = [&](const ColumnFilter& filter) {
    return scan(table, bytes, {.filters = {filter}});
  };
  EXPECT_LE(count({0, Value::of_integer(8990)}), 1000U);
  EXPECT_EQ(count({0, {}, Value::of_integer(-1)}), 0U);
  EXPECT_EQ(count({1, {}, {}, std::vector{Value::of_integer(33)}}), 0U);
  EXPECT_EQ(count({1, {}, {}, std::vector{Value::of_integer(34)}}), rows.size());
  EXPECT_EQ(count({2, {}, {}, std::vector{Value::of_bytes("33")}}), 0U);
}

TEST_P(Both, TruncatedFilesFailAndCorruptOnesNeverLoseRows) {
  for (const std::string_view row_type : {kPrimitives, kNested}) {
    const Table table(row_type, {GetParam(), {}, {{"orc.compress", "none"}}});
    Generator random(3);
    const auto rows = random.rows(table.columns(), 60);
    const std::string bytes = table.write(rows);
    for (int round = 0; round < 500; ++round) {
      EXPECT_THROW(scan(table, bytes.substr(0, 1 + random.below(bytes.size() - 1))), Error);
      std::string corrupt = bytes;
      corrupt[random.below(bytes.size())] = static_cast<char>(random.below(256));
      try {
        EXPECT_EQ(scan(table, corrupt), rows.size());
      } catch (const Error& error) {
        EXPECT_NE(error.kind(), ErrorKind::Internal);
      }
    }
  }
}

}  // namespace
}  // namespace skep::formats::testing
