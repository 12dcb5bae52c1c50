#include "core/profile/overlap.hpp"

#include <bit>

#include "core/base/arithmetic.hpp"

namespace wavescan {
namespace {

/// A wave that stands still would keep all later waves in memory. So a SIMD holds at most this many bytes of waves or,
/// if that is more, the bytes of `waves_of_capacity` of its largest waves.
constexpr std::size_t least_capacity = std::size_t{8} << 20U;
constexpr std::size_t waves_of_capacity = 32;
/// A bound on time: each page of work earns this many steps. Each wave that runs beside the page spends two steps on
/// it, so only a trace whose times run backwards uses them up.
constexpr std::uint64_t steps_per_page = 128;
constexpr std::size_t most_spares = 32;

constexpr CycleBits no_cycles{};

/// Follows one wave from page to page, and counts the cycles in which no other wave worked.
class Ranks {
 public:
  [[gnu::always_inline]] void enter(const CycleBits& once, const CycleBits& twice, const CycleBits& own) {
    std::uint64_t hidden = hidden_;
    for (std::size_t word = 0; word < own.size(); ++word) others_[word] = twice[word] | (once[word] & ~own[word]);
#pragma GCC unroll 16
    for (std::size_t word = 0; word < own.size(); ++word) {
      hidden_before_[word] = hidden;
      hidden += static_cast<std::uint64_t>(std::popcount(others_[word]));
    }
    hidden_ = hidden;
  }

  /// How many cycles before `time` had no other wave at work. `time` lies in the current page.
  [[nodiscard, gnu::always_inline]] std::uint64_t of(std::uint64_t time) const {
    const std::size_t word = time % page_cycles / 64;
    const std::uint64_t passed = others_[word] & ((std::uint64_t{1} << (time % 64)) - 1);
    return time - hidden_before_[word] - static_cast<std::uint64_t>(std::popcount(passed));
  }

 private:
  // Of the current page, by word: the cycles in which another wave worked, and how many came before.
  CycleBits others_{};
  CycleBits hidden_before_{};
  std::uint64_t hidden_ = 0;  ///< Up to the page's end.
};

}  // namespace

HeldWave Overlap::blank_wave() {
  if (spare_.empty()) return HeldWave(spare_.memory());
  HeldWave wave = std::move(spare_.back());
  spare_.pop();
  wave.shares = 0;
  wave.work.clear();
  return wave;
}

void Overlap::keep_as_spare(HeldWave wave) {
  // Buffers much larger than the wave are not kept for reuse: in a short wave they would take memory that nothing
  // counts.
  const std::size_t kept = wave.ends.size() * sizeof(std::uint64_t) + wave.work.capacity() * sizeof(WorkPage);
  if (spare_.size() < spare_.capacity() && kept / 4 <= wave.bytes()) static_cast<void>(spare_.push(std::move(wave)));
}

Result<> Overlap::add(HeldWave wave, std::uint64_t horizon, gsl::span<std::uint64_t> exposed) {
  if (spare_.capacity() == 0) TRY(spare_.reserve_more(most_spares));
  steps_earned_ += steps_per_page * (wave.work.size() + 1);
  largest_wave_ = std::max(largest_wave_, wave.bytes());
  TRY(merge(wave.work.span()));
  if (wave.shares != 0) {
    held_bytes_ += wave.bytes();
    TRY(held_.push(std::move(wave)));
  } else {
    keep_as_spare(std::move(wave));
  }

  const std::size_t capacity = std::max(least_capacity, waves_of_capacity * largest_wave_);
  while (first_held_ < held_.size() && held_[first_held_].end() <= horizon) count_oldest(exposed);
  if (busy_.size() + held_.size() >= next_tidying_) TRY(forget_before(horizon));
  if (held_bytes_ > capacity || busy_.size() * sizeof(BusyBits) > 4 * capacity || steps_spent_ > steps_earned_) {
    is_exact_ = false;
    finish(exposed);
  }
  return {};
}

void Overlap::finish(gsl::span<std::uint64_t> exposed) {
  while (first_held_ < held_.size()) count_oldest(exposed);
  held_.clear();
  forget_work();
  first_held_ = next_tidying_ = 0;
}

void Overlap::forget_work() {
  busy_.clear();
  pool_.clear();
  free_.clear();
}

std::size_t Overlap::first_busy_from(std::uint64_t index) const {
  const gsl::span<const BusyPage> busy = busy_.span();
  const auto found =
      std::partition_point(busy.begin(), busy.end(), [&](const BusyPage& page) { return page.index < index; });
  return static_cast<std::size_t>(found - busy.begin());
}

Result<std::size_t> Overlap::blank_bits() {
  if (free_.empty()) {
    TRY(pool_.add());
    return pool_.size() - 1;
  }
  const std::size_t bits = free_.back();
  free_.pop();
  pool_[bits] = {};
  return bits;
}

Result<> Overlap::merge(gsl::span<const WorkPage> work) {
  if (work.empty()) return {};
  const std::size_t first = first_busy_from(work[0].index);
  const gsl::span<const BusyPage> known = busy_.span().subspan(first);
  steps_spent_ += known.size();
  if (scratch_.size() < known.size() + work.size()) TRY(scratch_.resize(known.size() + work.size()));
  const gsl::span<BusyPage> merged = scratch_.span();
  std::size_t made = 0;
  std::size_t taken = 0;
  for (const WorkPage& page : work) {
    while (taken < known.size() && known[taken].index < page.index) merged[made++] = known[taken++];
    const bool is_known = taken < known.size() && known[taken].index == page.index;
    merged[made] = is_known ? known[taken++] : BusyPage{page.index, TRY(blank_bits())};
    BusyBits& busy = pool_[merged[made++].bits];
    const CycleBits own = page.bits;
    for (std::size_t word = 0; word < own.size(); ++word) {
      busy.twice[word] |= busy.once[word] & own[word];
      busy.once[word] |= own[word];
    }
  }
  while (taken < known.size()) merged[made++] = known[taken++];
  busy_.truncate(first);
  return busy_.append(merged.first(made));
}

// Let free(t) be the number of cycles before t in which no other wave worked. The exposed cycles of an instruction are
// then free(end) - free(start).
[[gnu::always_inline]] inline void Overlap::count(const HeldWave& wave, gsl::span<std::uint64_t> exposed) {
  const gsl::span<const BusyPage> busy = busy_.span().subspan(first_busy_from(wave.begin / page_cycles));
  const gsl::span<const std::uint64_t> ends = wave.ends.span().first(wave.shares);
  const gsl::span<const std::uint32_t> rows = wave.rows.span().first(ends.size());
  gsl::span<const WorkPage> work = wave.work.span();
  std::size_t next_busy = 0;
  Ranks ranks;
  std::uint64_t before = 0;
  std::size_t share = 0;
  for (std::uint64_t page = wave.begin / page_cycles;; page = ends[share] / page_cycles) {
    bool is_busy = false;
    for (; next_busy < busy.size() && busy[next_busy].index <= page; ++next_busy) {
      const BusyBits& bits = pool_[busy[next_busy].bits];
      const bool worked = !work.empty() && work[0].index == busy[next_busy].index;
      ranks.enter(bits.once, bits.twice, worked ? work[0].bits : no_cycles);
      work = work.subspan(worked ? 1 : 0);
      is_busy = busy[next_busy].index == page;
    }
    if (!is_busy) ranks.enter(no_cycles, no_cycles, no_cycles);
    if (page == wave.begin / page_cycles) before = ranks.of(wave.begin);
    for (; share < ends.size() && ends[share] / page_cycles == page; ++share) {
      const std::uint64_t after = ranks.of(ends[share]);
      std::uint64_t& sum = exposed[rows[share]];
      sum = wrapping_add(sum, after - std::exchange(before, after));
    }
    if (share == ends.size()) break;
  }
  steps_spent_ += next_busy;
}

#ifdef __x86_64__
// Baseline x86-64 has no instruction that counts bits.
[[gnu::target("popcnt,bmi,bmi2,avx2")]]
#endif
void Overlap::count_with_popcnt(const HeldWave& wave, gsl::span<std::uint64_t> exposed) {
  count(wave, exposed);
}

void Overlap::count_oldest(gsl::span<std::uint64_t> exposed) {
  HeldWave wave = std::move(held_[first_held_++]);
  held_bytes_ -= wave.bytes();
  if (steps_spent_ > 2 * steps_earned_) {
    is_exact_ = false;
    forget_work();
  }
  has_avx2_ ? count_with_popcnt(wave, exposed) : count(wave, exposed);
  keep_as_spare(std::move(wave));
}

Result<> Overlap::forget_before(std::uint64_t horizon) {
  const std::size_t left = held_.size() - first_held_;
  for (std::size_t index = 0; index < left; ++index) {
    if (first_held_ != 0) held_[index] = std::move(held_[first_held_ + index]);
    horizon = std::min(horizon, held_[index].begin);
  }
  held_.truncate(left);
  first_held_ = 0;
  const std::size_t passed = first_busy_from(horizon / page_cycles);
  for (const BusyPage& page : busy_.span().first(passed)) TRY(free_.push(page.bits));
  busy_.erase(0, passed);
  next_tidying_ = 2 * (busy_.size() + left) + 16;
  return {};
}

}  // namespace wavescan
