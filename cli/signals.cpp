#include "cli/signals.hpp"

#include <csignal>
#include <system_error>
#include <thread>

#include "host/sys/temporary_path.hpp"

namespace wavescan::cli {
namespace {

void end_on(sigset_t signals) {
  int number = 0;
  if (sigwait(&signals, &number) != 0) return;
  const auto lock = host::TemporaryPath::remove_all();
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
  std::raise(number);
}

}  // namespace

void clean_up_on_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action{};
    // One that is ignored, as under nohup, stays so.
    if (sigaction(number, nullptr, &action) == 0 && action.sa_handler == SIG_DFL) sigaddset(&signals, number);
  }
  sigset_t before;
  pthread_sigmask(SIG_BLOCK, &signals, &before);
  try {
    std::thread(end_on, signals).detach();
  } catch (const std::system_error&) {
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
  }
}

}  // namespace wavescan::cli
