#include "core/profile/spread.hpp"

#include <bit>

#include "core/base/arithmetic.hpp"

namespace wavescan {
namespace {

constexpr std::uint64_t small_values = 128;
constexpr int kept_bits = 12;

}  // namespace

Result<> Spread::add_rare(std::uint64_t value) {
  if (value < small_values) {
    TRY(small_.resize(value + 1));
    ++small_[value];
    return {};
  }
  const int dropped = std::max(64 - std::countl_zero(value) - kept_bits, 0);
  TRY(count_large(value >> dropped << dropped, 1));
  note_large({.count = 1, .sum = value, .least = value, .most = value});
  return {};
}

Result<> Spread::count_large(std::uint64_t rounded, std::uint64_t times) {
  std::uint64_t* const count = large_.find(rounded);
  if (count == nullptr) return large_.insert(rounded, times);
  *count += times;
  return {};
}

void Spread::note_large(const SpreadSummary& more) {
  if (more.count == 0) return;
  of_large_.least = of_large_.count == 0 ? more.least : std::min(of_large_.least, more.least);
  of_large_.most = std::max(of_large_.most, more.most);
  of_large_.sum = saturating_add(of_large_.sum, more.sum);
  of_large_.count += more.count;
}

Result<> Spread::merge(const Spread& other) {
  if (small_.size() < other.small_.size()) TRY(small_.resize(other.small_.size()));
  for (std::size_t value = 0; value < other.small_.size(); ++value) small_[value] += other.small_[value];
  note_large(other.of_large_);
  return other.large_.for_each([&](std::uint64_t value, std::uint64_t times) { return count_large(value, times); });
}

SpreadSummary Spread::summary() const {
  SpreadSummary all = of_large_;
  for (std::size_t value = small_.size(); value > 0;) {
    const std::uint64_t times = small_[--value];
    if (times == 0) continue;
    all.least = value;
    all.most = std::max<std::uint64_t>(all.most, value);
    all.sum = saturating_add(all.sum, value * times);
    all.count += times;
  }
  std::uint64_t passed = 0;
  const auto pass = [&](std::uint64_t value, std::uint64_t times) {
    if (times != 0 && 2 * passed < all.count) all.median = std::max(value, all.least);
    passed += times;
  };
  for (std::size_t value = 0; value < small_.size(); ++value) pass(value, small_[value]);
  const Result<> walked = large_.for_each([&](std::uint64_t value, std::uint64_t times) -> Result<> {
    pass(value, times);
    return {};
  });
  Ensures(walked.has_value());
  return all;
}

}  // namespace wavescan
