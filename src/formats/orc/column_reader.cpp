#include "formats/orc/column_reader.h"

#include <algorithm>
#include <numeric>

#include "common/error.h"
#include "formats/columnar/conversion.h"
#include "formats/columnar/leaves.h"
#include "formats/orc/conversion.h"
#include "formats/orc/footer.h"
#include "formats/orc/message.h"

namespace skep::formats::orc_io {
namespace {

class MissingReader final : public ColumnReader {
 public:
  void read(ColumnWriter& out, size_t first, size_t count, const uint8_t* /*parent*/,
            Use /*use*/) override {
    columnar::set_nulls(out, first, count);
  }
  void seek(size_t /*group*/) override {}
};

// Reads which rows are NULL, and leaves the values to its subclasses.
class StoredReader : public ColumnReader {
 public:
  StoredReader(const ColumnPlan& plan, const Stripe& stripe)
      : source_(*plan.source), stripe_(stripe) {
    if (stripe.has_stream(*plan.source, StreamKind::Present)) {
      present_bits_.emplace(stripe.stream(*plan.source, StreamKind::Present));
    }
    for (const ColumnPlan& child : plan.children) {
      children_.push_back(make_column_reader(child, stripe));
    }
  }

  void read(ColumnWriter& out, size_t first, size_t count, const uint8_t* parent, Use use) final {
    const uint8_t* present = parent;
    size_t values = parent ? count_set(parent, count) : count;
    if (present_bits_) {
      present_.resize(count);
      present_bits_->read(present_.data(), values);
      for (size_t row = count; row > values;) {
        --row;
        present_[row] = parent[row] ? present_[--values] : 0;
      }
      present = present_.data();
      values = count_set(present, count);
    }
    read_values(out, {first, count, values == count ? nullptr : present, values}, use);
  }

  void seek(size_t group) final {
    if (index_.empty()) index_ = stripe_.group_entries(source_, StreamKind::RowIndex);
    if (group >= index_.size()) fail("{}: a row index lacks an entry", kCorrupt);
    Positions positions(find_field(index_[group], EntryField::EntryPositions).bytes);
    if (present_bits_) present_bits_->seek(positions);
    seek_values(positions);
    for (const auto& child : children_) child->seek(group);
  }

 protected:
  struct Rows {
    size_t first = 0;
    size_t count = 0;
    const uint8_t* present = nullptr;  // Null if every row has a value.
    size_t values = 0;

    bool has_value(size_t row) const { return !present || present[row]; }
  };

  virtual void read_values(ColumnWriter& out, const Rows& rows, Use use) = 0;
  virtual void seek_values(Positions& positions) = 0;

  std::vector<std::unique_ptr<ColumnReader>> children_;

 private:
  static size_t count_set(const uint8_t* flags, size_t count) {
    return std::accumulate(flags, flags + count, uint32_t{0});
  }

  const Node& source_;
  const Stripe& stripe_;
  std::vector<std::string> index_;
  std::optional<BitDecoder> present_bits_;
  std::vector<uint8_t> present_;
};

class LeafReader final : public StoredReader {
 public:
  LeafReader(const ColumnPlan& plan, const Stripe& stripe)
      : StoredReader(plan, stripe),
        decoder_(make_value_decoder(*plan.source, plan.decoded, stripe)) {
    if (plan.decoded != plan.stored) unconverted_.emplace(plan.decoded);
  }

 private:
  void read_values(ColumnWriter& out, const Rows& rows, Use use) override {
    if (!unconverted_) return decode(out, rows, use);
    unconverted_->clear();
    unconverted_->reserve(rows.count);
    decode(*unconverted_, {0, rows.count, rows.present, rows.values}, Use::Once);
    columnar::convert_values(unconverted_->view(), rows.count, convert_value, out, rows.first);
  }

  void decode(ColumnWriter& out, const Rows& rows, Use use) {
    if (use == Use::WholeColumn &&
        decoder_->decode_dictionary(out, rows.count, rows.present, rows.values)) {
      return;
    }
    rejected_.clear();
    if (rows.values > 0) decoder_->decode(out, rows.first, rows.values, use, rejected_);
    if (rows.present) {
      columnar::spread_values(out, rows.first, {rows.present, rows.count}, rows.values);
    }
    columnar::reject_values(out, rows.first, rows.present, rejected_);
  }

  void seek_values(Positions& positions) override { decoder_->seek(positions); }

  std::unique_ptr<ValueDecoder> decoder_;
  std::optional<ColumnBuffer> unconverted_;
  std::vector<size_t> rejected_;
};

class StructReader final : public StoredReader {
 public:
  using StoredReader::StoredReader;

 private:
  void read_values(ColumnWriter& out, const Rows& rows, Use use) override {
    for (size_t i = 0; i < children_.size(); ++i) {
      children_[i]->read(out.child(i), rows.first, rows.count, rows.present,
                         std::max(use, Use::Once));
    }
    for (size_t row = 0; rows.present && row < rows.count; ++row) {
      if (!rows.present[row]) out.set_null(rows.first + row);
    }
  }

  void seek_values(Positions& /*positions*/) override {}
};

class UnionReader final : public StoredReader {
 public:
  UnionReader(const ColumnPlan& plan, const Stripe& stripe)
      : StoredReader(plan, stripe),
        tag_decoder_(stripe.stream(*plan.source, StreamKind::Data), ByteDecoder::Encoding::Bytes,
                     false),
        alternatives_(plan.source->children.size()) {}

 private:
  void read_values(ColumnWriter& out, const Rows& rows, Use use) override {
    tags_.resize(rows.values);
    tag_decoder_.read(tags_.data(), rows.values);
    if (std::ranges::any_of(tags_, [&](uint8_t tag) { return tag >= alternatives_; })) {
      fail("{}: a union's tag names no alternative", kCorrupt);
    }
    chosen_.resize(rows.count);
    for (size_t i = 0; i < children_.size(); ++i) {
      for (size_t row = 0, value = 0; row < rows.count; ++row) {
        chosen_[row] = rows.has_value(row) && tags_[value++] == i;
      }
      children_[i]->read(out.child(i + 1), rows.first, rows.count, chosen_.data(),
                         std::max(use, Use::Once));
    }
    for (size_t row = 0, value = 0; row < rows.count; ++row) {
      if (rows.has_value(row)) {
        out.child(0).set(rows.first + row, static_cast<int8_t>(tags_[value++]));
      } else {
        out.set_null(rows.first + row);
      }
    }
  }

  void seek_values(Positions& positions) override { tag_decoder_.seek(positions); }

  ByteDecoder tag_decoder_;
  size_t alternatives_;
  std::vector<uint8_t> tags_;
  std::vector<uint8_t> chosen_;
};

/// Of one batch, where no stream is read that would run out under a corrupt length.
constexpr size_t kMostMissingElements = size_t{1} << 26;

bool reads_a_leaf(const ColumnPlan& plan) {
  return plan.source && (plan.children.empty() || std::ranges::any_of(plan.children, reads_a_leaf));
}

// For lists and maps.
class ListReader final : public StoredReader {
 public:
  ListReader(const ColumnPlan& plan, const Stripe& stripe)
      : StoredReader(plan, stripe),
        length_decoder_(stripe.integers(*plan.source, StreamKind::Length, false)),
        most_elements_(reads_a_leaf(plan) ? SIZE_MAX : kMostMissingElements) {}

 private:
  void read_values(ColumnWriter& out, const Rows& rows, Use /*use*/) override {
    lengths_.resize(rows.values);
    length_decoder_.read(lengths_.data(), rows.values);
    const size_t start = out.add_elements(0);
    size_t end = start;
    for (size_t row = 0, value = 0; row < rows.count; ++row) {
      if (!rows.has_value(row)) {
        out.set_null(rows.first + row);
        continue;
      }
      const auto length = static_cast<uint64_t>(lengths_[value++]);
      if (length > std::numeric_limits<int32_t>::max()) {
        fail("{}: a list claims {} elements", kCorrupt, length);
      }
      out.set(rows.first + row, ListEntry{end, length});
      end += length;
    }
    if (end > most_elements_) fail("{}: its lists claim {} elements", kCorrupt, end);
    // In steps, so that a corrupt length meets the end of the data before it takes much memory.
    constexpr size_t kStep = size_t{1} << 14;
    for (size_t at = start; at < end; at += kStep) {
      const size_t count = std::min(kStep, end - at);
      out.add_elements(count);
      for (size_t i = 0; i < children_.size(); ++i) {
        ColumnWriter& child = children_.size() == 1 ? out.child(0) : out.child(0).child(i);
        children_[i]->read(child, at, count, nullptr, Use::Repeated);
      }
    }
  }

  void seek_values(Positions& positions) override { length_decoder_.seek(positions); }

  IntegerDecoder length_decoder_;
  size_t most_elements_;
  std::vector<int64_t> lengths_;
};

}  // namespace

std::unique_ptr<ColumnReader> make_column_reader(const ColumnPlan& plan, const Stripe& stripe) {
  if (!plan.source) return std::make_unique<MissingReader>();
  switch (plan.source->kind) {
    case NodeKind::Struct:
      return std::make_unique<StructReader>(plan, stripe);
    case NodeKind::Union:
      return std::make_unique<UnionReader>(plan, stripe);
    case NodeKind::List:
    case NodeKind::Map:
      return std::make_unique<ListReader>(plan, stripe);
    default:
      return std::make_unique<LeafReader>(plan, stripe);
  }
}

}  // namespace skep::formats::orc_io
