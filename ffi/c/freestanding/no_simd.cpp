// The freestanding library has only the scalar walk: a driver may not use vector registers without saving them.
#include "core/scan/simd.hpp"
#include "core/scan/wide_doubling.hpp"

namespace wavescan {

SimdScan simd_scan(ScanBackend /*backend*/) { return nullptr; }
WideScan wide_scan(ScanBackend /*backend*/) { return nullptr; }

}  // namespace wavescan
