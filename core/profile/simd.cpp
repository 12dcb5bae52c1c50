// Builds the profile's routines for each SIMD target. Highway includes this file once per target.
#include <algorithm>
#include <bit>
#include <utility>

#include "core/profile/summing.hpp"
#include "core/token/table.hpp"
#include "core/wave/vector/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/profile/simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if HWY_TARGET & (HWY_SSE4 | HWY_AVX2 | HWY_AVX3_DL | HWY_NEON)
HWY_BEFORE_NAMESPACE();
namespace wavescan::summing::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// NOLINTBEGIN(misc-definitions-in-headers): these are parts of this file.
#include "core/wave/vector/operations_inl.hpp"

#include "core/profile/summing_inl.hpp"
// NOLINTEND(misc-definitions-in-headers)

constexpr ProfileRoutines routines{find_shares, add_to_rows, list_matrix_work, list_work, mark_work};

}  // namespace
}  // namespace wavescan::summing::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
const wavescan::ProfileRoutines* wavescan::profile_routines(ScanBackend backend) {
  using namespace summing;
  return routines_for<ProfileRoutines>(backend, WAVESCAN_BY_WIDTH(routines));
}
#endif
