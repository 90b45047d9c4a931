// Runs a call on one row of values.

#include "common/error.h"
#include "functions/folding.h"

namespace skep::functions {
namespace {

constexpr size_t kMostFoldedBytes = size_t{1} << 20;
constexpr size_t kBytesOfValue = 8;

void check_folded_size(size_t bytes) {
  if (bytes > kMostFoldedBytes) fail("The value is too large to compute while planning");
}

void add_folded_size(const ColumnView& column, size_t row, size_t& bytes) {
  check_folded_size(bytes += kBytesOfValue);
  if (column.is_null(row)) return;
  const Storage storage = column.type->storage();
  if (storage == Storage::Bytes) {
    check_folded_size(bytes += column.get<std::string_view>(row).size());
  } else if (storage == Storage::List) {
    const auto list = column.get<ListEntry>(row);
    for (size_t i = 0; i < list.length; ++i) {
      add_folded_size(column.children[0], list.offset + i, bytes);
    }
  } else {
    for (const ColumnView& field : column.children) add_folded_size(field, row, bytes);
  }
}

/// A column of one string, which refuses the memory for a long one.
class ShortText final : public ColumnWriter {
 public:
  explicit ShortText(const Type& type) : ColumnWriter(type) { data_ = &slot_; }

  ColumnView view() const { return {.type = type_, .data = data_, .validity = validity_}; }

 private:
  std::span<char> new_block(size_t size) override {
    check_folded_size(size);
    return {blocks_.emplace_back(std::make_unique_for_overwrite<char[]>(size)).get(), size};
  }
  void create_validity() override { validity_ = &mask_; }
  void reserve_elements(size_t) override {}

  Bytes slot_;
  uint64_t mask_ = ~uint64_t{0};
  std::vector<std::unique_ptr<char[]>> blocks_;
};

template <class Column>
Value run(const BoundScalar& call, std::span<const Value> arguments, Column& result, bool folds) {
  std::vector<std::unique_ptr<ColumnBuffer>> buffers;
  std::vector<ColumnView> columns;
  for (size_t i = 0; i < arguments.size(); ++i) {
    ColumnBuffer& buffer = *buffers.emplace_back(new ColumnBuffer(call.parameters[i], 1));
    buffer.set_value(0, arguments[i]);
    columns.emplace_back(buffer.view()).constant = true;
  }
  const std::unique_ptr<ScalarKernel> kernel = call.make_kernel();
  kernel->run({columns, 1}, result);
  const ColumnView view = result.view();
  if (size_t bytes = 0; folds) add_folded_size(view, 0, bytes);
  return view.value(0);
}

}  // namespace

Value evaluate(const BoundScalar& call, std::span<const Value> arguments) {
  ColumnBuffer result(call.result, 1);
  return run(call, arguments, result, false);
}

Value evaluate_to_fold(const BoundScalar& call, std::span<const Value> arguments) {
  if (call.result.storage() == Storage::Bytes) {
    ShortText result(call.result);
    return run(call, arguments, result, true);
  }
  ColumnBuffer result(call.result, 1);
  return run(call, arguments, result, true);
}

}  // namespace skep::functions
