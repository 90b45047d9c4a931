#include "catalog/key_filters.h"

#include <algorithm>

namespace skep::catalog {
namespace {

/// Sorted, and with none that overlap.
std::vector<NumberRange> merged(std::vector<NumberRange> ranges) {
  std::ranges::sort(ranges, {}, &NumberRange::min);
  std::vector<NumberRange> result;
  for (const NumberRange& range : ranges) {
    if (result.empty() || result.back().max < range.min) {
      result.push_back(range);
    } else {
      result.back().max = std::max(result.back().max, range.max);
    }
  }
  return result;
}

std::vector<NumberRange> common_part(std::span<const NumberRange> a,
                                     std::span<const NumberRange> b) {
  std::vector<NumberRange> result;
  while (!a.empty() && !b.empty()) {
    const NumberRange both{std::max(a[0].min, b[0].min), std::min(a[0].max, b[0].max)};
    if (both.min <= both.max) result.push_back(both);
    std::span<const NumberRange>& behind = a[0].max < b[0].max ? a : b;
    behind = behind.subspan(1);
  }
  return result;
}

}  // namespace

KeyFilter key_between(size_t key, const Type& type, const Value& min, const Value& max) {
  KeyFilter filter{key};
  if (type.is_integer() || type.is(TypeKind::Date)) {
    NumberRange range;
    if (!min.is_null()) range.min = min.as_int64();
    if (!max.is_null()) range.max = max.as_int64();
    filter.numbers = {range};
  } else if (type.is(TypeKind::String)) {
    if (!min.is_null() && min == max) return KeyFilter::equal(key, min.as_bytes());
    if (!min.is_null()) filter.min = min.as_bytes();
    if (!max.is_null()) filter.max = max.as_bytes();
  }
  return filter;
}

KeyFilter all_of(size_t key, std::span<const KeyFilter> filters) {
  KeyFilter all{key};
  for (const KeyFilter& part : filters) {
    if (part.values && (!all.values || part.values->size() < all.values->size())) {
      all.values = part.values;
    }
    if (part.min && (!all.min || *part.min > *all.min)) all.min = part.min;
    if (part.max && (!all.max || *part.max < *all.max)) all.max = part.max;
    if (part.numbers) {
      all.numbers = all.numbers ? common_part(*all.numbers, *part.numbers) : *part.numbers;
    }
  }
  return all;
}

KeyFilter any_of(size_t key, std::span<const KeyFilter> filters) {
  KeyFilter any{key};
  if (std::ranges::all_of(filters, [](const KeyFilter& part) { return part.values.has_value(); })) {
    std::vector<std::string>& values = any.values.emplace();
    for (const KeyFilter& part : filters) {
      values.insert(values.end(), part.values->begin(), part.values->end());
    }
  } else if (std::ranges::all_of(filters, [](auto& part) { return part.numbers.has_value(); })) {
    std::vector<NumberRange> ranges;
    for (const KeyFilter& part : filters) {
      ranges.insert(ranges.end(), part.numbers->begin(), part.numbers->end());
    }
    any.numbers = merged(std::move(ranges));
  }
  return any;
}

bool lets_all_through(const KeyFilter& filter) {
  return !filter.values && !filter.min && !filter.max && !filter.numbers;
}

}  // namespace skep::catalog
