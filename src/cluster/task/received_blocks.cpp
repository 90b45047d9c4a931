#include "cluster/task/received_blocks.h"

#include <fcntl.h>
#include <unistd.h>

#include "storage/path.h"

namespace skep::cluster {

ReceivedBlocks::~ReceivedBlocks() {
  if (spill_) unlink(spill_path_.c_str());
}

void ReceivedBlocks::add(uint32_t read, std::string block) {
  const BlockHeader header = BlockHeader::of(block);
  Piece piece{.size = block.size(), .rows = header.rows};
  if (held_ + block.size() <= memory_) {
    held_ += block.size();
    piece.blocks = std::make_shared<std::string>(std::move(block));
  } else {
    if (!spill_) spill_.emplace(spill_path_, O_WRONLY | O_CREAT | O_TRUNC);
    spill_->write(block);
    piece.path = storage::qualify_local(spill_path_);
    piece.offset = spilled_;
    spilled_ += block.size();
  }
  entries_.push_back({read, header.place, std::move(piece)});
}

std::vector<Piece> ReceivedBlocks::pieces(Interval reads) const {
  std::vector<const Entry*> wanted;
  for (const Entry& entry : entries_) {
    if (reads.holds(entry.read)) wanted.push_back(&entry);
  }
  std::ranges::sort(wanted, {}, &Entry::place);
  std::vector<Piece> pieces;
  pieces.reserve(wanted.size());
  for (const Entry* entry : wanted) pieces.push_back(entry->piece);
  return pieces;
}

}  // namespace skep::cluster
