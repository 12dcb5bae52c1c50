#include "host/export/html/curves.hpp"

#include <algorithm>
#include <cmath>

#include "host/export/html/encoding.hpp"

namespace wavescan::host::html {

void Curves::reach(std::uint64_t time) {
  const std::uint64_t begin = std::min(begin_, time);
  const std::uint64_t end = std::max(end_, time);
  while ((end >> shift_) - (begin >> shift_) >= steps_.size()) double_step();
  begin_ = begin;
  end_ = end;
}

void Curves::double_step() {
  std::vector<Step> merged(steps_.size());
  for (std::uint64_t index = begin_ >> shift_; index <= end_ >> shift_; ++index) {
    const auto offset = static_cast<double>(index % 2 * step());
    for (std::size_t curve = 0; curve < count; ++curve) {
      const Change& half = steps_[index % steps_.size()][curve];
      Change& whole = merged[index / 2 % steps_.size()][curve];
      whole.waves += half.waves;
      whole.lateness += half.lateness + half.waves * offset;
    }
  }
  steps_ = std::move(merged);
  ++shift_;
}

std::string Curves::pack() const {
  // The largest values that fit a varint of three bytes and of two. No GPU has that many slots.
  constexpr double most_resident = (1U << 21U) - 1;
  constexpr double most_traced = (1U << 14U) - 1;
  std::string bytes;
  std::array<double, count> levels{};
  for (std::uint64_t index = begin_ >> shift_; index <= end_ >> shift_; ++index) {
    for (std::size_t curve = 0; curve < count; ++curve) {
      const Change& sum = steps_[index % steps_.size()][curve];
      levels[curve] += sum.waves;
      const double mean = levels[curve] - sum.lateness / static_cast<double>(step());
      const double scaled = std::clamp(std::round(64 * mean), 0.0, curve == 0 ? most_resident : most_traced);
      protozero::add_varint_to_buffer(&bytes, static_cast<std::uint64_t>(scaled));
    }
  }
  return bytes;
}

}  // namespace wavescan::host::html
