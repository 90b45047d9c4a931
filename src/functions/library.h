#pragma once

// What the families of text, date, collection, JSON and table functions share.

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "functions/declare.h"

namespace skep::functions {

void add_string_functions(Registry& registry);
void add_case_functions(Registry& registry);
void add_search_functions(Registry& registry);
void add_like_functions(Registry& registry);
void add_printf_function(Registry& registry);
void add_format_number_function(Registry& registry);
void add_encoding_functions(Registry& registry);
void add_mask_functions(Registry& registry);
void add_regex_functions(Registry& registry);
void add_date_field_functions(Registry& registry);
void add_date_arithmetic_functions(Registry& registry);
void add_date_text_functions(Registry& registry);
void add_constructor_functions(Registry& registry);
void add_collection_functions(Registry& registry);
void add_choice_functions(Registry& registry);
void add_json_functions(Registry& registry);
void add_url_functions(Registry& registry);
void add_xpath_functions(Registry& registry);
void add_digest_functions(Registry& registry);
void add_context_functions(Registry& registry);
void add_table_functions(Registry& registry);

/// These settle one argument, if the call has it. An untyped NULL fits all of them.
/// Any type that is not nested, as a STRING.
void take_any_as_text(Binder& call, size_t index);
/// STRING, CHAR or VARCHAR only.
void take_text(Binder& call, size_t index);
/// BINARY, or what converts to a STRING. The body takes std::string_view either way.
void take_bytes(Binder& call, size_t index);
/// Text, a DATE or either TIMESTAMP, as `kind`.
void take_moment(Binder& call, size_t index, TypeKind kind);

inline Value text_value(std::string_view text) { return Value::of_bytes(std::string(text)); }

/// The argument, if it is a constant that is not NULL.
std::optional<std::string> constant_text(const Binder& call, size_t index);

/// The result of a table function whose columns are `prefix`0, `prefix`1 and so on.
Type numbered_columns(std::string_view prefix, std::span<const Type> types);

/// Finishes a table function of a text and some keys that gives one row, with a string for each
/// key. `fill(text, batch, row, out)` sets the children of `out`. A NULL text is passed as an empty
/// one.
template <class Fill>
BoundScalar bind_text_tuple(Binder& call, Fill fill) {
  call.require_count(2, Binder::kAnyCount);
  for (size_t i = 0; i < call.size(); ++i) take_text(call, i);
  call.returns(numbered_columns("c", std::vector<Type>(call.size() - 1, TypeKind::String)));
  return call.batches([fill](const Batch& batch, ColumnWriter& out) mutable {
    const ColumnView& texts = batch.columns[0];
    const size_t first = out.add_elements(batch.rows);
    for (size_t row = 0; row < batch.rows; ++row) {
      out.set(row, ListEntry{first + row, 1});
      fill(texts.is_null(row) ? "" : texts.get<std::string_view>(row), batch, row,
           Target{out.child(0), first + row});
    }
  });
}

/// For a loop in which a result may grow as the product of its arguments' sizes.
inline void check_text_size(const std::string& text) {
  if (text.size() > INT32_MAX) fail("A string is longer than the 2 GiB limit");
}

/// Sets a string of `size` bytes, which `fill(char*)` writes in its final place.
template <class Fill>
void build_text(Target out, size_t size, Fill fill) {
  char small[Bytes::kInlineSize];
  char* const text = size <= sizeof small ? small : out.column.allocate(size);
  fill(text);
  out.column.set_view(out.row, {text, size});
}

/// What has been compiled from the patterns of recent rows. A copy starts empty, so a body can
/// capture one.
template <class Compiled>
class PatternCache {
 public:
  PatternCache() = default;
  /// For the patterns in one argument, which are not compared if it is a constant.
  PatternCache(const Binder& call, size_t index)
      : constant_(index >= call.size() || constant_text(call, index)) {}
  PatternCache(const PatternCache& other) : constant_(other.constant_) {}
  PatternCache& operator=(const PatternCache&) = delete;

  /// A new pattern is compiled as `Compiled(pattern, arguments...)`. Valid until the next call.
  template <class... Arguments>
  Compiled& get(std::string_view pattern, Arguments&&... arguments) {
    if (!latest_ || (!constant_ && latest_->first != pattern)) [[unlikely]] {
      look_up(pattern, arguments...);
    }
    return latest_->second;
  }

 private:
  static constexpr size_t kCapacity = 256;

  template <class... Arguments>
  [[gnu::noinline]] void look_up(std::string_view pattern, Arguments&... arguments) {
    latest_ = nullptr;
    auto found = entries_.find(pattern);
    if (found == entries_.end()) {
      if (entries_.size() == kCapacity) entries_.clear();
      found = entries_.try_emplace(std::string(pattern), pattern, arguments...).first;
    }
    latest_ = &*found;
  }

  bool constant_ = false;
  std::map<std::string, Compiled, std::less<>> entries_;
  std::pair<const std::string, Compiled>* latest_ = nullptr;
};

/// Fails now on a malformed constant pattern. With any other, the call can fail on some row.
template <class Compiled, class... Arguments>
void check_pattern(Binder& call, size_t index, const Arguments&... arguments) {
  if (index >= call.size()) return;
  if (const std::optional<std::string> pattern = constant_text(call, index)) {
    [[maybe_unused]] const Compiled compiled(*pattern, arguments...);
  } else {
    call.can_fail();
  }
}

}  // namespace skep::functions
