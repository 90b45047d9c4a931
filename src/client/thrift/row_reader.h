#pragma once

#include <span>

#include "client/thrift/link.h"

namespace skep::client {

/// FetchResults' response, read from the wire straight into columns. Generated code would make a
/// string object of every value.
class FetchedRows final : public wire::Message {
 public:
  explicit FetchedRows(std::span<const Column> columns) : columns_(columns) {}

  /// `protocol` is a wire::Protocol.
  uint32_t read(apache::thrift::protocol::TProtocol* protocol) override;
  uint32_t write(apache::thrift::protocol::TProtocol* protocol) const override;

  hs2::Status status;
  RowSet rows;

 private:
  void read_column(wire::Protocol& protocol);

  std::span<const Column> columns_;
};

}  // namespace skep::client
