// Numbers the CUs, SIMDs and wave slots of a shader engine densely, to index arrays by.
#pragma once

#include <cstddef>

namespace wavescan {

/// Below 32. From gfx10 on the top bit of a record's `cu` is the shader array: see `cu_number`.
[[nodiscard]] constexpr std::size_t cu_index(const auto& record) { return record.cu / 128U * 16U + record.cu % 16U; }

[[nodiscard]] constexpr std::size_t simd_index(const auto& record) { return cu_index(record) * 4U + record.simd % 4U; }

[[nodiscard]] constexpr std::size_t slot_index(const auto& record) {
  return simd_index(record) * 32U + record.slot % 32U;
}

}  // namespace wavescan
