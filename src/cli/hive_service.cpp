#include "cli/hive_service.h"

#include "common/error.h"
#include "types/text.h"

namespace skep::cli {
namespace {

int port_in(const Settings& settings, std::string_view name, int fallback) {
  const auto text = settings.find(name);
  int port = fallback;
  if (text && (!parse_integer(*text, port) || port > 65535)) fail("{} is not a port", name);
  return port;
}

std::string word_in(const Settings& settings, std::string_view name) {
  return to_upper(settings.find(name).value_or(""));
}

void apply_to_metastore(const Settings& settings, server::Options& options) {
  for (const char* name : {"hive.metastore.sasl.enabled", "hive.metastore.use.SSL"}) {
    if (word_in(settings, name) == "TRUE") unsupported("{}=true is not supported", name);
  }
  options.hiveserver2 = false;
  options.web = false;
  if (options.metastore_port) return;
  options.metastore_port =
      port_in(settings, "metastore.thrift.port", port_in(settings, "hive.metastore.port", 9083));
}

void apply_to_hiveserver2(const Settings& settings, server::Options& options) {
  const std::string authentication = word_in(settings, "hive.server2.authentication");
  if (!authentication.empty() && authentication != "NONE" && authentication != "NOSASL") {
    unsupported("hive.server2.authentication={} is not supported; add users with `skep user add`",
                authentication);
  }
  if (word_in(settings, "hive.server2.use.SSL") == "TRUE" && options.tls_certificate.empty()) {
    unsupported("hive.server2.use.SSL's key store is not supported; give --tls-cert and --tls-key");
  }
  if (const auto host = settings.find("hive.server2.thrift.bind.host"); host && !host->empty()) {
    options.host = *host;
  }
  options.port = port_in(settings, "hive.server2.thrift.port", options.port);
  const std::string transport = word_in(settings, "hive.server2.transport.mode");
  if (transport == "HTTP" || transport == "ALL") {
    options.http_port =
        port_in(settings, "hive.server2.thrift.http.port", options.http_port.value_or(10001));
  }
  if (!settings.find("hive.server2.webui.port")) return;
  options.web_port = port_in(settings, "hive.server2.webui.port", 0);
  if (options.web_port <= 0) options.web = false;
}

}  // namespace

void apply_service_settings(std::string_view service, const Settings& settings,
                            server::Options& options) {
  (service == "metastore" ? apply_to_metastore : apply_to_hiveserver2)(settings, options);
}

}  // namespace skep::cli
