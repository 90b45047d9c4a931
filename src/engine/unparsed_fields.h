#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "catalog/model.h"

namespace skep::engine {

/// Counts the non-empty fields that were read as NULL, and keeps the first of each column.
class UnparsedFields {
 public:
  /// `position` orders the splits, so that "first" does not depend on the threads.
  void add(size_t column, size_t position, const std::string& file, std::string_view text);
  void merge(const UnparsedFields& other);
  bool empty() const { return columns_.empty(); }

  /// Gives `warn` one line for each column.
  void report(const catalog::Table& table,
              const std::function<void(const std::string&)>& warn) const;

 private:
  struct Tally {
    uint64_t count = 0;
    size_t position = 0;
    std::string file;
    std::string text;
  };
  std::map<size_t, Tally> columns_;
};

}  // namespace skep::engine
