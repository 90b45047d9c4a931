#pragma once

// The frames between an adapter and `skep task`: a kind byte, a tag and a length, both big-endian
// in 32 bits, then that many bytes.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace skep::cluster {

enum class FrameKind : char {
  Shared = 'S',
  Secrets = 'K',
  Task = 'T',
  Block = 'B',  // To a task, the tag is the index of a read; from it, a partition.
  Go = 'G',
  Result = 'R',
  Failure = 'F',  // The tag is a FailureKind, and the bytes are a message.
};

/// Only Transient is worth another attempt.
enum class FailureKind : uint32_t { Transient, User, Unsupported, Internal };

struct Frame {
  FrameKind kind = FrameKind::Go;
  uint32_t tag = 0;
  std::string bytes;
};

/// Blocks. None if the stream ends before a whole frame.
std::optional<Frame> read_frame(int descriptor);
/// False if the other end is closed.
bool write_frame(int descriptor, FrameKind kind, uint32_t tag, std::string_view bytes);

/// Throws the Error that a Failure frame stands for.
[[noreturn]] void throw_task_failure(FailureKind kind, const std::string& message);

}  // namespace skep::cluster
