// gfx9's counter samples. Hardware sends none while all four counters are 0, so the gaps are marked with zero samples.
#pragma once

#include "core/base/buffer.hpp"
#include "core/wave/listener.hpp"

namespace wavescan {

class PerfSamples {
 public:
  PerfSamples(Memory& memory, DecodeListener& listener) : samples_(memory), listener_(&listener) {}

  [[nodiscard]] Result<> take(const Token& token);
  [[nodiscard]] Result<> set_interval(std::uint32_t cycles);
  [[nodiscard]] Result<> finish();
  /// How often samples were delivered without a search for their gaps.
  [[nodiscard]] std::uint64_t reviews_refused() const { return reviews_refused_; }

 private:
  static constexpr std::size_t banks = 4;
  using LastTimes = std::array<Cycles, 16 * banks>;

  [[nodiscard]] bool is_gap(Cycles last, Cycles next) const;
  [[nodiscard]] Result<> add(const PerfSample& sample);
  [[nodiscard]] Result<> mark_earlier_gaps();
  [[nodiscard]] Result<> deliver();

  Buffer<PerfSample> samples_;
  DecodeListener* listener_;
  LastTimes sampled_{};
  std::uint32_t interval_ = 0;
  unsigned reviews_ = 0;  ///< How often `samples_` has been searched for gaps.
  std::uint64_t reviews_refused_ = 0;
};

}  // namespace wavescan
