#include <skep/plugin.h>

namespace {

using skep::plugin::Binary;
using skep::plugin::Date;
using skep::plugin::Decimal;
using skep::plugin::Timestamp;

struct Total {
  void add(int64_t n) { total += n; }
  void merge(const Total& later) { total += later.total; }
  int64_t finish() const { return total; }

  int64_t total = 0;
};

struct Joined {
  void add(std::optional<std::string_view> word) { text += word.value_or("?"); }
  void merge(const Joined& later) { text += later.text; }
  std::optional<std::string> finish() const {
    return text.empty() ? std::nullopt : std::optional(text);
  }
  std::string save() const { return text; }
  void load(std::string_view saved) { text = saved; }

  std::string text;
};

using Tree = std::map<std::string, std::vector<std::optional<std::tuple<int32_t, std::string>>>>;

}  // namespace

SKEP_PLUGIN(plugin) {
  plugin.scalar("twice", "_FUNC_(x) - Twice x.", [](int64_t n) noexcept { return 2 * n; });
  plugin.scalar("twice", "", [](const std::string& text) { return text + text; });
  plugin.scalar("twice", "", [](Decimal<4, 1> n) { return Decimal<4, 1>{2 * n.unscaled}; });
  plugin.scalar("kinds", "",
                [](bool b, int8_t t, int16_t s, float f, double d, const Binary& bytes, Date day,
                   Timestamp moment, Decimal<30, 2> wide) {
                  return std::tuple(b, t, s, f, d, bytes, day, moment, wide);
                });
  plugin.scalar("quoted", "",
                [](std::string_view text) { return skep::plugin::Pieces<3>{"<", text, ">"}; });
  plugin.scalar("tree", "", [](Tree tree) { return tree; });
  plugin.scalar("size", "", [](const std::vector<int32_t>& all) -> int64_t { return all.size(); });
  plugin.scalar("next", "", [calls = 0]() mutable { return ++calls; }, SKEP_NOT_DETERMINISTIC);
  plugin.scalar("checked", "", [](int32_t n) {
    if (n < 0) throw std::domain_error("a negative number");
    return n;
  });
  plugin.aggregate<Total>("total", "");
  plugin.aggregate<Joined>("joined", "");
  plugin.table("letters", "", {"place", "letter"}, [](std::string_view text) {
    std::vector<std::tuple<int32_t, std::string_view>> rows;
    rows.reserve(text.size());
    for (size_t i = 0; i < text.size(); ++i) rows.emplace_back(i, text.substr(i, 1));
    return rows;
  });
}
