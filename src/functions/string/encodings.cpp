// Character codes, number bases, Base64 and character sets.

#define ZLIB_CONST
#include <simdutf.h>
#include <unicode/ucnv.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "common/strings.h"
#include "common/utf8.h"
#include "functions/core/kernels.h"
#include "functions/library.h"
#include "functions/string/hex.h"

namespace skep::functions {
namespace {

using std::string_view;

constexpr int kLargestBase = 36;

void append_in_base(std::string& out, uint64_t value, int base) {
  char digits[64];
  char* const end = std::to_chars(digits, std::end(digits), value, base).ptr;
  std::transform(digits, end, std::back_inserter(out),
                 [](char c) { return static_cast<char>(c >= 'a' ? c - 'a' + 'A' : c); });
}

void append_chr(std::string& out, int64_t code) {
  const auto narrowed = static_cast<int16_t>(code);  // As Hive does.
  if (code >= 0 && narrowed >= 0) utf8::append(out, narrowed % 256);
}

BoundScalar bind_chr(Binder& call) {
  call.require(call.type(0).is_numeric() || call.type(0).is_text() ||
               call.type(0).is(TypeKind::Void));
  if (!call.type(0).is_integer()) {
    return call.rows([](double code, std::string& out) {
      if (!(code < 0)) append_chr(out, truncate_to<int32_t>(code));
    });
  }
  return call.cast(0, TypeKind::BigInt).rows([](int64_t code, std::string& out) {
    append_chr(out, code);
  });
}

BoundScalar bind_hex(Binder& call) {
  if (call.type(0).is_integer()) {
    return call.rows([](int64_t value, std::string& out) { append_in_base(out, value, 16); });
  }
  take_bytes(call, 0);
  return call.rows([](string_view bytes, Target out) { set_hex(out, bytes, true); });
}

bool unhex(string_view text, std::string& out) {
  for (size_t size = 2 - text.size() % 2; !text.empty(); text.remove_prefix(size), size = 2) {
    uint8_t byte = 0;
    const char* const digits = text.data();
    if (std::from_chars(digits, digits + size, byte, 16).ptr != digits + size) {
      return false;
    }
    out += static_cast<char>(byte);
  }
  return true;
}

/// Reads digits up to the first that is not one; a number too large is the largest.
bool convert_base(string_view text, int32_t from, int32_t to, std::string& out) {
  if (text.empty() || from < 2 || from > kLargestBase) return false;
  if (to < -kLargestBase || to > kLargestBase || std::abs(to) < 2) return false;
  bool negative = text[0] == '-';
  uint64_t value = 0;
  if (std::from_chars(text.data() + negative, text.data() + text.size(), value, from).ec ==
      std::errc::result_out_of_range) {
    value = UINT64_MAX;
  }
  const bool top_bit = value > INT64_MAX;
  if (to > 0 && negative) value = top_bit ? UINT64_MAX : -value;
  if (to < 0 && top_bit) {
    value = -value;
    negative = true;
  }
  if (to < 0 && negative) out += '-';
  append_in_base(out, value, std::abs(to));
  return true;
}

void set_base64(Target out, string_view bytes) {
  build_text(out, simdutf::base64_length_from_binary(bytes.size()),
             [&](char* at) { simdutf::binary_to_base64(bytes.data(), bytes.size(), at); });
}

/// As in Hive, the URL-safe alphabet is read too, and any other character is skipped.
void decode_base64(std::string& out, string_view text) {
  out.resize(text.size());
  out.resize(simdutf::base64_to_binary(text.data(), text.size(), out.data(),
                                       simdutf::base64_default_or_url_accept_garbage)
                 .count);
}

class Charset {
 public:
  /// If not `strict`, what cannot be converted is replaced.
  Charset(string_view name, bool strict) : name_(name) {
    UErrorCode status = U_ZERO_ERROR;
    const std::string lower = to_lower(name);
    // Java's UTF-16 is big-endian, and written with a byte order mark.
    const bool utf16 = lower == "utf-16" || lower == "utf16";
    if (!name.empty())
      converter_.adoptInstead(ucnv_open(utf16 ? "UTF-16,version=2" : name_.c_str(), &status));
    if (converter_.isNull()) fail("'{}' is not a character set such as UTF-8 or ISO-8859-1", name);
    if (strict) {
      ucnv_setFromUCallBack(converter_.getAlias(), UCNV_FROM_U_CALLBACK_STOP, nullptr, nullptr,
                            nullptr, &status);
      ucnv_setToUCallBack(converter_.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr,
                          &status);
    } else {
      ucnv_setSubstString(converter_.getAlias(), u"?", 1, &status);
    }
  }

  void encode(string_view text, std::string& out) {
    std::string repaired;
    if (!utf8::is_valid(text)) {
      utf8::append_repaired(repaired, text);
      text = repaired;
    }
    convert(text, out, "encode", [&](UErrorCode* status) {
      return ucnv_fromAlgorithmic(converter_.getAlias(), UCNV_UTF8, out.data(), out.size(),
                                  text.data(), text.size(), status);
    });
  }

  void decode(string_view bytes, std::string& out) {
    convert(bytes, out, "decode", [&](UErrorCode* status) {
      return ucnv_toAlgorithmic(UCNV_UTF8, converter_.getAlias(), out.data(), out.size(),
                                bytes.data(), bytes.size(), status);
    });
  }

 private:
  template <class Run>
  void convert(string_view source, std::string& out, string_view function, Run run) {
    UErrorCode status = U_BUFFER_OVERFLOW_ERROR;
    out.resize(source.size() * 2);
    while (!source.empty() && status == U_BUFFER_OVERFLOW_ERROR) {
      status = U_ZERO_ERROR;
      out.resize(run(&status));
    }
    if (!source.empty() && U_FAILURE(status)) {
      fail("{}: a value has characters that are not in {}", function, name_);
    }
  }

  std::string name_;
  icu::LocalUConverterPointer converter_;
};

/// Hive fails on what it cannot convert only if the character set is a constant.
BoundScalar bind_charset(Binder& call) {
  call.require_count(2, 2);
  const bool encodes = call.name() == "encode";
  encodes ? take_text(call, 0) : void(call.convert(0, TypeKind::Binary));
  take_text(call, 1);
  check_pattern<Charset>(call, 1, true);
  call.returns(encodes ? TypeKind::Binary : TypeKind::String).can_fail();
  return call.rows(
      [encodes, strict = constant_text(call, 1).has_value(), charsets = PatternCache<Charset>()](
          string_view value, string_view name, std::string& out) mutable {
        Charset& charset = charsets.get(name, strict);
        encodes ? charset.encode(value, out) : charset.decode(value, out);
      });
}

void append_gunzipped(std::string& out, string_view packed) {
  z_stream stream{.next_in = reinterpret_cast<const Bytef*>(packed.data()),
                  .avail_in = static_cast<uInt>(packed.size())};
  int status = inflateInit2(&stream, MAX_WBITS + 16);
  const std::unique_ptr<z_stream, int (*)(z_streamp)> closer(&stream, inflateEnd);
  while (status == Z_OK && out.size() <= INT32_MAX) {
    std::array<char, 4096> piece;
    stream.next_out = reinterpret_cast<Bytef*>(piece.data());
    stream.avail_out = piece.size();
    status = inflate(&stream, Z_NO_FLUSH);
    out.append(piece.data(), piece.size() - stream.avail_out);
  }
  if (status != Z_STREAM_END) fail("deserialize: the message is not gzip data in Base64");
}

void deserialize(string_view message, string_view format, std::string& out) {
  if (format == "json-0.2") {
    out = message;
    return;
  }
  if (format != "gzip" && format != "gzip(json-2.0)") {
    fail("deserialize: '{}' is not a message format; use gzip(json-2.0) or json-0.2", format);
  }
  std::string packed;
  decode_base64(packed, message);
  append_gunzipped(out, packed);
}

void split_privileges(string_view flags, Target out) {
  constexpr string_view kPrivileges[] = {"SELECT", "UPDATE", "CREATE", "DROP", "ALTER",
                                         "INDEX",  "LOCK",   "READ",   "WRITE"};
  std::vector<Value> names;
  const std::vector<string_view> pieces = split(flags, ' ');
  for (size_t i = 0; i < pieces.size() && i < std::size(kPrivileges); ++i) {
    if (pieces[i] == "1") names.push_back(text_value(kPrivileges[i]));
  }
  out.column.set_value(out.row, Value::of_items(std::move(names)));
}

}  // namespace

void add_encoding_functions(Registry& registry) {
  registry.scalar(
      {"ascii", "ascii(text)", "The first byte, as a signed number; 0 for ''.", "SELECT ascii('A')",
       "65"},
      [](string_view text) -> int32_t { return text.empty() ? 0 : static_cast<int8_t>(text[0]); });
  registry.scalar(
      {"chr", "chr(code)", "The character with a code, modulo 256; '' if it is negative.",
       "SELECT chr(65)", "A"},
      bind_chr);
  registry.scalar({"bin", "bin(integer)", "An integer's 64 bits in binary, without leading zeros.",
                   "SELECT bin(13)", "1101"},
                  [](int64_t value, std::string& out) { append_in_base(out, value, 2); });
  registry.scalar({"hex", "hex(value)", "An integer, or the bytes of a string, in hexadecimal.",
                   "SELECT hex(255), hex('Hi')", "FF\t4869"},
                  bind_hex);
  registry.scalar(
      {"unhex", "unhex(text)", "The bytes that hexadecimal digits stand for, or NULL.",
       "SELECT string(unhex('4869'))", "Hi"},
      [](Binder& call) {
        return call.returns(TypeKind::Binary).rows([](string_view text, std::string& out) {
          return unhex(text, out);
        });
      });
  registry.scalar(
      {"conv", "conv(number, from_base, to_base)",
       "A 64-bit number in another base, 2 to 36. It is signed if `to_base` is negative.",
       "SELECT conv('ff', 16, 2)", "11111111"},
      [](string_view text, int32_t from, int32_t to, std::string& out) {
        return convert_base(text, from, to, out);
      });
  registry.scalar(
      {"base64", "base64(bytes)", "Bytes in Base64.", "SELECT base64(binary('bee!'))", "YmVlIQ=="},
      [](Binder& call) {
        take_bytes(call, 0);
        return call.rows([](string_view bytes, Target out) { set_base64(out, bytes); });
      });
  registry.scalar(
      {"unbase64", "unbase64(text)", "The bytes that Base64 text stands for.",
       "SELECT string(unbase64('YmVlIQ=='))", "bee!"},
      [](Binder& call) {
        return call.returns(TypeKind::Binary).rows([](string_view text, std::string& out) {
          decode_base64(out, text);
        });
      });
  registry.scalar({"encode", "encode(text, charset)", "A string's bytes in a character set.",
                   "SELECT hex(encode('é', 'ISO-8859-1'))", "E9"},
                  bind_charset);
  registry.scalar({"decode", "decode(bytes, charset)", "The string in bytes of a character set.",
                   "SELECT decode(unhex('00E9'), 'UTF-16BE')", "é"},
                  bind_charset);
  registry.scalar(
      {"split_map_privs", "split_map_privs(flags)",
       "The privileges that a metastore's string of flags grants.",
       "SELECT split_map_privs('1 0 1')", R"(["SELECT","CREATE"])"},
      [](Binder& call) {
        return call.returns(Type::array(TypeKind::String)).rows([](string_view flags, Target out) {
          split_privileges(flags, out);
        });
      });
  registry.scalar(
      {"deserialize", "deserialize(message, format)",
       "The text of a metastore event's message, in 'gzip(json-2.0)' or 'json-0.2'.",
       "SELECT deserialize('{}', 'json-0.2')", "{}"},
      [](Binder& call) {
        return call.can_fail().rows([](string_view message, string_view format, std::string& out) {
          deserialize(message, format, out);
        });
      });
}

}  // namespace skep::functions
