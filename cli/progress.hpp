#pragma once

#include <chrono>
#include <string>

#include "host/sys/input.hpp"

namespace wavescan::cli {

/// While it lives, shows how far `input` has been read: on the standard error, if that is a terminal, and only once the
/// work has taken long enough to wonder.
class Progress {
 public:
  explicit Progress(host::Input& input) : Progress(input.on_progress, input.source().size()) {}
  /// For anything else that calls `hook` with the bytes read so far.
  Progress(std::function<void(std::uint64_t)>& hook, std::optional<std::uint64_t> total);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

 private:
  void show(std::uint64_t offset);

  std::function<void(std::uint64_t)>& hook_;
  std::optional<std::uint64_t> total_;
  std::chrono::steady_clock::time_point next_update_;
  bool shown_ = false;
};

/// Takes any progress off the terminal, before something else is written there.
void wipe_progress();

}  // namespace wavescan::cli
