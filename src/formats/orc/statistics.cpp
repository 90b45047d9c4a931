#include "formats/orc/statistics.h"

#include <algorithm>
#include <cmath>

#include "formats/columnar/pruning.h"
#include "formats/orc/footer.h"
#include "formats/orc/summaries.h"
#include "types/text.h"

namespace skep::formats::orc_io {
namespace {

// Whether reading keeps the stored values as they are, so that their statistics hold.
bool keeps_values(const Type& actual, const Type& declared) {
  if (actual.is_integer() && declared.is_integer()) return actual.kind() <= declared.kind();
  if (actual.is(TypeKind::Varchar) && declared.is(TypeKind::String)) return true;
  return actual == declared && !declared.is_nested();
}

// The C++ writer compares only up to a zero byte, and the Java one replaces invalid UTF-8.
bool is_exact_bound(std::string_view text) {
  return text.find('\0') == text.npos && text.find("\xEF\xBF\xBD") == text.npos;
}

// None for the types whose statistics have no bounds, or bounds in another order.
std::optional<StatisticsField> bounds_field(const Type& type) {
  if (type.is_integer()) return StatisticsField::Integers;
  if (type.is_floating()) return StatisticsField::Reals;
  if (type.is(TypeKind::String) || type.is(TypeKind::Varchar)) return StatisticsField::Strings;
  if (type.is(TypeKind::Decimal)) return StatisticsField::Decimals;
  if (type.is(TypeKind::Date)) return StatisticsField::Dates;
  if (type.is(TypeKind::Timestamp)) return StatisticsField::Timestamps;
  return {};
}

double real_of(const MessageField& field) {
  return field.bytes.size() == sizeof(double) ? ByteReader(field.bytes).little_endian<double>()
                                              : NAN;
}

bool may_contain(const BloomFilter& bloom, const Type& type, const Value& value) {
  if (value.is_null()) return true;
  if (type.is(TypeKind::String) || type.is(TypeKind::Varchar))
    return bloom.may_contain(value.as_bytes());
  const bool is_count =
      type.is_integer() || (type.is(TypeKind::Date) && value.as_int64() >= kFirstGregorianDay);
  return !is_count || bloom.may_contain(value.as_int64());
}

// Before 1.7.1 the C++ writer hashed integers differently from the specification.
bool has_sound_bloom_filters(const Footer& footer) {
  return footer.writer != CppWriter || footer.software_version >= "1.8";
}

}  // namespace

StatisticsFilter::StatisticsFilter(const Footer& footer, const std::vector<ColumnFilter>& filters,
                                   const std::vector<Field>& columns,
                                   const std::vector<ColumnPlan>& plans, bool proleptic)
    : footer_(footer), proleptic_(proleptic) {
  for (const ColumnFilter& filter : filters) {
    const Node* source = plans[filter.column].source;
    const Type& type = columns[filter.column].type;
    if (source && keeps_values(to_hive_type(*source), type)) {
      tests_.push_back({&filter, &type, source});
    }
  }
}

bool StatisticsFilter::file_may_match() const {
  const std::vector<std::string_view>& statistics = footer_.statistics;
  return std::ranges::all_of(tests_, [&](const Test& test) {
    const uint64_t id = test.source->id;
    return id >= statistics.size() || may_match(test, statistics[id]);
  });
}

void StatisticsFilter::prune(const Stripe& stripe, std::vector<uint64_t>& groups) const {
  for (const Test& test : tests_) {
    if (groups.empty()) return;
    const auto index = stripe.group_entries(*test.source, StreamKind::RowIndex);
    std::erase_if(groups, [&](uint64_t group) {
      return group < index.size() &&
             !may_match(test, find_field(index[group], EntryField::EntryStatistics).bytes);
    });
    if (!columnar::wants_listed_values(*test.filter) || !has_sound_bloom_filters(footer_)) continue;
    const auto blooms = stripe.group_entries(*test.source, StreamKind::BloomFilterUtf8);
    std::erase_if(groups, [&](uint64_t group) {
      if (group >= blooms.size()) return false;
      const BloomFilter bloom(blooms[group]);
      return std::ranges::none_of(*test.filter->values, [&](const Value& value) {
        return may_contain(bloom, *test.type, value);
      });
    });
  }
}

bool StatisticsFilter::may_match(const Test& test, std::string_view statistics) const {
  const auto may_be_set = [&](StatisticsField number) {
    const MessageField field = find_field(statistics, number);
    return field.number == 0 || field.integer != 0;
  };
  columnar::ColumnSummary summary{.may_have_nulls = may_be_set(StatisticsField::HasNull),
                                  .may_have_values = may_be_set(StatisticsField::Count)};
  if (const auto field = bounds_field(*test.type)) {
    const std::string_view bounds = find_field(statistics, *field).bytes;
    if (trusts_bounds(*test.type, bounds)) {
      summary.min = read_bound(*test.type, bounds, false);
      summary.max = read_bound(*test.type, bounds, true);
    }
  }
  return columnar::may_match(*test.filter, summary);
}

bool StatisticsFilter::trusts_bounds(const Type& type, std::string_view bounds) const {
  // The bounds leave out NaN, which shows in the sum.
  if (type.is_floating()) return std::isfinite(real_of(find_field(bounds, BoundField::Sum)));
  // That version of the Java writer got the bounds of short decimals wrong.
  if (type.is(TypeKind::Decimal) && footer_.writer == JavaWriter &&
      footer_.writer_version == Orc135) {
    return false;
  }
  return type.is_integer() || footer_.writer_version >= Hive8732;
}

std::optional<Value> StatisticsFilter::read_bound(const Type& type, std::string_view bounds,
                                                  bool is_most) const {
  const bool is_timestamp = type.is(TypeKind::Timestamp);
  const uint64_t least =
      is_timestamp ? uint64_t{TimestampField::LeastUtc} : uint64_t{BoundField::Least};
  const MessageField field = find_field(bounds, least + is_most);
  if (field.number == 0) return {};
  if (type.is_floating()) return Value::of_double(real_of(field));
  if (type.is_text()) {
    if (!is_exact_bound(field.bytes)) return {};
    return Value::of_bytes(std::string(field.bytes));
  }
  Int128 bound = unzigzag(field.integer);
  if (type.is(TypeKind::Decimal)) {
    if (!parse_decimal(field.bytes, type.precision(), type.scale(), bound)) return {};
  } else if (type.is(TypeKind::Date) && !proleptic_) {
    bound = hybrid_to_proleptic_days(static_cast<int32_t>(bound));
  } else if (is_timestamp) {
    // Widened by a day, since writers have differed on rounding and on time zones.
    bound = bound * kNanosPerMilli + (is_most ? kNanosPerDay : -kNanosPerDay);
    if (bound < timestamp_from_days(kFirstGregorianDay + 2)) return {};
  }
  return Value::of_integer(bound);
}

}  // namespace skep::formats::orc_io
