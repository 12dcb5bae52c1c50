#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <optional>

#include "core/base/buffer.hpp"

namespace wavescan {

/// A sorted map for keys that the input chooses. It is an AVL tree, so no choice of keys makes an operation cost more
/// than O(log n), as it can with hashing or a sorted array. Keys and values are trivially copyable. Nothing recurses.
template <class Key, class Value>
class OrderedMap {
 public:
  struct Entry {
    Key key{};
    Value value{};
  };

  explicit OrderedMap(Memory& memory) : nodes_(memory) {}

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }

  /// Null if absent. Valid until the map changes.
  [[nodiscard]] Value* find(const Key& key) {
    const Index node = locate(key);
    return node == none ? nullptr : &nodes_[node].entry.value;
  }
  [[nodiscard]] const Value* find(const Key& key) const {
    const Index node = locate(key);
    return node == none ? nullptr : &nodes_[node].entry.value;
  }

  /// The entry with the least key.
  [[nodiscard]] std::optional<Entry> first() const {
    if (root_ == none) return std::nullopt;
    return nodes_[leftmost(root_)].entry;
  }

  /// The entry with the greatest key that is not above `key`.
  [[nodiscard]] std::optional<Entry> at_or_before(const Key& key) const {
    std::optional<Entry> best;
    for (Index node = root_; node != none;) {
      const bool candidate = !(key < nodes_[node].entry.key);
      if (candidate) best = nodes_[node].entry;
      node = child(node, candidate);
    }
    return best;
  }

  /// Adds the key, or replaces its value.
  [[nodiscard]] Result<> insert(const Key& key, const Value& value) {
    Path path;
    if (const Index existing = descend(key, path); existing != none) {
      nodes_[existing].entry.value = value;
      return {};
    }
    Index node = free_;
    if (node != none) {
      free_ = child(node, false);
    } else {
      if (nodes_.size() >= none) return fail(Cause::budget_exceeded);
      node = static_cast<Index>(nodes_.size());
      TRY(nodes_.push({}));
    }
    nodes_[node] = Node{.entry = {key, value}};
    replace_end(path, node);
    ++size_;
    return {};
  }

  void erase(const Key& key) {
    Path path;
    Index node = descend(key, path);
    if (node == none) return;
    if (child(node, false) != none && child(node, true) != none) {
      // The next entry moves here, and its node, which has no left child, goes instead.
      const Index emptied = node;
      node = step(node, true, path);
      while (child(node, false) != none) node = step(node, false, path);
      nodes_[emptied].entry = nodes_[node].entry;
    }
    replace_end(path, child(node, child(node, false) == none));
    set_child(node, false, free_);
    free_ = node;
    --size_;
  }

  void clear() {
    nodes_.clear();
    root_ = free_ = none;
    size_ = 0;
  }

  [[nodiscard]] Result<> assign(const OrderedMap& other) {
    TRY(nodes_.assign(other.nodes_.span()));
    root_ = other.root_;
    free_ = other.free_;
    size_ = other.size_;
    return {};
  }

  /// Calls `visit(key, value) -> Result<>` in key order, until one fails. It must not change the map.
  template <class Visit>
  [[nodiscard]] Result<> for_each(const Visit& visit) const {
    Path path;
    for (Index node = root_; node != none || path.length != 0; node = child(node, true)) {
      while (node != none) node = step(node, false, path);
      node = path.nodes[--path.length];
      TRY(visit(nodes_[node].entry.key, nodes_[node].entry.value));
    }
    return {};
  }

  /// The most that a map of up to `entries` draws from an arena. One that is assigned to can grow by any steps.
  [[nodiscard]] static constexpr std::size_t arena_to_insert(std::size_t entries) {
    return Buffer<Node>::arena_to_push(entries);
  }
  [[nodiscard]] static constexpr std::size_t arena_to_assign(std::size_t entries) {
    return Buffer<Node>::arena_to_append(entries);
  }

 private:
  using Index = std::uint32_t;
  static constexpr Index none = std::numeric_limits<Index>::max();

  struct Node {
    Entry entry{};
    std::array<Index, 2> children{none, none};
    std::uint8_t height = 1;
  };

  /// A way down from the root. An AVL tree of fewer than 2^32 nodes is at most 45 high.
  struct Path {
    std::array<Index, 46> nodes{};
    std::array<bool, 46> went_right{};
    std::uint8_t length = 0;
  };

  [[nodiscard]] Index child(Index node, bool right) const { return nodes_[node].children[right ? 1 : 0]; }
  void set_child(Index node, bool right, Index to) { nodes_[node].children[right ? 1 : 0] = to; }
  [[nodiscard]] int height(Index node) const { return node == none ? 0 : nodes_[node].height; }

  [[nodiscard]] Index locate(const Key& key) const {
    Index node = root_;
    while (node != none && !(nodes_[node].entry.key == key)) node = child(node, nodes_[node].entry.key < key);
    return node;
  }

  [[nodiscard]] Index leftmost(Index node) const {
    while (child(node, false) != none) node = child(node, false);
    return node;
  }

  void measure(Index node) {
    nodes_[node].height =
        static_cast<std::uint8_t>(1 + std::max(height(child(node, false)), height(child(node, true))));
  }

  /// Lifts one child of `node` into its place.
  Index lift(Index node, bool right) {
    const Index lifted = child(node, right);
    set_child(node, right, child(lifted, !right));
    set_child(lifted, !right, node);
    measure(node);
    measure(lifted);
    return lifted;
  }

  Index rebalance(Index node) {
    measure(node);
    const int lean = height(child(node, true)) - height(child(node, false));
    if (lean >= -1 && lean <= 1) return node;
    const bool right = lean > 0;
    const Index heavy = child(node, right);
    if (height(child(heavy, !right)) > height(child(heavy, right))) set_child(node, right, lift(heavy, !right));
    return lift(node, right);
  }

  [[nodiscard]] Index step(Index node, bool right, Path& path) const {
    path.nodes[path.length] = node;
    path.went_right[path.length++] = right;
    return child(node, right);
  }

  /// As `locate`. `path` then leads to where the key is, or belongs.
  [[nodiscard]] Index descend(const Key& key, Path& path) const {
    Index node = root_;
    while (node != none && !(nodes_[node].entry.key == key)) node = step(node, nodes_[node].entry.key < key, path);
    return node;
  }

  /// Puts `subtree` where `path` leads, and rebalances from there up, as far as anything changes.
  void replace_end(Path& path, Index subtree) {
    while (path.length != 0) {
      const Index parent = path.nodes[--path.length];
      set_child(parent, path.went_right[path.length], subtree);
      const int height_before = height(parent);
      subtree = rebalance(parent);
      if (subtree == parent && height(parent) == height_before) return;
    }
    root_ = subtree;
  }

  Buffer<Node> nodes_;
  Index root_ = none;
  Index free_ = none;
  std::size_t size_ = 0;
};

}  // namespace wavescan
