#include "driver/set_command.h"

#include <algorithm>

#include "common/error.h"
#include "common/settings_refused.h"
#include "driver/words.h"
#include "types/time_zone.h"

namespace skep::driver {

const Setting kSilent{"hive.session.silent", SettingType::Boolean, "false",
                      "Leave out messages such as the time taken. `-S` sets it."};

namespace {

constexpr std::string_view kTimeZoneName = "hive.local.time.zone";

Result listing(std::vector<std::string> lines) { return listing_result("set", std::move(lines)); }

std::vector<std::string> known_names() {
  std::vector<std::string> names;
  for (const Setting* setting : Setting::all()) names.emplace_back(setting->name);
  for (const FixedSetting& setting : fixed_settings()) names.emplace_back(setting.name);
  return names;
}

Result list_all(Session& session, bool with_defaults) {
  Properties settings = session.settings().values();
  if (with_defaults) {
    for (const std::string& name : known_names()) {
      settings.emplace(name, *session.settings().find(name));
    }
  }
  std::vector<std::string> lines;
  const auto add = [&](std::string_view prefix, const Properties& properties) {
    for (const auto& [name, value] : properties) {
      if (!is_secret(name)) lines.push_back(fmt::format("{}{}={}", prefix, name, value));
    }
  };
  add("", settings);
  add("hivevar:", session.variables().hive);
  add("env:", environment());
  add("system:", session.variables().system);
  return listing(std::move(lines));
}

Result show(Session& session, std::string_view name) {
  std::string_view bare = name;
  const bool is_variable = name.starts_with("hivevar:") || name.starts_with("hiveconf:") ||
                           name.starts_with("env:") || name.starts_with("system:");
  take_prefix(bare, "metaconf:");
  std::optional<std::string> value;
  if (!is_variable) value = session.settings().find(bare);
  if (!value) value = session.variables().find(bare, session.settings());
  if (!value && is_variable) fail("{} is undefined", name);
  if (!value) return listing({fmt::format("{} is undefined", name)});
  if (is_secret(name)) return listing({fmt::format("{} is a hidden config", name)});
  return listing({fmt::format("{}={}", name, *value)});
}

/// Hive has a thousand settings that mean nothing here, so an unknown name is suspect only if it
/// differs from a known one in a couple of neighbouring letters.
void warn_of_typing_error(Session& session, std::string_view name) {
  if (!name.starts_with("hive.") || Setting::find(name) || find_fixed_setting(name)) return;
  for (const std::string& known : known_names()) {
    const size_t head = std::ranges::mismatch(name, known).in1 - name.begin();
    const size_t tail =
        std::mismatch(name.rbegin(), name.rend(), known.rbegin(), known.rend()).first -
        name.rbegin();
    if (head + tail + 2 < std::max(name.size(), known.size())) continue;
    session.warn(fmt::format("{} has no effect; did you mean {}?", name, known));
  }
}

void assign(Session& session, std::string_view name, std::string_view value) {
  if (name.empty()) fail("SET needs a name before the '=': SET name=value");
  if (name.starts_with("env:")) fail("{} cannot be set: the environment is read-only", name);
  if (take_prefix(name, "hivevar:")) {
    session.variables().hive[std::string(name)] = value;
  } else if (take_prefix(name, "system:")) {
    session.variables().system[std::string(name)] = value;
  } else if (name == "silent") {
    session.settings().set(kSilent.name, value == "on" ? "true" : value == "off" ? "false" : value);
  } else {
    if (!take_prefix(name, "hiveconf:")) take_prefix(name, "metaconf:");
    set_checked(session.settings(), name, value);
    warn_of_typing_error(session, name);
  }
}

}  // namespace

void set_checked(Settings& settings, std::string_view name, std::string_view value) {
  if (name.starts_with("skep.") && !Setting::find(name)) {
    fail("there is no setting {}{}", name, suggest(name, known_names()));
  }
  if (name == kTimeZoneName) {
    Settings trial;
    trial.set(name, value);
    TimeZone::of_session(trial);  // Fails now, rather than in every later statement.
  }
  settings.set(name, value);
}

void set_for_client(Session& session, std::string_view name, std::string_view value) {
  assign(session, name, value);
}

Result run_set(Session& session, std::string_view arguments) {
  if (arguments.empty() || arguments == "-v") return list_all(session, !arguments.empty());
  std::string_view zone = arguments;
  if (take_word(zone, "time") && take_word(zone, "zone")) {
    assign(session, kTimeZoneName, unquote(zone));
    return {};
  }
  const size_t equals = arguments.find('=');
  if (equals == arguments.npos) return show(session, arguments);
  const std::string_view name = trim(arguments.substr(0, equals));
  const std::string_view value = trim(arguments.substr(equals + 1));
  assign(session, name, value);
  if (value.find('\n') != value.npos) {
    session.warn(fmt::format("the value of {} spans lines; is a semicolon missing?", name));
  }
  return {};
}

Result run_reset(Session& session, std::string_view arguments) {
  const Settings& initial = session.initial_settings();
  std::vector<std::string> names = split_words(arguments);
  if (names.empty()) session.settings() = initial;
  const bool to_default = std::erase(names, "-d") > 0;
  if (to_default && names.empty()) fail("RESET -d needs the names of settings");
  for (std::string_view name : names) {
    if (!take_prefix(name, "hiveconf:")) take_prefix(name, "metaconf:");
    session.settings().reset(name);
    const auto first = initial.values().find(name);
    if (!to_default && first != initial.values().end()) session.settings().set(name, first->second);
  }
  return {};
}

}  // namespace skep::driver
