// A window is 64 places where a token may start: nibbles, or bytes on gfx1250, or words on gfx9. Byte i of a vector
// says where a token at place i would lead. A candidate (see WideTables) leads to itself, and so do the places from 64
// on, which lie in the next window. Looking that table up in itself gives where two tokens lead, then four, and so on.
// With a window of 8 places, and a candidate at place 5:
//
//   place       0  1  2  3  4  5  6  7
//   length      2  1  3  1  2  *  3  2
//   1 token     2  2  5  4  6  5  9  9
//   2 tokens    5  5  5  6  9  5  9  9
//   4 tokens    5  5  5  9  9  5  9  9
//
// So from place 0 the tokens lead to the candidate, and from place 3 to place 1 of the next window. The table is made
// for every way into the window, and the true way is picked afterwards: nothing is guessed.
//
// Highway 1.0.3 has no look-up across a whole vector of bytes, so this file uses intrinsics.
#include "core/scan/wide_doubling.hpp"

#ifdef __x86_64__
#include <immintrin.h>

#define WAVESCAN_VBMI gnu::target("avx512f,avx512bw,avx512vl,avx512vbmi,bmi,bmi2")
// A function of its own with all that it calls inlined, so that the compiler can prove the checks of its spans.
#define WAVESCAN_WIDE_STAGE WAVESCAN_VBMI, gnu::noinline, gnu::flatten
#define WAVESCAN_EACH _Pragma("GCC unroll 16")

// NOLINTBEGIN(portability-simd-intrinsics)
namespace wavescan {
namespace {

using Wide [[gnu::vector_size(64)]] = long long;
constexpr std::size_t places = 64;
/// Each look-up waits for the one before, so the windows of a group go through the rounds side by side.
constexpr std::size_t group_windows = 8;
/// The most groups whose tables are kept at once.
constexpr std::size_t block_groups = 4;
/// What is loaded beyond a window.
constexpr std::size_t overhang = 32;
// GCC 12 warns of an undefined vector in the intrinsics without a mask.
constexpr __mmask64 all_bytes = ~__mmask64{0};

template <class Span>
[[WAVESCAN_VBMI]] Wide load_wide(Span from, std::size_t at) {
  // SAFETY: subspan() has checked a window of exactly one vector.
  return _mm512_loadu_si512(from.subspan(at, sizeof(Wide)).data());
}

template <class Span>
[[WAVESCAN_VBMI]] void store_wide(Wide vector, Span to, std::size_t at) {
  // SAFETY: subspan() has checked a window of exactly one vector.
  _mm512_storeu_si512(to.subspan(at, sizeof(Wide)).data(), vector);
}

/// Byte i is `Of(i)`.
template <auto Of>
[[WAVESCAN_VBMI]] Wide numbered() {
  static constexpr std::array<std::uint8_t, places> bytes = [] {
    std::array<std::uint8_t, places> all{};
    for (std::size_t index = 0; index < places; ++index) all[index] = static_cast<std::uint8_t>(Of(index));
    return all;
  }();
  return load_wide(gsl::span(bytes), 0);
}

/// The same vector, which the compiler must have worked out by here. GCC would otherwise finish one window before it
/// begins the next, and build each constant anew in every pass of a loop.
[[WAVESCAN_VBMI]] Wide settled(Wide vector) {
  __asm__ volatile("" : "+v"(vector));
  return vector;
}

[[WAVESCAN_VBMI]] Wide every_byte(std::size_t value) { return _mm512_set1_epi8(wrapping_cast<char>(value)); }

/// By the low 6 bits of each index.
[[WAVESCAN_VBMI]] Wide pick(Wide table, Wide index) { return _mm512_maskz_permutexvar_epi8(all_bytes, index, table); }

/// Makes the tables. `Unit` is the length of a place in nibbles.
template <std::size_t Unit>
class Tabulator {
 public:
  static constexpr std::size_t window_bytes = places * Unit / 2;
  static constexpr std::size_t group_bytes = group_windows * window_bytes;

  [[WAVESCAN_VBMI]] explicit Tabulator(const WideTables& tables) {
    WAVESCAN_EACH
    for (std::size_t part = 0; part < steps_.size(); ++part)
      steps_[part] = load_wide(gsl::span(tables.steps), part * places);
  }

  /// Of the group at the start of `bytes`. Prefetches as much from further on.
  [[WAVESCAN_VBMI]] [[nodiscard]] std::array<Wide, group_windows> tables(Bytes bytes) const {
    constexpr std::size_t distance = 4096;
    if (bytes.size() >= distance + group_bytes) {
      WAVESCAN_EACH
      for (std::size_t line = 0; line < group_bytes; line += 64) __builtin_prefetch(&bytes[distance + line]);
    }
    const auto group = bytes.first<group_bytes + overhang>();
    std::array<Wide, group_windows> leads_to{};
    WAVESCAN_EACH
    for (std::size_t index = 0; index < group_windows; ++index)
      leads_to[index] = first_table(group.subspan(index * window_bytes));
    // Only a lone NOP takes less than two nibbles, so there 32 tokens nearly always reach the next window.
    WAVESCAN_EACH
    for (int round = 0; round < (Unit == 1 ? 5 : 6); ++round) {
      WAVESCAN_EACH
      for (Wide& table : leads_to) table = settled(_mm512_permutex2var_epi8(table, table, beyond_));
    }
    return leads_to;
  }

 private:
  /// Where one token leads.
  [[WAVESCAN_VBMI]] [[nodiscard]] Wide first_table(Bytes bytes) const {
    const Wide front = load_wide(bytes, 0);
    if constexpr (Unit == 4) {
      const Wide back = load_wide(bytes, sizeof(Wide));
      const Wide first = _mm512_permutex2var_epi8(front, numbered<[](std::size_t i) { return 2 * i; }>(), back);
      const Wide second = _mm512_permutex2var_epi8(front, numbered<[](std::size_t i) { return 2 * i + 1; }>(), back);
      const Wide steps = pick(steps_[0], first) & (second | length_bits_);
      return _mm512_mask_add_epi8(ascending_, _mm512_cmple_epu8_mask(steps, length_bits_), steps, ascending_);
    } else if constexpr (Unit == 2) {
      const Wide steps = _mm512_mask_blend_epi8(_mm512_movepi8_mask(front), look_up(0, front), look_up(2, front));
      return lead(steps, _mm512_slli_epi16(load_wide(bytes, 1), 7), Wide{});
    } else {
      // Each 8 places get the 64 bits from their first on, and each takes 8 of these: 0x...4321 gives 21, 32, 43, ...
      const Wide spread = pick(front, numbered<[](std::size_t i) { return i / 8 * 4 + i % 8; }>());
      const Wide probe = bits_from<1>(spread);
      // A probe of 0 makes the step at least 2, so that a run of NOPs is taken in pairs.
      return lead(look_up(0, bits_from<0>(spread)), probe, _mm512_subs_epu8(two_, probe));
    }
  }

  /// Where a token at each place leads, from gfx10 on. A step whose probe has the flag is negative, so the maximum
  /// turns it into `least`. For such a token `least` is 0, which makes it a candidate.
  [[WAVESCAN_VBMI]] [[nodiscard]] Wide lead(Wide steps, Wide probe, Wide least) const {
    return _mm512_add_epi8(_mm512_max_epi8(steps & (probe | length_bits_), least), ascending_);
  }

  template <std::size_t Bit>
  [[WAVESCAN_VBMI]] static Wide bits_from(Wide spread) {
    const Wide first_bits = numbered<[](std::size_t i) { return i % 8 * 4 + Bit; }>();
    return _mm512_maskz_multishift_epi64_epi8(all_bytes, first_bits, spread);
  }

  /// By the low 7 bits.
  [[WAVESCAN_VBMI]] [[nodiscard]] Wide look_up(std::size_t part, Wide first) const {
    return _mm512_permutex2var_epi8(steps_[part], first, steps_[part + 1]);
  }

  std::array<Wide, 4> steps_{};
  Wide ascending_ = settled(numbered<[](std::size_t i) { return i; }>());
  Wide beyond_ = settled(numbered<[](std::size_t i) { return places + i; }>());
  Wide length_bits_ = settled(~every_byte(WideTables::layout_for(Unit).flags));
  Wide two_ = settled(every_byte(2));
};

template <std::size_t Unit>
class WideDoubling {
 public:
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): the tables are filled as far as they are used.
  WideDoubling(ScanJob& job, std::size_t stop)
      : job_(job), end_(end_for(job, stop)), start_(job.position / 2), entry_(job.position % 2) {}

  void run() {
    if (start_ + group_bytes > end_) return;
    // Matches come in bursts, during which skipping would be tried in vain. A long burst is left to the other backend.
    for (std::size_t burst = 0; start_ < end_ && burst < longest_burst;) {
      if (burst == 0) skip();
      // The last group overlaps the one before.
      const std::size_t overlap = saturating_subtract(start_ + group_bytes, end_);
      start_ -= overlap;
      entry_ += 2 * overlap / Unit;

      const std::size_t groups = std::min({burst + 2, block_groups, (end_ - start_) / group_bytes});
      tabulate(groups);
      job_.make_room(longest_run);
      if (!chase(groups) || job_.stopped) return;
      start_ += groups * group_bytes;
      // A burst goes on while the last half of a group has a candidate.
      const bool goes_on = last_candidate_ + group_places / 2 >= groups * group_places;
      burst = goes_on ? burst + groups : 0;
    }
    job_.position = 2 * start_ + Unit * entry_;
  }

 private:
  static constexpr std::size_t group_bytes = Tabulator<Unit>::group_bytes;
  static constexpr std::size_t group_places = group_windows * places;
  static constexpr std::size_t block_places = block_groups * group_places;
  static constexpr std::size_t write_places = WideTables::write_nibbles(Unit) / Unit;
  static constexpr std::size_t longest_run = block_places / write_places + 1;  ///< Of register writes in a block.
  static constexpr std::size_t longest_burst = (std::size_t{16} << 10U) / group_bytes;

  /// No window reaches past this byte. The byte before `stop` is left out, as a pair of NOPs could otherwise pass it.
  [[nodiscard]] static std::size_t end_for(const ScanJob& job, std::size_t stop) {
    const std::size_t end =
        std::min(saturating_subtract<std::size_t>(stop / 2, 1), saturating_subtract(job.bytes.size(), overhang));
    return Unit == 4 ? saturating_subtract(end, (end + job.position / 2) % 2) : end;
  }

  /// Passes over groups for as long as they have no candidate.
  ///
  /// The tables of two windows are joined into one for both, then those of four, and so on. In the example above, place
  /// 3 would take on what the next window's table says of its place 1. Place 0 does not get that far, and takes on 0.
  [[WAVESCAN_WIDE_STAGE]] void skip() {
    const Tabulator<Unit> tabulator(job_.plan.wide);
    const Bytes bytes = job_.bytes;
    std::size_t start = start_;
    Wide entry = every_byte(entry_);
    for (; start + group_bytes <= end_; start += group_bytes) {
      auto leads_to = tabulator.tables(bytes.subspan(start));
      WAVESCAN_EACH
      for (std::size_t step = 1; step < group_windows; step *= 2) {
        WAVESCAN_EACH
        for (std::size_t index = 0; index + step < group_windows; index += 2 * step)
          leads_to[index] = _mm512_permutex2var_epi8(Wide{}, leads_to[index], leads_to[index + step]);
      }
      const Wide exit = pick(leads_to[0], entry);
      if ((wrapping_cast<std::size_t>(exit[0]) & places) == 0) break;
      entry = exit;
    }
    start_ = start;
    entry_ = wrapping_cast<std::size_t>(entry[0]) % places;
  }

  /// Keeps the tables of the next groups, as distances.
  [[WAVESCAN_WIDE_STAGE]] void tabulate(std::size_t groups) {
    const Tabulator<Unit> tabulator(job_.plan.wide);
    const Wide ascending = numbered<[](std::size_t i) { return i; }>();
    const Bytes bytes = job_.bytes.subspan(start_);
    for (std::size_t group = 0; group < groups; ++group) {
      const auto leads_to = tabulator.tables(bytes.subspan(group * group_bytes));
      const auto own = gsl::span(distances_).subspan(group * group_places).template first<group_places>();
      WAVESCAN_EACH
      for (std::size_t index = 0; index < group_windows; ++index)
        store_wide(_mm512_sub_epi8(leads_to[index], ascending), own, index * places);
    }
  }

  /// Goes from candidate to candidate, and gives the job the matches. Returns false at an irregular token, and leaves
  /// the job there.
  [[WAVESCAN_WIDE_STAGE]] bool chase(std::size_t groups) {
    const ScanPlan& plan = job_.plan;
    const std::size_t limit = std::min(groups, block_groups) * group_places;
    const Bytes bytes = job_.bytes.subspan(start_, limit * Unit / 2 + overhang);
    const std::uint64_t origin = job_.origin.value + 2 * start_;
    const auto matches = job_.matches;
    std::size_t count = job_.match_count;
    std::size_t place = entry_;
    std::size_t last_candidate = 0;
    while (place < limit) {
      if (const std::size_t distance = distances_[place]; distance != 0) {
        place += distance;
        continue;
      }
      std::uint64_t first_bits = load_whole_at_nibble(bytes, place * Unit);
      const std::size_t key = first_bits & 0xFFU;
      if (count > match_batch_size - longest_run) [[unlikely]] {
        job_.match_count = count;
        job_.flush();
        count = 0;
      }
      if (plan.wide.is_write[key] && place * Unit % 2 == 0) {
        // Register writes come in runs of one length. The CPU predicts this loop's branch, but would wait for a
        // look-up.
        std::size_t at = place * Unit / 2;
        for (;; first_bits = load<std::uint64_t>(bytes, at)) {
          if (Unit == 4 || !plan.rules.is_idle_write(first_bits)) {
            if (!plan.wide.is_write[first_bits & 0xFFU]) break;
            matches[count++] = {first_bits, {origin + 2 * at}};
          }
          at += write_places * Unit / 2;
          if (at + overhang >= bytes.size()) break;
        }
        last_candidate = place = 2 * at / Unit;
        continue;
      }
      if (plan.wide.irregular[key]) [[unlikely]] {
        job_.match_count = count;
        job_.position = 2 * start_ + place * Unit;
        return false;
      }
      matches[count] = {first_bits, {origin + place * Unit}};
      count += plan.rules.is_match(first_bits) ? 1U : 0U;
      last_candidate = place += plan.rules.nibbles[key] / Unit;
    }
    job_.match_count = count;
    entry_ = place - limit;
    last_candidate_ = last_candidate;
    return true;
  }

  ScanJob& job_;
  std::size_t end_;
  std::size_t start_;               ///< The first byte of the next window.
  std::size_t entry_;               ///< The place of its first token.
  std::size_t last_candidate_ = 0;  ///< The place at which the last one that was chased ends.
  /// From each place to the next candidate, or into the next window.
  alignas(Wide) std::array<std::uint8_t, block_places> distances_;
};

void scan_wide(ScanJob& job, std::size_t stop) {
  constexpr std::size_t lanes_pay_from = std::size_t{128} << 10U;  // Nibbles.
  const std::size_t unit = job.plan.rules.table->unit_nibbles();
  if (job.plan.with_times || job.extension_open) return;
  if (unit == 4) return WideDoubling<4>(job, stop).run();
  if (job.position + lanes_pay_from <= stop) return;
  unit == 2 ? WideDoubling<2>(job, stop).run() : WideDoubling<1>(job, stop).run();
}

}  // namespace

WideScan wide_scan(ScanBackend backend) {
  const bool has_vbmi = backend == ScanBackend::avx512 && can_run(backend) && __builtin_cpu_supports("avx512vbmi");
  return has_vbmi ? scan_wide : nullptr;
}

}  // namespace wavescan
// NOLINTEND(portability-simd-intrinsics)

#else

wavescan::WideScan wavescan::wide_scan(ScanBackend /*backend*/) { return nullptr; }

#endif
