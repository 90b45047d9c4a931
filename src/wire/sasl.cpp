#include "wire/sasl.h"

#include "common/error.h"
#include "common/strings.h"
#include "wire/protocol.h"

namespace skep::wire {
namespace {

enum class Step : char { Start = kSaslStart, Ok, Bad, Error, Complete };

constexpr size_t kHeaderSize = 5;
constexpr size_t kMostPayload = size_t{64} << 10;

struct Message {
  Step step;
  std::string payload;
};

std::string encode(Step step, std::string_view payload) {
  std::string bytes(kHeaderSize, static_cast<char>(step));
  store_length(&bytes[1], payload.size());
  return bytes.append(payload);
}

std::string read_exactly(Stream& stream, size_t size) {
  std::string bytes(size, '\0');
  for (std::span<char> rest(bytes); !rest.empty();) {
    const size_t got = stream.read_some(rest);
    if (got == 0) fail("the peer closed the connection during the SASL handshake");
    rest = rest.subspan(got);
  }
  return bytes;
}

Message read_message(Stream& stream) {
  const std::string header = read_exactly(stream, kHeaderSize);
  const auto step = static_cast<Step>(header[0]);
  const size_t size = load_length(&header[1]);
  if (step < Step::Start || step > Step::Complete || size > kMostPayload) {
    fail("the peer does not speak SASL");
  }
  return {step, read_exactly(stream, size)};
}

}  // namespace

void sasl_log_in(Stream& stream, const Credentials& credentials) {
  const std::string response = '\0' + credentials.user + '\0' + credentials.password;
  stream.write(encode(Step::Start, "PLAIN") + encode(Step::Complete, response));
  const Message reply = read_message(stream);
  if (reply.step != Step::Complete) fail("the server refused the login: {}", reply.payload);
}

void sasl_accept(Stream& stream, const std::function<void(const Credentials&)>& check) {
  const Message start = read_message(stream);
  const Message response = read_message(stream);
  try {
    if (start.payload != "PLAIN") {
      fail("Unsupported mechanism type {}: connect with a user and a password (SASL PLAIN)",
           start.payload);
    }
    // The first part names a user to act for, which Hive ignores too.
    const std::vector<std::string_view> parts = split(response.payload, '\0');
    if (parts.size() != 3) fail("the SASL PLAIN message is malformed");
    check({std::string(parts[1]), std::string(parts[2])});
  } catch (const Error& error) {
    stream.write(encode(Step::Bad, error.what()));
    throw;
  }
  stream.write(encode(Step::Complete, ""));
}

}  // namespace skep::wire
