// Values of random types survive blocks and messages, and equal ones go to one partition.

#include <gtest/gtest.h>

#include <numeric>
#include <random>

#include "cluster/exchange/block.h"
#include "cluster/exchange/routing.h"
#include "cluster/task/archive.h"
#include "common/error.h"

namespace skep::cluster {
namespace {

class Exchange : public testing::TestWithParam<int> {
 protected:
  size_t below(size_t limit) { return random_() % limit; }

  Type random_type(int depth) {
    constexpr std::array kPlain{TypeKind::Boolean, TypeKind::TinyInt, TypeKind::SmallInt,
                                TypeKind::Date,    TypeKind::BigInt,  TypeKind::Timestamp,
                                TypeKind::Float,   TypeKind::Double,  TypeKind::Binary};
    switch (depth == 0 ? 0 : below(5)) {
      case 1:
        return Type::array(random_type(depth - 1));
      case 2:
        return Type::map(Type::varchar(40), random_type(depth - 1));
      case 3:
        return Type::structure({{"a b", random_type(depth - 1)}, {"c", Type::decimal(30, 2)}});
      default:
        return kPlain[below(kPlain.size())];
    }
  }

  /// There are few of each type, so that many are equal.
  Value random_value(const Type& type) {
    if (below(6) == 0) return {};
    if (type.is_nested()) {
      const bool list = type.storage() == Storage::List;
      std::vector<Value> items(list ? below(3) : type.children().size());
      for (size_t i = 0; i < items.size(); ++i) {
        items[i] = random_value(type.children()[list ? 0 : i].type);
      }
      return Value::of_items(std::move(items));
    }
    constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
    constexpr std::array kNumbers{0.0, -0.0, 1.5, -HUGE_VAL, kNan, -kNan};
    if (type.is_floating()) return Value::of_double(kNumbers[below(kNumbers.size())]);
    if (type.storage() == Storage::Bytes) {
      return Value::of_bytes(std::string(below(3) * 10, static_cast<char>(below(2) * 200)));
    }
    if (type.storage() == Storage::Bool) return Value::of_bool(below(2) == 0);
    const Int128 unit = type.storage() == Storage::Int128 ? Int128{1} << 65 : 1;
    return Value::of_integer((static_cast<int>(below(9)) - 4) * unit);
  }

  std::vector<Value> fill(ColumnBuffer& column, size_t rows) {
    std::vector<Value> values(rows);
    for (size_t row = 0; row < rows; ++row) {
      column.set_value(row, values[row] = random_value(column.type()));
    }
    return values;
  }

 private:
  std::mt19937 random_{static_cast<uint32_t>(GetParam())};
};

TEST_P(Exchange, BlocksGiveBackTheirRows) {
  const Type type = random_type(3);
  BlockBuilder builder({&type, 1});
  std::vector<Value> sent;
  for (int batch = 0; batch < 3; ++batch) {
    ColumnBuffer column(type);
    const std::vector<Value> values = fill(column, 50);
    std::vector<uint32_t> rows(1 + below(40));
    for (uint32_t& row : rows) sent.push_back(values[row = below(values.size())]);
    const ColumnView view = column.view();
    builder.append({&view, 1}, rows);
  }
  const std::string block = builder.take({1, 2, 3});
  EXPECT_EQ(BlockHeader::of(block).place, (BlockPlace{1, 2, 3}));

  const DecodedBlock decoded(block, {&type, 1});
  ASSERT_EQ(decoded.rows(), sent.size());
  const size_t first = below(sent.size());
  ColumnBuffer received(type);
  decoded.read(0, first, sent.size() - first, received);
  for (size_t row = first; row < sent.size(); ++row) {
    EXPECT_TRUE(received.view().value(row - first) == sent[row]) << type.name();
  }
  EXPECT_THROW(DecodedBlock(block.substr(0, block.size() / 2), {&type, 1}), Error);
}

TEST_P(Exchange, MessagesGiveBackTheirValues) {
  Type type = random_type(3);
  EXPECT_EQ(decode<Type>(encode(type)).name(), type.name());
  Value sent = random_value(type);
  Archive out;
  transfer_value(out, sent, type);
  Archive in(out.written(), nullptr);
  Value received;
  transfer_value(in, received, type);
  EXPECT_TRUE(received == sent) << type.name();
}

TEST_P(Exchange, EqualValuesHashAlike) {
  const Type type = random_type(2);
  ColumnBuffer column(type);
  const std::vector<Value> values = fill(column, 60);
  std::vector<uint64_t> hashes(values.size());
  add_to_shuffle_hashes(column.view(), hashes);
  for (size_t a = 0; a < values.size(); ++a) {
    for (size_t b = 0; b < a; ++b) {
      if (values[a] == values[b]) EXPECT_EQ(hashes[a], hashes[b]) << type.name();
    }
    ColumnBuffer alone(type, 1);  // It has no NULL mask unless it needs one.
    alone.set_value(0, values[a]);
    uint64_t hash = 0;
    add_to_shuffle_hashes(alone.view(), {&hash, 1});
    EXPECT_EQ(hash, hashes[a]) << type.name();
  }
}

TEST_P(Exchange, RangesFollowTheOrder) {
  const Type type = random_type(0);
  Routing routing{.partitions = 4, .order = {{0, below(2) == 0, below(2) == 0}}};
  const auto before = [&](auto& a, auto& b) { return sorts_before(routing.order, a, b); };
  for (int i = 0; i < 3; ++i) routing.bounds.push_back({random_value(type)});
  std::ranges::sort(routing.bounds, before);
  ColumnBuffer column(type);
  const std::vector<Value> values = fill(column, 60);
  const ColumnView view = column.view();
  Router router(routing, {&type, 1});
  const auto partitions = router.route({{&view, 1}, values.size()});
  for (size_t row = 0; row < values.size(); ++row) {
    const std::vector key{values[row]};
    EXPECT_EQ(partitions[row], std::ranges::count_if(routing.bounds, [&](auto& bound) {
                return before(bound, key);
              }));
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, Exchange, testing::Range(0, 100));

}  // namespace
}  // namespace skep::cluster
