#include "driver/variables.h"

#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <ranges>

#include "common/error.h"
#include "driver/words.h"

namespace skep::driver {
namespace {

const Setting kSubstitute{"hive.variable.substitute", SettingType::Boolean, "true",
                          "Replace `${name}` in statements with the variable's value."};
const Setting kSubstituteDepth{"hive.variable.substitute.depth", SettingType::Integer, "40",
                               "How many times a variable's value may name another variable."};
const Setting kMaxLength{"hive.query.max.length", SettingType::Size, "10Mb",
                         "The longest that substituting variables may make a statement."};

std::optional<std::string> lookup(const Properties& properties, std::string_view name) {
  const auto found = properties.find(name);
  return found == properties.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace

Properties environment() {
  Properties variables;
  for (char** entry = environ; *entry; ++entry) {
    const std::string_view text = *entry;
    const size_t equals = text.find('=');
    if (equals != text.npos) variables.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return variables;
}

std::optional<std::string> environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value && *value ? std::optional<std::string>(value) : std::nullopt;
}

std::optional<std::string_view> find_reference(std::string_view text, size_t from) {
  while ((from = text.find("${", from)) != text.npos) {
    const size_t end = text.find_first_of("}$ ", from + 2);
    if (end == text.npos) break;
    if (text[end] == '}' && end > from + 2) return text.substr(from, end + 1 - from);
    from = end;
  }
  return std::nullopt;
}

size_t Substituted::original_offset(size_t offset) const {
  for (const std::vector<Replacement>& pass : std::views::reverse(passes_)) {
    const auto after = std::ranges::upper_bound(pass, offset, {}, &Replacement::start);
    if (after == pass.begin()) continue;
    const Replacement& last = *std::prev(after);
    const size_t end = last.start + last.size;
    offset = last.original_start + (offset < end ? 0 : last.original_size + offset - end);
  }
  return offset;
}

Variables::Variables(const std::string& user) {
  std::error_code unknown;  // Such a property is then empty.
  utsname kernel{};
  uname(&kernel);
  system = {{"user.name", user},
            {"user.dir", std::filesystem::current_path(unknown)},
            {"java.io.tmpdir", std::filesystem::temp_directory_path(unknown)},
            {"os.name", kernel.sysname},
            {"os.version", kernel.release},
            {"file.encoding", "UTF-8"},
            {"file.separator", "/"},
            {"path.separator", ":"}};
  if (const auto home = environment_variable("HOME")) system["user.home"] = *home;
}

std::optional<std::string> Variables::find(std::string_view name, const Settings& settings) const {
  if (check_read) check_read(name);
  if (take_prefix(name, "system:")) return lookup(system, name);
  if (take_prefix(name, "env:")) return lookup(environment(), name);
  if (take_prefix(name, "hiveconf:")) {
    if (inert.contains(name)) return lookup(inert, name);
    const std::optional<std::string_view> value = settings.find(name);
    // An empty default must not turn `${hiveconf:dir}/x` into `/x`.
    if (value == "" && !settings.values().contains(name)) return std::nullopt;
    return std::optional<std::string>(value);
  }
  take_prefix(name, "hivevar:");
  return lookup(hive, name);
}

Substituted Variables::substitute(std::string_view text, const Settings& settings) const {
  Substituted result(text);
  if (!find_reference(text) || !settings.boolean(kSubstitute)) return result;
  const int64_t max_length = settings.bytes(kMaxLength);
  while (true) {
    const std::string_view before = result.text_;
    std::string after;
    std::vector<Substituted::Replacement> pass;
    size_t copied = 0;
    size_t searched = 0;
    while (const auto reference = find_reference(before, searched)) {
      const size_t start = reference->data() - before.data();
      searched = start + reference->size();
      const auto value = locate_errors(result.original_offset(start),
                                       [&] { return find(referenced_name(*reference), settings); });
      if (!value) continue;
      if (std::ssize(result.passes_) >= settings.integer(kSubstituteDepth)) {
        fail_at(result.original_offset(start),
                "{} is still unresolved after {} substitutions; does it refer to itself? (see {})",
                *reference, result.passes_.size(), kSubstituteDepth.name);
      }
      after += before.substr(copied, start - copied);
      pass.push_back({after.size(), value->size(), start, reference->size()});
      after += *value;
      copied = searched;
      if (max_length > 0 && std::ssize(after) > max_length) {
        fail_at(result.original_offset(start), "variables make the statement longer than {} ({})",
                settings.text(kMaxLength), kMaxLength.name);
      }
    }
    if (pass.empty()) return result;
    after += before.substr(copied);
    result.text_ = std::move(after);
    result.passes_.push_back(std::move(pass));
  }
}

}  // namespace skep::driver
