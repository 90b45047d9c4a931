#include "cluster/planner/cutting.h"

#include <numeric>

namespace skep::cluster {
namespace {

/// Opening a file takes about as long as reading this much of it.
constexpr uint64_t kOpenCost = uint64_t{256} << 10;

/// At most `count` runs of neighbours that weigh about the same. None weighs nothing.
std::vector<Interval> balanced_runs(std::span<const uint64_t> weights, size_t count) {
  uint64_t left = std::reduce(weights.begin(), weights.end());
  std::vector<Interval> runs;
  for (uint32_t at = 0; left > 0; --count) {
    const uint32_t begin = at;
    uint64_t taken = 0;
    while (at < weights.size() &&
           (taken == 0 || count == 1 || taken + weights[at] / 2 <= left / count)) {
      taken += weights[at++];
    }
    runs.push_back({begin, at});
    left -= taken;
  }
  return runs;
}

/// Small files are combined, and large ones are split where their format allows.
std::vector<TaskCuts> cut_files(const ScanFiles& scan, size_t tasks, uint64_t open_cost) {
  const uint64_t capacity = (scan.bytes + open_cost * scan.files.size()) / tasks + 1;
  const uint64_t sliver = capacity / 16;
  std::vector<TaskCuts> cuts;
  uint64_t room = 0;
  for (size_t i = 0; i < scan.files.size(); ++i) {
    const ScanFile& file = scan.files[i];
    for (uint64_t begin = 0; begin < file.bytes;) {
      if (room <= sliver && cuts.size() < tasks) {
        cuts.emplace_back(1);
        room += capacity;
      }
      uint64_t size = file.bytes - begin;
      if (file.splittable && cuts.size() < tasks && size > room + sliver) size = room;
      cuts.back()[0].files.push_back({i, begin, begin + size});
      room -= std::min(room, size + (begin == 0 ? open_cost : 0));
      begin += size;
    }
  }
  return cuts;
}

Read read_all(const Shuffle& shuffle) {
  return {shuffle.stage,
          {0, static_cast<uint32_t>(shuffle.partition_bytes.size())},
          {0, shuffle.tasks}};
}

std::vector<TaskCuts> cut_rows(const Dataset& rows, size_t tasks) {
  std::vector<TaskCuts> cuts;
  if (rows.pieces) {
    std::vector<uint64_t> sizes;
    for (const Piece& piece : *rows.pieces) sizes.push_back(piece.size);
    for (const auto [begin, end] : balanced_runs(sizes, tasks)) {
      cuts.push_back({{.pieces = {rows.pieces->begin() + begin, rows.pieces->begin() + end}}});
    }
    return cuts;
  }
  Read read = read_all(rows.shuffle.value());
  for (const Interval writers : balanced_runs(std::vector<uint64_t>(read.tasks.end, 1), tasks)) {
    read.tasks = writers;
    cuts.push_back({{.read = read}});
  }
  return cuts;
}

class PartitionCutter {
 public:
  explicit PartitionCutter(const Division& division)
      : division_(division), weights_(division.partitions), files_(division.leaves.size()) {
    for (size_t i = 0; i < division.leaves.size(); ++i) {
      const Leaf& leaf = *division.leaves[i];
      if (!leaf.scan) {
        std::ranges::transform(weights_, leaf.rows->shuffle.value().partition_bytes,
                               weights_.begin(), std::plus());
        continue;
      }
      files_[i].resize(weights_.size());
      for (size_t file = 0; file < leaf.scan->files.size(); ++file) {
        const size_t partition = leaf.scan->files[file].bucket % weights_.size();
        weights_[partition] += leaf.scan->files[file].bytes;
        files_[i][partition].push_back(file);
      }
    }
  }

  std::vector<TaskCuts> cut(size_t tasks, const Sizing& sizing) {
    const uint64_t total = std::reduce(weights_.begin(), weights_.end());
    const uint64_t share = total / tasks + 1;
    const uint64_t hot_bytes = sizing.hot_bytes(total);
    uint32_t begin = 0;
    for (uint32_t partition = 0; division_.splittable && partition < weights_.size(); ++partition) {
      const Shuffle& shuffle = division_.splittable->rows->shuffle.value();
      if (shuffle.partition_bytes[partition] <= hot_bytes) continue;
      add_plain({begin, partition}, share);
      add_hot(partition, shuffle, share);
      begin = partition + 1;
    }
    add_plain({begin, division_.partitions}, share);
    return std::move(cuts_);
  }

 private:
  void add_plain(Interval partitions, uint64_t share) {
    const std::span weights(weights_.begin() + partitions.begin, weights_.begin() + partitions.end);
    const uint64_t tasks = (std::reduce(weights.begin(), weights.end()) + share - 1) / share;
    for (const auto [begin, end] : balanced_runs(weights, tasks)) {
      add_task({partitions.begin + begin, partitions.begin + end});
    }
  }

  void add_hot(uint32_t partition, const Shuffle& shuffle, uint64_t share) {
    const uint64_t bytes = shuffle.partition_bytes[partition];
    std::vector<uint64_t> by_writer(shuffle.tasks);
    uint64_t rest = bytes;
    for (const Shuffle::HeavyShare& heavy : shuffle.heavy_shares) {
      if (heavy.partition == partition) rest -= by_writer[heavy.task] = heavy.bytes;
    }
    for (uint64_t& weight : by_writer) weight += rest / shuffle.tasks + 1;

    const auto leaf = std::ranges::find(division_.leaves, division_.splittable);
    for (const Interval writers : balanced_runs(by_writer, (bytes + share - 1) / share)) {
      add_task({partition, partition + 1});
      cuts_.back()[leaf - division_.leaves.begin()].read.value().tasks = writers;
    }
  }

  void add_task(Interval partitions) {
    TaskCuts& task = cuts_.emplace_back(division_.leaves.size());
    for (size_t i = 0; i < task.size(); ++i) {
      const Leaf& leaf = *division_.leaves[i];
      if (!leaf.scan) {
        task[i].read.emplace(read_all(leaf.rows->shuffle.value())).partitions = partitions;
        continue;
      }
      task[i].partitions = partitions;
      for (uint32_t partition = partitions.begin; partition < partitions.end; ++partition) {
        for (const size_t file : files_[i][partition]) {
          task[i].files.push_back({file, 0, leaf.scan->files[file].bytes});
        }
      }
      std::ranges::sort(task[i].files, {}, &Cut::FilePart::file);
    }
  }

  const Division& division_;
  std::vector<uint64_t> weights_;
  std::vector<std::vector<std::vector<size_t>>> files_;  // By leaf, then by partition.
  std::vector<TaskCuts> cuts_;
};

}  // namespace

std::vector<TaskCuts> cut_division(const Division& division, size_t tasks, const Sizing& sizing) {
  if (division.by == Division::By::Partitions) return PartitionCutter(division).cut(tasks, sizing);
  const Leaf& leaf = *division.leaves[0];
  if (!leaf.scan) return cut_rows(*leaf.rows, tasks);
  // Were it counted for little data, no file would ever be split.
  const uint64_t open_cost = std::min(kOpenCost, leaf.scan->bytes / tasks / 64);
  return cut_files(*leaf.scan, tasks, open_cost);
}

Cut cut_whole(const Leaf& leaf) {
  Cut cut;
  if (leaf.scan) {
    for (const ScanFile& file : leaf.scan->files) {
      cut.files.push_back({cut.files.size(), 0, file.bytes});
    }
  } else if (leaf.rows->pieces) {
    cut.pieces = *leaf.rows->pieces;
  } else {
    cut.read = read_all(leaf.rows->shuffle.value());
  }
  return cut;
}

}  // namespace skep::cluster
