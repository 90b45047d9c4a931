#pragma once

#include "formats/format.h"

namespace skep::formats {

/// Runs the classes that have no native code. A higher layer attaches it to a session's settings.
class UserFormats {
 public:
  virtual ~UserFormats() = default;

  /// Fails unless the class loads and is what `role` says: "SerDe", "input format" or "output
  /// format".
  virtual void check_class(std::string_view role, std::string_view name) = 0;
  virtual std::vector<Field> serde_columns(const catalog::StorageDescriptor& storage,
                                           const Properties& table_parameters) = 0;
  virtual std::shared_ptr<const Format> make_format(const catalog::StorageDescriptor& storage,
                                                    const Properties& table_parameters,
                                                    const Settings& settings) = 0;
};

}  // namespace skep::formats
