#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <vector>

#include "catalog/hive_metastore.h"
#include "wire/metastore/calls.h"

namespace skep::catalog::remote {

namespace idl = wire::metastore;
namespace calls = idl::calls;

/// No answer came, so the call may or may not have been carried out.
class NoAnswer : public Error {
 public:
  explicit NoAnswer(const std::string& message) : Error(ErrorKind::User, message) {}
};

/// Calls to any one of a service's hosts, over connections that all sessions share. The service's
/// own errors are idl::Failures. Thread-safe.
class Client {
 public:
  explicit Client(HiveService service);
  ~Client();

  const HiveService& service() const { return service_; }

  /// For a call that must not be made twice.
  template <class Call, class... Arguments>
  auto once(const Call& call, const Arguments&... arguments) {
    return run(false, call, arguments...);
  }

  /// For one that is made again, on a new connection, if no answer comes.
  template <class Call, class... Arguments>
  auto ask(const Call& call, const Arguments&... arguments) {
    return run(true, call, arguments...);
  }

  /// Likewise; nothing if the object does not exist, or the service is too old to have the call.
  template <class Result, class... Parameters, class... Arguments>
  std::optional<Result> find(const idl::Call<Result(Parameters...)>& call,
                             const Arguments&... arguments) {
    try {
      if (!lacks(call.name)) return ask(call, arguments...);
    } catch (const idl::Failure& failure) {
      if (!means_nothing(failure)) throw;
    }
    return {};
  }

  /// Whether the service has said that it has no such call.
  bool lacks(std::string_view call);

 private:
  struct Connection;

  template <class Result, class... Parameters, class... Arguments>
  Result run(bool repeatable, const idl::Call<Result(Parameters...)>& call,
             const Arguments&... arguments) {
    if constexpr (std::is_void_v<Result>) {
      exchange(call.name, repeatable, [&](wire::Protocol& peer) { call(peer, arguments...); });
    } else {
      Result result{};
      exchange(call.name, repeatable,
               [&](wire::Protocol& peer) { result = call(peer, arguments...); });
      return result;
    }
  }

  static bool means_nothing(const idl::Failure& failure);
  void exchange(std::string_view name, bool repeatable,
                const std::function<void(wire::Protocol&)>& call);
  std::unique_ptr<Connection> take();
  std::unique_ptr<Connection> connect(size_t host) const;
  void give_back(std::unique_ptr<Connection> connection);

  HiveService service_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Connection>> idle_;
  size_t preferred_host_ = 0;
  std::set<std::string_view> unknown_calls_;
};

}  // namespace skep::catalog::remote
