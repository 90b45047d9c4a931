#pragma once

#include <functional>
#include <string>
#include <unordered_map>

#include "catalog/hive/conversions.h"
#include "driver/session.h"
#include "wire/metastore/calls.h"

namespace skep::server::metastore {

namespace idl = wire::metastore;
namespace calls = idl::calls;
namespace hive = catalog::hive;
using idl::fail_with;
using idl::Fault;
using idl::Names;

class Leases;

/// What one client's calls work on.
struct Connection {
  driver::Session& session;
  Leases& leases;
  std::string user;  // As the client says; the default owner of what it creates.
  bool checks_capabilities = true;

  catalog::Catalog& catalog() const { return session.catalog(); }
  warehouse::Warehouse& warehouse() const { return session.warehouse(); }
};

/// The handler of each call, by its name.
class Routes {
 public:
  /// `handler` takes the Connection, then the call's arguments.
  template <class Call, class Handler>
  void add(const Call& call, Handler handler) {
    handlers_[call.name] = [&call, handler](wire::IncomingCall& incoming, wire::Protocol& protocol,
                                            Connection& connection) {
      call.answer(incoming, protocol, connection, handler);
    };
  }

  /// Reads one call, and replies.
  void answer(wire::Protocol& protocol, Connection& connection) const;

 private:
  using Answer = std::function<void(wire::IncomingCall&, wire::Protocol&, Connection&)>;
  std::unordered_map<std::string_view, Answer> handlers_;
};

// Each is in the file of its topic.
void add_database_calls(Routes& routes);
void add_function_calls(Routes& routes);
void add_table_reading_calls(Routes& routes);
void add_table_changing_calls(Routes& routes);
void add_partition_reading_calls(Routes& routes);
void add_partition_changing_calls(Routes& routes);
void add_statistics_calls(Routes& routes);
void add_constraint_calls(Routes& routes);
void add_transaction_calls(Routes& routes);

}  // namespace skep::server::metastore
