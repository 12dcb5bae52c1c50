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
  std::uint64_t index = 0;
  CycleBits bits{};
};

/// Records that follow one another, and whose rows of the profile do too.
struct Run {
  /// In place of a row: the records have no PC, and so each has the row of its category.
  static constexpr std::uint32_t scattered = 0;

  std::uint32_t row = 0;
  std::uint32_t count = 0;
};

/// The rows of some records.
struct RowList {
  gsl::span<const Run> runs;
  gsl::span<const std::uint32_t> scattered;  ///< Of the records of such runs, in turn.

  /// Until `visit` fails.
  [[nodiscard]] Result<> for_each(auto visit) const {
    std::size_t next = 0;
    for (const Run run : runs) {
      for (std::size_t at = 0; at < run.count; ++at)
        TRY(visit(run.row == Run::scattered ? scattered[next++] : run.row + at));
    }
    return {};
  }
};

/// A wave, or a piece of one. Each instruction has a share of its life, which starts where the one before ends.
struct HeldWave {
  explicit HeldWave(Memory& memory) : ends(memory), runs(memory), scattered(memory), work(memory) {}

  [[nodiscard]] std::uint64_t end() const { return shares == 0 ? begin : ends[shares - 1]; }
  /// What it needs, with the least that its four buffers take.
  [[nodiscard]] std::size_t bytes() const {
    return sizeof(HeldWave) + 256 + shares * sizeof(std::uint64_t) + runs.size() * sizeof(Run) +
           scattered.size() * sizeof(std::uint32_t) + work.size() * sizeof(WorkPage);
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
  std::size_t shares = 0;  ///< 0 if the wave only hides others.
  Buffer<std::uint64_t> ends;
  Buffer<Run> runs;
  Buffer<std::uint32_t> scattered;
  Buffer<WorkPage> work;
};

}  // namespace wavescan
