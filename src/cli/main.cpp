#include <csignal>

#include "cli/interrupt.h"
#include "cli/options.h"
#include "cli/run_command.h"
#include "cli/runner.h"

namespace skep::cli {
namespace {

constexpr int kSignalStatus = 128;  // A shell adds the signal's number to this.

int run(const Options& options) {
  try {
    return options.subcommand ? options.subcommand(options) : run_shell(options);
  } catch (const Quit&) {
    return 0;
  } catch (const ClosedOutput&) {
    return kSignalStatus + SIGPIPE;
  } catch (const Failure& failure) {
    print_message(failure.report());
    return InterruptScope::signal() ? kSignalStatus + InterruptScope::signal()
                                    : failure_status(options);
  } catch (const std::exception&) {
    const Error error = current_error();
    print_message(Failure{error.kind(), error.what()}.report());
    return failure_status(options);
  }
}

}  // namespace
}  // namespace skep::cli

int main(int argc, char** argv) {
  std::signal(SIGPIPE, SIG_IGN);  // A closed pipe is then an error, after which Skep cleans up.
  const auto parsed = skep::cli::parse_options(argc, argv);
  if (const int* status = std::get_if<int>(&parsed)) return *status;
  return skep::cli::run(std::get<skep::cli::Options>(parsed));
}
