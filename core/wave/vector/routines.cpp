// Builds the routines for each SIMD target. Highway includes this file once per target.
#include "core/wave/vector/routines.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "core/token/clock.hpp"
#include "core/wave/gfx9_slot.hpp"
#include "core/wave/token_queue.hpp"
#include "core/wave/vector/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/wave/vector/routines.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if HWY_TARGET & (HWY_SSE4 | HWY_AVX2 | HWY_AVX3_DL | HWY_NEON)
HWY_BEFORE_NAMESPACE();
namespace wavescan::decoding::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// NOLINTBEGIN(misc-definitions-in-headers): these are parts of this file.
#include "core/wave/vector/operations_inl.hpp"

#include "core/wave/vector/gfx9_events_inl.hpp"
#include "core/wave/vector/gfx9_records_inl.hpp"
#include "core/wave/vector/rdna_events_inl.hpp"
#include "core/wave/vector/rdna_framing_inl.hpp"
#include "core/wave/vector/rdna_records_inl.hpp"
// NOLINTEND(misc-definitions-in-headers)

constexpr Gfx9Routines for_gfx9{frame_gfx9, prepare_insts, deal_to_simd, deal_to_slot, make_gfx9_records};

template <Generation G>
constexpr RdnaRoutines for_rdna{4 * lanes,   mark_tokens, list_marked, find_deltas<G>,   list_events<G>,
                                classify<G>, named_slots, deal,        make_rdna_records};

}  // namespace
}  // namespace wavescan::decoding::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace wavescan {

using namespace decoding;

const Gfx9Routines* gfx9_routines(ScanBackend backend) {
  return routines_for<Gfx9Routines>(backend, WAVESCAN_BY_WIDTH(for_gfx9));
}

const RdnaRoutines* rdna_routines(ScanBackend backend, Generation generation) {
  return with_rdna_layout(
      generation, [&]<Generation G>() { return routines_for<RdnaRoutines>(backend, WAVESCAN_BY_WIDTH(for_rdna<G>)); });
}

}  // namespace wavescan
#endif
