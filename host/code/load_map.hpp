#pragma once

#include <algorithm>
#include <optional>
#include <tuple>
#include <vector>

#include "core/base/arithmetic.hpp"
#include "core/state/records.hpp"

namespace wavescan::host {

/// Where code objects lay, from sources that do not say when. An address that two of them have used names neither.
class LoadMap {
 public:
  LoadMap() = default;
  explicit LoadMap(std::vector<CodeObject> objects) {
    const auto key = [](const CodeObject& object) { return std::tie(object.address, object.id); };
    std::ranges::sort(objects, {}, key);
    objects.erase(std::ranges::unique(objects, {}, key).begin(), objects.end());
    std::uint64_t reached = 0;
    for (std::size_t index = 0; index < objects.size(); ++index) {
      const CodeObject& object = objects[index];
      const std::uint64_t end = saturating_add(object.address, object.size);
      const bool meets_next = index + 1 < objects.size() && objects[index + 1].address < end;
      if (object.address >= reached && !meets_next) objects_.push_back(object);
      reached = std::max(reached, end);
    }
  }

  [[nodiscard]] std::optional<CodeObject> find(std::uint64_t address) const {
    const auto beyond = std::ranges::upper_bound(objects_, address, {}, &CodeObject::address);
    if (beyond == objects_.begin() || address - (beyond - 1)->address >= (beyond - 1)->size) return std::nullopt;
    return *(beyond - 1);
  }

 private:
  std::vector<CodeObject> objects_;
};

}  // namespace wavescan::host
