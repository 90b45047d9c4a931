#include "cli/settings_page.h"

#include <fmt/ranges.h>

#include "common/settings.h"
#include "common/settings_refused.h"
#include "driver/access/host.h"

namespace skep::cli {
namespace {

constexpr std::string_view kIntroduction = R"(# Configuration

This page is the output of `skep settings`. To refresh it, run `./dev build settings_docs`.

A setting gets its value from the last of these that names it:

1. `core-site.xml` and `hdfs-site.xml` in `HADOOP_CONF_DIR`;
2. `hive-site.xml` in `HIVE_CONF_DIR`;
3. `--hiveconf NAME=VALUE`;
4. `SET NAME=VALUE`, which `RESET` undoes.

Sizes are written as `512MB` or `1g`, in powers of 1024. Times are written as `30s`, `5min` or `7d`;
a bare number is in the default's unit. The standalone metastore's `metastore.NAME` stands for
`hive.metastore.NAME` or `hive.NAME`.

Any name that is not on this page is accepted and can be read as `${hiveconf:NAME}`, but has no
effect: Hive's other settings tune engines that Skep does not use.

On a server, only the [admin role](security.md) can read or change a setting marked (Admin).

## Settings

| Name | Default | Meaning |
| --- | --- | --- |
)";

constexpr std::string_view kRefusedIntroduction = R"(
## Refused settings

These would change results or stored data in ways that Skep does not implement, so any other value
is an error. To set aside one that a site file gives, override it with `--hiveconf`.

| Name | Accepted | Skep |
| --- | --- | --- |
)";

std::string code(std::string_view text) {
  return text.empty() ? "(empty)" : fmt::format("`{}`", text);
}

std::string code_list(const std::vector<std::string_view>& values) {
  return fmt::to_string(fmt::join(values | std::views::transform(code), ", "));
}

std::string table_row(std::string_view name, std::string_view values, std::string_view text) {
  const auto cell = [](std::string_view raw) {
    return fmt::to_string(fmt::join(split(raw, '|'), "\\|"));
  };
  return fmt::format("| `{}` | {} | {} |\n", name, cell(values), cell(text));
}

}  // namespace

std::string settings_page() {
  std::string page(kIntroduction);
  for (const Setting* setting : Setting::all()) {
    std::string meaning(setting->description);
    if (!setting->choices.empty())
      meaning += fmt::format(" One of {}.", code_list(setting->choices));
    if (driver::access::reach_of_setting(setting->name) == driver::access::SettingReach::Guarded) {
      meaning += " (Admin)";
    }
    page += table_row(setting->name, code(setting->default_value), meaning);
  }
  page += kRefusedIntroduction;
  for (const FixedSetting& setting : fixed_settings()) {
    if (Setting::find(setting.name)) continue;
    page += table_row(setting.name, code_list(setting.values()), setting.behaviour);
  }
  return page;
}

}  // namespace skep::cli
