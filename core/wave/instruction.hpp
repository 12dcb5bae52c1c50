// The instructions that a wave ran: one record, and the columns that hold them.
#pragma once

#include <gsl/span>

#include <algorithm>
#include <array>
#include <cstdint>
#include <iterator>
#include <string_view>
#include <utility>

#include "core/state/records.hpp"
#include "core/wave/time.hpp"

namespace wavescan {

/// What kind of instruction the hardware says it ran. The values are AMD's.
enum class Category : std::uint8_t {
  none,  ///< gfx9: it was issued, but the token that says what it was never came.
  smem,
  salu,
  vmem,
  flat,
  lds,
  valu,
  jump,       ///< A branch that was taken.
  next,       ///< A branch that was not.
  immediate,  ///< It needs no execution unit: a wait, a nop, a barrier.
  context,    ///< No instruction, but time in a trap handler or saved away.
  message,
  bvh,
};
inline constexpr std::size_t category_count = 13;

[[nodiscard]] std::string_view name(Category category);

/// One time that a wave ran an instruction.
struct Instruction {
  /// The stall shares its word with the category, which leaves room for a year of cycles at 2 GHz.
  static constexpr std::uint64_t longest_stall = (std::uint64_t{1} << 56U) - 1;

  std::uint64_t category_and_stall = 0;  ///< The category is the low byte.
  std::int64_t duration = 0;             ///< The stall is part of it.
  Cycles time;                           ///< When the wave first tried to issue it.
  Pc pc;                                 ///< All zero if unknown.

  [[nodiscard]] static constexpr Instruction of(Category category, Cycles time, std::int64_t stall,
                                                std::int64_t duration) {
    return {pack(category, stall), duration, time, {}};
  }

  [[nodiscard]] constexpr Category category() const { return static_cast<Category>(category_and_stall & 0xFFU); }
  [[nodiscard]] constexpr std::int64_t stall() const { return static_cast<std::int64_t>(category_and_stall >> 8U); }
  [[nodiscard]] constexpr Cycles finish() const { return time + duration; }
  [[nodiscard]] constexpr bool has_pc() const { return pc != Pc{}; }

  constexpr void set_category(Category category) { category_and_stall = pack(category, stall()); }
  constexpr void set_stall(std::int64_t cycles) { category_and_stall = pack(category(), cycles); }

  constexpr bool operator==(const Instruction&) const = default;

 private:
  [[nodiscard]] static constexpr std::uint64_t pack(Category category, std::int64_t stall) {
    return std::min(wrapping_cast<std::uint64_t>(stall), longest_stall) << 8U | static_cast<std::uint64_t>(category);
  }
};

/// What ran, in one word: a category, and above it the number of a line of the code. Line 0 stands for no PC.
namespace site {
inline constexpr unsigned category_bits = 4;
inline constexpr std::uint32_t category_mask = (1U << category_bits) - 1;
inline constexpr std::uint32_t line_count = 1U << (32 - category_bits);

[[nodiscard]] constexpr std::uint32_t of(std::uint32_t line, Category category) {
  return line << category_bits | std::to_underlying(category);
}
[[nodiscard]] constexpr Category category(std::uint32_t site) { return static_cast<Category>(site & category_mask); }
[[nodiscard]] constexpr std::uint32_t line(std::uint32_t site) { return site >> category_bits; }
/// A `context` record can have a line, which is where its wave goes on. That line did not run.
[[nodiscard]] constexpr bool is_of_code(std::uint32_t site) {
  return line(site) != 0 && category(site) != Category::context;
}
}  // namespace site

/// A view of instructions that lie in columns of one length. Loops that need speed read those; the others get records.
struct InstructionList {
  static constexpr std::array<Pc, 1> no_code{};

  gsl::span<const std::uint32_t> sites;
  gsl::span<const std::uint64_t> times;
  gsl::span<const std::int64_t> stalls;
  gsl::span<const std::int64_t> durations;
  /// By line. It only grows while a stream is decoded, so a site means the same in all its waves.
  gsl::span<const Pc> pcs = no_code;

  [[nodiscard]] std::size_t size() const { return sites.size(); }
  [[nodiscard]] bool empty() const { return sites.empty(); }
  [[nodiscard, gnu::always_inline]] Instruction operator[](std::size_t index) const {
    Instruction record = Instruction::of(site::category(sites[index]), {times[index]}, stalls[index], durations[index]);
    record.pc = pcs[site::line(sites[index])];
    return record;
  }
  [[nodiscard]] Instruction back() const { return (*this)[size() - 1]; }
  [[nodiscard]] InstructionList first(std::size_t count) const {
    return {sites.first(count), times.first(count), stalls.first(count), durations.first(count), pcs};
  }
  [[nodiscard]] InstructionList subspan(std::size_t from) const {
    return {sites.subspan(from), times.subspan(from), stalls.subspan(from), durations.subspan(from), pcs};
  }

  /// Valid while the view itself is.
  struct Iterator {
    using iterator_category = std::input_iterator_tag;
    using iterator_concept = std::forward_iterator_tag;
    using value_type = Instruction;
    using difference_type = std::ptrdiff_t;
    using reference = Instruction;
    using pointer = void;

    const InstructionList* list = nullptr;
    std::size_t index = 0;

    Instruction operator*() const { return (*list)[index]; }
    Iterator& operator++() { return ++index, *this; }
    Iterator operator++(int) { return {list, index++}; }
    bool operator==(const Iterator& other) const { return index == other.index; }
  };
  [[nodiscard]] Iterator begin() const { return {this, 0}; }
  [[nodiscard]] Iterator end() const { return {this, size()}; }
};

}  // namespace wavescan
