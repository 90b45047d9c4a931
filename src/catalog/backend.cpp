#include "catalog/backend.h"

#include <charconv>

#include "common/error.h"

namespace skep::catalog {
namespace {

const Setting kThriftUris{"metastore.thrift.uris", SettingType::Text, "",
                          "Another name for hive.metastore.uris."};
const Setting kMetastoreLease{
    "skep.metastore.lease", SettingType::Duration, "60s",
    "How long the locks of a silent process last in a database that several homes share. They are "
    "renewed, there and in a Hive metastore, three times as often."};

}  // namespace

const Setting kMetastoreUris{
    "hive.metastore.uris", SettingType::Text, "",
    "The Hive metastore service to work on, as thrift://host:port, or several with commas."};
const Setting kConnectionUrl{
    "javax.jdo.option.ConnectionURL", SettingType::Text, "",
    "The PostgreSQL, MySQL or MariaDB database of Skep's own metastore, as a JDBC URL; if empty or "
    "Derby's, a file in SKEP_HOME. hive.metastore.uris goes before it."};
const Setting kMetastoreTimeout{"hive.metastore.client.socket.timeout", SettingType::Duration,
                                "600s",
                                "How long to wait for an answer of a Hive metastore service."};

Backend Backend::of(const Settings& settings) {
  for (const Setting* uris : {&kThriftUris, &kMetastoreUris}) {
    const std::string_view address = trim(settings.text(*uris));
    if (!address.empty()) return {Kind::Hive, std::string(address)};
  }
  const std::string_view url = trim(settings.text(kConnectionUrl));
  if (url.empty() || url.starts_with("jdbc:derby:")) return {};
  return {Kind::SqlServer, std::string(url)};
}

std::optional<Host> parse_host(std::string_view text, int default_port) {
  if (text.find_first_of("@()=/") != std::string_view::npos) return {};
  auto port = static_cast<uint16_t>(default_port);
  if (const size_t colon = text.rfind(':');
      colon != std::string_view::npos && !text.ends_with(']')) {
    const auto [end, error] = std::from_chars(&text[colon] + 1, text.data() + text.size(), port);
    if (error != std::errc() || end != text.data() + text.size()) return {};
    text = text.substr(0, colon);
  }
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  return Host{std::string(text.empty() ? "localhost" : text), port};
}

std::chrono::milliseconds lease_duration(const Settings& settings) {
  const std::chrono::milliseconds lease(settings.milliseconds(kMetastoreLease));
  if (lease < std::chrono::seconds(1)) fail("{} must be at least a second", kMetastoreLease.name);
  return lease;
}

}  // namespace skep::catalog
