#pragma once

// Where a task's rows go, unless they go into a table.

#include <functional>

#include "cluster/exchange/pieces.h"
#include "cluster/exchange/routing.h"
#include "engine/engine.h"

namespace skep::cluster {

struct OutputSpec {
  std::optional<Routing> shuffle;
  /// Rows that come to no more than this, compressed, are given to the driver in their order.
  uint64_t most_held_bytes = 0;
  /// With no shuffle, more rows than that go to a new file in this folder.
  std::string folder;
  std::vector<size_t> sampled;  // The columns of the samples.
  size_t samples = 0;           // Up to twice as many are taken.
};

struct OutputSummary {
  uint64_t rows = 0;
  uint64_t bytes = 0;  // Before compression, as are those of the partitions.
  std::vector<uint64_t> partition_bytes;
  std::optional<Piece> piece;  // All the rows, unless there is a shuffle and they are too many.
  std::vector<std::vector<Value>> samples;
};

struct OutputChannel {
  uint32_t task = 0;
  size_t memory = 0;  // For rows that wait to fill a block.
  /// Takes the blocks of a shuffle, one call at a time.
  std::function<void(uint32_t partition, std::string_view block)> send;
};

OutputSummary run_into_blocks(engine::Engine& engine, const plan::PlanPtr& plan,
                              const engine::RunContext& context, const OutputSpec& spec,
                              const OutputChannel& channel);

/// Hexadecimal digits that no other attempt, statement or session has.
std::string unique_name();

}  // namespace skep::cluster
