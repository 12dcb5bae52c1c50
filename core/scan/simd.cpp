// Builds the backends for each SIMD target. Highway includes this file once per target.
//
// Highway's own dispatch needs its library, with globals, abort and malloc, so the choice is made here instead.
#include "core/scan/simd.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#ifndef WAVESCAN_UNROLL
#define WAVESCAN_UNROLL _Pragma("GCC unroll 16")
// A function of its own, with all that it calls inlined. GCC would otherwise call out of a SIMD function for each
// operation on a span, and so could prove none of their checks.
#define WAVESCAN_STAGE [[gnu::noinline, gnu::flatten]]
#define HWY_DISABLE_PCLMUL_AES
#define HWY_DISABLE_F16C
#ifdef __x86_64__
// Highway 1.0.3's SSSE3 target gets IfNegativeThenElse wrong on bytes.
#define HWY_DISABLED_TARGETS HWY_SSSE3
#define HWY_COMPILE_ALL_ATTAINABLE
#else
#define HWY_COMPILE_ONLY_STATIC
#endif
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/scan/simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if HWY_TARGET & (HWY_SSE4 | HWY_AVX2 | HWY_AVX3 | HWY_NEON)
HWY_BEFORE_NAMESPACE();
namespace wavescan::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// NOLINTBEGIN(misc-definitions-in-headers): these are parts of this file.
#include "core/scan/vectors_inl.hpp"

#include "core/scan/doubling_inl.hpp"
#include "core/scan/lanes_inl.hpp"

#include "core/scan/lane_joining_inl.hpp"
// NOLINTEND(misc-definitions-in-headers)

void scan(ScanJob& job, std::size_t stop, Scratch scratch) {
  constexpr std::size_t walked_nibbles = std::size_t{2} << 20U;  // Before a backend that gave up is tried again.
  const bool has_words = job.plan.rules.table->traits().has_word_tokens;
  while (!(has_words ? scan_words(job, stop, scratch) : scan_lanes(job, stop, scratch))) {
    walk(job, std::min(stop, job.position + walked_nibbles));
  }
}

}  // namespace
}  // namespace wavescan::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace wavescan {

SimdScan simd_scan([[maybe_unused]] ScanBackend backend) {
#if HWY_ARCH_X86_64
  __builtin_cpu_init();  // We may be called before the constructor that does this.
  const bool sse4 = __builtin_cpu_supports("sse4.2") && __builtin_cpu_supports("popcnt");
  const bool avx2 = sse4 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
                    __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma");
  const bool avx512 = avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
  if (backend == ScanBackend::sse4 && sse4) return N_SSE4::scan;
  if (backend == ScanBackend::avx2 && avx2) return N_AVX2::scan;
  if (backend == ScanBackend::avx512 && avx512) return N_AVX3::scan;
#elif HWY_TARGETS & HWY_NEON
  if (backend == ScanBackend::neon) return N_NEON::scan;
#endif
  return nullptr;
}

}  // namespace wavescan
#endif
