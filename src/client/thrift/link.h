#pragma once

#include <wire/hiveserver2_types.h>

#include <atomic>
#include <mutex>

#include "client/connection.h"
#include "wire/rpc.h"

namespace skep::client {

namespace hs2 = wire::hs2;

/// A connection that has logged in, for making calls. Threads take turns.
class Link {
 public:
  explicit Link(Address address);

  /// Fails on an error in the response's status too.
  template <class Response>
  Response call(const char* method, const wire::Message& request) {
    Response response;
    exchange(method, request, response);
    check(response.status);
    return response;
  }

  void exchange(const char* method, const wire::Message& request, wire::Message& response);
  static void check(const hs2::Status& status);

  hs2::SessionHandle open_session(const Properties& configuration);
  /// Cancels an operation over a second connection, since this one may be waiting for it.
  void cancel(const hs2::OperationHandle& operation) const;

  const Address& address() const { return address_; }
  bool is_broken() const { return broken_; }

 private:
  Address address_;
  std::unique_ptr<wire::Stream> stream_;
  wire::Socket* socket_ = nullptr;  // `stream_`, but for HTTP.
  std::optional<wire::Protocol> protocol_;
  std::mutex mutex_;
  std::atomic<bool> broken_{false};
};

/// Runs clean-up that may fail because the server has gone, or has already done it.
void try_quietly(const std::function<void()>& clean_up) noexcept;

}  // namespace skep::client
