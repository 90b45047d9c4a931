#include <semaphore.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>

#include "server/core.h"
#include "server/hiveserver2/service.h"
#include "server/memory.h"
#include "server/metastore/service.h"
#include "server/service.h"
#include "server/settings.h"
#include "server/web/service.h"

namespace skep::server {
namespace {

using Services = std::vector<std::unique_ptr<Service>>;

Services start_services(Core& core) {
  Services services;
  if (core.options().hiveserver2) services.push_back(hiveserver2::make_service(core));
  if (core.options().web) services.push_back(web::make_service(core));
  if (core.options().metastore_port) services.push_back(metastore::make_service(core));
  return services;
}

/// Counts SIGTERM and SIGINT. Blocking them and waiting would leave them blocked in users' scripts.
/// The first drains, the second cancels, and the third is for a statement that does not heed that.
class StopSignals {
 public:
  StopSignals() {
    sem_init(&received, 0, 0);
    struct sigaction action{};
    action.sa_handler = [](int number) {
      if (++count == 3) _exit(128 + number);
      sem_post(&received);
    };
    action.sa_flags = SA_RESTART;
    sigaction(SIGTERM, &action, nullptr);
    sigaction(SIGINT, &action, nullptr);
  }

  static void wait() {
    while (sem_wait(&received) != 0) {
    }
  }
  static bool came_again() { return sem_trywait(&received) == 0; }

 private:
  static inline sem_t received;
  static inline std::atomic<int> count;
};

/// Each session holds a few descriptors, and the usual soft limit is 1,024.
void allow_many_files() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = std::max<rlim_t>(limit.rlim_cur, std::min<rlim_t>(limit.rlim_max, 65536));
  setrlimit(RLIMIT_NOFILE, &limit);
}

std::string how_to_connect(Core& core, const std::string& url) {
  if (!core.options().authenticate) {
    return fmt::format(
        "Passwords are not checked: anyone on this machine can act as you.\n"
        "  beeline -u '{}'\n",
        url);
  }
  const std::string password_file = core.users().admin_password_file();
  const std::string as_admin =
      std::filesystem::exists(password_file)
          ? fmt::format(
                "The password of the user admin is in {0}\n  beeline -u '{1}' -n admin -w '{0}'\n",
                password_file, url)
          : fmt::format("  beeline -u '{}' -n admin -p\n", url);
  return as_admin + "Add users with `skep user add NAME`.\n";
}

void announce(Core& core, const Services& services) {
  std::string text = fmt::format("Skep is serving {}\n", core.instance().home);
  for (const auto& service : services) {
    for (const auto& [name, url] : service->addresses()) {
      text += fmt::format("  {:<18}{}\n", name, url);
    }
  }
  if (core.options().hiveserver2) text += how_to_connect(core, services[0]->addresses()[0].url);
  fmt::print("{}Ready.\n", text);
  std::fflush(stdout);
}

void drain(Core& core) {
  core.start_draining();
  const std::chrono::milliseconds limit(core.settings().milliseconds(kDrainTimeout));
  const Clock::time_point start = Clock::now();
  if (core.busy()) log_line("stopping once running statements finish; signal again to cancel them");
  while (core.busy() && !StopSignals::came_again() &&
         std::chrono::floor<std::chrono::milliseconds>(Clock::now() - start) < limit) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  core.close_sessions();
}

}  // namespace

extern "C" void skep_serve(const Options& options) {
  const StopSignals signals;
  allow_many_files();
  release_memory_in_small_pieces();
  Core core(options, driver::default_home());
  if (options.authenticate && options.takes_passwords()) core.users().create_first_admin();
  const Services services = start_services(core);
  announce(core, services);
  StopSignals::wait();
  drain(core);
}

}  // namespace skep::server
