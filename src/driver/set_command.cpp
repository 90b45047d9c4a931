#include "driver/set_command.h"

#include <algorithm>

#include "common/error.h"
#include "common/scoped_value.h"
#include "common/settings_refused.h"
#include "driver/access/guard.h"
#include "driver/access/host.h"
#include "driver/hooks.h"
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

/// Whether a user without the admin role may learn a setting's value.
bool is_public(std::string_view name) {
  return access::reach_of_setting(name) != access::SettingReach::Guarded ||
         name == warehouse::kWarehouseDir.name;
}

Result list_all(Session& session, bool with_defaults) {
  const bool is_admin = session.guard().is_admin();
  Properties settings = session.variables().inert;
  settings.insert(session.settings().values().begin(), session.settings().values().end());
  if (with_defaults) {
    for (const std::string& name : known_names()) {
      settings.emplace(name, *session.settings().find(name));
    }
  }
  if (!is_admin) std::erase_if(settings, [](const auto& entry) { return !is_public(entry.first); });
  std::vector<std::string> lines;
  const auto add = [&](std::string_view prefix, const Properties& properties) {
    for (const auto& [name, value] : properties) {
      if (is_secret(name)) continue;
      lines.push_back(fmt::format("{}{}={}", prefix, name, hide_secrets(value)));
    }
  };
  add("", settings);
  add("hivevar:", session.variables().hive);
  if (is_admin) {
    add("env:", environment());
    add("system:", session.variables().system);
  }
  return listing(std::move(lines));
}

void check_may_know(Session& session, std::string_view name) {
  if (name.starts_with("env:") || name.starts_with("system:") ||
      (take_prefix(name, "hiveconf:") && !is_public(name))) {
    session.guard().require_admin(fmt::format("reading {}", name));
  }
}

Result show(Session& session, std::string_view name) {
  std::string_view bare = name;
  const bool is_variable = name.starts_with("hivevar:") || name.starts_with("hiveconf:") ||
                           name.starts_with("env:") || name.starts_with("system:");
  if (take_prefix(bare, "metaconf:") && bare.find(':') != bare.npos) fail("{} is undefined", name);
  check_may_know(session, is_variable ? std::string(name) : fmt::format("hiveconf:{}", bare));
  Variables& variables = session.variables();
  const ScopedValue<decltype(variables.check_read)> unchecked(variables.check_read, {});
  std::optional<std::string> value;
  if (!is_variable) {
    value = variables.inert.contains(bare) ? property_or(variables.inert, bare)
                                           : session.settings().find(bare);
  }
  if (!value) value = variables.find(bare, session.settings());
  if (!value && is_variable) fail("{} is undefined", name);
  if (!value) return listing({fmt::format("{} is undefined", name)});
  if (is_secret(name)) return listing({fmt::format("{} is a hidden config", name)});
  return listing({fmt::format("{}={}", name, hide_secrets(*value))});
}

/// Whether a change of this setting must stay out of the session's settings. Fails on one that the
/// user may not change.
bool stays_inert(Session& session, std::string_view name) {
  if (session.guard().is_admin()) return false;
  const access::SettingReach reach = access::reach_of_setting(name);
  if (reach == access::SettingReach::Guarded) {
    session.guard().require_admin(fmt::format("changing {}", name));
  }
  return reach == access::SettingReach::Inert;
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

/// Hive takes any word for a boolean, and reads all but true and false as the default.
std::string_view lenient_value(Session& session, std::string_view name, std::string_view value) {
  const Setting* setting = Setting::find(name);
  if (!setting || setting->type != SettingType::Boolean || name.starts_with("skep.") ||
      equals_ignore_case(trim(value), "true") || equals_ignore_case(trim(value), "false")) {
    return value;
  }
  session.warn(fmt::format("{} takes true or false, so {:?} gives it its default, {}", name, value,
                           setting->default_value));
  return setting->default_value;
}

void assign(Session& session, std::string_view name, std::string_view value) {
  if (name.empty()) fail("SET needs a name before the '=': SET name=value");
  if (name.starts_with("env:")) fail("{} cannot be set: the environment is read-only", name);
  if (take_prefix(name, "hivevar:")) {
    session.variables().hive[std::string(name)] = value;
  } else if (take_prefix(name, "system:")) {
    session.guard().require_admin(fmt::format("changing system:{}", name));
    session.variables().system[std::string(name)] = value;
  } else if (name == "silent") {
    session.settings().set(kSilent.name, value == "on" ? "true" : value == "off" ? "false" : value);
  } else {
    if (!take_prefix(name, "hiveconf:")) take_prefix(name, "metaconf:");
    if (stays_inert(session, name)) {
      refuse_if_not_implemented(name, value);
      session.variables().inert[std::string(name)] = value;
    } else {
      set_checked(session.settings(), name, lenient_value(session, name, value));
      session.variables().inert.erase(std::string(name));
    }
    warn_of_typing_error(session, name);
    warn_of_hook_classes(session, name);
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

void check_variable_read(Session& session, std::string_view name) {
  if (session.access() == Access::Local) return;
  check_may_know(session, name);
  // What a client has set itself is no secret from it.
  std::optional<std::string> value;
  std::string_view bare = name;
  if (take_prefix(bare, "env:")) {
    value = environment_variable(std::string(bare).c_str());
  } else if (take_prefix(bare, "hiveconf:") && !session.variables().inert.contains(bare) &&
             session.settings().find(bare) == session.initial_settings().find(bare)) {
    value = session.settings().find(bare);
  }
  if (value && (is_secret(bare) || hide_secrets(*value) != *value)) {
    fail("{} is a secret of the server's, so a statement cannot use it", name);
  }
}

std::string without_secrets(Session& session, std::string_view text) {
  const Variables& variables = session.variables();
  return hide_secrets(hide_secrets(hide_secrets(text, session.settings()), variables.hive),
                      variables.inert);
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
  if (names.empty()) {
    session.settings() = initial;
    session.variables().inert.clear();
  }
  const bool to_default = std::erase(names, "-d") > 0;
  if (to_default && names.empty()) fail("RESET -d needs the names of settings");
  for (std::string_view name : names) {
    if (!take_prefix(name, "hiveconf:")) take_prefix(name, "metaconf:");
    session.variables().inert.erase(std::string(name));
    if (stays_inert(session, name)) continue;
    session.settings().reset(name);
    const auto first = initial.values().find(name);
    if (!to_default && first != initial.values().end()) session.settings().set(name, first->second);
  }
  return {};
}

}  // namespace skep::driver
