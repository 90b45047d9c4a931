#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/strings.h"

namespace skep {

enum class SettingType { Boolean, Integer, Number, Size, Duration, Choice, Text };

/// A setting that Skep acts on. Declare it once, at namespace scope, beside the code that reads it:
///
///   const Setting kPrintHeader{"hive.cli.print.header", SettingType::Boolean, "false",
///                              "Print column names above the rows."};
struct Setting {
  Setting(std::string_view key, SettingType kind, std::string_view fallback,
          std::string_view sentence, std::initializer_list<std::string_view> allowed = {});
  Setting(const Setting&) = delete;
  Setting& operator=(const Setting&) = delete;

  /// Every declared setting, by name.
  static std::vector<const Setting*> all();
  static const Setting* find(std::string_view name);

  std::string_view name;
  SettingType type;
  std::string_view default_value;
  std::string_view description;
  std::vector<std::string_view> choices;  // For Choice; compared in lower case.
};

/// The base of what travels with a session's settings and is not text: its jars and plug-ins.
class SettingsAttachment {
 public:
  virtual ~SettingsAttachment() = default;
};

/// A session's configuration: the values that were set, over the declared defaults.
class Settings {
 public:
  /// Fails on a value that a declared setting cannot take, and on a Hive setting that would change
  /// results in a way that Skep does not implement.
  void set(std::string_view name, std::string_view value);
  void reset(std::string_view name);

  /// The value set or declared for any name.
  std::optional<std::string_view> find(std::string_view name) const;
  bool is_set(const Setting& setting) const { return values_.contains(setting.name); }
  const Properties& values() const { return values_; }

  std::string_view text(const Setting& setting) const;
  std::string choice(const Setting& setting) const;  // In lower case.
  bool boolean(const Setting& setting) const;
  int64_t integer(const Setting& setting) const;
  double number(const Setting& setting) const;
  int64_t bytes(const Setting& setting) const;         // From "512MB", "1g" or "1024".
  int64_t milliseconds(const Setting& setting) const;  // From "30s", "5min" or "7d".

  /// Copies share the attachment, and do not keep it alive.
  void attach(std::weak_ptr<SettingsAttachment> attachment) { attachment_ = std::move(attachment); }
  /// Null unless there is one and it implements `Interface`.
  template <class Interface>
  std::shared_ptr<Interface> attachment() const {
    return std::dynamic_pointer_cast<Interface>(attachment_.lock());
  }

 private:
  Properties values_;
  std::weak_ptr<SettingsAttachment> attachment_;
};

}  // namespace skep
