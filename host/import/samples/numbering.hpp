#pragma once

#include <map>
#include <vector>

namespace wavescan::host {

/// Numbers distinct keys from 0, in the order in which they come. A table by hash answers nearly every question; the
/// tree behind it keeps keys that were made to collide from costing more than O(log n).
template <class Key, class View = Key>
class Numbering {
 public:
  Numbering() = default;
  Numbering(const Numbering&) = delete;
  Numbering& operator=(const Numbering&) = delete;

  [[nodiscard]] std::size_t number_of(const View& key, std::size_t hash) {
    std::size_t place = hash;
    for (unsigned probe = 1;; ++probe, ++place) {
      place &= slots_.size() - 1;
      const Slot& slot = slots_[place];
      if (slot.hash == hash && slot.number != none && slot.key == key) return slot.number;
      if (slot.number == none || probe == most_probes) break;
    }
    auto found = numbers_.lower_bound(key);
    if (found == numbers_.end() || !(found->first == key)) {
      found = numbers_.emplace_hint(found, key, keys_.size());
      keys_.push_back(&found->first);
    }
    slots_[place] = {hash, found->first, found->second};
    // A larger table starts empty, and fills again from the tree.
    if (2 * keys_.size() > slots_.size()) slots_.assign(2 * slots_.size(), {});
    return found->second;
  }

  /// These two, some time apart, bring near what `number_of` will read. The second is for keys that are texts.
  void prefetch_slot(std::size_t hash) const { __builtin_prefetch(&slots_[hash & (slots_.size() - 1)]); }
  void prefetch_key(std::size_t hash) const {
    const View& key = slots_[hash & (slots_.size() - 1)].key;
    for (std::size_t at = 0; at < std::min<std::size_t>(key.size(), 256); at += 64) __builtin_prefetch(&key[at]);
    if (!key.empty()) __builtin_prefetch(&key.back());
  }

  [[nodiscard]] const Key& operator[](std::size_t number) const { return *keys_[number]; }

 private:
  static constexpr std::size_t none = ~std::size_t{0};
  struct Slot {
    std::size_t hash = 0;
    View key{};
    std::size_t number = none;
  };
  static constexpr unsigned most_probes = 16;

  std::map<Key, std::size_t, std::less<>> numbers_;
  std::vector<const Key*> keys_;
  std::vector<Slot> slots_ = std::vector<Slot>(256);
};

}  // namespace wavescan::host
