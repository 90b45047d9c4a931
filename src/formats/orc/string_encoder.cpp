#include <algorithm>
#include <numeric>

#include "common/utf8.h"
#include "formats/columnar/dictionary.h"
#include "formats/orc/column_encoder.h"

namespace skep::formats::orc_io {
namespace {

// Holds a stripe's values as numbers, since its dictionary must be sorted. Once too many of them
// prove distinct, it writes strings directly for the rest of the file.
class StringColumn final : public ColumnEncoder {
 public:
  StringColumn(const Type& type, const EncoderOptions& options)
      : ColumnEncoder(type, options),
        bytes_(options.compression),
        lengths_(integers(false)),
        ranks_(integers(false)) {
    streams_ = {{StreamKind::Data, &ranks_},
                {StreamKind::Length, &lengths_},
                {StreamKind::DictionaryData, &bytes_}};
    if (type.is(TypeKind::Binary) || options.table.dictionary_threshold <= 0) switch_to_direct();
  }

 private:
  void write_values(const ColumnView& column, std::span<const size_t> rows) override {
    const bool is_char = type_.is(TypeKind::Char);
    for (const size_t row : rows) {
      auto text = column.get<std::string_view>(row);
      if (is_char) text = pad(text);
      group_.sum += text.size();
      if (direct_) {
        note(text);
        put(text);
        continue;
      }
      const uint32_t number = dictionary_.number_of(text);
      numbers_.push_back(number);
      if (number == last_groups_.size()) last_groups_.push_back(0);
      if (std::exchange(last_groups_[number], group_starts_.size()) != group_starts_.size()) {
        note(text);
      }
    }
  }

  std::string_view pad(std::string_view text) {
    padded_ = text;
    return padded_.append(type_.length() - std::min<size_t>(type_.length(), utf8::length(text)),
                          ' ');
  }

  void note(std::string_view text) {
    if (type_.is_text()) group_.widen_text(text, text);
    if (bloom_filter_) bloom_filter_->add(text);
  }

  void put(std::string_view text) {
    bytes_.append(text);
    lengths_.put(std::ssize(text));
  }

  void mark_streams() override {
    give_up_if_distinct();
    if (direct_) return ColumnEncoder::mark_streams();
    group_starts_.push_back(numbers_.size());
  }

  std::optional<size_t> complete_streams() override {
    give_up_if_distinct();
    if (direct_) return {};
    std::vector<uint32_t> sorted(dictionary_.size());
    std::iota(sorted.begin(), sorted.end(), 0);
    std::ranges::sort(sorted, {}, [&](uint32_t number) { return dictionary_[number]; });
    std::vector<uint32_t> ranks(sorted.size());
    for (uint32_t rank = 0; rank < sorted.size(); ++rank) {
      ranks[sorted[rank]] = rank;
      put(dictionary_[sorted[rank]]);
    }
    release([&] { ranks_.mark(); }, [&](uint32_t number) { ranks_.put(ranks[number]); });
    return sorted.size();
  }

  void give_up_if_distinct() {
    const double most = options_.table.dictionary_threshold * static_cast<double>(numbers_.size());
    if (!direct_ && static_cast<double>(dictionary_.size()) > most) switch_to_direct();
  }

  void switch_to_direct() {
    direct_ = true;
    streams_ = {{StreamKind::Data, &bytes_}, {StreamKind::Length, &lengths_}};
    release([&] { ColumnEncoder::mark_streams(); },
            [&](uint32_t number) { put(dictionary_[number]); });
  }

  // Goes through the held values and the starts of their row groups, and forgets them.
  template <class Mark, class Put>
  void release(const Mark& mark, const Put& put_number) {
    group_starts_.push_back(numbers_.size());
    for (size_t group = 0; group + 1 < group_starts_.size(); ++group) {
      mark();
      for (size_t i = group_starts_[group]; i < group_starts_[group + 1]; ++i)
        put_number(numbers_[i]);
    }
    dictionary_ = {};
    numbers_ = std::vector<uint32_t>();
    last_groups_ = std::vector<size_t>();
    group_starts_.clear();
  }

  size_t held_bytes() const override {
    return dictionary_.memory() + 4 * numbers_.size() + 8 * last_groups_.size();
  }

  Encoder bytes_;
  IntegerEncoder lengths_;
  IntegerEncoder ranks_;
  bool direct_ = false;
  std::string padded_;

  columnar::Dictionary<std::string_view> dictionary_;
  std::vector<uint32_t> numbers_;
  std::vector<size_t> group_starts_;  // In `numbers_`.
  std::vector<size_t> last_groups_;   // For each entry, the last row group that had it, from 1.
};

}  // namespace

std::unique_ptr<ColumnEncoder> make_string_encoder(const Type& type,
                                                   const EncoderOptions& options) {
  return std::make_unique<StringColumn>(type, options);
}

}  // namespace skep::formats::orc_io
