// Native functions for Skep: a C boundary, and a C++17 wrapper of it. See docs/extending.md.
//
//   SKEP_PLUGIN(plugin) {
//     plugin.scalar("twice", "_FUNC_(n) - Twice n.", [](int64_t n) { return 2 * n; });
//   }
//
//   c++ -O2 -shared -fPIC -I SKEP/include mine.cpp -o libmine.so
//   CREATE FUNCTION twice AS 'twice' USING FILE 'libmine.so';

#ifndef SKEP_PLUGIN_H
#define SKEP_PLUGIN_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

// Changes with any change to the boundary. Skep refuses a plug-in that was built for another.
#define SKEP_PLUGIN_VERSION 1

#ifdef __cplusplus
extern "C" {
#endif

// ---------------------------------------------------------------------------------- The boundary
//
// Values lie in arrays of slots, aligned to 8 bytes:
//
//   BOOLEAN, TINYINT to BIGINT, FLOAT, DOUBLE   the C type
//   DECIMAL                       unscaled: 64 bits up to 18 digits, else 128
//   DATE                          days from 1970, in 32 bits
//   TIMESTAMP                     nanoseconds from 1970, in 128 bits
//   STRING, VARCHAR, CHAR, BINARY SkepBytes
//   ARRAY                         SkepList, of rows of the one child
//   MAP                           SkepList, of rows of a STRUCT<key, value>
//   STRUCT                        no slots; each child has the struct's rows
//
// A function that returns `const char*` gives NULL, or else a message, which fails the statement.
// The message must last until the thread's next call. No exception may cross.

// Up to 12 bytes lie in `body`. Otherwise it holds the first 4, then their address.
typedef struct SkepBytes {
  uint32_t size;
  char body[12];
} SkepBytes;

static inline const char* skep_bytes_data(const SkepBytes* bytes) {
  const char* data = bytes->body;
  if (bytes->size > sizeof bytes->body) memcpy(&data, bytes->body + 4, sizeof data);
  return data;
}

typedef struct SkepList {
  uint64_t first;
  uint64_t length;
} SkepList;

// A column to read.
typedef struct SkepColumn {
  const void* slots;
  const uint64_t* validity;   // A bit for each slot, set if not NULL; NULL if none is.
  const uint32_t* selection;  // The slot of each row; NULL if they are the same.
  const struct SkepColumn* children;
} SkepColumn;

static inline size_t skep_slot(const SkepColumn* column, size_t row) {
  return column->selection ? column->selection[row] : row;
}

static inline int skep_is_null(const SkepColumn* column, size_t row) {
  if (!column->validity) return 0;
  const size_t slot = skep_slot(column, row);
  return !(column->validity[slot / 64] >> (slot % 64) & 1);
}

// A column to fill, in which the slot of a row is the row. Every row must be set, once.
typedef struct SkepOutput SkepOutput;

// Those that return an int give 0 if there is no room, and the function must then fail.
typedef struct SkepHost {
  void* (*slots)(SkepOutput* out);  // Stale after `set_list` on any column above it.
  SkepOutput* (*child)(SkepOutput* out, size_t index);
  int (*set_null)(SkepOutput* out, size_t row);
  int (*set_bytes)(SkepOutput* out, size_t row, const char* data, size_t size);  // Copies them.
  // Makes `row` a list of `length` new rows of the child, which start at `*first`.
  int (*set_list)(SkepOutput* out, size_t row, size_t length, size_t* first);
  // Memory for a string of more than 12 bytes whose slot the caller sets; NULL if there is none.
  char* (*allocate)(SkepOutput* out, size_t size);
} SkepHost;

enum { SKEP_SCALAR, SKEP_AGGREGATE, SKEP_TABLE };
enum { SKEP_NOT_DETERMINISTIC = 1, SKEP_CANNOT_FAIL = 2 };

// A scalar function; or a table function, whose result, ARRAY<STRUCT<...>>, holds a row's rows.
typedef struct SkepScalar {
  const void* data;
  // Each thread opens an instance. If these two are NULL, the instance is `data`.
  const char* (*open)(const void* data, void** instance);
  void (*close)(void* instance);
  const char* (*run)(void* instance, const SkepColumn* arguments, size_t rows, const SkepHost* host,
                     SkepOutput* out);
} SkepScalar;

// Skep allocates the states, aligned to 8 bytes, and may move them with memcpy. Threads work on
// different states at once, and may read the same one.
typedef struct SkepAggregate {
  size_t state_size;
  void (*initialize)(void* state);
  void (*destroy)(void* state);  // May be NULL.
  // Adds row i to `states[i]`; or, if `one_state` is set, every row to `states[0]`.
  const char* (*update)(void* const* states, int one_state, const SkepColumn* arguments,
                        size_t rows);
  const char* (*merge)(void* state, const void* later);
  const char* (*finish)(const void* state, const SkepHost* host, SkepOutput* out, size_t row);
  // For clusters, and may be NULL: a state as a BINARY value, and `merge` from such a value.
  const char* (*save)(const void* state, const SkepHost* host, SkepOutput* out, size_t row);
  const char* (*merge_saved)(void* state, const char* data, size_t size);
} SkepAggregate;

// Functions of one name are overloads, and must be of one kind.
typedef struct SkepFunction {
  const char* name;
  const char* description;  // For DESCRIBE FUNCTION, which puts the function's name for _FUNC_.
  uint32_t kind;
  uint32_t flags;
  const char* const* parameters;  // Hive's names of types, such as "array<int>".
  size_t parameter_count;
  const char* result;
  SkepScalar scalar;
  SkepAggregate aggregate;
} SkepFunction;

// What a plug-in exports. The functions must last for as long as the process.
__attribute__((visibility("default"))) uint32_t skep_plugin_version(void);
__attribute__((visibility("default"))) const char* skep_plugin_functions(
    const SkepFunction** functions, size_t* count);

#ifdef __cplusplus
}

// ----------------------------------------------------------------------------------- The wrapper

#include <array>
#include <deque>
#include <map>
#include <memory>
#include <new>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

namespace skep::plugin {

// The C++ types of a body give its SQL types. Beside these five, they are bool, int8_t to int64_t,
// float, double, std::string_view, std::string, std::vector, std::map and std::tuple (a STRUCT).
// std::optional admits NULL; without it, a NULL argument gives NULL with no call.

__extension__ using Int128 = __int128;

struct Date {
  int32_t days;  // From 1970.
};
struct Timestamp {
  Int128 nanoseconds;  // From 1970.
};
template <int kPrecision, int kScale>
struct Decimal {
  std::conditional_t<(kPrecision > 18), Int128, int64_t> unscaled;
};
struct Binary {
  std::string bytes;
};
// A result only: the STRING that the pieces make in turn. It saves building a std::string.
template <size_t kCount>
using Pieces = std::array<std::string_view, kCount>;

// Hidden, so that the loader shares nothing between two builds of a plug-in.
#pragma GCC visibility push(hidden)
namespace detail {

inline void require(int room) {
  if (!room) throw std::bad_alloc();
}

struct Output {
  Output(const SkepHost* functions, SkepOutput* out)
      : host(functions), column(out), slots(functions->slots(out)) {}

  Output child(size_t index) const { return {host, host->child(column, index)}; }
  void set_null(size_t row) const { require(host->set_null(column, row)); }
  size_t set_list(size_t row, size_t length) const {
    size_t first = 0;
    require(host->set_list(column, row, length, &first));
    return first;
  }

  const SkepHost* host;
  SkepOutput* column;
  void* slots;
};

// `name()` of the SQL type, `read(column, row)` and `write(out, row, value)`.
template <class T>
struct Type;

template <class T>
constexpr bool kNullable = false;
template <class T>
constexpr bool kNullable<std::optional<T>> = true;

template <class T>
struct InSlot {
  static T read(const SkepColumn& column, size_t row) {
    T value;
    memcpy(&value, static_cast<const char*>(column.slots) + skep_slot(&column, row) * sizeof value,
           sizeof value);
    return value;
  }
  static void write(const Output& out, size_t row, T value) {
    memcpy(static_cast<char*>(out.slots) + row * sizeof value, &value, sizeof value);
  }
};

#define SKEP_PLUGIN_SLOT_TYPE(type, sql)      \
  template <>                                 \
  struct Type<type> : InSlot<type> {          \
    static std::string name() { return sql; } \
  }
SKEP_PLUGIN_SLOT_TYPE(bool, "boolean");
SKEP_PLUGIN_SLOT_TYPE(int8_t, "tinyint");
SKEP_PLUGIN_SLOT_TYPE(int16_t, "smallint");
SKEP_PLUGIN_SLOT_TYPE(int32_t, "int");
SKEP_PLUGIN_SLOT_TYPE(int64_t, "bigint");
SKEP_PLUGIN_SLOT_TYPE(float, "float");
SKEP_PLUGIN_SLOT_TYPE(double, "double");
SKEP_PLUGIN_SLOT_TYPE(Date, "date");
SKEP_PLUGIN_SLOT_TYPE(Timestamp, "timestamp");
#undef SKEP_PLUGIN_SLOT_TYPE

template <int kPrecision, int kScale>
struct Type<Decimal<kPrecision, kScale>> : InSlot<Decimal<kPrecision, kScale>> {
  static std::string name() {
    return "decimal(" + std::to_string(kPrecision) + "," + std::to_string(kScale) + ")";
  }
  // As everywhere in Hive, a number with too many digits is NULL.
  static void write(const Output& out, size_t row, Decimal<kPrecision, kScale> value) {
    Int128 limit = 1;
    for (int digit = 0; digit < kPrecision; ++digit) limit *= 10;
    if (value.unscaled >= limit || value.unscaled <= -limit) return out.set_null(row);
    InSlot<Decimal<kPrecision, kScale>>::write(out, row, value);
  }
};

template <>
struct Type<std::string_view> {
  static std::string name() { return "string"; }
  static std::string_view read(const SkepColumn& column, size_t row) {
    const SkepBytes* bytes = static_cast<const SkepBytes*>(column.slots) + skep_slot(&column, row);
    return {skep_bytes_data(bytes), bytes->size};
  }
  static void write(const Output& out, size_t row, std::string_view text) {
    require(out.host->set_bytes(out.column, row, text.data(), text.size()));
  }
};

template <>
struct Type<const char*> : Type<std::string_view> {};

template <>
struct Type<std::string> : Type<std::string_view> {
  static std::string read(const SkepColumn& column, size_t row) {
    return std::string(Type<std::string_view>::read(column, row));
  }
};

template <size_t kCount>
struct Type<Pieces<kCount>> {
  static std::string name() { return "string"; }
  static void write(const Output& out, size_t row, const Pieces<kCount>& pieces) {
    size_t size = 0;
    for (const std::string_view piece : pieces) size += piece.size();
    SkepBytes bytes{static_cast<uint32_t>(size), {}};
    const bool in_slot = size <= sizeof bytes.body;
    char* const text = in_slot ? bytes.body : out.host->allocate(out.column, size);
    require(text != nullptr);
    char* end = text;
    for (const std::string_view piece : pieces) end += piece.copy(end, piece.size());
    if (!in_slot) {
      memcpy(bytes.body, text, 4);
      memcpy(bytes.body + 4, static_cast<const void*>(&text), sizeof text);
    }
    InSlot<SkepBytes>::write(out, row, bytes);
  }
};

template <>
struct Type<Binary> {
  static std::string name() { return "binary"; }
  static Binary read(const SkepColumn& column, size_t row) {
    return {Type<std::string>::read(column, row)};
  }
  static void write(const Output& out, size_t row, const Binary& value) {
    Type<std::string>::write(out, row, value.bytes);
  }
};

template <class T>
struct Type<std::optional<T>> : Type<T> {
  static std::optional<T> read(const SkepColumn& column, size_t row) {
    if (skep_is_null(&column, row)) return std::nullopt;
    return Type<T>::read(column, row);
  }
  static void write(const Output& out, size_t row, const std::optional<T>& value) {
    value ? Type<T>::write(out, row, *value) : out.set_null(row);
  }
};

template <class T>
T read_part(const SkepColumn& column, size_t row) {
  if (!kNullable<T> && skep_is_null(&column, row)) {
    throw std::runtime_error("a nested " + Type<T>::name() + " is NULL, which needs std::optional");
  }
  return Type<T>::read(column, row);
}

template <class T>
struct Type<std::vector<T>> {
  static std::string name() { return "array<" + Type<T>::name() + ">"; }
  static std::vector<T> read(const SkepColumn& column, size_t row) {
    const SkepList list = InSlot<SkepList>::read(column, row);
    std::vector<T> items;
    items.reserve(list.length);
    for (size_t i = 0; i < list.length; ++i) {
      items.push_back(read_part<T>(column.children[0], list.first + i));
    }
    return items;
  }
  static void write(const Output& out, size_t row, const std::vector<T>& items) {
    size_t next = out.set_list(row, items.size());
    const Output elements = out.child(0);
    for (const auto& item : items) Type<T>::write(elements, next++, item);
  }
};

template <class Key, class Value>
struct Type<std::map<Key, Value>> {
  static std::string name() { return "map<" + Type<Key>::name() + "," + Type<Value>::name() + ">"; }
  static std::map<Key, Value> read(const SkepColumn& column, size_t row) {
    std::map<Key, Value> map;
    for (auto& entry : Type<std::vector<std::tuple<Key, Value>>>::read(column, row)) {
      map.emplace(std::move(std::get<0>(entry)), std::move(std::get<1>(entry)));
    }
    return map;
  }
  static void write(const Output& out, size_t row, const std::map<Key, Value>& map) {
    Type<std::vector<std::tuple<Key, Value>>>::write(out, row, {map.begin(), map.end()});
  }
};

template <class... Fields>
struct Type<std::tuple<Fields...>> {
  // Fields with no name are col1, col2 and so on.
  static std::string name(const std::vector<std::string>& names = {}) {
    std::string text;
    size_t index = 0;
    for (const std::string& type : {Type<Fields>::name()...}) {
      text += index == 0 ? "struct<" : ",";
      text += index < names.size() ? names[index] : "col" + std::to_string(index + 1);
      text += ":" + type;
      ++index;
    }
    return text + ">";
  }
  static std::tuple<Fields...> read(const SkepColumn& column, size_t row) {
    return read(std::index_sequence_for<Fields...>(), column, row);
  }
  template <size_t... kIndex>
  static std::tuple<Fields...> read(std::index_sequence<kIndex...>, const SkepColumn& column,
                                    size_t row) {
    return {read_part<Fields>(column.children[kIndex], row)...};
  }
  static void write(const Output& out, size_t row, const std::tuple<Fields...>& fields) {
    size_t index = 0;
    std::apply(
        [&](const Fields&... field) { (Type<Fields>::write(out.child(index++), row, field), ...); },
        fields);
  }
};

template <class Returned, bool kNoexcept, class... Parameters>
struct Shape {
  using Result = std::decay_t<Returned>;
  static constexpr bool kCannotFail = kNoexcept;

  static std::vector<std::string> parameters() { return {Type<Parameters>::name()...}; }

  // Calls `body(row, values...)`, or `on_null(row)` if a NULL meets a parameter that admits none.
  template <class Body, class OnNull>
  static void for_rows(const SkepColumn* arguments, size_t rows, Body body, OnNull on_null) {
    loop(std::index_sequence_for<Parameters...>(), arguments, rows, body, on_null);
  }

  template <size_t... kIndex, class Body, class OnNull>
  static void loop(std::index_sequence<kIndex...>, [[maybe_unused]] const SkepColumn* arguments,
                   size_t rows, Body body, OnNull on_null) {
    // Copies, which the compiler knows that no result overwrites.
    [[maybe_unused]] const SkepColumn columns[] = {arguments[kIndex]..., {}};
    if ((... && (!columns[kIndex].validity && !columns[kIndex].selection))) {
      for (size_t row = 0; row < rows; ++row) {
        body(row, Type<Parameters>::read(
                      {columns[kIndex].slots, nullptr, nullptr, columns[kIndex].children}, row)...);
      }
      return;
    }
    for (size_t row = 0; row < rows; ++row) {
      if ((... || (!kNullable<Parameters> && skep_is_null(&columns[kIndex], row)))) {
        on_null(row);
      } else {
        body(row, Type<Parameters>::read(columns[kIndex], row)...);
      }
    }
  }
};

template <class Result, bool kNoexcept, class... Parameters>
Shape<Result, kNoexcept, std::decay_t<Parameters>...> shape_of(
    Result (*)(Parameters...) noexcept(kNoexcept));
template <class Result, bool kNoexcept, class Class, class... Parameters>
Shape<Result, kNoexcept, std::decay_t<Parameters>...> shape_of(
    Result (Class::*)(Parameters...) noexcept(kNoexcept));
template <class Result, bool kNoexcept, class Class, class... Parameters>
Shape<Result, kNoexcept, std::decay_t<Parameters>...> shape_of(Result (Class::*)(Parameters...)
                                                                   const noexcept(kNoexcept));
template <class Lambda, class Call = decltype(&Lambda::operator())>
auto shape_of(Lambda) -> decltype(shape_of(std::declval<Call>()));

template <class Body>
using ShapeOf = decltype(shape_of(std::declval<Body>()));

template <class Body>
const char* guard(Body body) noexcept {
  thread_local std::string message;
  try {
    body();
    return nullptr;
  } catch (const std::exception& error) {
    message = error.what();
    return message.c_str();
  } catch (...) {
    return "it threw an exception that is not a std::exception";
  }
}

template <class Body>
struct Scalar {
  static const char* open(const void* data, void** instance) {
    return guard([&] { *instance = new Body(*static_cast<const Body*>(data)); });
  }
  static void close(void* instance) { delete static_cast<Body*>(instance); }
  static const char* run(void* instance, const SkepColumn* arguments, size_t rows,
                         const SkepHost* host, SkepOutput* column) {
    return guard([&] {
      Body& body = *static_cast<Body*>(instance);
      const Output out(host, column);
      ShapeOf<Body>::for_rows(
          arguments, rows,
          [&](size_t row, auto... values) {
            Type<typename ShapeOf<Body>::Result>::write(out, row, body(std::move(values)...));
          },
          [&](size_t row) { out.set_null(row); });
    });
  }
};

template <class State, class = void>
constexpr bool kSavesItself = false;
template <class State>
constexpr bool kSavesItself<State, std::void_t<decltype(&State::save)>> = true;

// A state that memcpy cannot move lies on the heap, from its first row on.
template <class State>
struct Aggregate {
  static constexpr bool kInPlace = std::is_trivially_copyable_v<State> && alignof(State) <= 8;
  using Stored = std::conditional_t<kInPlace, State, State*>;
  using Add = ShapeOf<decltype(&State::add)>;
  using Result = std::decay_t<decltype(std::declval<const State&>().finish())>;

  static State& changed(void* state) {
    Stored& stored = *static_cast<Stored*>(state);
    if constexpr (kInPlace) {
      return stored;
    } else {
      return *(stored ? stored : stored = new State{});
    }
  }
  static const State& seen(const void* state) {
    const Stored& stored = *static_cast<const Stored*>(state);
    if constexpr (kInPlace) {
      return stored;
    } else {
      static const State empty{};
      return stored ? *stored : empty;
    }
  }

  static const char* update(void* const* states, int one_state, const SkepColumn* arguments,
                            size_t rows) {
    const auto add_to = [&](auto state_of) {
      Add::for_rows(
          arguments, rows,
          [&](size_t row, auto... values) { state_of(row).add(std::move(values)...); },
          [](size_t) {});
    };
    return guard([&] {
      if (!one_state) return add_to([&](size_t row) -> State& { return changed(states[row]); });
      // A local copy can stay in registers.
      std::conditional_t<kInPlace, State, State&> state = changed(states[0]);
      add_to([&](size_t) -> State& { return state; });
      if constexpr (kInPlace) memcpy(states[0], &state, sizeof state);
    });
  }

  static const char* save(const void* state, const SkepHost* host, SkepOutput* out, size_t row) {
    return guard([&] {
      if constexpr (kSavesItself<State>) {
        Type<std::string>::write({host, out}, row, seen(state).save());
      } else {
        require(
            host->set_bytes(out, row, reinterpret_cast<const char*>(&seen(state)), sizeof(State)));
      }
    });
  }
  static const char* merge_saved(void* state, const char* data, size_t size) {
    return guard([&] {
      State later{};
      if constexpr (kSavesItself<State>) {
        later.load(std::string_view(data, size));
      } else if constexpr (std::is_trivially_copyable_v<State>) {
        if (size != sizeof later) throw std::runtime_error("a saved state has another size");
        memcpy(static_cast<void*>(&later), data, size);
      }
      changed(state).merge(later);
    });
  }

  static SkepAggregate boundary() {
    SkepAggregate all{};
    all.state_size = sizeof(Stored);
    all.initialize = [](void* state) { new (state) Stored{}; };
    if constexpr (!kInPlace) all.destroy = [](void* state) { delete *static_cast<Stored*>(state); };
    all.update = update;
    all.merge = [](void* state, const void* later) {
      return guard([&] { changed(state).merge(seen(later)); });
    };
    all.finish = [](const void* state, const SkepHost* host, SkepOutput* out, size_t row) {
      return guard([&] { Type<Result>::write({host, out}, row, seen(state).finish()); });
    };
    if (kSavesItself<State> || std::is_trivially_copyable_v<State>) {
      all.save = save;
      all.merge_saved = merge_saved;
    }
    return all;
  }
};

}  // namespace detail
#pragma GCC visibility pop

// A plug-in's functions. A body may throw, which fails the statement with the exception's message.
class Plugin {
 public:
  // `body` is a function or a lambda. Each thread gets a copy, so a mutable lambda's captures are
  // its state. `flags` may be SKEP_NOT_DETERMINISTIC.
  template <class Body>
  void scalar(const char* name, const char* description, Body body, uint32_t flags = 0) {
    using Result = typename detail::ShapeOf<Body>::Result;
    add_scalar(name, description, SKEP_SCALAR, flags, detail::Type<Result>::name(),
               std::move(body));
  }

  // `body` returns a row's rows, as a std::vector of std::tuple with a value for each of `columns`.
  template <class Body>
  void table(const char* name, const char* description, const std::vector<std::string>& columns,
             Body body, uint32_t flags = 0) {
    using Row = typename detail::ShapeOf<Body>::Result::value_type;
    add_scalar(name, description, SKEP_TABLE, flags,
               "array<" + detail::Type<Row>::name(columns) + ">", std::move(body));
  }

  // State has `void add(arguments...)`, `void merge(const State& later)` and `T finish() const`.
  // On a cluster, one that holds pointers also needs `std::string save() const` and
  // `void load(std::string_view)`.
  template <class State>
  void aggregate(const char* name, const char* description) {
    using Aggregate = detail::Aggregate<State>;
    add(name, description, SKEP_AGGREGATE, Aggregate::Add::parameters(),
        detail::Type<typename Aggregate::Result>::name())
        .aggregate = Aggregate::boundary();
  }

  // For SKEP_PLUGIN.
  template <void (*kDeclare)(Plugin&)>
  static const char* list(const SkepFunction** functions, size_t* count) {
    return detail::guard([&] {
      static const Plugin* const plugin = [] {
        auto made = std::make_unique<Plugin>();
        kDeclare(*made);
        return made.release();
      }();
      *functions = plugin->functions_.data();
      *count = plugin->functions_.size();
    });
  }

 private:
  const char* keep(std::string text) { return texts_.emplace_back(std::move(text)).c_str(); }

  SkepFunction& add(const char* name, const char* description, uint32_t kind,
                    const std::vector<std::string>& parameters, std::string result) {
    std::vector<const char*>& types = parameter_lists_.emplace_back();
    for (const std::string& type : parameters) types.push_back(keep(type));
    return functions_.emplace_back(SkepFunction{keep(name),
                                                keep(description),
                                                kind,
                                                0,
                                                types.data(),
                                                types.size(),
                                                keep(std::move(result)),
                                                {},
                                                {}});
  }

  template <class Body>
  void add_scalar(const char* name, const char* description, uint32_t kind, uint32_t flags,
                  std::string result, Body body) {
    using Shape = detail::ShapeOf<Body>;
    using Scalar = detail::Scalar<Body>;
    SkepFunction& function = add(name, description, kind, Shape::parameters(), std::move(result));
    function.flags = flags | (Shape::kCannotFail ? SKEP_CANNOT_FAIL : 0);
    bodies_.push_back(std::make_shared<Body>(std::move(body)));
    function.scalar = {bodies_.back().get(), Scalar::open, Scalar::close, Scalar::run};
  }

  std::vector<SkepFunction> functions_;
  std::deque<std::string> texts_;
  std::deque<std::vector<const char*>> parameter_lists_;
  std::vector<std::shared_ptr<const void>> bodies_;
};

}  // namespace skep::plugin

// Starts the one function of a plug-in that declares its functions to `name`, a Plugin.
#define SKEP_PLUGIN(name)                                                            \
  static void skep_declare(::skep::plugin::Plugin&);                                 \
  uint32_t skep_plugin_version(void) { return SKEP_PLUGIN_VERSION; }                 \
  const char* skep_plugin_functions(const SkepFunction** functions, size_t* count) { \
    return ::skep::plugin::Plugin::list<skep_declare>(functions, count);             \
  }                                                                                  \
  static void skep_declare(::skep::plugin::Plugin& name)

#endif  // __cplusplus
#endif  // SKEP_PLUGIN_H
