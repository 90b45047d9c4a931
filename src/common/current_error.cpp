#include "common/current_error.h"

#include <filesystem>

namespace skep {

Error current_error() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return {ErrorKind::User, "out of memory"};
  } catch (const std::filesystem::filesystem_error& error) {
    return {ErrorKind::User, fmt::format("{}: {}", error.path1().string(), error.code().message())};
  } catch (const std::exception& error) {
    return {ErrorKind::Internal, error.what()};
  }
}

}  // namespace skep
