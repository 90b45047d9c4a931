#include "wire/rpc.h"

#include "common/error.h"

namespace skep::wire {
namespace {

namespace tp = apache::thrift::protocol;
using apache::thrift::TApplicationException;

constexpr int16_t kResultField = 0;
constexpr int16_t kRequestField = 1;

template <class Write>
void send(Protocol& protocol, const std::string& method, tp::TMessageType type, int32_t sequence,
          Write write) {
  protocol.writeMessageBegin(method, type, sequence);
  write();
  protocol.transport().flush();
}

template <class Write>
void write_only_field(Protocol& protocol, int16_t id, Write write) {
  protocol.writeFieldBegin("", tp::T_STRUCT, id);
  write();
  protocol.writeFieldStop();
}

void read_only_field(Protocol& protocol, const std::string& method, int16_t wanted,
                     Message& value) {
  bool found = false;
  protocol.read_fields([&](int16_t id, tp::TType type) {
    if (id != wanted || type != tp::T_STRUCT) return false;
    value.read(&protocol);
    found = true;
    return true;
  });
  if (!found) fail("the {} message is empty", method);
}

void begin_reply(Protocol& protocol, const std::string& method) {
  std::string name;
  tp::TMessageType type = tp::T_REPLY;
  int32_t sequence = 0;
  protocol.readMessageBegin_virt(name, type, sequence);
  if (type == tp::T_EXCEPTION) {
    TApplicationException error;
    error.read(&protocol);
    throw error;  // NOLINT(bugprone-exception-copy-constructor-throws): Thrift's own type.
  }
  if (type != tp::T_REPLY || name != method) fail("the server did not answer the {} call", method);
}

}  // namespace

void call(Protocol& protocol, const std::string& method, const Message& request,
          Message& response) {
  send(protocol, method, tp::T_CALL, 0,
       [&] { write_only_field(protocol, kRequestField, [&] { request.write(&protocol); }); });
  begin_reply(protocol, method);
  read_only_field(protocol, method, kResultField, response);
}

void call_with(Protocol& protocol, const std::string& method, const Message& arguments,
               Message& outcome) {
  send(protocol, method, tp::T_CALL, 0, [&] { arguments.write(&protocol); });
  begin_reply(protocol, method);
  outcome.read(&protocol);
}

IncomingCall::IncomingCall(Protocol& protocol) : protocol_(protocol) {
  tp::TMessageType type = tp::T_CALL;
  protocol_.readMessageBegin_virt(method_, type, sequence_);
  if (type != tp::T_CALL) fail("the message is not a Thrift call");
}

void IncomingCall::read_request(Message& request) {
  read_only_field(protocol_, method_, kRequestField, request);
}

void IncomingCall::reply(const Message& response) {
  reply([&](Protocol& protocol) { response.write(&protocol); });
}

void IncomingCall::reply(const std::function<void(Protocol&)>& write) {
  send(protocol_, method_, tp::T_REPLY, sequence_,
       [&] { write_only_field(protocol_, kResultField, [&] { write(protocol_); }); });
}

void IncomingCall::read_arguments(Message& arguments) { arguments.read(&protocol_); }

void IncomingCall::reply_with(const Message& outcome) {
  send(protocol_, method_, tp::T_REPLY, sequence_, [&] { outcome.write(&protocol_); });
}

void IncomingCall::refuse_unknown() {
  protocol_.skip(tp::T_STRUCT);
  reply_error(TApplicationException::UNKNOWN_METHOD, "Invalid method name: '" + method_ + "'");
}

void IncomingCall::reply_error(TApplicationException::TApplicationExceptionType type,
                               const std::string& message) {
  send(protocol_, method_, tp::T_EXCEPTION, sequence_,
       [&] { TApplicationException(type, message).write(&protocol_); });
}

}  // namespace skep::wire
