#include "core/wave/perf_samples.hpp"

#include <algorithm>

namespace wavescan {
namespace {

/// A profiler names the interval once. Searching the same samples at each of many markers would take quadratic time.
constexpr unsigned most_reviews = 4;

Result<> sort_stably_by_time(Buffer<PerfSample>& samples) {
  struct Ranked {
    PerfSample sample;
    std::size_t rank = 0;
  };
  Buffer<Ranked> ranked(samples.memory());
  for (const PerfSample& sample : samples.span()) TRY(ranked.push({sample, ranked.size()}));
  const gsl::span<Ranked> all = ranked.span();
  const auto key = [](const Ranked& item) { return std::pair(item.sample.time - Cycles{}, item.rank); };
  std::sort(all.begin(), all.end(), [&](const Ranked& a, const Ranked& b) { return key(a) < key(b); });
  for (std::size_t i = 0; i < all.size(); ++i) samples[i] = all[i].sample;
  return {};
}

}  // namespace

bool PerfSamples::is_gap(Cycles last, Cycles next) const {
  return precedes({}, last) && precedes(last + interval_, next);
}

Result<> PerfSamples::take(const Token& token) {
  if (token.flag(Field::sa)) return {};
  const auto cu = token.as<std::uint8_t>(Field::cu);
  const auto bank = token.as<std::uint8_t>(Field::bank);
  // The CUs are sampled at one moment, and report in turn.
  const Cycles time = token.time - 4 * cu;
  if (interval_ != 0 && is_gap(std::exchange(sampled_[cu * banks + bank], time), time)) {
    TRY(add({time, {}, cu, bank}));
  }
  const auto counter = [&](Field field) { return token.as<std::uint16_t>(field); };
  const std::array counters{counter(Field::counter0), counter(Field::counter1), counter(Field::counter2),
                            counter(Field::counter3)};
  return add({time, counters, cu, bank});
}

Result<> PerfSamples::set_interval(std::uint32_t cycles) {
  interval_ = cycles;
  if (cycles == 0 || samples_.empty()) return {};
  if (++reviews_ <= most_reviews) return mark_earlier_gaps();
  ++reviews_refused_;
  return deliver();
}

Result<> PerfSamples::mark_earlier_gaps() {
  LastTimes last{};
  const std::size_t count = samples_.size();
  for (std::size_t i = 0; i < count; ++i) {
    const PerfSample sample = samples_[i];
    const Cycles before = std::exchange(last[sample.cu * banks + sample.bank], sample.time);
    if (is_gap(before, sample.time)) TRY(samples_.push({before + interval_, {}, sample.cu, sample.bank}));
  }
  return samples_.size() == count ? Result<>{} : sort_stably_by_time(samples_);
}

Result<> PerfSamples::finish() {
  for (std::size_t i = 0; i < sampled_.size() && interval_ != 0; ++i) {
    if (sampled_[i] == Cycles{}) continue;
    TRY(add({sampled_[i] + interval_, {}, static_cast<std::uint8_t>(i / banks), static_cast<std::uint8_t>(i % banks)}));
  }
  return deliver();
}

Result<> PerfSamples::add(const PerfSample& sample) {
  if (samples_.size() >= batch_size) TRY(deliver());
  return samples_.push(sample);
}

Result<> PerfSamples::deliver() {
  if (!samples_.empty()) TRY(listener_->on_perf_samples(samples_.span()));
  samples_.clear();
  reviews_ = 0;
  return {};
}

}  // namespace wavescan
