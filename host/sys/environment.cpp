#include "host/sys/environment.hpp"

#include <cstdlib>

#include "host/sys/failure.hpp"
#include "host/text/text.hpp"

namespace wavescan::host {

ScanKernel chosen_kernel() {
  const char* const setting = std::getenv("WAVESCAN_SIMD");
  if (setting == nullptr || *setting == '\0') return best_kernel();
  if (const Result<ScanKernel> kernel = parse_kernel(setting)) return *kernel;
  std::string message = "WAVESCAN_SIMD=" + printable(setting) + " is not a kernel that this CPU can run; it has:";
  for (const ScanKernel kernel : all_kernels) {
    if (can_run(kernel)) message.append(" ").append(name(kernel));
  }
  throw Failure(Failure::Kind::usage, message);
}

}  // namespace wavescan::host
