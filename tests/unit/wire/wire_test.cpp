#include <gtest/gtest.h>
#include <wire/hiveserver2_types.h>

#include <random>

#include "common/error.h"
#include "wire/listener.h"
#include "wire/rpc.h"
#include "wire/sasl.h"

namespace skep::wire {
namespace {

using namespace std::chrono_literals;

/// Gives back what was written, in pieces of random sizes.
class Trickle final : public Stream {
 public:
  explicit Trickle(std::mt19937& random) : random_(random) {}

  size_t read_some(std::span<char> buffer) override {
    const size_t most = 1 + random_() % (random_() % 2 ? 7 : 50000);
    const size_t size = bytes.copy(buffer.data(), std::min(most, buffer.size()));
    bytes.erase(0, size);
    return size;
  }
  void write(std::string_view more) override { bytes += more; }

  std::string bytes;

 private:
  std::mt19937& random_;
};

std::string encode_call(const hs2::GetTablesRequest& request, std::mt19937& random) {
  Trickle stream(random);
  Protocol protocol(stream);
  protocol.writeMessageBegin("GetTables", apache::thrift::protocol::T_CALL, 0);
  request.write(&protocol);
  protocol.transport().flush();
  return stream.bytes;
}

std::string in_random_frames(std::string_view bytes, std::mt19937& random) {
  std::string framed;
  while (!bytes.empty()) {
    const std::string_view frame = bytes.substr(0, random() % (random() % 2 ? 4 : 30000));
    char length[4];
    store_length(length, frame.size());
    framed.append(length, sizeof length).append(frame);
    bytes.remove_prefix(frame.size());
  }
  return framed;
}

hs2::GetTablesRequest random_request(std::mt19937& random, size_t longest) {
  hs2::GetTablesRequest request;
  request.__set_table_types(std::vector<std::string>(random() % 20));
  for (std::string& text : request.table_types) {
    text.resize(random() % longest);
    std::ranges::generate(text, [&] { return static_cast<char>(random()); });
  }
  return request;
}

TEST(Transport, ReadsMessagesHoweverTheyAreCut) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): to be repeatable.
  for (int round = 0; round < 60; ++round) {
    const Framing framing = round % 2 ? Framing::Sasl : Framing::None;
    std::vector<hs2::GetTablesRequest> sent;
    std::string bytes;
    while (sent.size() < 4) {
      bytes += encode_call(sent.emplace_back(random_request(random, 5000)), random);
    }
    Trickle stream(random);
    stream.write(framing == Framing::Sasl ? in_random_frames(bytes, random) : bytes);
    Protocol protocol(stream, framing, {.message_bytes = 101'000});
    for (const hs2::GetTablesRequest& request : sent) {
      ASSERT_TRUE(protocol.transport().peek());
      hs2::GetTablesRequest received;
      IncomingCall(protocol).read_arguments(received);
      ASSERT_EQ(received.table_types, request.table_types);
    }
    EXPECT_FALSE(protocol.transport().peek());
  }
}

TEST(Transport, DamagedMessagesClaimNoMoreThanTheirSize) {
  std::mt19937 random(2);  // NOLINT(bugprone-random-generator-seed): to be repeatable.
  int refused = 0;
  for (int round = 0; round < 3000; ++round) {
    Trickle stream(random);
    stream.write(encode_call(random_request(random, 8), random));
    const size_t size = stream.bytes.size();
    stream.bytes[random() % size] = static_cast<char>(random());
    Protocol protocol(stream);
    hs2::GetTablesRequest received;
    try {
      IncomingCall(protocol).read_arguments(received);
    } catch (const std::exception&) {
      ++refused;
    }
    ASSERT_LE(received.table_types.size(), size);
    for (const std::string& text : received.table_types) ASSERT_LE(text.size(), size);
  }
  EXPECT_GT(refused, 1000);
}

TEST(Networks, MatchByPrefix) {
  const Networks networks({"10.1.0.0/17", "192.168.0.7", "fd00::/8"});
  for (const char* inside : {"10.1.127.255", "192.168.0.7", "fdff::1", "::ffff:10.1.0.1"}) {
    EXPECT_TRUE(networks.contains(inside)) << inside;
  }
  for (const char* outside : {"10.1.128.0", "192.168.0.6", "fe00::", "::10.1.0.1", ""}) {
    EXPECT_FALSE(networks.contains(outside)) << outside;
  }
  for (const char* bad : {"host", "10.0.0.0/33", "10.0.0.0/", "10.0.0.0/8x", "::/129", "10.0.0"}) {
    EXPECT_THROW(Networks({bad}), Error) << bad;
  }
}

void let_in_ann(Socket& socket) {
  sasl_accept(socket, [](const Credentials& given) {
    if (given.user != "ann" || given.password != "secret") fail("not Ann");
  });
  socket.peek();
}

std::unique_ptr<Socket> log_in(const Listener& listener, const std::string& password) {
  auto socket = Socket::connect("127.0.0.1", listener.port(), 60s);
  sasl_log_in(*socket, {"ann", password});
  return socket;
}

TEST(Listener, FiltersCountsAndStops) {
  EXPECT_THROW(log_in(Listener({}, let_in_ann), "wrong"), Error);
  EXPECT_THROW(
      log_in(Listener({.allowed = Networks(std::vector<std::string>{"127.0.0.2"})}, let_in_ann),
             "secret"),
      Error);

  std::unique_ptr<Socket> open;
  {
    const Listener listener(
        {.allowed = Networks(std::vector<std::string>{"127.0.0.1"}), .max_connections = 1},
        let_in_ann);
    open = log_in(listener, "secret");
    EXPECT_THROW(log_in(listener, "secret"), Error);
  }
  EXPECT_EQ(open->peek(), -1);
}

}  // namespace
}  // namespace skep::wire
