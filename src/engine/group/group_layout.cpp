#include "engine/group/group_layout.h"

#include "engine/calls.h"
#include "types/column.h"

namespace skep::engine {
namespace {

bool is_string(const duck::LogicalType& type) {
  return type.InternalType() == duck::PhysicalType::VARCHAR;
}

/// A vector of the addresses of one call's states.
class Addresses {
 public:
  duck::Vector& of(std::span<const GroupRow> rows, size_t offset) {
    std::ranges::transform(rows, addresses_.begin(), [=](GroupRow row) { return row + offset; });
    return vector_;
  }

 private:
  std::array<std::byte*, kBatchRows> addresses_;
  duck::Vector vector_{duck::LogicalType::POINTER,
                       reinterpret_cast<duck::data_ptr_t>(addresses_.data())};
};

/// DuckDB's callbacks want an arena, though none of these states uses it.
struct CallInput {
  explicit CallInput(const duck::BoundAggregateExpression& call)
      : data(call.bind_info.get(), arena) {}

  duck::ArenaAllocator arena{duck::Allocator::DefaultAllocator()};
  duck::AggregateInputData data;
};

size_t select_true(duck::Vector& condition, size_t rows, duck::SelectionVector& selection) {
  duck::UnifiedVectorFormat format;
  condition.ToUnifiedFormat(rows, format);
  size_t count = 0;
  for (size_t row = 0; row < rows; ++row) {
    const size_t at = format.sel->get_index(row);
    selection.set_index(count, row);
    count += format.validity.RowIsValid(at) && format.data[at] != 0;
  }
  return count;
}

}  // namespace

bool GroupLayout::can_hold(const duck::LogicalType& key) {
  const duck::PhysicalType stored = key.InternalType();
  return is_string(key) || stored == duck::PhysicalType::BOOL || duck::TypeIsInteger(stored);
}

bool GroupLayout::can_hold(const duck::BoundAggregateExpression& call) {
  const std::string& name = call.function.name;
  const bool is_extreme = name == "min" || name == "max";
  return !call.IsDistinct() && !call.order_bys &&
         (name == kAggregateCall || name.starts_with("count") ||
          (is_extreme && !call.return_type.IsNested()));
}

GroupLayout::GroupLayout(duck::vector<duck::LogicalType> key_types, std::vector<Call> calls)
    : key_types_(std::move(key_types)), keys_(key_types_.size()), calls_(std::move(calls)) {
  size_t bytes = 0;
  for (const bool strings : {true, false}) {
    for (size_t i = 0; i < keys_.size(); ++i) {
      if (is_string(key_types_[i]) != strings) continue;
      keys_[i] = {bytes, duck::GetTypeIdSize(key_types_[i].InternalType())};
      bytes += keys_[i].size;
      string_keys_ += strings;
    }
  }
  for (Key& key : keys_) key.null_offset = bytes++;
  key_words_ = duck::AlignValue(bytes) / sizeof(uint64_t);

  for (const Call& call : calls_) {
    const size_t at = new_states_.size();
    state_offsets_.push_back(duck::AlignValue(bytes) + at);
    new_states_.resize(at + duck::AlignValue(call->function.state_size(call->function)));
    if (call->function.destructor) continue;
    call->function.initialize(call->function,
                              reinterpret_cast<duck::data_ptr_t>(new_states_.data() + at));
  }
}

void GroupLayout::initialize(GroupRow row) const {
  for (size_t i = 0; i < calls_.size(); ++i) {
    const duck::AggregateFunction& function = calls_[i]->function;
    if (!function.destructor) continue;
    function.initialize(function, reinterpret_cast<duck::data_ptr_t>(row + state_offsets_[i]));
  }
}

void GroupLayout::update(duck::DataChunk& input, std::span<const GroupRow> rows) const {
  Addresses states;
  duck::Vector* arguments = input.data.data() + keys_.size();
  for (size_t i = 0; i < calls_.size(); ++i) {
    const duck::BoundAggregateExpression& call = *calls_[i];
    const size_t count = call.children.size();
    const auto update_rows = [&](duck::Vector* values, std::span<const GroupRow> some) {
      CallInput bound(call);
      call.function.update(values, bound.data, count, states.of(some, state_offsets_[i]),
                           some.size());
    };
    if (call.filter) {
      duck::SelectionVector passing(rows.size());
      std::vector<GroupRow> kept(select_true(arguments[count], rows.size(), passing));
      for (size_t at = 0; at < kept.size(); ++at) kept[at] = rows[passing.get_index(at)];
      std::vector<duck::Vector> values;
      values.reserve(count);
      for (size_t at = 0; at < count; ++at)
        values.emplace_back(arguments[at], passing, kept.size());
      if (!kept.empty()) update_rows(values.data(), kept);
    } else {
      update_rows(arguments, rows);
    }
    arguments += count + (call.filter ? 1 : 0);
  }
}

void GroupLayout::combine(std::span<const GroupRow> sources,
                          std::span<const GroupRow> targets) const {
  Addresses from;
  Addresses to;
  for (size_t i = 0; i < calls_.size(); ++i) {
    CallInput bound(*calls_[i]);
    calls_[i]->function.combine(from.of(sources, state_offsets_[i]),
                                to.of(targets, state_offsets_[i]), bound.data, sources.size());
  }
}

bool GroupLayout::states_own_memory() const {
  return std::ranges::any_of(calls_, [](const Call& call) { return call->function.destructor; });
}

void GroupLayout::destroy(std::span<const GroupRow> rows) const {
  Addresses states;
  for (size_t i = 0; i < calls_.size(); ++i) {
    const auto destructor = calls_[i]->function.destructor;
    CallInput bound(*calls_[i]);
    if (destructor) destructor(states.of(rows, state_offsets_[i]), bound.data, rows.size());
  }
}

void GroupLayout::read_keys(std::span<const GroupRow> rows, duck::DataChunk& out) const {
  for (size_t i = 0; i < keys_.size(); ++i) {
    const Key key = keys_[i];
    duck::data_ptr_t slots = out.data[i].GetData();
    with_slot_size(key.size, [&](auto size) {
      for (size_t row = 0; row < rows.size(); ++row) {
        std::memcpy(slots + row * size, rows[row] + key.offset, size);
        if (rows[row][key.null_offset] != std::byte{0}) [[unlikely]] {
          duck::FlatVector::SetNull(out.data[i], row, true);
        }
      }
    });
  }
  out.SetCardinality(rows.size());
}

void GroupLayout::read_results(std::span<const GroupRow> rows, duck::DataChunk& out) const {
  Addresses states;
  for (size_t i = 0; i < calls_.size(); ++i) {
    CallInput bound(*calls_[i]);
    calls_[i]->function.finalize(states.of(rows, state_offsets_[i]), bound.data,
                                 out.data[keys_.size() + i], rows.size(), 0);
  }
}

}  // namespace skep::engine
