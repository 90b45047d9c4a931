#pragma once

// Makes and answers calls from their signatures (calls.h). Thrift's generated service would be
// several times the code of all the structs.

#include <array>
#include <functional>
#include <optional>
#include <tuple>
#include <type_traits>

#include "common/error.h"
#include "wire/metastore/metastore_types.h"
#include "wire/rpc.h"

namespace skep::wire::metastore {

/// Hive's exceptions.
enum class Fault {
  None,
  Meta,
  AlreadyExists,
  NoSuchObject,
  InvalidObject,
  InvalidOperation,
  UnknownTable,
  UnknownDatabase,
  NoSuchTxn,
  TxnAborted,
  TxnOpen,
  NoSuchLock,
  UnknownMethod,  // The peer has no such call.
};

class Failure : public Error {
 public:
  Failure(Fault fault, const std::string& message)
      : Error(ErrorKind::User, message), fault_(fault) {}

  Fault fault() const { return fault_; }

 private:
  Fault fault_;
};

template <class... Args>
[[noreturn]] void fail_with(Fault fault, fmt::format_string<const Args&...> format,
                            const Args&... args) {
  throw Failure(fault, fmt::format(format, args...));
}

using Faults = std::array<Fault, 4>;

namespace detail {

using apache::thrift::protocol::TType;

/// A field of the struct of a call's arguments or outcome. It refers to its value.
struct Slot {
  TType type;
  void* value;
  void (*read)(Protocol&, void*);
  void (*write)(Protocol&, const void*);
  bool present = true;
};

template <class T>
struct Codec {
  static constexpr TType kType = TType::T_STRUCT;
  static void read(Protocol& protocol, T& value) { value.read(&protocol); }
  static void write(Protocol& protocol, const T& value) { value.write(&protocol); }
};

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type.
#define SKEP_CODEC(T, type, Name)                                                          \
  template <>                                                                              \
  struct Codec<T> {                                                                        \
    static constexpr TType kType = TType::type;                                            \
    static void read(Protocol& protocol, T& value) { protocol.read##Name(value); }         \
    static void write(Protocol& protocol, const T& value) { protocol.write##Name(value); } \
  }
SKEP_CODEC(bool, T_BOOL, Bool);
SKEP_CODEC(int16_t, T_I16, I16);
SKEP_CODEC(int32_t, T_I32, I32);
SKEP_CODEC(std::string, T_STRING, String);
#undef SKEP_CODEC
// NOLINTEND(bugprone-macro-parentheses)

template <class T>
struct Codec<std::vector<T>> {
  static constexpr TType kType = TType::T_LIST;
  static void read(Protocol& protocol, std::vector<T>& values) {
    for (uint32_t left = protocol.begin_list(Codec<T>::kType); left > 0; --left) {
      Codec<T>::read(protocol, values.emplace_back());
    }
  }
  static void write(Protocol& protocol, const std::vector<T>& values) {
    protocol.writeListBegin(Codec<T>::kType, static_cast<uint32_t>(values.size()));
    for (const T& value : values) Codec<T>::write(protocol, value);
  }
};

template <>
struct Codec<Parameters> {
  static constexpr TType kType = TType::T_MAP;
  static void read(Protocol& protocol, Parameters& values);
  static void write(Protocol& protocol, const Parameters& values);
};

/// An argument whose absence means something.
template <class T>
struct Codec<std::optional<T>> {
  static constexpr TType kType = Codec<T>::kType;
  static void read(Protocol& protocol, std::optional<T>& value) {
    Codec<T>::read(protocol, value.emplace());
  }
  static void write(Protocol& protocol, const std::optional<T>& value) {
    Codec<T>::write(protocol, value.value());
  }
};

template <class T>
Slot slot(const T& value) {
  Slot result{Codec<T>::kType, const_cast<T*>(&value),
              [](Protocol& p, void* v) { Codec<T>::read(p, *static_cast<T*>(v)); },
              [](Protocol& p, const void* v) { Codec<T>::write(p, *static_cast<const T*>(v)); }};
  if constexpr (requires { value.has_value(); }) result.present = value.has_value();
  return result;
}

void call(Protocol& protocol, std::string_view name, const Faults& faults,
          std::initializer_list<Slot> arguments, const Slot* result);
void answer(IncomingCall& incoming, Protocol& protocol, const Faults& faults,
            std::initializer_list<Slot> arguments, const Slot* result,
            const std::function<void()>& body);

}  // namespace detail

template <class Signature>
struct Call;

template <class Result, class... Args>
struct Call<Result(Args...)> {
  std::string_view name;
  Faults faults;

  /// Makes the call. The peer's exceptions come as a Failure, after which the connection can be
  /// used again; after any other Error it cannot.
  Result operator()(Protocol& protocol, const Args&... arguments) const {
    if constexpr (std::is_void_v<Result>) {
      detail::call(protocol, name, faults, {detail::slot(arguments)...}, nullptr);
    } else {
      Result result{};
      const detail::Slot slot = detail::slot(result);
      detail::call(protocol, name, faults, {detail::slot(arguments)...}, &slot);
      return result;
    }
  }

  /// Reads the arguments, and replies with what `handler(context, arguments...)` gives. What it
  /// throws goes back as the nearest exception that the call declares.
  template <class Context, class Handler>
  void answer(IncomingCall& incoming, Protocol& protocol, Context& context,
              const Handler& handler) const {
    [&](Args... arguments) {
      if constexpr (std::is_void_v<Result>) {
        detail::answer(incoming, protocol, faults, {detail::slot(arguments)...}, nullptr,
                       [&] { handler(context, arguments...); });
      } else {
        Result result{};
        const detail::Slot slot = detail::slot(result);
        detail::answer(incoming, protocol, faults, {detail::slot(arguments)...}, &slot,
                       [&] { result = handler(context, arguments...); });
      }
    }(Args{}...);
  }
};

}  // namespace skep::wire::metastore
