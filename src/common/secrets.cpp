#include "common/secrets.h"

#include <algorithm>
#include <vector>

namespace skep {
namespace {

constexpr size_t kNone = std::string_view::npos;
constexpr std::string_view kSpace = " \t\r\n";
/// A shorter value, such as "hive", would be found in other text, and the gap would give it away.
constexpr size_t kMinSearchedSize = 8;

struct Span {
  size_t start = 0;
  size_t end = 0;
};

bool is_name_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) || c == '.' || c == '_' || c == '-';
}
bool is_quote(char c) { return c == '\'' || c == '"'; }

size_t skip(std::string_view text, size_t at, std::string_view characters) {
  return std::min(text.find_first_not_of(characters, at), text.size());
}

/// What is inside the string that opens at `at`.
Span quoted(std::string_view text, size_t at) {
  size_t end = at + 1;
  while (end < text.size() && text[end] != text[at]) end += text[end] == '\\' ? 2 : 1;
  return {at + 1, std::min(end, text.size())};
}

/// Whether the word at `at` is the name that a SET command assigns.
bool follows_set(std::string_view text, size_t at) {
  if (at > 0 && text[at - 1] == ':') {  // As in hivevar:name.
    for (--at; at > 0 && is_name_character(text[at - 1]);) --at;
  }
  const auto back_over = [&](std::string_view characters) {
    while (at > 0 && characters.find(text[at - 1]) != kNone) --at;
  };
  back_over(kSpace);
  if (at < 3 || !equals_ignore_case(text.substr(at - 3, 3), "set")) return false;
  at -= 3;
  back_over(" \t");
  // In UPDATE it follows a table's name.
  return at == 0 || !(is_name_character(text[at - 1]) || text[at - 1] == '`');
}

/// The value after `name =` or `'name' =`; empty if there is none.
Span assigned_value(std::string_view text, Span name) {
  size_t at = skip(text, skip(text, name.end, "'\"`"), kSpace);
  if (at == text.size() || text[at] != '=') return {};
  at = skip(text, at + 1, kSpace);
  if (at == text.size()) return {};
  if (is_quote(text[at])) return quoted(text, at);
  if (follows_set(text, name.start)) return {at, text.size()};  // It may hold any character.
  return {at, std::min(text.find_first_of(" \t\r\n&;'\"", at), text.size())};
}

/// The password of `://user:password@host`, where `at` is after the slashes.
Span url_password(std::string_view text, size_t at) {
  // An S3 secret key may hold a slash, which users do not escape; a port is followed by one too.
  const size_t colon = text.find_first_of(":/ \t\r\n'\"", at);
  if (colon == kNone || text[colon] != ':') return {};
  const size_t after_digits = skip(text, colon + 1, "0123456789");
  if (after_digits < text.size() && text[after_digits] == '/') return {};
  constexpr size_t kMaxSize = 1024;
  std::string_view rest = text.substr(colon + 1, kMaxSize);
  rest = rest.substr(0, rest.find_first_of(" \t\r\n'\""));
  const size_t size = rest.substr(0, rest.find('/', rest.find('@'))).rfind('@');
  return size == kNone ? Span{} : Span{colon + 1, colon + 1 + size};
}

/// What is in the parentheses of the call whose name ends at `at`.
Span arguments(std::string_view text, size_t at) {
  at = skip(text, at, kSpace);
  if (at == text.size() || text[at] != '(') return {};
  const size_t start = ++at;
  for (int depth = 1; at < text.size(); ++at) {
    if (is_quote(text[at])) {
      at = quoted(text, at).end;
    } else if (text[at] == '(') {
      ++depth;
    } else if (text[at] == ')' && --depth == 0) {
      break;
    }
  }
  return {start, std::min(at, text.size())};
}

/// Where the secrets are, in order and apart.
std::vector<Span> find_secrets(std::string_view text) {
  std::vector<Span> secrets;
  for (size_t at = 0; at < text.size();) {
    Span word{at, at};
    while (word.end < text.size() && is_name_character(text[word.end])) ++word.end;
    const std::string_view name = text.substr(at, word.end - at);
    Span secret;
    if (text.substr(word.end, 3) == "://") {
      secret = url_password(text, word.end + 3);
    } else if (equals_ignore_case(name, "aes_encrypt") || equals_ignore_case(name, "aes_decrypt")) {
      secret = arguments(text, word.end);
    } else if (is_secret(name)) {
      secret = assigned_value(text, word);
    }
    if (secret.end > secret.start) secrets.push_back(secret);
    at = std::max(secret.end, word.end + 1);
  }
  return secrets;
}

void hide_everywhere(std::string& text, std::string_view secret) {
  if (secret.size() < kMinSearchedSize) return;
  std::string result;
  size_t copied = 0;
  for (size_t at = 0; (at = text.find(secret, copied)) != kNone; copied = at + secret.size()) {
    result.append(text, copied, at - copied).append(kHidden);
  }
  text = result.append(text, copied);
}

}  // namespace

bool is_secret(std::string_view name) {
  constexpr std::string_view kMarks[] = {
      "password",   "paswd",     "pswd",        "passwd",         "passphrase", "secret",
      "access.key", "accesskey", "access_key",  "encryption.key", "token",      "api.key",
      "api_key",    "apikey",    "account.key", "private.key",    "private_key"};
  if (name.size() < 4) return false;
  const std::string lower = to_lower(name);
  return std::ranges::any_of(kMarks, [&](auto mark) { return lower.find(mark) != kNone; });
}

std::string hide_secrets(std::string_view text) {
  std::string result;
  size_t copied = 0;
  for (const Span secret : find_secrets(text)) {
    result.append(text.substr(copied, secret.start - copied)).append(kHidden);
    copied = secret.end;
  }
  return result.append(text.substr(copied));
}

std::string hide_secrets(std::string_view text, const Settings& settings) {
  return hide_secrets(text, settings.values());
}

Properties hide_secrets_in(Properties values) {
  for (auto& [name, value] : values) value = is_secret(name) ? kHidden : hide_secrets(value);
  return values;
}

std::string hide_secrets(std::string_view text, const Properties& values) {
  std::string result = hide_secrets(text);
  for (const auto& [name, value] : values) {
    if (is_secret(name)) hide_everywhere(result, value);
    for (const Span secret : find_secrets(value)) {
      hide_everywhere(result, value.substr(secret.start, secret.end - secret.start));
    }
  }
  return result;
}

}  // namespace skep
