#include "odbc/handle.h"

namespace skep::odbc {

void Handle::record_current_error() noexcept {
  Diagnostic record{"HY000"};
  try {
    throw;
  } catch (const client::SqlError& error) {
    if (error.state.size() == SQL_SQLSTATE_SIZE) record.state = error.state;
    record.message = error.what();
    record.code = error.code;
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::Unsupported) record.state = "HYC00";
    record.message = error.what();
  } catch (const std::bad_alloc&) {
    record = {"HY001", "out of memory"};
  } catch (const std::exception& error) {
    record.message = error.what();
  }
  diagnostics.insert(diagnostics.begin(), std::move(record));
}

}  // namespace skep::odbc
