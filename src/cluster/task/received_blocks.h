#pragma once

#include <optional>

#include "cluster/exchange/block.h"
#include "cluster/exchange/pieces.h"
#include "cluster/runner.h"
#include "storage/descriptor.h"

namespace skep::cluster {

/// The blocks that a task was sent. Those past `memory` bytes wait in a local file.
class ReceivedBlocks {
 public:
  ReceivedBlocks(std::string spill_path, uint64_t memory)
      : spill_path_(std::move(spill_path)), memory_(memory) {}
  ReceivedBlocks(const ReceivedBlocks&) = delete;
  ReceivedBlocks& operator=(const ReceivedBlocks&) = delete;
  ~ReceivedBlocks();

  void add(uint32_t read, std::string block);
  uint64_t bytes() const { return held_ + spilled_; }

  /// Those of some reads, in the order in which they were written.
  std::vector<Piece> pieces(Interval reads) const;

 private:
  struct Entry {
    uint32_t read = 0;
    BlockPlace place;
    Piece piece;
  };

  std::string spill_path_;
  uint64_t memory_;
  std::optional<storage::Descriptor> spill_;
  uint64_t held_ = 0;
  uint64_t spilled_ = 0;
  std::vector<Entry> entries_;
};

}  // namespace skep::cluster
