// The largest first, and equal ones in their order. (With Clang, libstdc++ 12's stable_sort warns.)
#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

namespace wavescan::host {

/// The positions of `items` in that order.
template <class Items, class Size>
[[nodiscard]] std::vector<std::size_t> order_largest_first(const Items& items, const Size& size_of) {
  std::vector<std::size_t> order(items.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::ranges::sort(order, [&](std::size_t a, std::size_t b) {
    return std::pair(size_of(items[b]), a) < std::pair(size_of(items[a]), b);
  });
  return order;
}

template <class Item, class Size>
void sort_largest_first(std::vector<Item>& items, const Size& size_of) {
  std::vector<Item> sorted;
  sorted.reserve(items.size());
  for (const std::size_t index : order_largest_first(items, size_of)) sorted.push_back(std::move(items[index]));
  items = std::move(sorted);
}

}  // namespace wavescan::host
