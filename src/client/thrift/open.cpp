#include "client/thrift/open.h"

#include <thread>

#include "client/thrift/operation.h"

namespace skep::client {
namespace {

Properties session_configuration(const Address& address) {
  Properties configuration{{"use:database", address.database}};
  for (const auto& [name, value] : address.settings) {
    configuration[name == "hive.server2.proxy.user" ? name : "set:hiveconf:" + name] = value;
  }
  for (const auto& [name, value] : address.variables) configuration["set:hivevar:" + name] = value;
  return configuration;
}

class ThriftConnection final : public Connection {
 public:
  explicit ThriftConnection(const Address& address)
      : link_(address), session_(link_.open_session(session_configuration(address))) {}

  ~ThriftConnection() override {
    try_quietly(
        [&] { link_.call<hs2::StatusResponse>("CloseSession", request<hs2::SessionRequest>()); });
  }

  std::unique_ptr<Operation> execute(const std::string& text, const RunOptions& options) override {
    auto statement = request<hs2::ExecuteStatementRequest>();
    statement.statement = text;
    statement.__set_run_async(true);
    if (options.timeout.count() > 0) statement.__set_timeout_seconds(options.timeout.count());
    return start("ExecuteStatement", statement, options);
  }

  std::unique_ptr<Operation> list(const Listing& listing) override {
    switch (listing.kind) {
      case Listing::Kind::Schemas: {
        auto schemas = request<hs2::GetSchemasRequest>();
        schemas.__set_schema(listing.schema.value_or("%"));
        return start("GetSchemas", schemas);
      }
      case Listing::Kind::Tables: {
        auto tables = table_request<hs2::GetTablesRequest>(listing);
        if (!listing.table_types.empty()) tables.__set_table_types(listing.table_types);
        return start("GetTables", tables);
      }
      case Listing::Kind::TableTypes:
        return start("GetTableTypes", request<hs2::SessionRequest>());
      case Listing::Kind::Columns: {
        auto columns = table_request<hs2::GetColumnsRequest>(listing);
        if (listing.column) columns.__set_column(*listing.column);
        return start("GetColumns", columns);
      }
      case Listing::Kind::PrimaryKeys:
        return start("GetPrimaryKeys", table_request<hs2::GetPrimaryKeysRequest>(listing));
      case Listing::Kind::ForeignKeys:
        break;
    }
    auto keys = request<hs2::GetCrossReferenceRequest>();
    if (listing.schema) keys.__set_parent_schema(*listing.schema);
    if (listing.table) keys.__set_parent_table(*listing.table);
    if (listing.foreign_schema) keys.__set_foreign_schema(*listing.foreign_schema);
    if (listing.foreign_table) keys.__set_foreign_table(*listing.foreign_table);
    return start("GetCrossReference", keys);
  }

  Product product() override {
    return {info(hs2::InfoType::DbmsName), info(hs2::InfoType::DbmsVersion)};
  }

  bool is_broken() const override { return link_.is_broken(); }

 private:
  template <class Request>
  Request request() const {
    Request made;
    made.session = session_;
    return made;
  }

  template <class Request>
  Request table_request(const Listing& listing) const {
    auto made = request<Request>();
    made.__set_schema(listing.schema.value_or("%"));
    made.__set_table(listing.table.value_or("%"));
    return made;
  }

  std::unique_ptr<Operation> start(const char* method, const wire::Message& message,
                                   const RunOptions& options = {}) {
    return await_operation(link_, link_.call<hs2::OperationResponse>(method, message).operation,
                           options);
  }

  std::string info(hs2::InfoType::type type) {
    auto question = request<hs2::GetInfoRequest>();
    question.type = type;
    return link_.call<hs2::GetInfoResponse>("GetInfo", question).value.text;
  }

  Link link_;
  hs2::SessionHandle session_;
};

}  // namespace

std::unique_ptr<Connection> open_connection(const Address& address) {
  for (int attempt = 1;; ++attempt) {
    try {
      return std::make_unique<ThriftConnection>(address);
    } catch (const Error& error) {
      const auto* reply = dynamic_cast<const SqlError*>(&error);
      const bool is_final = error.kind() == ErrorKind::Unsupported ||
                            (reply && reply->state != SqlError::kLinkFailed);
      if (is_final) throw;
      if (attempt >= address.attempts) throw SqlError(SqlError::kCannotConnect, error.what());
    }
    std::this_thread::sleep_for(address.retry_interval);
  }
}

}  // namespace skep::client
