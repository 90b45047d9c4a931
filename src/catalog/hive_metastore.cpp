#include "catalog/hive_metastore.h"

#include <algorithm>

#include "catalog/backend.h"
#include "common/error.h"
#include "common/identity.h"
#include "common/module.h"

namespace skep::catalog {
namespace {

const Setting kUseTls{"hive.metastore.use.SSL", SettingType::Boolean, "false",
                      "Reach hive.metastore.uris, or serve --metastore-port, over TLS."};
const Setting kTrustStore{"hive.metastore.truststore.path", SettingType::Text, "",
                          "A PEM file of the certificates to trust there; if empty, the system's."};
const Setting kFramed{"hive.metastore.thrift.framed.transport.enabled", SettingType::Boolean,
                      "false", "Whether that service expects Thrift's framed transport."};

constexpr int kDefaultPort = 9083;

/// A setting of Hive's client that Skep can only follow at one value.
struct Demand {
  std::string_view name;  // After "metastore." or "hive.metastore.".
  std::string_view value;
  std::string_view otherwise;
};

constexpr Demand kDemands[] = {
    {"sasl.enabled", "false", "Kerberos"},
    {"client.auth.mode", "nosasl", "signing in"},
    {"thrift.compact.protocol.enabled", "false", "Thrift's compact protocol"},
    {"client.thrift.transport.mode", "binary", "HTTP"},
    {"client.transport.mode", "binary", "HTTP"},
    {"service.discovery.mode", "", "discovery through ZooKeeper"},
    {"catalog.default", "hive", "any catalog but `hive`"},
};

void refuse_what_is_missing(const Settings& settings) {
  for (const Demand& demand : kDemands) {
    for (const std::string_view prefix : {"metastore.", "hive.metastore."}) {
      const std::string name = fmt::format("{}{}", prefix, demand.name);
      const auto value = settings.find(name);
      if (!value || equals_ignore_case(*value, demand.value)) continue;
      unsupported(
          "{}={} is not supported: Skep's client of the Hive metastore has no support for {}", name,
          *value, demand.otherwise);
    }
  }
}

Host parse_uri(std::string_view uri) {
  constexpr std::string_view kScheme = "thrift://";
  if (uri.ends_with('/')) uri.remove_suffix(1);
  auto host = uri.starts_with(kScheme) ? parse_host(uri.substr(kScheme.size()), kDefaultPort)
                                       : std::nullopt;
  if (!host) fail("Write each of {} as thrift://host:port", kMetastoreUris.name);
  return std::move(*host);
}

}  // namespace

std::unique_ptr<HiveMetastore> open_hive_metastore(const Settings& settings,
                                                   const std::string& folder) {
  refuse_what_is_missing(settings);
  HiveService service{
      .user = default_user(),
      .framed = settings.boolean(kFramed),
      .tls = settings.boolean(kUseTls),
      .trusted_certificates = std::string(settings.text(kTrustStore)),
      .timeout = std::chrono::milliseconds(settings.milliseconds(kMetastoreTimeout)),
      .lease = lease_duration(settings)};
  const std::string uris = Backend::of(settings).address;
  for (const std::string_view uri : split(uris, ',')) service.hosts.push_back(parse_uri(trim(uri)));
  return module_entry<HiveMetastoreOpener>("hive_metastore", "skep_open")(service, folder);
}

void require_no_hive_transactions(const Table& table) {
  if (!is_transactional(table) || table.temporary) return;
  unsupported(
      "{} is a transactional table in a Hive metastore ({}). Skep reads such tables, but only Hive "
      "can create or change them",
      table.qualified_name(), kMetastoreUris.name);
}

}  // namespace skep::catalog
