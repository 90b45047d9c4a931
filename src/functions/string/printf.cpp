// printf, with the specifiers of java.util.Formatter.

#include <algorithm>
#include <cmath>

#include "common/strings.h"
#include "common/utf8.h"
#include "functions/library.h"
#include "functions/string/digits.h"
#include "functions/string/letter_case.h"
#include "functions/string/utf16.h"
#include "types/date_pattern.h"
#include "types/hash.h"
#include "types/text.h"

namespace skep::functions {
namespace {

using std::string_view;

constexpr int kWidestField = 10'000'000;

/// Some text, then `%[index$][flags][width][.precision]conversion` unless the format ends.
struct Specifier {
  bool has(char flag) const { return flags.find(flag) != std::string::npos; }

  std::string text;
  size_t argument = 0;  // From 1; 0 if it takes none.
  std::string flags;
  int width = 0;
  int precision = -1;
  char conversion = 0;  // In lower case.
  bool upper = false;
  char time_field = 0;  // The letter after 't'.
  std::optional<DatePattern> time_pattern;
};

std::optional<DatePattern> pattern_of_time_field(char letter) {
  constexpr std::pair<char, string_view> kPatterns[] = {
      {'H', "HH"},         {'I', "hh"},
      {'k', "H"},          {'l', "h"},
      {'M', "mm"},         {'S', "ss"},
      {'L', "SSS"},        {'N', "SSSSSSSSS"},
      {'p', "a"},          {'z', "Z"},
      {'Z', "z"},          {'B', "MMMM"},
      {'b', "MMM"},        {'h', "MMM"},
      {'A', "EEEE"},       {'a', "EEE"},
      {'Y', "yyyy"},       {'y', "yy"},
      {'j', "DDD"},        {'m', "MM"},
      {'d', "dd"},         {'e', "d"},
      {'R', "HH:mm"},      {'T', "HH:mm:ss"},
      {'D', "MM/dd/yy"},   {'r', "hh:mm:ss a"},
      {'F', "yyyy-MM-dd"}, {'c', "EEE MMM dd HH:mm:ss z yyyy"}};
  for (const auto& [known, pattern] : kPatterns) {
    if (known == letter) return DatePattern(pattern);
  }
  return {};
}

class Format {
 public:
  /// `arguments` counts the values after the format.
  Format(string_view format, size_t arguments) : rest_(format) {
    size_t next = 0;
    size_t previous = 0;
    while (true) {
      Specifier& specifier = specifiers_.emplace_back();
      specifier.text = rest_.substr(0, rest_.find('%'));
      rest_.remove_prefix(specifier.text.size());
      if (!accept('%')) return;
      if (!read(specifier)) fail("printf: '{}' has a malformed specifier; write %% for %", format);
      if (specifier.conversion == '%' || specifier.conversion == 'n') continue;
      if (specifier.argument == 0) specifier.argument = specifier.has('<') ? previous : ++next;
      previous = specifier.argument;
      if (previous == 0 || previous > arguments) fail("printf: '{}' needs more arguments", format);
    }
  }

  const std::vector<Specifier>& specifiers() const { return specifiers_; }

 private:
  bool accept(char c) {
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  string_view take(string_view characters) {
    const string_view run = rest_.substr(0, rest_.find_first_not_of(characters));
    rest_.remove_prefix(run.size());
    return run;
  }

  bool take_number(int& number) { return parse_integer(take("0123456789"), number); }

  char take_letter() {
    const char letter = rest_.empty() ? '\0' : rest_[0];
    accept(letter);
    return letter;
  }

  bool read(Specifier& specifier) {
    const string_view start = rest_;
    if (int index = 0; take_number(index) && accept('$')) {
      specifier.argument = index;
    } else {
      rest_ = start;
    }
    specifier.flags = take("-#+ 0,(<");
    if (!take_number(specifier.width)) specifier.width = 0;
    if (accept('.') && !take_number(specifier.precision)) return false;
    if (std::max(specifier.width, specifier.precision) > kWidestField) {
      fail("printf: a width or a precision cannot be more than {}", kWidestField);
    }
    const char letter = take_letter();
    if (string_view("bBhHsScCdoxXeEfgGaAtT%n").find(letter) == string_view::npos) return false;
    specifier.upper = letter >= 'A' && letter <= 'Z';
    specifier.conversion = static_cast<char>(letter | 0x20);
    if (specifier.conversion == 't') {
      specifier.time_field = take_letter();
      specifier.time_pattern = pattern_of_time_field(specifier.time_field);
      return specifier.time_pattern || specifier.time_field == 's' || specifier.time_field == 'Q';
    }
    return specifier.width > 0 || !(specifier.has('-') || specifier.has('0'));
  }

  string_view rest_;  // Only while compiling.
  std::vector<Specifier> specifiers_;
};

void append_fixed(std::string& out, Digits number, int places, const Specifier& specifier) {
  number.round(int64_t{number.point} + places, false);
  number.append(out, std::min(number.point - 1, 0), number.point, specifier.has(',') ? 3 : 0);
  if (places > 0 || specifier.has('#')) out += '.';
  number.append(out, number.point, int64_t{number.point} + places);
}

void append_scientific(std::string& out, Digits number, int places, const Specifier& specifier) {
  number.round(int64_t{places} + 1, false);
  const int exponent = number.digits.empty() ? 0 : number.point - 1;
  number.point = 1;
  append_fixed(out, number, places, specifier);
  out += fmt::format("e{:+03}", exponent);
}

void append_magnitude(std::string& out, double value, const Specifier& specifier) {
  const int precision = specifier.precision < 0 ? 6 : specifier.precision;
  Digits number = Digits::shortest(value);
  if (specifier.conversion == 'f') return append_fixed(out, number, precision, specifier);
  if (specifier.conversion == 'e') return append_scientific(out, number, precision, specifier);
  if (specifier.conversion == 'a') {
    std::string hex = specifier.precision < 0 ? fmt::format("{:a}", std::abs(value))
                                              : fmt::format("{:.{}a}", std::abs(value), precision);
    if (value == 0) hex.replace(hex.find('p'), hex.size(), "p0");
    std::erase(hex, '+');
    if (hex.find('.') == std::string::npos) hex.insert(hex.find('p'), ".0");
    out += hex;
    return;
  }
  const int significant = std::max(precision, 1);
  number.round(significant, false);
  const int exponent = number.digits.empty() ? 0 : number.point - 1;
  if (exponent < -4 || exponent >= significant) {
    return append_scientific(out, number, significant - 1, specifier);
  }
  append_fixed(out, number, significant - 1 - exponent, specifier);
}

/// Puts a sign or brackets around the digits in `field`, and zeros before them.
void add_sign(std::string& field, bool negative, bool zeros, const Specifier& specifier,
              string_view radix = {}) {
  const bool brackets = negative && specifier.has('(');
  std::string lead = negative             ? (brackets ? "(" : "-")
                     : specifier.has('+') ? "+"
                     : specifier.has(' ') ? " "
                                          : "";
  lead += radix;
  if (brackets) field += ')';
  if (zeros && specifier.has('0')) {
    lead.append(std::max<int64_t>(0, specifier.width - std::ssize(lead) - std::ssize(field)), '0');
  }
  field.insert(0, lead);
}

class Printer {
 public:
  explicit Printer(TimeZone zone) : zone_(zone) {}

  void operator()(const Batch& batch, ColumnWriter& out) {
    for (size_t row = 0; row < batch.rows; ++row) {
      if (batch.columns[0].is_null(row)) {
        out.set_null(row);
        continue;
      }
      text_.clear();
      const auto format = batch.columns[0].get<string_view>(row);
      for (const Specifier& specifier :
           formats_.get(format, batch.columns.size() - 1).specifiers()) {
        text_ += specifier.text;
        if (specifier.conversion != 0) append(specifier, {batch.columns[specifier.argument], row});
      }
      out.set<string_view>(row, text_);
    }
  }

 private:
  void append(const Specifier& specifier, Cell cell) {
    field_.clear();
    convert(specifier, cell);
    if (specifier.upper) field_ = unicode_upper(field_);
    const size_t padding =
        std::max<int64_t>(0, specifier.width - static_cast<int64_t>(utf16::length(field_)));
    text_.append(specifier.has('-') ? 0 : padding, ' ').append(field_);
    text_.append(specifier.has('-') ? padding : 0, ' ');
  }

  void convert(const Specifier& specifier, Cell cell) {
    const char conversion = specifier.conversion;
    const Type& type = *cell.column.type;
    const bool is_null = cell.column.is_null(cell.row);
    if (conversion == '%' || conversion == 'n') {
      field_ = conversion == '%' ? "%" : "\n";
    } else if (is_null || conversion == 'b' || conversion == 'h' || conversion == 's') {
      convert_general(specifier, cell);
    } else if (string_view("efga").find(conversion) != string_view::npos) {
      if (!type.is_floating()) reject(specifier, type);
      convert_floating(specifier, cell.column.value(cell.row).as_double());
    } else {
      if (!type.is_integer()) reject(specifier, type);
      convert_integer(specifier, cell.column.value(cell.row).as_int64(), slot_size(type.storage()));
    }
  }

  [[noreturn]] static void reject(const Specifier& specifier, const Type& type) {
    fail("printf: %{} cannot print a {}; use %s, or cast it", specifier.conversion, type);
  }

  void convert_general(const Specifier& specifier, Cell cell) {
    const bool is_null = cell.column.is_null(cell.row);
    if (specifier.conversion == 'b') {
      const bool is_boolean = cell.column.type->is(TypeKind::Boolean);
      field_ = is_null || (is_boolean && !cell.column.get<bool>(cell.row)) ? "false" : "true";
    } else if (is_null) {
      field_ = "null";
    } else if (specifier.conversion == 'h') {
      field_ = fmt::format(
          "{:x}", static_cast<uint32_t>(hash_cell(cell.column, cell.row, BucketingVersion::V1)));
    } else if (cell.column.type->is(TypeKind::Binary)) {
      for (const uint8_t byte : cell.column.get<string_view>(cell.row)) {
        field_ += fmt::format("{}{:02x}", field_.empty() ? "" : " ", byte);
      }
    } else {
      append_text(field_, cell.column, cell.row, zone_);
    }
    if (specifier.precision < 0) return;
    const utf16::Prefix kept = utf16::prefix(field_, specifier.precision);
    field_.resize(kept.whole.size());
    if (kept.has_half) field_ += utf16::kHalf;
  }

  void convert_floating(const Specifier& specifier, double value) {
    if (std::isnan(value)) {
      field_ = "NaN";
      return;
    }
    std::isinf(value) ? void(field_ = "Infinity") : append_magnitude(field_, value, specifier);
    add_sign(field_, std::signbit(value), !std::isinf(value), specifier);
  }

  void convert_integer(const Specifier& specifier, int64_t value, size_t bytes) {
    const uint64_t bits = static_cast<uint64_t>(value) & UINT64_MAX >> (64 - 8 * bytes);
    switch (specifier.conversion) {
      case 'c':
        if (value < 0 || value > utf8::kLargest) fail("printf: {} is no character's code", value);
        return utf8::append(field_, static_cast<char32_t>(value));
      case 'd':
        append_fixed(field_, Digits::of_decimal(value, 0), 0, specifier);
        return add_sign(field_, value < 0, true, specifier);
      case 'o':
        field_ = fmt::format("{:o}", bits);
        return add_sign(field_, false, true, specifier, specifier.has('#') ? "0" : "");
      case 'x':
        field_ = fmt::format("{:x}", bits);
        return add_sign(field_, false, true, specifier, specifier.has('#') ? "0x" : "");
      default:
        return convert_millis(specifier, value);
    }
  }

  void convert_millis(const Specifier& specifier, int64_t millis) {
    if (!specifier.time_pattern) {
      field_ = fmt::to_string(specifier.time_field == 's' ? millis / 1000 : millis);
      return;
    }
    field_.resize(specifier.time_pattern->max_printed_size());
    const Int128 instant = Int128{millis} * kNanosPerMilli;
    field_.resize(specifier.time_pattern->print(field_.data(), instant, zone_) - field_.data());
    if (specifier.time_field == 'p') field_ = to_lower(field_);
  }

  TimeZone zone_;
  PatternCache<Format> formats_;
  std::string text_;
  std::string field_;
};

BoundScalar bind_printf(Binder& call) {
  call.require_count(1, Binder::kAnyCount);
  take_text(call, 0);
  for (size_t i = 1; i < call.size(); ++i) {
    call.require(!call.type(i).is_nested());
    if (call.type(i).is(TypeKind::Decimal)) call.cast(i, TypeKind::Double);
  }
  check_pattern<Format>(call, 0, call.size() - 1);
  call.returns(TypeKind::String).can_fail();
  return call.batches(Printer(TimeZone::of_session(call.context().settings)));
}

}  // namespace

void add_printf_function(Registry& registry) {
  registry.scalar(
      {"printf", "printf(format, value, ...)", "Prints values as Java's String.format does.",
       "SELECT printf('%s: %05d, %.1f', 'bees', 42, 0.25)", "bees: 00042, 0.3"},
      bind_printf);
}

}  // namespace skep::functions
