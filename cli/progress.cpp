#include "cli/progress.hpp"

#include <unistd.h>

#include <cinttypes>
#include <cstdio>

namespace wavescan::cli {

using namespace std::chrono_literals;

Progress::Progress(std::function<void(std::uint64_t)>& hook, std::optional<std::uint64_t> total)
    : hook_(hook), total_(total), next_update_(std::chrono::steady_clock::now() + 500ms) {
  if (isatty(STDERR_FILENO) != 0) hook_ = [this](std::uint64_t offset) { show(offset); };
}

Progress::~Progress() {
  hook_ = nullptr;
  if (shown_) wipe_progress();
}

void Progress::show(std::uint64_t offset) {
  const auto now = std::chrono::steady_clock::now();
  if (now < next_update_) return;
  next_update_ = now + 100ms;
  shown_ = true;
  constexpr std::uint64_t megabyte = 1'000'000;
  std::fprintf(stderr, "\r\033[Kread %" PRIu64, offset / megabyte);
  if (total_) std::fprintf(stderr, " of %" PRIu64, *total_ / megabyte);
  std::fputs(" MB", stderr);
}

void wipe_progress() {
  if (isatty(STDERR_FILENO) != 0) std::fputs("\r\033[K", stderr);
}

}  // namespace wavescan::cli
