#include "engine/scan_filter.h"

#include "engine/calls.h"
#include "engine/select_integers.h"
#include "engine/vectors.h"
#include "formats/columnar/range_selection.h"

namespace skep::engine {
namespace {

using duck::ExpressionType;
using duck::TableFilterType;

constexpr size_t kLargestJudgedDictionary = 1 << 15;

void narrow_to_values(formats::ColumnFilter& bounds, std::vector<Value> values) {
  bounds.nulls_match = false;
  if (!bounds.values || values.size() < bounds.values->size()) bounds.values = std::move(values);
}

void narrow_to_comparison(formats::ColumnFilter& bounds, ExpressionType comparison,
                          const Value& value) {
  const bool equal = comparison == ExpressionType::COMPARE_EQUAL;
  const bool above = comparison == ExpressionType::COMPARE_GREATERTHAN ||
                     comparison == ExpressionType::COMPARE_GREATERTHANOREQUALTO;
  const bool below = comparison == ExpressionType::COMPARE_LESSTHAN ||
                     comparison == ExpressionType::COMPARE_LESSTHANOREQUALTO;
  if (equal || above || below) bounds.nulls_match = false;
  if ((equal || above) && (!bounds.min || value > *bounds.min)) bounds.min = value;
  if ((equal || below) && (!bounds.max || value < *bounds.max)) bounds.max = value;
  if (equal) narrow_to_values(bounds, {value});
}

void narrow(formats::ColumnFilter& bounds, const duck::TableFilter& filter, const Type& type) {
  switch (filter.filter_type) {
    case TableFilterType::CONSTANT_COMPARISON: {
      const auto& test = filter.Cast<duck::ConstantFilter>();
      return narrow_to_comparison(bounds, test.comparison_type, from_duck(test.constant, type));
    }
    case TableFilterType::CONJUNCTION_AND:
      for (const auto& part : filter.Cast<duck::ConjunctionAndFilter>().child_filters) {
        narrow(bounds, *part, type);
      }
      return;
    case TableFilterType::OPTIONAL_FILTER:
      return narrow(bounds, *filter.Cast<duck::OptionalFilter>().child_filter, type);
    case TableFilterType::IS_NOT_NULL:
      bounds.nulls_match = false;
      return;
    case TableFilterType::IN_FILTER: {
      std::vector<Value> values;
      for (const duck::Value& value : filter.Cast<duck::InFilter>().values) {
        values.push_back(from_duck(value, type));
      }
      return narrow_to_values(bounds, std::move(values));
    }
    case TableFilterType::EXPRESSION_FILTER: {
      const duck::Expression& test = *filter.Cast<duck::ExpressionFilter>().expr;
      const ScalarCall* call = scalar_call_of(test);
      if (call && call->members &&
          test.Cast<duck::BoundFunctionExpression>().children[0]->GetExpressionType() ==
              ExpressionType::BOUND_REF) {
        narrow_to_values(bounds, *call->members);
      }
      return;
    }
    default:
      return;
  }
}

void run_filter(const duck::TableFilter& filter, duck::TableFilterState& state,
                duck::Vector& vector, size_t rows, duck::SelectionVector& selection,
                duck::idx_t& count) {
  duck::UnifiedVectorFormat format;
  vector.ToUnifiedFormat(rows, format);
  duck::ColumnSegment::FilterSelection(selection, vector, format, filter, state, rows, count);
}

bool has_small_dictionary(const duck::Vector& vector) {
  if (vector.GetVectorType() != duck::VectorType::DICTIONARY_VECTOR) return false;
  const duck::optional_idx size = duck::DictionaryVector::DictionarySize(vector);
  return size.IsValid() && size.GetIndex() <= kLargestJudgedDictionary;
}

}  // namespace

formats::ColumnFilter bounds_of(const duck::TableFilter& filter, const Type& type) {
  formats::ColumnFilter bounds{.nulls_match = true};
  if (!type.is_nested()) narrow(bounds, filter, type);
  return bounds;
}

bool within(const formats::ColumnFilter& bounds, const Value& value) {
  if (value.is_null()) return bounds.nulls_match;
  return (!bounds.min || value >= *bounds.min) && (!bounds.max || value <= *bounds.max) &&
         (!bounds.values || std::ranges::find(*bounds.values, value) != bounds.values->end());
}

ScanFilter::ScanFilter(size_t column, const Type& type)
    : column_(column), type_(&type), kept_(kBatchRows + formats::columnar::kSelectionSlack) {}

void ScanFilter::add(const KeySet& keys) { parts_.push_back({.optional = true, .keys = &keys}); }

void ScanFilter::add(duck::ClientContext& client, const duck::TableFilter& filter, bool optional) {
  switch (filter.filter_type) {
    case TableFilterType::CONJUNCTION_AND:
      for (const auto& part : filter.Cast<duck::ConjunctionAndFilter>().child_filters) {
        add(client, *part, optional);
      }
      return;
    case TableFilterType::OPTIONAL_FILTER:
      return add(client, *filter.Cast<duck::OptionalFilter>().child_filter, true);
    case TableFilterType::DYNAMIC_FILTER:
      parts_.push_back({&filter, duck::make_uniq<duck::TableFilterState>(), true});
      return;
    case TableFilterType::IN_FILTER:
    case TableFilterType::CONJUNCTION_OR:
    case TableFilterType::STRUCT_EXTRACT:
      if (optional) return;  // DuckDB has no fast way to run these on rows.
      [[fallthrough]];
    default:
      if (optional && !parts_.empty() && parts_.front().keys) return;
      if (add_to_range(filter, optional)) return;
      parts_.push_back({&filter, duck::TableFilterState::Initialize(client, filter), optional});
  }
}

/// All comparisons of an integer with constants become one test.
bool ScanFilter::add_to_range(const duck::TableFilter& filter, bool optional) {
  const bool is_narrow = type_->storage() == Storage::Int32;
  if (filter.filter_type != TableFilterType::CONSTANT_COMPARISON ||
      (!is_narrow && type_->storage() != Storage::Int64)) {
    return false;
  }
  const formats::ColumnFilter bounds = bounds_of(filter, *type_);
  if (!bounds.min && !bounds.max) return false;
  auto part = std::ranges::find_if(
      parts_, [&](const Part& known) { return known.range && known.optional == optional; });
  if (part == parts_.end()) {
    const Int128 most = is_narrow ? INT32_MAX : INT64_MAX;
    part = parts_.insert(part, {.optional = optional, .range = Range{-most - 1, most}});
  }
  const ExpressionType comparison = filter.Cast<duck::ConstantFilter>().comparison_type;
  const int strict = comparison == ExpressionType::COMPARE_LESSTHAN ||
                     comparison == ExpressionType::COMPARE_GREATERTHAN;
  Range& range = *part->range;
  if (bounds.min) range.least = std::max(range.least, bounds.min->as_int128() + strict);
  if (bounds.max) range.most = std::min(range.most, bounds.max->as_int128() - strict);
  return true;
}

bool ScanFilter::Part::is_worthwhile() const {
  constexpr size_t kTrialRows = 32 * kBatchRows;
  // A top-N bound starts loose and tightens.
  return !optional || (filter && filter->filter_type == TableFilterType::DYNAMIC_FILTER) ||
         rows_in < kTrialRows || rows_out * 10 < rows_in * 7;
}

bool ScanFilter::is_worthwhile() const { return std::ranges::any_of(parts_, &Part::is_worthwhile); }

void ScanFilter::apply(duck::Vector& vector, size_t rows, duck::SelectionVector& selection,
                       duck::idx_t& count) {
  for (Part& part : parts_) {
    if (count == 0 || !part.is_worthwhile()) continue;
    part.rows_in += count;
    const formats::Selection before{selection.data(), count};
    if (part.keys || part.range || (!part.optional && has_small_dictionary(vector))) {
      count = part.keys    ? part.keys->filter(view_of(vector, *type_, rows), before, kept_.data())
              : part.range ? select_range(*part.range, view_of(vector, *type_, rows), before)
                           : select_by_dictionary(part, vector, before);
      if (count < before.count || before.rows) selection.Initialize(kept_.data());
    } else {
      select(part, vector, rows, selection, count);
    }
    part.rows_out += count;
  }
}

void ScanFilter::select(Part& part, duck::Vector& vector, size_t rows,
                        duck::SelectionVector& selection, duck::idx_t& count) {
  if (part.filter->filter_type != TableFilterType::DYNAMIC_FILTER) {
    return run_filter(*part.filter, *part.state, vector, rows, selection, count);
  }
  const auto& shared = part.filter->Cast<duck::DynamicFilter>().filter_data;
  if (!shared || !shared->initialized) return;
  std::unique_lock lock(shared->lock);
  const auto bound = shared->filter->Copy();
  lock.unlock();
  run_filter(*bound, *part.state, vector, rows, selection, count);
}

size_t ScanFilter::select_range(Range range, const ColumnView& values, formats::Selection rows) {
  if (range.least > range.most) return 0;
  const auto least = static_cast<int64_t>(range.least);
  const auto most = static_cast<int64_t>(range.most);
  if (rows.rows || values.selection || values.validity) {
    const uint64_t span = static_cast<uint64_t>(most) - least;
    return select_integers(values, rows, kept_.data(), [=](int64_t value) {
      return static_cast<uint64_t>(value) - least <= span;
    });
  }
  const auto select_all = [&]<class T>(const T* all) {
    return formats::columnar::select_range(std::span(all, rows.count), static_cast<T>(least),
                                           static_cast<T>(most), kept_.data());
  };
  return type_->storage() == Storage::Int32 ? select_all(static_cast<const int32_t*>(values.data))
                                            : select_all(static_cast<const int64_t*>(values.data));
}

size_t ScanFilter::select_by_dictionary(Part& part, duck::Vector& vector, formats::Selection rows) {
  const duck::optional_idx size = duck::DictionaryVector::DictionarySize(vector);
  if (const std::string& id = duck::DictionaryVector::DictionaryId(vector); id != part.dictionary) {
    duck::SelectionVector entries;
    duck::idx_t passing = size.GetIndex();
    select(part, duck::DictionaryVector::Child(vector), passing, entries, passing);
    part.passes.assign(size.GetIndex(), 0);
    for (size_t i = 0; i < passing; ++i) part.passes[entries.get_index(i)] = 1;
    part.dictionary = id;
  }

  const duck::sel_t* entry_of = duck::DictionaryVector::SelVector(vector).data();
  const uint8_t* passes = part.passes.data();
  uint32_t* kept = kept_.data();
  size_t count = 0;
  for (size_t i = 0; i < rows.count; ++i) {
    const size_t row = rows[i];
    const uint8_t passed = passes[entry_of[row]];
    kept[count] = row;
    count += passed;
  }
  return count;
}

void ScanFilter::record(size_t rows_in, size_t rows_out, std::chrono::nanoseconds time) {
  constexpr double kMemory = 0.9;  // Old batches fade, so that the order follows the data.
  nanoseconds_ = nanoseconds_ * kMemory + static_cast<double>(time.count());
  dropped_ = dropped_ * kMemory + static_cast<double>(rows_in - rows_out);
}

}  // namespace skep::engine
