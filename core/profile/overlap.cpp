#include "core/profile/overlap.hpp"

#include <bit>

#include "core/base/arithmetic.hpp"
#include "core/base/short_vectors.hpp"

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

template <class T>
Result<> shed_room(Buffer<T>& buffer) {
  if (buffer.capacity() <= 4 * buffer.size() + 256 / sizeof(T)) return {};
  Buffer<T> smaller(buffer.memory());
  TRY(smaller.append(buffer.span()));
  buffer = std::move(smaller);
  return {};
}

/// Follows one wave from page to page, and counts the cycles in which no other wave worked.
class Ranks {
 public:
  void enter(const CycleBits& once, const CycleBits& twice, const CycleBits& own) {
    for (std::size_t word = 0; word < own.size(); ++word) others_[word] = twice[word] | (once[word] & ~own[word]);
    __asm__("" : "+m"(*this));  // GCC would take each word out of a vector, and then hold back each store.
    std::uint64_t hidden = hidden_through_.back();
#pragma GCC unroll 16
    for (std::size_t word = 0; word < own.size(); ++word)
      hidden_through_[word] = hidden += static_cast<std::uint64_t>(std::popcount(others_[word]));
  }

  /// How many cycles before `time` had no other wave at work. `time` lies in the current page.
  [[nodiscard]] std::uint64_t of(std::uint64_t time) const {
    const std::size_t word = time % page_cycles / 64;
    const auto still_to_come = static_cast<std::uint64_t>(std::popcount(others_[word] >> (time % 64)));
    return wrapping_subtract(wrapping_add(time, still_to_come), hidden_through_[word]);
  }

  /// Replaces the times from `first` on by `of` them, up to the last in `page`. Returns the number of the next.
  std::size_t replace(gsl::span<std::uint64_t> times, std::size_t first, std::uint64_t page) const {
    const std::uint64_t last_cycle = page * page_cycles + (page_cycles - 1);
    Expects(times.size() <= PTRDIFF_MAX && first <= times.size());
    for (; first + 3 < times.size() && times[first + 3] <= last_cycle; first += 4) {
      const gsl::span<std::uint64_t, 4> four(&times[first], 4);
#pragma GCC unroll 4
      for (std::size_t index = 0; index < 4; ++index) four[index] = of(four[index]);
    }
    for (; first < times.size() && times[first] <= last_cycle; ++first) times[first] = of(times[first]);
    return first;
  }

 private:
  // Of the current page, by word: the cycles in which another wave worked, and how many there were up to its end.
  CycleBits others_{};
  CycleBits hidden_through_{};
};

/// Each record adds to its row how far its number in `ends` exceeds the one before.
void add_differences(std::uint64_t before, gsl::span<const std::uint64_t> ends, RowList list,
                     gsl::span<std::uint64_t> sums) {
  const gsl::span<const Run> runs = list.runs;
  Expects(ends.size() <= PTRDIFF_MAX);
  for (std::size_t index = 0, first = 0; index < runs.size(); first += runs[index++].count) {
    const std::size_t count = runs[index].count;
    const gsl::span<const std::uint64_t> own = ends.subspan(first, count);
    if (runs[index].row == Run::scattered) {
      const gsl::span<const std::uint32_t> rows = list.scattered.first(count);
      for (std::size_t at = 0; at < count; before = own[at++])
        sums[rows[at]] = wrapping_add(sums[rows[at]], wrapping_subtract(own[at], before));
      list.scattered = list.scattered.subspan(count);
      continue;
    }
    const gsl::span<std::uint64_t> rows = sums.subspan(runs[index].row, count);
    rows[0] = wrapping_add(rows[0], wrapping_subtract(own[0], before));
    before = own[count - 1];
    std::size_t at = 1;
#pragma GCC unroll 2
    for (; at + 2 <= count; at += 2) {
      const auto more = vector_at<Uint64x2>(own, at) - vector_at<Uint64x2>(own, at - 1);
      put_vector(vector_at<Uint64x2>(rows, at) + more, rows, at);
    }
    if (at < count) rows[at] = wrapping_add(rows[at], wrapping_subtract(own[at], own[at - 1]));
  }
}

}  // namespace

HeldWave Overlap::blank_wave() {
  if (spare_.empty()) return HeldWave(spare_.memory());
  HeldWave wave = std::move(spare_.back());
  spare_.pop();
  wave.shares = 0;
  wave.ends.clear();
  wave.runs.clear();
  wave.scattered.clear();
  wave.work.clear();
  return wave;
}

void Overlap::keep_as_spare(HeldWave wave) {
  if (spare_.size() < spare_.capacity()) static_cast<void>(spare_.push(std::move(wave)));
}

Result<> Overlap::add(HeldWave wave, std::uint64_t horizon, gsl::span<std::uint64_t> exposed) {
  if (spare_.capacity() == 0) TRY(spare_.reserve_more(most_spares));
  steps_earned_ += steps_per_page * (wave.work.size() + 1);
  largest_wave_ = std::max(largest_wave_, wave.bytes());
  TRY(merge(wave.work.span()));
  if (wave.shares != 0) {
    // Its buffers may be those of a much longer wave, and would take memory that nothing counts.
    TRY(shed_room(wave.ends));
    TRY(shed_room(wave.runs));
    TRY(shed_room(wave.scattered));
    TRY(shed_room(wave.work));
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
[[gnu::flatten]] void Overlap::count(HeldWave& wave, gsl::span<std::uint64_t> exposed) {
  const gsl::span<const BusyPage> busy = busy_.span().subspan(first_busy_from(wave.begin / page_cycles));
  const gsl::span<std::uint64_t> ends = wave.ends.span().first(wave.shares);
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
    share = ranks.replace(ends, share, page);
    if (share == ends.size()) break;
  }
  add_differences(before, ends, {wave.runs.span(), wave.scattered.span()}, exposed);
  steps_spent_ += next_busy;
}

#ifdef __x86_64__
// Baseline x86-64 has no instruction that counts bits.
[[gnu::target("popcnt,bmi,bmi2,avx2")]]
#endif
[[gnu::flatten]] void
Overlap::count_with_popcnt(HeldWave& wave, gsl::span<std::uint64_t> exposed) {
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
