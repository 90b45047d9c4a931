#pragma once

#include <memory>
#include <string_view>
#include <vector>

namespace skep::formats {

/// Takes JSON text apart one level at a time, so that values nobody reads are only skipped and
/// numbers keep their digits. The text must be in padded memory. Each call fails on malformed JSON
/// at its own level; of the values that it gives, it has checked only how they start and end.
class JsonSplitter {
 public:
  /// Both are JSON text: a key has its quotes.
  struct Member {
    std::string_view key;
    std::string_view value;
  };

  JsonSplitter();
  ~JsonSplitter();

  void members(std::string_view object, std::vector<Member>& out);
  std::vector<std::string_view> elements(std::string_view array);

  /// The text of a JSON string. If it had escapes, it lasts only until the next call.
  std::string_view unquote(std::string_view string);

  /// Checks all of an object or an array, and writes it without its white space to `out`, which has
  /// room for it.
  std::string_view minify(std::string_view json, char* out);

 private:
  struct Parser;
  std::unique_ptr<Parser> parser_;
};

}  // namespace skep::formats
