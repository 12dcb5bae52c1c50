#pragma once

#include <map>
#include <vector>

namespace wavescan::host {

/// Numbers distinct keys from 0, in the order in which they come. A table by hash answers nearly every question; the
/// tree behind it keeps keys that were made to collide from costing more than O(log n).
template <class Key>
class Numbering {
 public:
  Numbering() = default;
  Numbering(const Numbering&) = delete;
  Numbering& operator=(const Numbering&) = delete;

  /// `key` is a Key or a view of one.
  template <class View>
  [[nodiscard]] std::size_t number_of(const View& key, std::size_t hash) {
    const Entry*& recent = recent_[hash % recent_size];
    if (recent == nullptr || !(recent->first == key)) [[unlikely]] {
      auto found = numbers_.lower_bound(key);
      if (found == numbers_.end() || !(found->first == key)) {
        found = numbers_.emplace_hint(found, key, keys_.size());
        keys_.push_back(&found->first);
      }
      recent = &*found;
    }
    return recent->second;
  }

  [[nodiscard]] const Key& operator[](std::size_t number) const { return *keys_[number]; }

 private:
  using Entry = std::pair<const Key, std::size_t>;
  static constexpr std::size_t recent_size = std::size_t{1} << 16U;

  std::map<Key, std::size_t, std::less<>> numbers_;
  std::vector<const Key*> keys_;
  std::vector<const Entry*> recent_ = std::vector<const Entry*>(recent_size);
};

}  // namespace wavescan::host
