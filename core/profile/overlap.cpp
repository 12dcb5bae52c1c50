#include "core/profile/overlap.hpp"

#include <bit>

#include "core/base/arithmetic.hpp"

namespace wavescan {
namespace {

/// One wave that stands still would hold back all that follow it. A SIMD holds this many bytes of waves, or as many as
/// a full set of its largest waves has.
constexpr std::size_t least_capacity = std::size_t{8} << 20U;
constexpr std::size_t waves_of_capacity = 32;
/// A page of work is passed twice by each wave that runs beside it. Only times that run backwards need more.
constexpr std::uint64_t steps_per_page = 128;
constexpr std::size_t most_spares = 32;

constexpr CycleBits no_cycles{};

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
  // A short wave that is held with the buffers of a long one would take memory that nothing counts.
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

// The exposed cycles of a share are the difference of two ranks: of the cycles before its end, and before its start,
// those in which no other wave worked.
[[gnu::always_inline]] inline void Overlap::count(const HeldWave& wave, gsl::span<std::uint64_t> exposed) {
  const gsl::span<const BusyPage> busy = busy_.span().subspan(first_busy_from(wave.begin / page_cycles));
  const gsl::span<const WorkPage> work = wave.work.span();
  std::size_t next_busy = 0;
  std::size_t next_work = 0;
  std::uint64_t hidden = 0;  // Up to the end of the current page.
  // Of the current page, by word: the cycles in which another wave worked, and how many came before.
  CycleBits others{};
  CycleBits hidden_before{};
  const auto enter = [&](const BusyPage& page) __attribute__((always_inline)) {
    const BusyBits& bits = pool_[page.bits];
    const bool worked = next_work < work.size() && work[next_work].index == page.index;
    const CycleBits& own = worked ? work[next_work++].bits : no_cycles;
#pragma GCC unroll 16
    for (std::size_t word = 0; word < own.size(); ++word) {
      others[word] = bits.twice[word] | (bits.once[word] & ~own[word]);
      hidden_before[word] = hidden;
      hidden += static_cast<std::uint64_t>(std::popcount(others[word]));
    }
  };
  const auto go_to = [&](std::uint64_t index) __attribute__((always_inline)) {
    bool is_busy = false;
    for (; next_busy < busy.size() && busy[next_busy].index <= index; ++next_busy) {
      enter(busy[next_busy]);
      is_busy = busy[next_busy].index == index;
    }
    if (is_busy) return;
    others = {};
    hidden_before.fill(hidden);
  };
  const auto rank = [&](std::uint64_t time) __attribute__((always_inline)) {
    const std::size_t word = time % page_cycles / 64;
    const std::uint64_t passed = others[word] & ((std::uint64_t{1} << (time % 64)) - 1);
    return time - hidden_before[word] - static_cast<std::uint64_t>(std::popcount(passed));
  };

  std::uint64_t page = wave.begin / page_cycles;
  go_to(page);
  std::uint64_t before = rank(wave.begin);
  const gsl::span<const std::uint64_t> ends = wave.ends.span().first(wave.shares);
  const gsl::span<const std::uint32_t> rows = wave.rows.span().first(ends.size());
  for (std::size_t share = 0; share < ends.size(); ++share) {
    const std::uint64_t end = ends[share];
    if (end / page_cycles != page) [[unlikely]] {
      go_to(page = end / page_cycles);
    }
    const std::uint64_t after = rank(end);
    std::uint64_t& sum = exposed[rows[share]];
    sum = wrapping_add(sum, after - std::exchange(before, after));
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
