#include "formats/serdes/json_splitter.h"

#include <simdjson.h>

#include "common/error.h"
#include "formats/io/byte_buffer.h"
#include "types/text.h"

namespace skep::formats {
namespace {

namespace ondemand = simdjson::ondemand;
using ondemand::json_type;

constexpr int kMaxDepth = 1000;  // As in Jackson, which Hive reads with.

static_assert(kMaxDepth < simdjson::DEFAULT_MAX_DEPTH);
static_assert(kPadding >= simdjson::SIMDJSON_PADDING);

[[noreturn]] void refuse(simdjson::error_code error) {
  fail("malformed JSON ({})", simdjson::error_message(error));
}

void check(simdjson::error_code error) {
  if (error != simdjson::SUCCESS) refuse(error);
}

[[gnu::always_inline]] inline std::string_view trim_end(std::string_view token) {
  while (static_cast<unsigned char>(token.back()) <= ' ') token.remove_suffix(1);
  return token;
}

/// simdjson passes over a value by counting brackets, and trusts the first token: it would take a
/// stray comma or colon for a bracket, and a string before a colon for a key, and then run past the
/// end of the text. So it gets to pass over neither.
[[gnu::always_inline]] inline std::string_view text_of(ondemand::value& value) {
  std::string_view text = value.raw_json_token();
  switch (value.type().value_unsafe()) {
    case json_type::object:
    case json_type::array:
      check(value.raw_json().get(text));
      break;
    case json_type::string:
      check(value.get_raw_json_string().error());
      break;
    case json_type::unknown:
      refuse(simdjson::TAPE_ERROR);
    default:
      break;
  }
  return trim_end(text);
}

void validate(ondemand::value value, int depth) {
  if (depth > kMaxDepth) fail("JSON is nested more than {} deep", kMaxDepth);
  switch (value.type().value_unsafe()) {
    case json_type::object:
      for (auto field : value.get_object()) {
        check(field.unescaped_key(/*allow_replacement=*/true).error());
        validate(field.value().value_unsafe(), depth + 1);
      }
      return;
    case json_type::array:
      for (auto item : value.get_array()) {
        check(item.error());
        validate(item.value_unsafe(), depth + 1);
      }
      return;
    case json_type::string:
      return check(value.get_string(/*allow_replacement=*/true).error());
    case json_type::number:
      // simdjson's own parser refuses a number that is too large for a DOUBLE.
      if (double number = 0; parse_double(text_of(value), number)) return;
      refuse(simdjson::NUMBER_ERROR);
    default:
      const std::string_view word = text_of(value);
      if (word != "true" && word != "false" && word != "null") refuse(simdjson::TAPE_ERROR);
  }
}

}  // namespace

struct JsonSplitter::Parser {
  ondemand::document& open(std::string_view json) {
    check(parser.iterate(json.data(), json.size(), json.size() + kPadding).get(document));
    return document;
  }

  ondemand::parser parser;
  ondemand::document document;
};

JsonSplitter::JsonSplitter() : parser_(std::make_unique<Parser>()) {}
JsonSplitter::~JsonSplitter() = default;

void JsonSplitter::members(std::string_view object, std::vector<Member>& out) {
  out.clear();
  ondemand::object fields;
  check(parser_->open(object).get_object().get(fields));
  for (auto result : fields) {
    check(result.error());
    ondemand::field& field = result.value_unsafe();
    Member& member = out.emplace_back();
    member.key = trim_end(field.key_raw_json_token());
    member.value = text_of(field.value());
  }
  if (!parser_->document.at_end()) fail("more than one JSON value on the line");
}

std::vector<std::string_view> JsonSplitter::elements(std::string_view array) {
  std::vector<std::string_view> out;
  ondemand::array items;
  check(parser_->open(array).get_array().get(items));
  for (auto result : items) {
    ondemand::value item;
    check(result.get(item));
    out.push_back(text_of(item));
  }
  return out;
}

std::string_view JsonSplitter::unquote(std::string_view string) {
  if (string.size() >= 2 && string.find('\\') == std::string_view::npos) {
    return string.substr(1, string.size() - 2);
  }
  std::string_view text;
  check(parser_->open(string).get_string(/*allow_replacement=*/true).get(text));
  return text;
}

std::string_view JsonSplitter::minify(std::string_view json, char* out) {
  ondemand::value whole;
  check(parser_->open(json).get_value().get(whole));
  validate(whole, 1);
  size_t size = 0;
  check(simdjson::minify(json.data(), json.size(), out, size));
  return {out, size};
}

}  // namespace skep::formats
