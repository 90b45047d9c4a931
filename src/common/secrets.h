#pragma once

#include <string>
#include <string_view>

#include "common/settings.h"

namespace skep {

/// What stands in a secret's place.
inline constexpr std::string_view kHidden = "***";

/// Whether the name of a setting, variable or property suggests a credential.
bool is_secret(std::string_view name);

/// A statement or a message, fit for a log, a history or a page. It hides the value in
/// `secret=value` and `'secret'='value'`, a URL's password, and the arguments of aes_encrypt and
/// aes_decrypt.
std::string hide_secrets(std::string_view text);

/// Also hides the values of the secrets in `settings`, wherever they occur.
std::string hide_secrets(std::string_view text, const Settings& settings);
std::string hide_secrets(std::string_view text, const Properties& values);

/// With the values of secrets hidden, and the secrets in other values.
Properties hide_secrets_in(Properties values);

}  // namespace skep
