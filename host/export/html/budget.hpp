// What each part of the page may take, in bytes, whatever the input. docs/limits.md says what that comes to.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>

namespace wavescan::host::html::budget {

inline constexpr std::size_t page = 10'000'000;

// Of JSON.
inline constexpr std::size_t messages = 50'000;
inline constexpr std::size_t dispatches = 300'000;
inline constexpr std::size_t kernels = 300'000;
inline constexpr std::size_t functions = 50'000;
inline constexpr std::size_t instructions = 1'700'000;
inline constexpr std::size_t file_names = 50'000;
inline constexpr std::size_t source_text = 400'000;
inline constexpr std::size_t findings = 40'000;
inline constexpr std::size_t waits = 150'000;
inline constexpr std::size_t markers = 60'000;
inline constexpr std::size_t marker_rows = 20'000;
inline constexpr std::size_t loops = 30'000;
inline constexpr std::size_t matrix_instructions = 150'000;

// Before base64, for all traces together.
inline constexpr std::size_t launches = 150'000;
inline constexpr std::size_t waves = 900'000;
inline constexpr std::size_t detail = 3'000'000;

/// The largest ones get a timeline.
inline constexpr std::size_t traces = 256;

/// In the curves of the trace that is `rank`th by size, from 1. It is a power of two.
[[nodiscard]] constexpr std::size_t steps(std::size_t rank) {
  return std::bit_floor(std::max<std::size_t>(8192 / rank, 128));
}

consteval std::size_t worst_case() {
  constexpr std::size_t markup_and_small_fields = 150'000;
  constexpr std::size_t per_trace = 1'200;
  constexpr std::size_t per_step = 11;
  std::size_t packed = launches + waves + detail;
  for (std::size_t rank = 1; rank <= traces; ++rank) packed += per_step * steps(rank);
  return markup_and_small_fields + messages + dispatches + kernels + functions + instructions + file_names +
         source_text + findings + waits + markers + marker_rows + loops + matrix_instructions + traces * per_trace +
         packed / 3 * 4;
}
static_assert(worst_case() < page);

}  // namespace wavescan::host::html::budget
