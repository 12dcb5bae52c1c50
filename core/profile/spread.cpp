#include "core/profile/spread.hpp"

#include <bit>

#include "core/base/arithmetic.hpp"

namespace wavescan {
namespace {

constexpr std::uint64_t small_values = 128;
constexpr int kept_bits = 12;
constexpr std::uint64_t ranks_per_doubling = std::uint64_t{1} << (kept_bits - 1);

/// Below 4,096 the value itself. Each doubling after that has 2,048 ranks.
std::uint64_t rank_of(std::uint64_t value) {
  const auto dropped = static_cast<unsigned>(std::max(64 - std::countl_zero(value) - kept_bits, 0));
  return dropped * ranks_per_doubling + (value >> dropped);
}

std::uint64_t least_of_rank(std::uint64_t rank) {
  const std::uint64_t dropped = saturating_subtract(rank / ranks_per_doubling, 1);
  return (rank - dropped * ranks_per_doubling) << dropped;
}

}  // namespace

Result<> Spread::add_other(std::uint64_t value) {
  if (value < small_values) {
    TRY(small_.resize(value + 1));
    ++small_[value];
    return {};
  }
  const std::uint64_t rank = rank_of(value);
  Page& page = *TRY(page_for(rank / std::tuple_size_v<Page>));
  ++page[rank % page.size()];
  note_large({.count = 1, .sum = value, .least = value, .most = value});
  return {};
}

Result<Spread::Page*> Spread::page_for(std::size_t number) {
  if (number >= page_places_.size()) TRY(page_places_.resize(number + 1));
  std::uint16_t& place = page_places_[number];
  if (place == 0) {
    TRY(pages_.push({}));
    place = static_cast<std::uint16_t>(pages_.size());  // It fits: there are at most 6,912 pages.
  }
  return &pages_[place - 1U];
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
  for (std::size_t number = 0; number < other.page_places_.size(); ++number) {
    if (other.page_places_[number] == 0) continue;
    const Page& theirs = other.pages_[other.page_places_[number] - 1U];
    Page& ours = *TRY(page_for(number));
    for (std::size_t index = 0; index < ours.size(); ++index) ours[index] += theirs[index];
  }
  return {};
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
  for (std::size_t number = 0; number < page_places_.size(); ++number) {
    if (page_places_[number] == 0) continue;
    const Page& page = pages_[page_places_[number] - 1U];
    for (std::size_t index = 0; index < page.size(); ++index)
      pass(least_of_rank(number * page.size() + index), page[index]);
  }
  return all;
}

}  // namespace wavescan
