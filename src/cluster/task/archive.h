#pragma once

// The bytes between a driver and its tasks, which run the same program. One `transfer` function for
// each type both writes and reads it, so the two cannot disagree.

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "formats/io/binary.h"
#include "functions/function.h"

namespace skep::cluster {

class Archive {
 public:
  /// For writing.
  Archive() = default;
  /// For reading. Only plans need `context`, to bind their functions.
  Archive(std::string_view bytes, const functions::Context* context)
      : reading_(true), in_(bytes), context_(context) {}

  bool reading() const { return reading_; }
  const functions::Context& context() const;
  std::string_view written() const { return out_.view(); }

  template <class... Fields>
  void operator()(Fields&... fields) {
    (transfer(*this, fields), ...);
  }

  void number(int64_t& value);
  void text(std::string& value);
  /// Of items that each take a byte or more.
  size_t count(size_t items);

 private:
  bool reading_ = false;
  formats::ByteBuffer out_;
  formats::ByteReader in_;
  const functions::Context* context_ = nullptr;
};

template <class T>
  requires(std::is_enum_v<T> || (std::is_integral_v<T> && sizeof(T) <= sizeof(int64_t)))
void transfer(Archive& archive, T& value) {
  auto number = static_cast<int64_t>(value);
  archive.number(number);
  if (archive.reading()) value = static_cast<T>(number);
}

void transfer(Archive& archive, Int128& value);
void transfer(Archive& archive, double& value);
void transfer(Archive& archive, std::string& value);
void transfer(Archive& archive, Properties& properties);
void transfer(Archive& archive, Type& type);
void transfer(Archive& archive, Field& field);
/// `Value` does not tell what it holds, so it travels with its type.
void transfer_value(Archive& archive, Value& value, const Type& type);
void transfer_rows(Archive& archive, std::vector<std::vector<Value>>& rows,
                   std::span<const Type> types);

template <class T>
void transfer(Archive& archive, std::vector<T>& items) {
  items.resize(archive.count(items.size()));
  for (T& item : items) archive(item);
}

template <class T>
void transfer(Archive& archive, std::optional<T>& item) {
  bool present = item.has_value();
  archive(present);
  if (present) archive(item ? *item : item.emplace());
}

template <class T>
void transfer(Archive& archive, std::shared_ptr<const T>& item) {
  bool present = item != nullptr;
  archive(present);
  if (!present) return;
  if (archive.reading()) item = std::make_shared<T>();
  archive(const_cast<T&>(*item));
}

/// Makes the variant hold the alternative that the written one held.
template <class... Alternatives>
void transfer_choice(Archive& archive, std::variant<Alternatives...>& choice) {
  size_t index = choice.index();
  archive(index);
  if (!archive.reading()) return;
  size_t at = 0;
  ((at++ == index ? void(choice.template emplace<Alternatives>()) : void()), ...);
}

template <class T>
std::string encode(const T& object) {
  Archive archive;
  archive(const_cast<T&>(object));  // Writing changes nothing.
  return std::string(archive.written());
}

template <class T>
T decode(std::string_view bytes, const functions::Context* context = nullptr) {
  Archive archive(bytes, context);
  T object;
  archive(object);
  return object;
}

}  // namespace skep::cluster
