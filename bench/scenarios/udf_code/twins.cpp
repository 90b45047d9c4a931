// Twins of built-ins that do little, so that the cost of the boundary shows.

#include <skep/plugin.h>

namespace {

struct Sum {
  void add(int64_t n) {
    total += static_cast<uint64_t>(n);
    any = true;
  }
  void merge(const Sum& later) {
    total += later.total;
    any |= later.any;
  }
  std::optional<int64_t> finish() const {
    return any ? std::optional<int64_t>(total) : std::nullopt;
  }

  uint64_t total = 0;
  bool any = false;
};

}  // namespace

SKEP_PLUGIN(plugin) {
  plugin.scalar("ascii", "", [](std::string_view text) noexcept -> int32_t {
    return text.empty() ? 0 : text[0];
  });
  plugin.scalar("concat", "", [](std::string_view a, std::string_view b) noexcept {
    return skep::plugin::Pieces<2>{a, b};
  });
  plugin.aggregate<Sum>("sum", "");
}
