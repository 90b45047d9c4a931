#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace skep::server {

/// Those who may sign in to a home's server: names with salted scrypt hashes, in a file that only
/// the home's owner can read. Thread-safe. A change by another process counts from the next call.
class Users {
 public:
  /// Touches nothing on disk until first use.
  explicit Users(std::string home);
  ~Users();

  /// If the home has no user `admin`, adds it with a random password, writes that password to
  /// admin_password_file(), and returns true.
  bool create_first_admin();
  /// It is removed when the admin's password is changed.
  std::string admin_password_file() const;

  /// Whether this is the user's password. One that was right before is checked in microseconds.
  /// Any other waits its turn for a slow hash, whether or not the user exists, so call this on the
  /// connection's own thread. Fails, without hashing, if too many are waiting.
  bool check(std::string_view user, std::string_view password);

  /// A text that changes with the user's password; empty if there is no such user. Keep it with a
  /// sign-in, and end that when it differs.
  std::string credential_version(std::string_view user);

  std::vector<std::string> names();
  /// These fail on a bad name or password, and on a user who exists (`add`) or does not.
  void add(std::string_view user, std::string_view password);
  void set_password(std::string_view user, std::string_view password);
  void remove(std::string_view user);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace skep::server
