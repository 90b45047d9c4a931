// Hiding all or part of a value.

#include <unicode/uchar.h>
#include <unicode/utf.h>

#include <algorithm>

#include "common/strings.h"
#include "common/utf8.h"
#include "functions/digest/digests.h"
#include "functions/library.h"
#include "functions/string/utf16.h"
#include "types/text.h"

namespace skep::functions {
namespace {

using std::string_view;

const Setting kMaskingAlgorithm{"hive.masking.algo",
                                SettingType::Choice,
                                "sha256",
                                "The digest that mask_hash gives.",
                                {"sha256", "sha512"}};

enum class Part { All, First, Last, AllButFirst, AllButLast };

/// What replaces each kind of character, the digits of a number and the parts of a date.
class Mask {
 public:
  Mask(const Binder& call, Part part) : part_(part) {
    size_t next = 1;
    if (part != Part::All) count_ = std::max(number_argument(call, next++, 4), 0);
    for (int* character : {&upper_, &lower_, &digit_, &other_}) {
      *character = character_argument(call, next++, *character);
    }
    number_ = number_argument(call, next++, number_);
    day_ = number_argument(call, next++, day_);
    month_ = number_argument(call, next++, month_);
    year_ = number_argument(call, next++, year_);
    if (number_ < 0 || number_ > 9) number_ = 1;
    if (day_ != kKeep && (day_ < 1 || day_ > 31)) day_ = 1;
    if (month_ < kKeep || month_ > 11) month_ = 0;
    call.require_count(1, next);
  }

  void append(std::string& out, string_view text) const {
    const auto length = static_cast<int64_t>(utf16::length(text));
    int64_t index = 0;
    for (size_t at = 0; at < text.size();) {
      const char32_t c = utf8::decode(text, at);
      if (U_IS_BMP(c)) {
        const int mask = hides(index++, length) ? replacement(c) : kKeep;
        utf8::append(out, mask == kKeep ? c : mask);
        continue;
      }
      // To Hive these are two characters, neither of them a letter or a digit.
      const bool first = hides(index++, length), second = hides(index++, length);
      if (other_ == kKeep || !(first || second)) {
        utf8::append(out, c);
      } else {
        for (const bool hidden : {first, second}) utf8::append(out, hidden ? other_ : utf16::kHalf);
      }
    }
  }

  /// Wraps around, as Hive's does.
  uint64_t of_integer(int64_t value) const {
    const std::string digits = fmt::to_string(magnitude(value));
    uint64_t masked = 0;
    for (int64_t i = 0; i < std::ssize(digits); ++i) {
      masked = masked * 10 + (hides(i, std::ssize(digits)) ? number_ : digits[i] - '0');
    }
    return value < 0 ? -masked : masked;
  }

  std::optional<int32_t> of_date(int32_t days) const {
    CivilDate date = civil_from_days(days);
    date = {year_ == kKeep ? date.year : year_, month_ == kKeep ? date.month : month_ + 1,
            day_ == kKeep ? date.day : day_};
    if (!is_valid(date)) return {};
    return days_from_civil(date);
  }

 private:
  static constexpr int kKeep = -1;

  /// Hive takes its default for an argument that is not a constant.
  static int number_argument(const Binder& call, size_t index, int fallback) {
    const auto value = index < call.size() ? call.constant(index, TypeKind::Int) : std::nullopt;
    return value && !value->is_null() ? static_cast<int>(value->as_int64()) : fallback;
  }

  static int character_argument(const Binder& call, size_t index, int fallback) {
    if (index >= call.size() || call.type(index).is_integer()) {
      return number_argument(call, index, fallback);
    }
    const std::string text = constant_text(call, index).value_or("");
    size_t at = 0;
    return text.empty() ? fallback : static_cast<int>(utf8::decode(text, at));
  }

  bool hides(int64_t index, int64_t length) const {
    const bool in_first = index < count_;
    const bool in_last = index >= length - count_;
    return part_ == Part::First         ? in_first
           : part_ == Part::Last        ? in_last
           : part_ == Part::AllButFirst ? !in_first
                                        : part_ == Part::All || !in_last;
  }

  int replacement(char32_t c) const {
    switch (u_charType(static_cast<UChar32>(c))) {
      case U_UPPERCASE_LETTER:
        return upper_;
      case U_LOWERCASE_LETTER:
        return lower_;
      case U_DECIMAL_DIGIT_NUMBER:
        return digit_;
      default:
        return other_;
    }
  }

  Part part_;
  int count_ = 0;
  int upper_ = 'X';
  int lower_ = 'x';
  int digit_ = 'n';
  int other_ = kKeep;
  int number_ = 1;
  int day_ = 1;
  int month_ = 0;  // From 0.
  int year_ = 0;
};

/// The argument's kind, at its greatest length.
Type masked_type(const Binder& call) {
  const Type& type = call.type(0);
  call.require(!type.is_nested());
  if (type.is(TypeKind::Char)) return Type::fixed_char(Type::kMaxCharLength);
  return type.is(TypeKind::Varchar) ? Type::varchar(Type::kMaxVarcharLength) : type;
}

/// A CHAR is masked with its padding.
string_view padded_text(Cell cell, std::string& buffer) {
  buffer.clear();
  append_text(buffer, cell.column, cell.row, {});
  return buffer;
}

BoundScalar bind_mask_of(Binder& call, Part part) {
  const Type type = masked_type(call);
  call.returns(type);
  if (!type.is_text() && !type.is_integer() && !type.is(TypeKind::Date)) return call.always({});
  return call.batches([type, mask = Mask(call, part), text = std::string(), masked = std::string()](
                          const Batch& batch, ColumnWriter& out) mutable {
    const ColumnView& values = batch.columns[0];
    for (size_t row = 0; row < batch.rows; ++row) {
      if (values.is_null(row)) {
        out.set_null(row);
      } else if (type.is_text()) {
        masked.clear();
        mask.append(masked, padded_text({values, row}, text));
        out.set(row, fit_text(masked, type));
      } else if (type.is_integer()) {
        out.set_value(row, Value::of_integer(mask.of_integer(values.value(row).as_int64())));
      } else {
        const std::optional<int32_t> days = mask.of_date(values.get<int32_t>(row));
        days ? out.set(row, *days) : out.set_null(row);
      }
    }
  });
}

template <Part part>
BoundScalar bind_mask(Binder& call) {
  return bind_mask_of(call, part);
}

BoundScalar bind_mask_hash(Binder& call) {
  call.returns(masked_type(call));
  if (!call.type(0).is_text()) return call.always({});
  const bool longer = call.context().settings.choice(kMaskingAlgorithm) == "sha512";
  return call.rows(
      [digest = Digest(longer ? "SHA512" : "SHA256"), text = std::string()](
          Cell value, Target out) mutable { digest.set(out, padded_text(value, text)); });
}

}  // namespace

void add_mask_functions(Registry& registry) {
  registry.scalar({"mask", "mask(value[, upper, lower, digit, other, number, day, month, year])",
                   "Replaces letters and digits of a string, digits of an integer, or parts of a "
                   "date; -1 keeps a kind. NULL for other types.",
                   "SELECT mask('Bee-42'), mask(2024)", "Xxx-nn\t1111"},
                  bind_mask<Part::All>);
  registry.scalar({"mask_first_n", "mask_first_n(value[, count, ...])",
                   "As mask, for the first characters only: by default 4.",
                   "SELECT mask_first_n('123456')", "nnnn56"},
                  bind_mask<Part::First>);
  registry.scalar(
      {"mask_last_n", "mask_last_n(value[, count, ...])", "As mask, for the last characters only.",
       "SELECT mask_last_n('123456', 2)", "1234nn"},
      bind_mask<Part::Last>);
  registry.scalar({"mask_show_first_n", "mask_show_first_n(value[, count, ...])",
                   "As mask, for all but the first characters.",
                   "SELECT mask_show_first_n('123456', 2)", "12nnnn"},
                  bind_mask<Part::AllButFirst>);
  registry.scalar({"mask_show_last_n", "mask_show_last_n(value[, count, ...])",
                   "As mask, for all but the last characters.",
                   "SELECT mask_show_last_n('123456', 2)", "nnnn56"},
                  bind_mask<Part::AllButLast>);
  registry.scalar({"mask_hash", "mask_hash(text)",
                   "A string's SHA-256 digest, or that of hive.masking.algo. NULL for other types.",
                   "SELECT substr(mask_hash('abc'), 1, 16)", "ba7816bf8f01cfea"},
                  bind_mask_hash);
}

}  // namespace skep::functions
