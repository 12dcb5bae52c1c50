#include "host/sys/environment.hpp"

#include <cstdlib>

#include "host/sys/failure.hpp"

namespace wavescan::host {

ScanBackend backend_of_environment() {
  const char* const setting = std::getenv("WAVESCAN_SIMD");
  if (setting == nullptr || *setting == '\0') return best_backend();
  if (const Result<ScanBackend> backend = parse_backend(setting)) return *backend;
  std::string message = "WAVESCAN_SIMD=" + std::string(setting) + " is not a backend that this CPU can run; it has:";
  for (const ScanBackend backend : all_backends) {
    if (can_run(backend)) message.append(" ").append(name(backend));
  }
  throw Failure(Failure::Kind::usage, message);
}

std::optional<std::size_t> piece_bytes_of_environment() {
  const char* const setting = std::getenv("WAVESCAN_TEST_PIECE_BYTES");
  return setting != nullptr ? std::optional<std::size_t>(std::strtoull(setting, nullptr, 10)) : std::nullopt;
}

}  // namespace wavescan::host
