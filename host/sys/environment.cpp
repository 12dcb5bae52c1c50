#include "host/sys/environment.hpp"

#include <cstdlib>

#include "host/sys/failure.hpp"
#include "host/text/text.hpp"

namespace wavescan::host {

ScanBackend chosen_backend() {
  const char* const setting = std::getenv("WAVESCAN_SIMD");
  if (setting == nullptr || *setting == '\0') return best_backend();
  if (const Result<ScanBackend> backend = parse_backend(setting)) return *backend;
  std::string message = "WAVESCAN_SIMD=" + printable(setting) + " is not a backend that this CPU can run; it has:";
  for (const ScanBackend backend : all_backends) {
    if (can_run(backend)) message.append(" ").append(name(backend));
  }
  throw Failure(Failure::Kind::usage, message);
}

}  // namespace wavescan::host
