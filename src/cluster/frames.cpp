#include "cluster/frames.h"

#include <arpa/inet.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

#include "common/error.h"

namespace skep::cluster {
namespace {

using Header = std::array<char, 9>;
constexpr size_t kTagAt = 1;
constexpr size_t kLengthAt = 5;

/// A wrong length must not cause a huge allocation, so a frame's buffer grows as its bytes come.
constexpr size_t kFirstPiece = size_t{4} << 20;

bool read_fully(int descriptor, char* data, size_t size) {
  while (size > 0) {
    const ssize_t count = ::read(descriptor, data, size);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return false;
    data += count;
    size -= count;
  }
  return true;
}

bool write_fully(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor, bytes.data(), bytes.size());
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return false;
    bytes.remove_prefix(count);
  }
  return true;
}

uint32_t number_at(const Header& header, size_t at) {
  uint32_t number = 0;
  std::memcpy(&number, &header[at], sizeof number);
  return ntohl(number);
}

void put_number(Header& header, size_t at, uint32_t number) {
  number = htonl(number);
  std::memcpy(&header[at], &number, sizeof number);
}

}  // namespace

std::optional<Frame> read_frame(int descriptor) {
  Header header{};
  if (!read_fully(descriptor, header.data(), header.size())) return {};
  Frame frame{static_cast<FrameKind>(header[0]), number_at(header, kTagAt)};
  for (const size_t length = number_at(header, kLengthAt); frame.bytes.size() < length;) {
    const size_t done = frame.bytes.size();
    frame.bytes.resize(std::min(length, std::max(kFirstPiece, 2 * done)));
    if (!read_fully(descriptor, &frame.bytes[done], frame.bytes.size() - done)) return {};
  }
  return frame;
}

bool write_frame(int descriptor, FrameKind kind, uint32_t tag, std::string_view bytes) {
  if (bytes.size() > INT32_MAX) fail("A task cannot exchange {} bytes in one piece", bytes.size());
  // A closed pipe must be an error number for this thread, not a signal that ends the program.
  sigset_t broken_pipe;
  sigemptyset(&broken_pipe);
  sigaddset(&broken_pipe, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &broken_pipe, nullptr);

  Header header{static_cast<char>(kind)};
  put_number(header, kTagAt, tag);
  put_number(header, kLengthAt, static_cast<uint32_t>(bytes.size()));
  return write_fully(descriptor, {header.data(), header.size()}) && write_fully(descriptor, bytes);
}

void throw_task_failure(FailureKind kind, const std::string& message) {
  throw Error(kind == FailureKind::Unsupported ? ErrorKind::Unsupported
              : kind == FailureKind::Internal  ? ErrorKind::Internal
                                               : ErrorKind::User,
              message);
}

}  // namespace skep::cluster
