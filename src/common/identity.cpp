#include "common/identity.h"

#include <fmt/format.h>
#include <pwd.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <cstdlib>
#include <random>

namespace skep {

std::string default_user() {
  if (const char* name = ::secure_getenv("HADOOP_USER_NAME"); name && *name != '\0') return name;
  constexpr size_t kEntryBytes = 16384;
  std::array<char, kEntryBytes> texts{};
  passwd entry{};
  passwd* found = nullptr;
  ::getpwuid_r(::geteuid(), &entry, texts.data(), texts.size(), &found);
  return found ? found->pw_name : std::to_string(::geteuid());
}

std::string host_name() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::string unique_id() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}", random(), random(), random());
}

}  // namespace skep
