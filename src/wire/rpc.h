#pragma once

// Thrift calls without a generated service. On the wire a call's arguments are the fields of one
// struct, and its outcome is a struct whose field 0 is the value and whose other fields are the
// declared exceptions.

#include <thrift/TApplicationException.h>
#include <thrift/TBase.h>

#include <functional>
#include <string>

#include "wire/protocol.h"

namespace skep::wire {

/// A generated struct.
using Message = apache::thrift::TBase;

/// Makes a call that takes one struct and returns one, as all of HiveServer2's do. Throws the
/// server's TApplicationException, such as UNKNOWN_METHOD.
void call(Protocol& protocol, const std::string& method, const Message& request, Message& response);

/// The same for any call, given the struct of its arguments and that of its outcome.
void call_with(Protocol& protocol, const std::string& method, const Message& arguments,
               Message& outcome);

/// A call that a server has begun to read. Read its arguments once, then reply once.
class IncomingCall {
 public:
  explicit IncomingCall(Protocol& protocol);

  const std::string& method() const { return method_; }

  /// For calls that take one struct and return one.
  void read_request(Message& request);
  void reply(const Message& response);
  /// `write` writes the response struct.
  void reply(const std::function<void(Protocol&)>& write);

  /// For any call.
  void read_arguments(Message& arguments);
  void reply_with(const Message& outcome);

  /// Skips the arguments, and replies UNKNOWN_METHOD.
  void refuse_unknown();
  /// Replies with an exception that the call does not declare.
  void reply_error(apache::thrift::TApplicationException::TApplicationExceptionType type,
                   const std::string& message);

 private:
  Protocol& protocol_;
  std::string method_;
  int32_t sequence_ = 0;
};

}  // namespace skep::wire
