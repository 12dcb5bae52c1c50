#include "host/sys/temporary_path.hpp"

#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <set>
#include <thread>

#include "host/text/text.hpp"

namespace wavescan::host {
namespace {

struct ClaimedNames {
  std::recursive_mutex mutex;
  std::set<std::string> names;
};

/// Never destroyed, since a signal can come while the program exits.
ClaimedNames& claimed_names() {
  static auto* const claimed = new ClaimedNames;
  return *claimed;
}

void remove_tree(const std::string& path) {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

void end_on(sigset_t signals) {
  int number = 0;
  if (sigwait(&signals, &number) != 0) return;
  const auto lock = TemporaryPath::hold();
  for (const std::string& name : claimed_names().names) {
    // Other threads are still adding files, but cannot under another name.
    const std::string aside = name + ".gone";
    remove_tree(std::rename(name.c_str(), aside.c_str()) == 0 ? aside : name);
  }
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
  std::raise(number);
}

}  // namespace

TemporaryPath::~TemporaryPath() {
  if (name_.empty()) return;
  const auto lock = hold();
  remove_tree(name_);
  release();
}

bool TemporaryPath::claim(const std::string& path, FunctionRef<bool(const std::string&)> make) {
  const auto lock = hold();
  const std::string stem = folder_part(path) + ".wavescan-" + std::to_string(getpid()) + "-";
  for (unsigned attempt = 0;; ++attempt) {
    std::string name = stem + std::to_string(attempt) + ".tmp";
    if (claimed_names().names.contains(name)) continue;
    if (make(name)) {
      name_ = std::move(name);
      claimed_names().names.insert(name_);
      return true;
    }
    if (errno != EEXIST) return false;
  }
}

void TemporaryPath::release() {
  const auto lock = hold();
  claimed_names().names.erase(name_);
  name_.clear();
}

std::unique_lock<std::recursive_mutex> TemporaryPath::hold() { return std::unique_lock(claimed_names().mutex); }

void remove_temporary_paths_on_signals() {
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

}  // namespace wavescan::host
