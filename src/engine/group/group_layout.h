#pragma once

#include "engine/duckdb.h"

namespace skep::engine {

/// One group: its keys, then the states of its calls.
using GroupRow = std::byte*;

/// Where a group's row has each key and state, and the work on many rows' states.
class GroupLayout {
 public:
  struct Key {
    size_t offset = 0;
    size_t size = 0;
    size_t null_offset = 0;  // Of a byte that is set for NULL. The value is then all zeros.
  };
  using Call = duck::unique_ptr<duck::BoundAggregateExpression>;

  /// Keys must be equal exactly when their bytes are, and states must survive a memcpy.
  static bool can_hold(const duck::LogicalType& key);
  static bool can_hold(const duck::BoundAggregateExpression& call);

  /// An input chunk has the keys, then each call's arguments and filter.
  GroupLayout(duck::vector<duck::LogicalType> key_types, std::vector<Call> calls);

  const duck::vector<duck::LogicalType>& key_types() const { return key_types_; }
  std::span<const Key> keys() const { return keys_; }
  /// Strings come first, two words each.
  size_t string_keys() const { return string_keys_; }
  size_t key_words() const { return key_words_; }
  /// To be copied into each new row. States that own memory then need `initialize`.
  std::span<const std::byte> new_states() const { return new_states_; }
  bool states_own_memory() const;
  size_t row_bytes() const { return key_words_ * sizeof(uint64_t) + new_states_.size(); }

  void initialize(GroupRow row) const;
  void update(duck::DataChunk& input, std::span<const GroupRow> rows) const;
  void combine(std::span<const GroupRow> sources, std::span<const GroupRow> targets) const;
  void destroy(std::span<const GroupRow> rows) const;
  /// Fills the first vectors of `out`. Long strings point into the rows' table.
  void read_keys(std::span<const GroupRow> rows, duck::DataChunk& out) const;
  /// Fills the vectors after the keys.
  void read_results(std::span<const GroupRow> rows, duck::DataChunk& out) const;

 private:
  duck::vector<duck::LogicalType> key_types_;
  std::vector<Key> keys_;
  size_t string_keys_ = 0;
  size_t key_words_ = 0;
  std::vector<Call> calls_;
  std::vector<size_t> state_offsets_;
  std::vector<std::byte> new_states_;
};

}  // namespace skep::engine
