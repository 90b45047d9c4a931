#pragma once

// Thrift's binary protocol over a Stream, with limits on what a peer may send. Memory is taken only
// in proportion to the bytes that have really arrived.

#include <thrift/protocol/TBinaryProtocol.h>
#include <thrift/transport/TVirtualTransport.h>

#include <cstring>
#include <memory>
#include <string>

#include "wire/socket.h"

namespace skep::wire {

struct Limits {
  size_t message_bytes = size_t{100} << 20;
  /// In all the lists, sets and maps of one message.
  size_t elements = size_t{16} << 20;
  int depth = 64;
};

/// After a SASL handshake, each piece of a message has its length before it.
enum class Framing { None, Sasl };

/// Buffers both ways. `flush` hands the stream a whole message in one write. Failures are Errors.
class Transport final : public apache::thrift::transport::TVirtualTransport<Transport> {
 public:
  Transport(Stream& stream, Framing framing, const Limits& limits);

  bool isOpen() const override { return true; }
  /// Waits for the next message; false if the peer has closed instead.
  bool peek() override;
  void flush() override;

  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): Thrift binds these statically.
  uint32_t read(uint8_t* out, uint32_t size) { return readAll(out, size); }
  uint32_t readAll(uint8_t* out, uint32_t size) {
    std::memcpy(out, borrow(nullptr, &size), size);
    consume(size);
    return size;
  }
  const uint8_t* borrow(uint8_t* /*unused*/, const uint32_t* size) {
    if (end_ - position_ < *size) [[unlikely]] {
      require(*size);
    }
    return reinterpret_cast<const uint8_t*>(input_.data()) + position_;
  }
  void consume(uint32_t size) { position_ += size; }
  void write(const uint8_t* data, uint32_t size) {
    output_.append(reinterpret_cast<const char*>(data), size);
  }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)

  /// The message being written, for values that are already encoded.
  std::string& output() { return output_; }

  void set_limits(const Limits& limits) { limits_ = limits; }

  // For Protocol.
  void begin_message();
  /// An element takes at least a byte, so this waits until that many have come.
  void expect_elements(size_t count);

 private:
  size_t consumed() const { return discarded_ + position_ - message_start_; }
  void require(size_t size);
  bool receive();

  Stream& stream_;
  Framing framing_;
  Limits limits_;
  std::string output_;

  std::string input_;  // Payload from `position_` to `end_`, then frames not yet unwrapped.
  size_t position_ = 0;
  size_t end_ = 0;
  size_t received_ = 0;  // Where the bytes in `input_` end.
  size_t frame_left_ = 0;
  size_t discarded_ = 0;  // Payload that has been dropped from the front of `input_`.
  size_t message_start_ = 0;
  size_t elements_ = 0;
};

/// What generated code reads and writes. The stream outlives it. Besides Errors, a malformed
/// message gives an apache::thrift::TException.
class Protocol final : public apache::thrift::protocol::TBinaryProtocolT<Transport> {
 public:
  explicit Protocol(Stream& stream, Framing framing = Framing::None, const Limits& limits = {});

  Transport& transport() { return *trans_; }

  /// Reads a struct: calls `read(id, type)` at each field, and skips it if that gives false.
  template <class Read>
  void read_fields(Read read) {
    std::string name;
    auto type = apache::thrift::protocol::T_STOP;
    int16_t id = 0;
    while (readFieldBegin(name, type, id), type != apache::thrift::protocol::T_STOP) {
      if (!read(id, type)) skip(type);
    }
  }
  /// Reads the head of a list, which must be of `element`, and returns its size.
  uint32_t begin_list(apache::thrift::protocol::TType element);

  uint32_t readMessageBegin_virt(std::string& name, apache::thrift::protocol::TMessageType& type,
                                 int32_t& sequence) override;
  uint32_t readListBegin_virt(apache::thrift::protocol::TType& type, uint32_t& size) override;
  uint32_t readSetBegin_virt(apache::thrift::protocol::TType& type, uint32_t& size) override;
  uint32_t readMapBegin_virt(apache::thrift::protocol::TType& key,
                             apache::thrift::protocol::TType& value, uint32_t& size) override;

  // Thrift's own checks overflow on a large size. Transport::expect_elements takes their place.
  void checkReadBytesAvailable(apache::thrift::protocol::TList& /*list*/) override {}
  void checkReadBytesAvailable(apache::thrift::protocol::TSet& /*set*/) override {}
  void checkReadBytesAvailable(apache::thrift::protocol::TMap& /*map*/) override {}
};

/// The four bytes, most significant first, of a length in a frame.
uint32_t load_length(const char* bytes);
void store_length(char* bytes, size_t length);

}  // namespace skep::wire
