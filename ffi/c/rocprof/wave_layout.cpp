// Waves hold nearly all of a trace, so their arrays are filled with vectors, on the assumption that all numbers are
// small and not negative. Only if one is not are they gone over again, one element at a time.
#include "ffi/c/rocprof/wave_layout.hpp"

#include <bit>
#include <cstring>
#include <utility>

#include "core/base/aligned_box.hpp"
#include "core/base/short_vectors.hpp"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace wavescan::rocprof {
namespace {

constexpr std::int64_t longest_stall = 0xFF'FFFF;
static_assert(offsetof(TimelineEntry, duration) == 8);

// Each of the vector routines returns how many elements are done: all but the last few, or else none.

std::size_t fill_in_pairs(gsl::span<TimelinePair> to, gsl::span<const TimelineEntry> from) {
  Uint32x4 all_bits{};
  const std::size_t pairs = from.size() / 2;
  const gsl::span<TimelinePair> whole = to.first(pairs);
  const gsl::span<const TimelineEntry> paired = from.first(2 * pairs);
#pragma GCC unroll 4
  for (std::size_t pair = 0; pair < pairs; ++pair) {
    const auto second = vector_at<Uint32x4>(paired, 2 * pair + 1);
    const auto first = vector_at<Uint32x4>(paired, 2 * pair);
    all_bits |= first | second;
    put_vector(__builtin_shufflevector(first, second, 0, 2, 4, 6), whole, pair);
  }
  return std::bit_cast<Uint64x2>(all_bits)[1] <= INT32_MAX ? 2 * pairs : 0;
}

std::size_t fill_in_fours(gsl::span<InstructionWords> all, const InstructionList& from) {
  const std::size_t count = from.size();
  const gsl::span<InstructionWords> to = all.first(count);
  const InstructionList list = from.first(count);
  Uint32x4 all_bits{};
  std::size_t index = 0;
  for (; index + 4 <= count; index += 4) {
    const auto four = [index](auto column) { return column.subspan(index, 4); };
    const auto sites = vector_at<Uint32x4>(list.sites, index);
    const auto stalls_high = vector_at<Uint32x4>(four(list.stalls), 2);
    const auto stalls_low = vector_at<Uint32x4>(four(list.stalls), 0);
    const auto durations_high = vector_at<Uint32x4>(four(list.durations), 2);
    const auto durations_low = vector_at<Uint32x4>(four(list.durations), 0);
    all_bits |= stalls_low | stalls_high | durations_low | durations_high;
    const Uint32x4 firsts =
        __builtin_shufflevector(stalls_low, stalls_high, 0, 2, 4, 6) << 8U | (sites & site::category_mask);
    const Uint32x4 seconds = __builtin_shufflevector(durations_low, durations_high, 0, 2, 4, 6);
    const std::array costs{std::bit_cast<Uint64x2>(__builtin_shufflevector(firsts, seconds, 0, 4, 1, 5)),
                           std::bit_cast<Uint64x2>(__builtin_shufflevector(firsts, seconds, 2, 6, 3, 7))};
    const auto put = [&](std::size_t at, Uint64x2 cost_and_time) {
      put_vector(cost_and_time, gsl::span(four(to)[at].cost_and_time), 0);
      four(to)[at].pc = list.pcs[site::line(four(list.sites)[at])];
    };
#pragma GCC unroll 2
    for (std::size_t half = 0; half < 2; ++half) {
      const auto times = vector_at<Uint64x2>(four(list.times), 2 * half);
      put(2 * half, __builtin_shufflevector(costs[half], times, 0, 2));
      put(2 * half + 1, __builtin_shufflevector(costs[half], times, 1, 3));
    }
  }
  const auto seen = std::bit_cast<Uint64x2>(all_bits);
  return (seen[0] | seen[1]) <= longest_stall ? index : 0;
}

struct Filled {
  std::size_t instructions = 0;
  std::size_t entries = 0;
};

[[gnu::flatten]] Filled fill_plainly(gsl::span<InstructionWords> instructions, gsl::span<TimelinePair> timeline,
                                     const Wave& from) {
  Expects(from.instructions.size() < PTRDIFF_MAX / 2 && from.timeline.size() < PTRDIFF_MAX / 2);
  return {fill_in_fours(instructions, from.instructions), fill_in_pairs(timeline, from.timeline)};
}

#ifdef __x86_64__
// The same takes a third fewer instructions in AVX's encoding.
[[gnu::target("avx2"), gnu::flatten]] Filled fill_with_avx2(gsl::span<InstructionWords> instructions,
                                                            gsl::span<TimelinePair> timeline, const Wave& from) {
  return fill_plainly(instructions, timeline, from);
}

// NOLINTBEGIN(portability-simd-intrinsics)
#define WAVESCAN_AVX512 gnu::target("avx512f,avx512vl,avx512dq")
using Uint32x16 [[gnu::vector_size(64)]] = std::uint32_t;
using Uint64x8 [[gnu::vector_size(64)]] = std::uint64_t;

template <class Vector, class T>
[[WAVESCAN_AVX512]] Vector wide_at(gsl::span<T> all, std::size_t at) {
  Expects(all.size() <= PTRDIFF_MAX && at <= PTRDIFF_MAX && at + sizeof(Vector) / sizeof(T) <= all.size());
  Vector vector;
  // SAFETY: the check above.
  std::memcpy(&vector, all.data() + at, sizeof(vector));
  return vector;
}

template <class Vector, class T>
[[WAVESCAN_AVX512]] void put_wide(Vector vector, gsl::span<T> all, std::size_t at) {
  Expects(all.size() <= PTRDIFF_MAX && at <= PTRDIFF_MAX && at + sizeof(Vector) / sizeof(T) <= all.size());
  // SAFETY: the check above.
  std::memcpy(static_cast<void*>(all.data() + at), &vector, sizeof(vector));
}

[[WAVESCAN_AVX512]] bool has_any(Uint64x8 vector, std::uint64_t mask) {
  return _mm512_test_epi64_mask(__m512i(vector), __m512i(Uint64x8{} + mask)) != 0;
}

[[WAVESCAN_AVX512]] std::size_t fill_in_eights(gsl::span<TimelinePair> to, gsl::span<const TimelineEntry> from) {
  Uint32x16 all_bits{};
  std::size_t index = 0;
  for (; index + 8 <= from.size(); index += 8) {
    const auto back = wide_at<Uint32x16>(from, index + 4);
    const auto front = wide_at<Uint32x16>(from, index);
    all_bits |= front | back;
    put_wide(__builtin_shufflevector(front, back, 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30), to,
             index / 2);
  }
  const auto words = Uint64x8(all_bits);
  return has_any(__builtin_shufflevector(words, words, 1, 1, 3, 3, 5, 5, 7, 7), ~std::uint64_t{INT32_MAX}) ? 0 : index;
}

// With c for a record's cost, t for its time and p for its PC:
//
//   costs    c0 c1 c2 ..      times    t0 t1 t2 ..      pcs    p0 p0 p1 p1 p2 p2 p3 p3
//   joined   c0 t0 c1 t1 c2 t2 c3 t3
//   stored   c0 t0 p0 p0 c1 t1 p1 p1,   c2 t2 p2 p2 c3 t3 p3 p3
[[WAVESCAN_AVX512]] std::size_t fill_in_eights(gsl::span<InstructionWords> all, const InstructionList& from) {
  const std::size_t count = from.size();
  const gsl::span<InstructionWords> to = all.first(count);
  const InstructionList list = from.first(count);
  Uint64x8 all_bits{};
  std::size_t index = 0;
  for (; index + 8 <= count; index += 8) {
    const auto eight = list.sites.subspan(index).first<8>();
    const auto sites = Uint64x8(_mm512_maskz_cvtepu32_epi64(0xFF, wide_at<__m256i>(list.sites, index)));
    const auto stalls = wide_at<Uint64x8>(list.stalls, index);
    const auto durations = wide_at<Uint64x8>(list.durations, index);
    const auto times = wide_at<Uint64x8>(list.times, index);
    all_bits |= stalls | durations;
    const Uint64x8 costs = (sites & site::category_mask) | stalls << 8U | durations << 32U;
    const std::array<Uint64x8, 2> joined{__builtin_shufflevector(costs, times, 0, 8, 1, 9, 2, 10, 3, 11),
                                         __builtin_shufflevector(costs, times, 4, 12, 5, 13, 6, 14, 7, 15)};
    const std::size_t line = site::line(eight[0]);
    const bool is_straight = !has_any((sites >> site::category_bits) - Uint64x8{0, 1, 2, 3, 4, 5, 6, 7} - line, ~0ULL);
#pragma GCC unroll 2
    for (std::size_t half = 0; half < 2; ++half) {
      const std::size_t at = index + 4 * half;
      const auto pc = [&](std::size_t offset) {
        return std::bit_cast<Uint64x2>(list.pcs[site::line(eight[4 * half + offset])]);
      };
      const Uint64x8 pcs = is_straight ? wide_at<Uint64x8>(list.pcs, line + 4 * half)
                                       : __builtin_shufflevector(__builtin_shufflevector(pc(0), pc(1), 0, 1, 2, 3),
                                                                 __builtin_shufflevector(pc(2), pc(3), 0, 1, 2, 3), 0,
                                                                 1, 2, 3, 4, 5, 6, 7);
      put_wide(__builtin_shufflevector(joined[half], pcs, 0, 1, 8, 9, 2, 3, 10, 11), to, at);
      put_wide(__builtin_shufflevector(joined[half], pcs, 4, 5, 12, 13, 6, 7, 14, 15), to, at + 2);
    }
  }
  return has_any(all_bits, ~std::uint64_t{longest_stall}) ? 0 : index;
}

[[WAVESCAN_AVX512, gnu::flatten]] Filled fill_with_avx512(gsl::span<InstructionWords> instructions,
                                                          gsl::span<TimelinePair> timeline, const Wave& from) {
  Expects(from.instructions.size() < PTRDIFF_MAX / 2 && from.timeline.size() < PTRDIFF_MAX / 2);
  return {fill_in_eights(instructions, from.instructions), fill_in_eights(timeline, from.timeline)};
}
// NOLINTEND(portability-simd-intrinsics)
#endif

}  // namespace

Result<> WaveLayout::lay_out(const Wave& from, rocprofiler_thread_trace_decoder_wave_t& to) {
  to.instructions_size = from.instructions.size();
  to.timeline_size = from.timeline.size();
  instructions_.clear();
  const std::size_t bytes = to.instructions_size * sizeof(InstructionWords);
  TRY(instructions_.resize_for_overwrite(bytes + cache_line));
  // SAFETY: the bytes have room for that many records, and are read as nothing else.
  const gsl::span instructions(reinterpret_cast<InstructionWords*>(on_cache_line(instructions_.span(), bytes).data()),
                               to.instructions_size);
  timeline_.clear();
  TRY(timeline_.resize_for_overwrite(to.timeline_size / 2 + 1));

  auto* routine = fill_plainly;
#ifdef __x86_64__
  if (backend_ == ScanBackend::avx2) routine = fill_with_avx2;
  if (backend_ == ScanBackend::avx512) routine = fill_with_avx512;
#endif
  const Filled filled = routine(instructions, timeline_.span(), from);
  for (std::size_t index = filled.instructions; index < to.instructions_size; ++index) {
    const Instruction record = from.instructions[index];
    const auto stall = wrapping_cast<std::uint64_t>(std::min(record.stall(), longest_stall));
    const auto duration = wrapping_cast<std::uint32_t>(saturating_cast<std::int32_t>(record.duration));
    instructions[index] = {
        {std::to_underlying(record.category()) | stall << 8U | std::uint64_t{duration} << 32U, record.time.value},
        record.pc};
  }
  for (std::size_t index = filled.entries; index < to.timeline_size; ++index) {
    const TimelineEntry& entry = from.timeline[index];
    timeline_[index / 2][index % 2] = {std::to_underlying(entry.state), saturating_cast<std::int32_t>(entry.duration)};
  }

  to.timeline_array = timeline_[0].data();
  static_assert(sizeof(InstructionWords) == sizeof(rocprofiler_thread_trace_decoder_inst_t));
  // SAFETY: the two have one layout, and only the client reads them.
  to.instructions_array = reinterpret_cast<rocprofiler_thread_trace_decoder_inst_t*>(instructions.data());
  return {};
}

}  // namespace wavescan::rocprof
