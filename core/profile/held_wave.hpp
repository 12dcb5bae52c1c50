// What is kept of a wave until the waves that ran beside it have come too, and its exposed cycles can be counted.
#pragma once

#include <array>
#include <cstdint>

#include "core/base/arithmetic.hpp"
#include "core/base/buffer.hpp"

namespace wavescan {

inline constexpr std::uint64_t page_cycles = 1024;
/// A bit for each cycle of a page.
using CycleBits = std::array<std::uint64_t, page_cycles / 64>;

/// Pages without work are left out, so that a long wait costs nothing.
struct WorkPage {
  /// Marks the cycles from `from` up to `to`. Returns false, and marks nothing, if the range is empty or does not lie
  /// within one word of this page.
  [[nodiscard]] bool mark_in_one_word(std::uint64_t from, std::uint64_t to) {
    const std::uint64_t last = wrapping_subtract(to, 1);
    if ((from ^ last) >= 64 || to <= from || from / page_cycles != index) return false;
    bits[from % page_cycles / 64] |=
        ((std::uint64_t{1} << (last % 64)) - (std::uint64_t{1} << (from % 64))) | std::uint64_t{1} << (last % 64);
    return true;
  }

  std::uint64_t index = 0;
  CycleBits bits{};
};

/// A wave, or a piece of one. Each instruction has a share of its life, which starts where the one before ends.
struct HeldWave {
  explicit HeldWave(Memory& memory) : ends(memory), rows(memory), work(memory) {}

  [[nodiscard]] std::uint64_t end() const { return shares == 0 ? begin : ends[shares - 1]; }
  [[nodiscard]] std::size_t bytes() const {
    return shares * (sizeof(std::uint64_t) + sizeof(std::uint32_t)) + work.size() * sizeof(WorkPage);
  }

  /// Marks the cycles from `from` up to `to`, which come after all that have been marked.
  [[nodiscard]] Result<> add_work(std::uint64_t from, std::uint64_t to) {
    while (from < to) {
      const std::uint64_t count = std::min(to - from, 64 - from % 64);
      if (work.empty() || work.back().index != from / page_cycles) TRY(work.add())->index = from / page_cycles;
      work.back().bits[from % page_cycles / 64] |= ~std::uint64_t{0} >> (64 - count) << (from % 64);
      from += count;
    }
    return {};
  }

  /// Takes back the marks from `time` on.
  void end_work(std::uint64_t time) {
    while (!work.empty() && work.back().index > time / page_cycles) work.pop();
    if (work.empty() || work.back().index < time / page_cycles) return;
    const gsl::span<std::uint64_t> rest = gsl::span(work.back().bits).subspan(time % page_cycles / 64);
    rest[0] &= (std::uint64_t{1} << (time % 64)) - 1;
    std::ranges::fill(rest.subspan(1), 0);
  }

  std::uint64_t begin = 0;
  std::size_t shares = 0;  ///< 0 if the wave only hides others. The next two may be longer.
  Buffer<std::uint64_t> ends;
  Buffer<std::uint32_t> rows;
  Buffer<WorkPage> work;
};

}  // namespace wavescan
