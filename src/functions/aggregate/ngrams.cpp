// The most frequent runs of words, counted in bounded memory.

#include <algorithm>
#include <map>

#include "functions/aggregate/families.h"
#include "functions/aggregate/fold.h"

namespace skep::functions {
namespace {

using Words = std::vector<std::string>;
using Counts = std::map<Words, double>;

/// Most frequent first, then by the words.
std::vector<Counts::const_iterator> ranked(const Counts& counts) {
  std::vector<Counts::const_iterator> entries;
  for (auto entry = counts.begin(); entry != counts.end(); ++entry) entries.push_back(entry);
  std::ranges::stable_sort(entries, std::greater(), [](auto entry) { return entry->second; });
  return entries;
}

struct Ngrams {
  using State = std::unique_ptr<Counts>;

  /// Takes an array of words, or an array of such arrays.
  void add(State& state, Cell text) const {
    if (text.column.is_null(text.row)) return;
    const auto list = text.column.get<ListEntry>(text.row);
    const ColumnView& items = text.column.children[0];
    for (size_t at = list.offset, end = at + list.length; at < end; ++at) {
      if (items.type->is_nested()) {
        add(state, {items, at});
      } else if (Words words; end - at >= length && match(items, at, words)) {
        count(state, words, 1);
      }
    }
  }

  bool match(const ColumnView& items, size_t first, Words& words) const {
    for (size_t i = 0; i < length; ++i) {
      if (items.is_null(first + i)) return false;
      const auto word = items.get<std::string_view>(first + i);
      if (context.empty() || context[i].is_null()) {
        words.emplace_back(word);
      } else if (word != context[i].as_bytes()) {
        return false;
      }
    }
    return true;
  }

  void count(State& state, const Words& words, double times) const {
    if (!state) state = std::make_unique<Counts>();
    (*state)[words] += times;
    if (state->size() <= 2 * tracked) return;
    const auto entries = ranked(*state);
    for (const auto rare : std::span(entries).subspan(tracked)) state->erase(rare);
  }

  void merge(State& state, const State& later) const {
    if (!later) return;
    for (const auto& [words, times] : *later) count(state, words, times);
  }

  bool finish(const State& state, Target out) const {
    if (!state) return false;
    auto entries = ranked(*state);
    entries.resize(std::min(entries.size(), wanted));
    size_t element = out.column.set_list(out.row, entries.size());
    ColumnWriter& ngrams = out.column.child(0).child(0);
    for (const auto entry : entries) {
      size_t at = ngrams.set_list(element, entry->first.size());
      for (const std::string_view word : entry->first) ngrams.child(0).set(at++, word);
      out.column.child(0).child(1).set(element++, entry->second);
    }
    return true;
  }

  void save(const State& state, StateWriter& out) const {
    if (!state) return;
    for (const auto& [words, times] : *state) {
      out.put(times);
      out.put(words.size());
      for (const std::string& word : words) out.put_text(word);
    }
  }

  void load(State& state, StateReader& in) const {
    while (!in.at_end()) {
      double times = 0;
      size_t size = 0;
      in.take(times);
      in.take(size);
      Words words;
      while (words.size() < size) words.emplace_back(in.take_text());
      count(state, words, times);
    }
  }

  std::vector<Value> context;  // Words that must match, and NULL for those to report; or empty.
  size_t length = 0;
  size_t wanted = 0;
  size_t tracked = 0;
};

size_t positive_constant(const Binder& call, size_t index) {
  const Value value =
      call.type(index).is_integer() ? call.required_constant(index, TypeKind::Int) : Value();
  call.require(!value.is_null() && value.as_int64() > 0,
               fmt::format("argument {} must be a positive integer", index + 1));
  return static_cast<size_t>(value.as_int64());
}

bool is_words(const Type& type) {
  return type.is(TypeKind::Array) &&
         (type.element().is_text() || type.element().is(TypeKind::Void));
}

BoundAggregate bind_ngrams(Binder& call) {
  constexpr size_t kLeastTracked = 1000;
  call.require_count(3, 4);
  const Type words = Type::array(TypeKind::String);
  const Type& text = call.type(0);
  call.require(is_words(text) || (text.is(TypeKind::Array) && is_words(text.element())),
               "the first argument is an array of words or of such arrays");
  call.cast(0, is_words(text) ? words : Type::array(words));

  Ngrams fold;
  if (call.name() == "ngrams") {
    fold.length = positive_constant(call, 1);
  } else {
    call.require(is_words(call.type(1)), "the context is an array of words");
    const Value context = call.required_constant(1, words);
    call.require(!context.is_null() && std::ranges::any_of(context.items(), &Value::is_null),
                 "the context needs a NULL for each word to find");
    fold.context = context.items();
    fold.length = fold.context.size();
  }
  fold.wanted = positive_constant(call, 2);
  const size_t factor = call.size() == 4 ? positive_constant(call, 3) : 1;
  fold.tracked = std::max(fold.wanted * factor, kLeastTracked);
  call.returns(
      Type::array(Type::structure({{"ngram", words}, {"estfrequency", TypeKind::Double}})));
  return call.aggregate(fold_kernel(std::move(fold)));
}

}  // namespace

void add_ngram_aggregates(Registry& registry) {
  registry.aggregate({"ngrams", "ngrams(words or sentences, n, k[, precision_factor])",
                      "The k most frequent runs of n words, with estimates of their counts.",
                      "SELECT ngrams(array('to', 'be', 'or', 'to', 'be'), 2, 1)",
                      R"([{"ngram":["to","be"],"estfrequency":2.0}])"},
                     bind_ngrams);
  registry.aggregate(
      {"context_ngrams", "context_ngrams(words or sentences, context, k[, precision_factor])",
       "The k most frequent words that fill the NULLs of a context, with estimates of their "
       "counts.",
       "SELECT context_ngrams(array('to', 'be', 'or', 'to', 'be'), array('to', NULL), 1)",
       R"([{"ngram":["be"],"estfrequency":2.0}])"},
      bind_ngrams);
}

}  // namespace skep::functions
