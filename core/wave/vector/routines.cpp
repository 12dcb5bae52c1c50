// Builds the routines for each SIMD target. Highway includes this file once per target.
#include "core/wave/vector/routines.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "core/token/clock.hpp"
#include "core/wave/gfx9_slot.hpp"
#include "core/wave/token_queue.hpp"

#ifndef WAVESCAN_ROUTINE
// With all that it calls inlined, so that the compiler sees which checks it has made already.
#define WAVESCAN_ROUTINE [[gnu::noinline, gnu::flatten]]
#ifdef __clang__
#define WAVESCAN_UNROLLED
#else
// Clang unrolls such short loops unasked.
#define WAVESCAN_UNROLLED _Pragma("GCC unroll 8")
#endif
#define HWY_DISABLE_PCLMUL_AES
#define HWY_DISABLE_F16C
#ifdef __x86_64__
// The routines need permutes of bytes, so AVX-512 is used only as Highway's AVX3_DL target, which has VBMI.
#define HWY_WANT_AVX3_DL
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_AVX3)
#define HWY_COMPILE_ALL_ATTAINABLE
#else
#define HWY_COMPILE_ONLY_STATIC
#endif
// Under the sanitizers Highway asserts that indices are in range. Its own report would need its library.
#include <hwy/base.h>
#undef HWY_ABORT
#define HWY_ABORT(...) ::wavescan::check_failed(__FILE__, __LINE__)
#endif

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
constexpr RdnaRoutines for_rdna{frame_rdna,  find_deltas<G>, list_events<G>, find_late<G>,
                                classify<G>, named_slots,    deal,           make_rdna_records};

}  // namespace
}  // namespace wavescan::decoding::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace wavescan {
namespace {

template <class Routines>
const Routines* select(ScanBackend backend, std::array<const Routines*, 3> by_width) {
  if (backend == ScanBackend::scalar || !can_run(backend)) return nullptr;
  if (backend == ScanBackend::neon || backend == ScanBackend::sse4) return by_width[0];
#if HWY_ARCH_X86_64
  if (backend == ScanBackend::avx512 && __builtin_cpu_supports("avx512vbmi") && __builtin_cpu_supports("avx512vbmi2") &&
      __builtin_cpu_supports("avx512bitalg") && __builtin_cpu_supports("avx512vpopcntdq")) {
    return by_width[2];
  }
#endif
  return by_width[1];
}

}  // namespace

#if HWY_ARCH_X86_64
#define WAVESCAN_BY_WIDTH(name) {&decoding::N_SSE4::name, &decoding::N_AVX2::name, &decoding::N_AVX3_DL::name}
#elif HWY_TARGETS & HWY_NEON
#define WAVESCAN_BY_WIDTH(name) {&decoding::N_NEON::name}
#else
#define WAVESCAN_BY_WIDTH(name) \
  {                             \
  }
#endif

const Gfx9Routines* gfx9_routines(ScanBackend backend) {
  return select<Gfx9Routines>(backend, WAVESCAN_BY_WIDTH(for_gfx9));
}

const RdnaRoutines* rdna_routines(ScanBackend backend, Generation generation) {
  return with_rdna_layout(
      generation, [&]<Generation G>() { return select<RdnaRoutines>(backend, WAVESCAN_BY_WIDTH(for_rdna<G>)); });
}

}  // namespace wavescan
#endif
