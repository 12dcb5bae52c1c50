#include "core/wave/records.hpp"

namespace wavescan {

std::string_view name(Category category) {
  static constexpr std::array<std::string_view, category_count> names{
      "none", "smem", "salu", "vmem", "flat", "lds", "valu", "jump", "next", "immediate", "context", "message", "bvh"};
  const auto index = static_cast<std::size_t>(category);
  return index < names.size() ? names[index] : "unknown";
}

std::string_view name(WaveState state) {
  static constexpr std::array<std::string_view, 5> names{"empty", "idle", "exec", "wait", "stall"};
  const auto index = static_cast<std::size_t>(state);
  return index < names.size() ? names[index] : "unknown";
}

}  // namespace wavescan
