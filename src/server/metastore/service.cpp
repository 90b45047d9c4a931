#include "server/metastore/service.h"

#include <stop_token>

#include "server/metastore/leases.h"
#include "server/metastore/objects.h"
#include "server/settings.h"
#include "warehouse/lock_table.h"
#include "wire/sasl.h"

namespace skep::server::metastore {
namespace {

constexpr char kLoopback[] = "127.0.0.1";
/// The first byte of a message in the binary protocol. That of a frame's length is never this.
constexpr int kUnframedStart = 0x80;
/// An element of a list can be a struct of several hundred bytes in memory.
constexpr size_t kMaxElements = size_t{2} << 20;

constexpr std::string_view kCapabilityCheck = "metastore.client.capability.check";
constexpr std::string_view kRefuseNarrowing =
    "hive.metastore.disallow.incompatible.col.type.changes";

/// Hive's settings have their old names, and new ones without the "hive.".
bool is_setting(std::string_view key, std::string_view name) {
  const auto bare = [](std::string_view text) {
    return text.starts_with("hive.") ? text.substr(std::string_view("hive.").size()) : text;
  };
  return bare(key) == bare(name);
}

/// Only the few that clients act on: others may be secrets.
std::optional<std::string> shown_setting(Connection& connection, std::string_view key) {
  const Settings& settings = connection.session.settings();
  if (key == kLeaseTimeout.name || key == "metastore.txn.timeout") {
    return fmt::format("{}ms", settings.milliseconds(kLeaseTimeout));
  }
  if (is_setting(key, warehouse::kWarehouseDir.name)) return connection.warehouse().root();
  if (is_setting(key, kCapabilityCheck)) return fmt::to_string(connection.checks_capabilities);
  if (is_setting(key, kRefuseNarrowing)) {
    return std::string(settings.find(kRefuseNarrowing).value_or(""));
  }
  if (is_setting(key, "hive.metastore.try.direct.sql")) return "true";
  return {};
}

void add_connection_calls(Routes& routes) {
  routes.add(calls::set_ugi, [](Connection& connection, const std::string& user, Names& groups) {
    connection.user = user;
    groups.push_back(user);
    return groups;
  });
  routes.add(calls::get_config_value, [](Connection& connection, auto& key, auto& fallback) {
    return shown_setting(connection, key).value_or(fallback);
  });
  routes.add(calls::getMetaConf, [](Connection& connection, const std::string& key) {
    if (auto value = shown_setting(connection, key)) return *value;
    fail("{} is not a setting of a metastore connection", key);
  });
  // Any other is one of Hive's for tuning.
  routes.add(calls::setMetaConf, [](Connection& connection, auto& key, const std::string& value) {
    if (is_setting(key, kCapabilityCheck)) {
      connection.checks_capabilities = !equals_ignore_case(value, "false");
    } else if (is_setting(key, kRefuseNarrowing)) {
      connection.session.settings().set(kRefuseNarrowing, value);
    }
  });
  routes.add(calls::getVersion, [](Connection&) { return std::string("4.0"); });
  // A client says this as it leaves.
  routes.add(calls::shutdown, [](Connection&) {});
  // As in a Hive that has no cache and no listeners.
  routes.add(calls::flushCache, [](Connection&) {});
  routes.add(calls::fire_listener_event, [](Connection&, auto&) { return idl::Empty(); });
  routes.add(calls::get_current_notificationEventId, [](Connection&) { return idl::EventId(); });
}

Routes all_routes() {
  Routes routes;
  add_connection_calls(routes);
  add_database_calls(routes);
  add_function_calls(routes);
  add_table_reading_calls(routes);
  add_table_changing_calls(routes);
  add_partition_reading_calls(routes);
  add_partition_changing_calls(routes);
  add_statistics_calls(routes);
  add_constraint_calls(routes);
  add_transaction_calls(routes);
  return routes;
}

/// The protocol has no passwords, so it is the list of addresses that guards it.
wire::ListenerOptions listener_options(const Core& core) {
  wire::ListenerOptions options = core.listener_options(core.options().metastore_port.value());
  if (!equals_ignore_case(core.settings().find("hive.metastore.use.SSL").value_or(""), "true")) {
    options.tls.reset();
  } else if (!options.tls) {
    fail("hive.metastore.use.SSL needs --tls-cert and --tls-key");
  }
  const std::vector<std::string>& clients = core.options().metastore_clients;
  if (!clients.empty()) {
    options.allowed.emplace(clients);
  } else if (!wire::is_loopback(options.host)) {
    options.host = kLoopback;
  }
  return options;
}

class MetastoreService final : public Service {
 public:
  MetastoreService(Core& core, const wire::ListenerOptions& options)
      : core_(core),
        host_(options.host),
        leases_(core.instance(), core.settings()),
        listener_(options, [this](wire::Socket& socket) { serve(socket); }) {}

  ~MetastoreService() override { stopping_.request_stop(); }

  std::vector<Address> addresses() const override {
    return {{"Metastore", "thrift://" + wire::host_and_port(host_, listener_.port())}};
  }

 private:
  void serve(wire::Socket& socket) {
    socket.set_timeout({});  // Clients keep idle connections in pools.
    const int first = socket.peek();
    if (first < 0) return;
    if (first == wire::kSaslStart) {
      fail("the metastore has no SASL; set hive.metastore.sasl.enabled=false in the client");
    }
    wire::Limits limits = core_.message_limits();
    limits.elements = kMaxElements;
    // The frames of Thrift's framed transport are those that follow a SASL handshake.
    wire::Protocol protocol(
        socket, first == kUnframedStart ? wire::Framing::None : wire::Framing::Sasl, limits);

    driver::Session session(core_.instance(), core_.settings(), driver::default_user(), log_line);
    session.warehouse().locks().act_for(warehouse::Party::MetastoreCalls);
    const std::stop_callback end_waits(stopping_.get_token(),
                                       [&] { session.progress().cancelled = true; });
    Connection connection{session, leases_};
    while (protocol.transport().peek()) routes_.answer(protocol, connection);
  }

  Core& core_;
  const std::string host_;
  const Routes routes_ = all_routes();
  std::stop_source stopping_;
  Leases leases_;
  wire::Listener listener_;
};

}  // namespace

void Routes::answer(wire::Protocol& protocol, Connection& connection) const {
  wire::IncomingCall incoming(protocol);
  const auto found = handlers_.find(incoming.method());
  if (found == handlers_.end()) return incoming.refuse_unknown();
  found->second(incoming, protocol, connection);
}

std::unique_ptr<Service> make_service(Core& core) {
  if (core.options().authenticate) {
    log_line(
        "the metastore port checks no passwords or grants: whoever reaches it can change any "
        "table");
  }
  return std::make_unique<MetastoreService>(core, listener_options(core));
}

}  // namespace skep::server::metastore
