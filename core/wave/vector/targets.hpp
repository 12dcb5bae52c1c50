// What a file of vector routines needs before it includes Highway, and how it then picks among its targets.
#pragma once

#include <array>

#include "core/base/check.hpp"
#include "core/scan/backend.hpp"

// With all that it calls inlined, so that the compiler sees which checks it has made already.
#define WAVESCAN_ROUTINE [[gnu::noinline, gnu::flatten]]
#define WAVESCAN_NOT_UNROLLED _Pragma("GCC unroll 1")
#ifdef __clang__
// Clang unrolls such short loops unasked.
#define WAVESCAN_UNROLLED
#else
#define WAVESCAN_UNROLLED _Pragma("GCC unroll 8")
#endif

#define HWY_DISABLE_PCLMUL_AES
#define HWY_DISABLE_F16C
#ifdef __x86_64__
// The routines need permutes of bytes, so AVX-512 is used only as Highway's AVX3_DL target, which has VBMI.
#define HWY_WANT_AVX3_DL
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_AVX3)
#define HWY_COMPILE_ALL_ATTAINABLE
#define WAVESCAN_BY_WIDTH(name) {&N_SSE4::name, &N_AVX2::name, &N_AVX3_DL::name}
#else
#define HWY_COMPILE_ONLY_STATIC
#ifdef __ARM_NEON
#define WAVESCAN_BY_WIDTH(name) {&N_NEON::name}
#else
#define WAVESCAN_BY_WIDTH(name) {nullptr}
#endif
#endif

// Under the sanitizers Highway asserts that indices are in range. Its own report would need its library.
#include <hwy/base.h>
#undef HWY_ABORT
#define HWY_ABORT(...) ::wavescan::check_failed(__FILE__, __LINE__)

namespace wavescan {

/// Null unless the backend is a SIMD one that is both built in and within this CPU's reach.
template <class Routines>
const Routines* routines_for(ScanBackend backend, std::array<const Routines*, 3> by_width) {
  if (backend == ScanBackend::scalar || !can_run(backend)) return nullptr;
  if (backend == ScanBackend::neon || backend == ScanBackend::sse4) return by_width[0];
#ifdef __x86_64__
  if (backend == ScanBackend::avx512 && __builtin_cpu_supports("avx512vbmi") && __builtin_cpu_supports("avx512vbmi2") &&
      __builtin_cpu_supports("avx512bitalg") && __builtin_cpu_supports("avx512vpopcntdq")) {
    return by_width[2];
  }
#endif
  return by_width[1];
}

}  // namespace wavescan
