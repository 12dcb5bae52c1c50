// How many waves there are over time, in a bounded number of steps.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace wavescan::host::html {

/// Curve 0 counts the resident waves, and the others the traced waves in each WaveState. Changes may come in any order.
/// A step is as short a power of two as lets the steps span them.
class Curves {
 public:
  static constexpr std::size_t count = 5;

  /// `most_steps` is a power of two.
  explicit Curves(std::size_t most_steps) : steps_(most_steps) {}

  /// From `time` on the curve is higher by `waves`.
  void change(std::size_t curve, std::uint64_t time, double waves) {
    if (time < begin_ || time > end_) reach(time);
    Change& sum = steps_[time >> shift_ & (steps_.size() - 1)][curve];
    sum.waves += waves;
    sum.lateness += waves * static_cast<double>(static_cast<std::int64_t>(time & (step() - 1)));
  }
  /// Makes the curves span the time.
  void reach(std::uint64_t time);

  [[nodiscard]] bool empty() const { return begin_ > end_; }
  [[nodiscard]] std::uint64_t begin() const { return begin_; }
  [[nodiscard]] std::uint64_t end() const { return end_; }
  [[nodiscard]] std::uint64_t step() const { return std::uint64_t{1} << shift_; }
  /// Of the first step.
  [[nodiscard]] std::uint64_t start() const { return begin_ >> shift_ << shift_; }

  /// For each step and curve a varint: its mean, in 64ths of a wave. A step takes at most 11 bytes.
  [[nodiscard]] std::string pack() const;

 private:
  /// The sums of the changes within a step, and of each times its distance from the step's start.
  struct Change {
    double waves = 0;
    double lateness = 0;
  };
  using Step = std::array<Change, count>;

  void double_step();

  std::vector<Step> steps_;  ///< A ring.
  unsigned shift_ = 0;
  std::uint64_t begin_ = UINT64_MAX;
  std::uint64_t end_ = 0;
};

}  // namespace wavescan::host::html
