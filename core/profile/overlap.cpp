#include "core/profile/overlap.hpp"

#include "core/base/arithmetic.hpp"

namespace wavescan {
namespace {

/// One wave that never ends would hold back all that follow it. A SIMD holds this many shares and words, or as many as
/// a full set of its largest waves has.
constexpr std::size_t least_capacity = std::size_t{1} << 19U;
constexpr std::size_t waves_of_capacity = 32;
/// A word of work is passed twice by each wave that runs beside it. Only times that run backwards need more.
constexpr std::uint64_t steps_per_item = 128;

/// Baseline x86-64 has no instruction for this, and the library's function is slower.
std::uint64_t count_ones(std::uint64_t bits) {
  bits -= bits >> 1U & 0x5555'5555'5555'5555;
  bits = (bits & 0x3333'3333'3333'3333) + (bits >> 2U & 0x3333'3333'3333'3333);
  return wrapping_multiply((bits + (bits >> 4U)) & 0x0F0F'0F0F'0F0F'0F0F, 0x0101'0101'0101'0101) >> 56U;
}

}  // namespace

Result<> Overlap::add(HeldWave wave, std::uint64_t horizon, gsl::span<std::uint64_t> exposed) {
  steps_earned_ += steps_per_item * (wave.size() + 1);
  largest_wave_ = std::max(largest_wave_, wave.size());
  TRY(merge(wave.work.span()));
  if (!wave.shares.empty()) {
    held_size_ += wave.size();
    TRY(held_.push(std::move(wave)));
  }

  const std::size_t capacity = std::max(least_capacity, waves_of_capacity * largest_wave_);
  while (first_held_ < held_.size() && held_[first_held_].end() <= horizon) count_oldest(exposed);
  if (busy_.size() + held_.size() >= next_tidying_) forget_before(horizon);
  if (held_size_ > capacity || busy_.size() > 4 * capacity || steps_spent_ > steps_earned_) {
    is_exact_ = false;
    finish(exposed);
  }
  return {};
}

void Overlap::finish(gsl::span<std::uint64_t> exposed) {
  while (first_held_ < held_.size()) count_oldest(exposed);
  held_.clear();
  busy_.clear();
  first_held_ = next_tidying_ = 0;
}

std::size_t Overlap::first_busy_from(std::uint64_t index) const {
  const gsl::span<const Busy> busy = busy_.span();
  const auto found =
      std::partition_point(busy.begin(), busy.end(), [&](const Busy& word) { return word.index < index; });
  return static_cast<std::size_t>(found - busy.begin());
}

Result<> Overlap::merge(gsl::span<const HeldWave::Word> work) {
  if (work.empty()) return {};
  const std::size_t first = first_busy_from(work[0].index);
  const gsl::span<const Busy> known = busy_.span().subspan(first);
  steps_spent_ += known.size();
  if (scratch_.size() < known.size() + work.size()) TRY(scratch_.resize(known.size() + work.size()));
  const gsl::span<Busy> merged = scratch_.span();
  std::size_t made = 0;
  std::size_t taken = 0;
  for (const HeldWave::Word& word : work) {
    while (taken < known.size() && known[taken].index < word.index) merged[made++] = known[taken++];
    const Busy before = taken < known.size() && known[taken].index == word.index ? known[taken++] : Busy{word.index};
    merged[made++] = {word.index, before.once | word.bits, before.twice | (before.once & word.bits)};
  }
  while (taken < known.size()) merged[made++] = known[taken++];
  busy_.truncate(first);
  return busy_.append(merged.first(made));
}

void Overlap::count(const HeldWave& wave, gsl::span<std::uint64_t> exposed) {
  const gsl::span<const Busy> busy = busy_.span().subspan(first_busy_from(wave.begin / 64));
  const gsl::span<const HeldWave::Word> work = wave.work.span();
  std::size_t next_busy = 0;
  std::size_t next_work = 0;
  HeldWave::Word others;  // The latest word that has been reached: the cycles in which another wave worked.
  std::uint64_t hidden_before_word = 0;
  const auto hidden_before = [&](std::uint64_t time) {
    for (; next_busy < busy.size() && busy[next_busy].index <= time / 64; ++next_busy) {
      const Busy& word = busy[next_busy];
      const bool worked = next_work < work.size() && work[next_work].index == word.index;
      const std::uint64_t own = worked ? work[next_work++].bits : 0;
      hidden_before_word += count_ones(others.bits);
      others = {word.index, word.twice | (word.once & ~own)};
    }
    const std::uint64_t passed = others.index == time / 64 ? (std::uint64_t{1} << (time % 64)) - 1 : ~std::uint64_t{0};
    return hidden_before_word + count_ones(others.bits & passed);
  };

  std::uint64_t exposed_before = wave.begin - hidden_before(wave.begin);
  for (const HeldWave::Share& share : wave.shares.span()) {
    const std::uint64_t exposed_after = share.end - hidden_before(share.end);
    std::uint64_t& sum = exposed[share.row];
    sum = wrapping_add(sum, exposed_after - exposed_before);
    exposed_before = exposed_after;
  }
  steps_spent_ += next_busy;
}

void Overlap::count_oldest(gsl::span<std::uint64_t> exposed) {
  const HeldWave wave = std::move(held_[first_held_++]);
  held_size_ -= wave.size();
  if (steps_spent_ > 2 * steps_earned_) {
    is_exact_ = false;
    busy_.clear();
  }
  count(wave, exposed);
}

void Overlap::forget_before(std::uint64_t horizon) {
  const std::size_t left = held_.size() - first_held_;
  for (std::size_t index = 0; index < left; ++index) {
    if (first_held_ != 0) held_[index] = std::move(held_[first_held_ + index]);
    horizon = std::min(horizon, held_[index].begin);
  }
  held_.truncate(left);
  first_held_ = 0;
  busy_.erase(0, first_busy_from(horizon / 64));
  next_tidying_ = 2 * (busy_.size() + left) + 64;
}

}  // namespace wavescan
