#include "server/users/users.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <thread>

#include "common/error.h"
#include "common/module.h"
#include "common/strings.h"
#include "server/users/crypto.h"

namespace skep::server {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

constexpr std::string_view kAdmin = "admin";
constexpr ScryptCost kCost{1 << 15, 8, 3};  // 32 MiB; one of the costs that OWASP recommends.
constexpr size_t kSaltBytes = 16;
constexpr size_t kMaxNameSize = 128;
constexpr size_t kMinPasswordSize = 8;
constexpr size_t kMaxPasswordSize = 1024;
constexpr int kMaxWaiting = 128;

const Crypto& crypto() {
  static const Crypto& entry = module_entry<const Crypto>("passwords", "skep_passwords");
  return entry;
}

[[noreturn]] void fail_on(const fs::path& path) {
  fail("Cannot use {}: {}", path.string(), std::generic_category().message(errno));
}

/// An open file that, if it is new, only its owner can read.
class PrivateFile {
 public:
  PrivateFile(const fs::path& path, int flags)
      : descriptor_(open(path.c_str(), flags | O_CLOEXEC, S_IRUSR | S_IWUSR)) {
    if (descriptor_ < 0) fail_on(path);
  }
  PrivateFile(const PrivateFile&) = delete;
  PrivateFile& operator=(const PrivateFile&) = delete;
  ~PrivateFile() { close(descriptor_); }

  int descriptor() const { return descriptor_; }

 private:
  int descriptor_;
};

/// Durably, and whole or not at all.
void replace_file(const fs::path& path, std::string_view content) {
  const fs::path staged = path.string() + ".new";
  fs::remove(staged);
  const PrivateFile file(staged, O_WRONLY | O_CREAT | O_EXCL);
  if (write(file.descriptor(), content.data(), content.size()) != std::ssize(content) ||
      fsync(file.descriptor()) != 0 || rename(staged.c_str(), path.c_str()) != 0 ||
      fsync(PrivateFile(path.parent_path(), O_RDONLY).descriptor()) != 0) {
    fail_on(path);
  }
}

/// A credential is `scrypt:N:r:p:salt:hash`.
std::string credential_of(std::string_view password, std::string_view salt, ScryptCost cost) {
  return fmt::format("scrypt:{}:{}:{}:{}:{}", cost.blocks, cost.block_size, cost.rounds, salt,
                     crypto().scrypt(password, salt, cost));
}

std::string new_credential(std::string_view password) {
  if (password.size() < kMinPasswordSize || password.size() > kMaxPasswordSize) {
    fail("A password must have from {} to {} bytes", kMinPasswordSize, kMaxPasswordSize);
  }
  if (password.find('\0') != std::string_view::npos) fail("A password cannot hold a zero byte");
  return credential_of(password, crypto().random(kSaltBytes), kCost);
}

/// An empty or damaged credential matches nothing, and takes as long as any other to say so.
bool matches(std::string_view credential, std::string_view password) {
  const std::vector<std::string_view> parts = split(credential, ':');
  ScryptCost cost = kCost;
  std::string_view salt;
  if (parts.size() == 6) {
    std::from_chars(parts[1].begin(), parts[1].end(), cost.blocks);
    std::from_chars(parts[2].begin(), parts[2].end(), cost.block_size);
    std::from_chars(parts[3].begin(), parts[3].end(), cost.rounds);
    salt = parts[4];
  }
  // scrypt pads a short password with zero bytes, so more of them would make no difference.
  return crypto().equal(credential_of(password, salt, cost), credential) &&
         !password.ends_with('\0');
}

void check_name(std::string_view user) {
  const auto is_allowed = [](unsigned char c) {
    return std::isalnum(c) ||
           std::string_view("._-@").find(static_cast<char>(c)) != std::string::npos;
  };
  if (user.empty() || user.size() > kMaxNameSize || !std::ranges::all_of(user, is_allowed)) {
    fail("{:?} is not a user name: use up to {} ASCII letters, digits and . _ - @", user,
         kMaxNameSize);
  }
}

}  // namespace

struct Users::State {
  fs::path home;

  std::mutex mutex;
  std::string key;      // Of the fingerprints; it never leaves the process.
  Properties accepted;  // The fingerprint of each user's last right password.

  std::mutex hashing;  // One slow hash runs at a time.
  std::atomic<int> waiting = 0;
  Clock::time_point next_hash;

  fs::path file() const { return home / "users"; }
  fs::path password_file() const { return home / "admin-password"; }

  /// Each user's credential.
  Properties read() const {
    Properties users;
    std::ifstream lines(file());
    if (!lines && errno != ENOENT) fail_on(file());
    for (std::string line; std::getline(lines, line);) {
      const size_t colon = line.find(':');
      if (colon != std::string::npos) users[line.substr(0, colon)] = line.substr(colon + 1);
    }
    return users;
  }

  void change(const std::function<void(Properties&)>& edit) const {
    fs::create_directories(home);
    const PrivateFile lock(home / "users.lock", O_RDWR | O_CREAT);
    if (flock(lock.descriptor(), LOCK_EX) != 0) fail_on(home / "users.lock");
    const Properties before = read();
    Properties users = before;
    edit(users);
    if (users == before) return;
    std::string content;
    for (const auto& [name, credential] : users)
      content += fmt::format("{}:{}\n", name, credential);
    replace_file(file(), content);
    if (before.contains(kAdmin) && property_or(before, kAdmin) != property_or(users, kAdmin)) {
      fs::remove(password_file());
    }
  }

  std::string fingerprint(std::string_view credential, std::string_view password) {
    const std::lock_guard lock(mutex);
    if (key.empty()) key = crypto().random(kSaltBytes);
    return crypto().hmac(key, fmt::format("{}\n{}", credential, password));
  }

  bool was_accepted(std::string_view user, std::string_view print) {
    const std::lock_guard lock(mutex);
    return crypto().equal(property_or(accepted, user), print);
  }
};

Users::Users(std::string home) : state_(std::make_unique<State>()) {
  state_->home = fs::absolute(std::move(home));
}

Users::~Users() = default;

bool Users::create_first_admin() {
  bool created = false;
  state_->change([&](Properties& users) {
    if (users.contains(kAdmin)) return;
    const std::string password = crypto().random(kSaltBytes);
    replace_file(state_->password_file(), password + "\n");
    users.emplace(kAdmin, new_credential(password));
    created = true;
  });
  return created;
}

std::string Users::admin_password_file() const { return state_->password_file(); }

bool Users::check(std::string_view user, std::string_view password) {
  if (password.empty() || password.size() > kMaxPasswordSize) return false;
  State& state = *state_;
  const std::string credential(property_or(state.read(), user));
  const std::string print = state.fingerprint(credential, password);
  if (state.was_accepted(user, print)) return true;

  if (++state.waiting > kMaxWaiting) {
    --state.waiting;
    std::this_thread::sleep_for(std::chrono::seconds(1));  // A refusal must not speed up guessing.
    fail("Too many passwords are waiting to be checked; try again later");
  }
  const std::lock_guard turn(state.hashing);
  --state.waiting;
  if (state.was_accepted(user, print)) return true;  // For a client that was ahead in the queue.
  std::this_thread::sleep_until(state.next_hash);
  const Clock::time_point start = Clock::now();
  if (!matches(credential, password)) {
    state.next_hash = Clock::now() + (Clock::now() - start);  // Guesses get half of one core.
    return false;
  }
  const std::lock_guard lock(state.mutex);
  state.accepted[std::string(user)] = print;
  return true;
}

std::string Users::credential_version(std::string_view user) {
  const std::string credential(property_or(state_->read(), user));
  return credential.empty() ? "" : state_->fingerprint(credential, "");
}

std::vector<std::string> Users::names() {
  std::vector<std::string> names;
  for (const auto& [name, credential] : state_->read()) names.push_back(name);
  return names;
}

void Users::add(std::string_view user, std::string_view password) {
  check_name(user);
  state_->change([&](Properties& users) {
    if (users.contains(user)) fail("User {} already exists", user);
    users.emplace(user, new_credential(password));
  });
}

void Users::set_password(std::string_view user, std::string_view password) {
  state_->change([&](Properties& users) {
    if (!users.contains(user) && user != kAdmin) fail("There is no user {:?}", user);
    users[std::string(user)] = new_credential(password);
  });
}

void Users::remove(std::string_view user) {
  if (user == kAdmin) fail("The user admin cannot be removed; change its password instead");
  state_->change([&](Properties& users) {
    if (users.erase(std::string(user)) == 0) fail("There is no user {:?}", user);
  });
}

}  // namespace skep::server
