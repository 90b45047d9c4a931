#include "wire/protocol.h"

#include <netinet/in.h>

#include <climits>

#include "common/error.h"

namespace skep::wire {
namespace {

namespace thrift = apache::thrift;
using thrift::protocol::TType;

constexpr size_t kLengthSize = 4;
constexpr size_t kLeastBuffer = size_t{16} << 10;
/// A larger buffer is given back after its message.
constexpr size_t kMostKeptBuffer = size_t{4} << 20;

}  // namespace

uint32_t load_length(const char* bytes) {
  uint32_t length = 0;
  std::memcpy(&length, bytes, sizeof length);
  return ntohl(length);
}

void store_length(char* bytes, size_t length) {
  const uint32_t swapped = htonl(static_cast<uint32_t>(length));
  std::memcpy(bytes, &swapped, sizeof swapped);
}

Transport::Transport(Stream& stream, Framing framing, const Limits& limits)
    : TVirtualTransport(std::make_shared<thrift::TConfiguration>(INT_MAX, INT_MAX, limits.depth)),
      stream_(stream),
      framing_(framing),
      limits_(limits),
      output_(framing == Framing::Sasl ? kLengthSize : 0, '\0') {}

bool Transport::peek() {
  if (position_ == received_ && input_.size() > kMostKeptBuffer) {
    discarded_ += position_;
    position_ = end_ = received_ = 0;
    std::string().swap(input_);
  }
  while (position_ == end_) {
    if (!receive()) return false;
  }
  return true;
}

void Transport::flush() {
  const size_t header = framing_ == Framing::Sasl ? kLengthSize : 0;
  if (output_.size() == header) return;
  if (header) store_length(output_.data(), output_.size() - header);
  std::string message = std::exchange(output_, std::string(header, '\0'));
  stream_.write(message);
  if (message.capacity() > kMostKeptBuffer) return;
  message.resize(header);
  output_.swap(message);
}

void Transport::begin_message() {
  message_start_ = discarded_ + position_;
  elements_ = 0;
}

void Transport::expect_elements(size_t count) {
  elements_ += count;
  if (elements_ > limits_.elements) {
    fail("the message has more than {} elements in its lists and maps", limits_.elements);
  }
  require(std::max(count, elements_ - std::min(elements_, consumed())));
}

void Transport::require(size_t size) {
  if (consumed() + size > limits_.message_bytes) {
    fail("the message is larger than the limit of {} bytes", limits_.message_bytes);
  }
  while (end_ - position_ < size) {
    if (!receive()) fail("the peer closed the connection");
  }
}

bool Transport::receive() {
  if (position_ > 0) {
    std::memmove(input_.data(), input_.data() + position_, received_ - position_);
    discarded_ += position_;
    end_ -= position_;
    received_ -= position_;
    position_ = 0;
  }
  if (received_ == input_.size()) input_.resize(std::max(kLeastBuffer, 2 * input_.size()));
  const size_t size = stream_.read_some(std::span(input_).subspan(received_));
  received_ += size;
  if (framing_ == Framing::None) {
    end_ = received_;
    return size > 0;
  }

  size_t from = end_;
  while (frame_left_ > 0 ? from < received_ : from + kLengthSize <= received_) {
    if (frame_left_ == 0) {
      frame_left_ = load_length(&input_[from]);
      from += kLengthSize;
    }
    const size_t piece = std::min(frame_left_, received_ - from);
    if (from != end_) std::memmove(input_.data() + end_, input_.data() + from, piece);
    end_ += piece;
    from += piece;
    frame_left_ -= piece;
  }
  std::memmove(input_.data() + end_, input_.data() + from, received_ - from);  // Part of a length.
  received_ -= from - end_;
  return size > 0;
}

Protocol::Protocol(Stream& stream, Framing framing, const Limits& limits)
    : TBinaryProtocolT(std::make_shared<Transport>(stream, framing, limits)) {}

uint32_t Protocol::begin_list(TType element) {
  TType type = TType::T_STOP;
  uint32_t size = 0;
  readListBegin_virt(type, size);
  if (size > 0 && type != element) fail("the message has a list of the wrong type");
  return size;
}

uint32_t Protocol::readMessageBegin_virt(std::string& name, thrift::protocol::TMessageType& type,
                                         int32_t& sequence) {
  trans_->begin_message();
  return readMessageBegin(name, type, sequence);
}

uint32_t Protocol::readListBegin_virt(TType& type, uint32_t& size) {
  const uint32_t bytes = readListBegin(type, size);
  trans_->expect_elements(size);
  return bytes;
}

uint32_t Protocol::readSetBegin_virt(TType& type, uint32_t& size) {
  const uint32_t bytes = readSetBegin(type, size);
  trans_->expect_elements(size);
  return bytes;
}

uint32_t Protocol::readMapBegin_virt(TType& key, TType& value, uint32_t& size) {
  const uint32_t bytes = readMapBegin(key, value, size);
  trans_->expect_elements(size);
  return bytes;
}

}  // namespace skep::wire
