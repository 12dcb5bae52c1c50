// The look-up tables of the SIMD backends, derived at compile time from a generation's ScanRules.
//
// The lanes backend has two ways to look up a token's length. The *lean* look-up is faster, but gets some rare tokens
// wrong. The *complete* look-up gets nearly all tokens right. A lane *reports* each token that needs a second look: a
// possible match, a token whose delta the lane cannot sum, or an *irregular* token, which the look-up gets wrong.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "core/base/arithmetic.hpp"
#include "core/scan/rules.hpp"

namespace wavescan {

using NibbleTable = std::array<std::uint8_t, 16>;

/// A lane's state is one signed byte: -4 times the nibbles still to skip, plus two flags in the low bits. Each nibble
/// adds 4, so a token starts wherever the state is not negative. There the state becomes the token's *step*: -4 times
/// its length, plus its flags. A reported token of 16 nibbles has the step -64 + 1.
namespace lane_state {
inline constexpr int per_nibble = 4;
inline constexpr std::uint8_t report = 1;
/// In the complete look-up, this flag says that extension bytes may follow. In the lean look-up it means `report`.
inline constexpr std::uint8_t extension = 2;
}  // namespace lane_state

/// A token's step, from its first two nibbles: `base[first] + (select[first] & second_part[second])`. Tokens with the
/// first nibble 1 have many lengths, which `second_part` tells apart. For most other first nibbles, the second nibble
/// does not matter, or only its lowest bit does.
struct StepLookup {
  NibbleTable base{};
  NibbleTable select{};
  /// By first byte: the look-up is wrong about this token. Each such token is reported, and left to the scalar walk.
  std::array<bool, 256> irregular{};
};

/// TokenTable::delta for one first byte, in a form that needs no branch.
struct WideDelta {
  std::uint64_t mask = 0;
  /// The delta counts only if `(first_bits & gate) == open`. A TIMESTAMP that fails this test holds no delta.
  std::uint16_t gate = 0;
  std::uint16_t open = 0;
  std::uint8_t shift = 0;
  std::uint8_t bias = 0;

  constexpr WideDelta() = default;

  consteval WideDelta(const TokenTable& table, unsigned key) {
    const TokenShape& shape = table.shape(key);
    const Bits value = table.bits(Kind::timestamp, Field::value);
    const bool is_timestamp = shape.kind == Kind::timestamp;
    mask = is_timestamp ? value.max() : shape.delta_mask;
    shift = is_timestamp ? value.low : shape.delta_shift;
    bias = shape.delta_bias;
    if (!is_timestamp) return;
    const bool has_type = table.traits().has_typed_timestamps;
    const Bits decider = table.bits(Kind::timestamp, has_type ? Field::type : Field::realtime);
    gate = static_cast<std::uint16_t>(decider.mask());
    open = has_type ? static_cast<std::uint16_t>(static_cast<unsigned>(Gfx10Timestamp::gap) << decider.low) : 0;
  }

  [[nodiscard]] constexpr std::uint64_t of(std::uint64_t first_bits) const {
    const std::uint64_t counts = wrapping_subtract<std::uint64_t>(0, (first_bits & gate) == open ? 1 : 0);
    return (first_bits >> shift & mask & counts) + bias;
  }
};

#ifdef WAVESCAN_FREESTANDING
/// The freestanding build has no SIMD backends, and their tables would be most of its size.
struct LaneTables {
  consteval LaneTables(const ScanRules& /*rules*/, bool /*with_times*/) {}
};
#else
/// For the lanes backend, on gfx10 and later.
struct LaneTables {
  /// The first nibbles of shader data and EXEC counts (6), and of wave starts (12). Their steps do not fit the form of
  /// a StepLookup, so the complete look-up reads them from `hard_steps`.
  static constexpr std::array<std::uint8_t, 2> hard_nibbles{6, 12};

  StepLookup lean;
  /// The lean look-up for a token that starts in the middle of a byte. It uses no `select`, because hardware starts
  /// only tokens there whose first nibble gives their length.
  StepLookup lean_high;
  StepLookup complete;
  NibbleTable second_part{};
  /// A copy of `second_part` that does not report TIMESTAMPs. A TIMESTAMP is a match only if bit 8 says that packets
  /// were lost, and reporting them all would cost a fifth of the time. Bit 8 lies in the next byte: where the backend
  /// has that byte, it takes the maximum of the bit and this entry, and elsewhere it uses `second_part`.
  NibbleTable hopeful_second_part{};
  std::array<NibbleTable, 2> hard_steps{};
  static constexpr std::uint8_t not_skipped = 0x80;
  /// By first nibble: the next state if extension bytes may follow here, or `not_skipped` if this nibble starts an
  /// ordinary token even then.
  NibbleTable extension_steps{};

  /// A token's delta, from its first two nibbles and the three masks for `first`:
  ///
  ///   delta_base[first] + mean(second & mask 0, second & mask 1) + (delta_extra[second] & mask 2)
  ///
  /// A field of the second nibble counts once if it is in masks 0 and 1, half if it is in mask 0 alone, and twice if it
  /// is in all three.
  NibbleTable delta_base{};
  std::array<NibbleTable, 3> delta_masks{};  ///< By first nibble.
  NibbleTable delta_extra{};                 ///< The nibble itself, but on gfx1250.
  /// By first nibble: the delta does not fit that form. These tokens count 0 in the lanes, and are reported.
  std::array<bool, 16> wide_delta{};
  /// By first byte: the delta of each token that counts 0 in the lanes. LaneJoiner adds it afterwards.
  std::array<WideDelta, 256> uncounted{};

  constexpr LaneTables() = default;

  consteval LaneTables(const ScanRules& rules, bool with_times) {
    if (rules.table->traits().has_word_tokens) return;
    if (with_times) derive_deltas(*rules.table);
    for (unsigned second = 0; second < 16; ++second) {
      const unsigned odd_bits = second % 2 != 0 ? odd_second_bits : 0;
      second_part[second] = static_cast<std::uint8_t>(
          static_cast<unsigned>(true_step(rules, 1, second) - timestamp_step(rules)) | odd_bits);
      const bool bit_8_decides = rules.match_bits[1 | second << 4U] == bit(8).mask() && !with_times;
      hopeful_second_part[second] =
          bit_8_decides && second_part[second] == lane_state::report ? 0 : second_part[second];
      for (std::size_t hard = 0; hard < hard_nibbles.size(); ++hard) {
        hard_steps[hard][second] = wrapping_cast<std::uint8_t>(true_step(rules, hard_nibbles[hard], second));
      }
    }
    for (unsigned first = 0; first < 16; ++first) {
      const int nibbles = first % 2 != 0 ? 2 : first == 0 ? rules.table->unit_nibbles() : 0;
      const int after = lane_state::extension - lane_state::per_nibble * (nibbles - rules.table->unit_nibbles());
      extension_steps[first] = nibbles != 0 ? wrapping_cast<std::uint8_t>(after) : not_skipped;
      for (unsigned second = 0; second < 16 && nibbles != 0; ++second)
        Expects(true_step(rules, first, second) <= lane_state::extension - lane_state::per_nibble * nibbles);
      derive_steps(rules, first, Use::lean, lean);
      derive_steps(rules, first, Use::lean_high, lean_high);
      derive_steps(rules, first, Use::complete, complete);
    }
  }

 private:
  enum class Use : std::uint8_t { lean, lean_high, complete };

  /// Tokens that start with nibble 1 are whole bytes long, which leaves these bits of `second_part` free.
  static constexpr std::uint8_t odd_second_bits = lane_state::per_nibble | lane_state::extension;

  [[nodiscard]] static consteval int timestamp_step(const ScanRules& rules) {
    return -lane_state::per_nibble * rules.nibbles[1];
  }

  /// The backend looks for flags once in this many nibbles, and would miss a reported token that is shorter.
  [[nodiscard]] static consteval int shortest_report(const ScanRules& rules) {
    return rules.table->unit_nibbles() == 2 ? 2 : 4;
  }

  [[nodiscard]] consteval int true_step(const ScanRules& rules, unsigned first, unsigned second) const {
    const unsigned key = first | second << 4U;
    const TokenShape& shape = rules.table->shape(key);
    const bool reported = rules.match_bits[key] != 0 || wide_delta[first];
    const bool extended = shape.kind == Kind::wave_start_ext && rules.table->has_extensions();
    const int nibbles = reported ? std::max<int>(shape.nibbles, shortest_report(rules)) : shape.nibbles;
    return -lane_state::per_nibble * nibbles + (reported ? lane_state::report : 0) +
           (extended ? lane_state::extension : 0);
  }

  consteval void derive_steps(const ScanRules& rules, unsigned first, Use use, StepLookup& lookup) const {
    const bool is_complete = use == Use::complete;
    const int even = true_step(rules, first, 0);
    const int odd = true_step(rules, first, 1);
    bool by_parity = true;
    for (unsigned second = 0; second < 16; ++second)
      by_parity &= true_step(rules, first, second) == (second % 2 != 0 ? odd : even);

    int base = even;
    if (use == Use::lean_high) {
      if (!by_parity || odd != even) base |= lane_state::report;
    } else if (first == 1) {
      base = timestamp_step(rules);
      lookup.select[first] = ~unsigned{odd_second_bits} & 0xFFU;
    } else if (by_parity && odd - even == lane_state::per_nibble) {
      lookup.select[first] = lane_state::per_nibble;
    } else if (by_parity && odd != even && !is_complete) {
      // The length depends on the lowest bit of the second nibble. One of the two forms gets the `extension` flag, and
      // so is reported. That is the odd form, except for shader data, whose odd form is the short and common one. There
      // the base has the flag, and adding the flag again for the odd form carries into the length.
      lookup.select[first] = lane_state::extension;
      if (first == hard_nibbles[0]) base = odd - lane_state::extension;
    } else if (!by_parity || odd != even) {
      base |= lane_state::report;
    }
    lookup.base[first] = wrapping_cast<std::uint8_t>(base);

    // Compare the look-up with the true step for every first byte. Whatever it gets wrong must be reported.
    const bool has_own_table = is_complete && (first == hard_nibbles[0] || first == hard_nibbles[1]);
    for (unsigned second = 0; second < 16; ++second) {
      const unsigned key = first | second << 4U;
      const int truth = true_step(rules, first, second);
      const int step =
          has_own_table ? truth : base + wrapping_cast<std::int8_t>(lookup.select[first] & second_part[second]);
      const bool reported =
          (step & (is_complete ? lane_state::report : lane_state::report | lane_state::extension)) != 0;
      const bool extension_right = (truth & lane_state::extension) == (is_complete ? step & lane_state::extension : 0);
      lookup.irregular[key] = -(step >> 2) != rules.nibbles[key] || !extension_right;
      Expects(reported || (!lookup.irregular[key] && (truth & lane_state::report) == 0));
      Expects(!reported || -(step >> 2) >= shortest_report(rules));
    }
  }

  consteval void derive_deltas(const TokenTable& table) {
    for (std::uint8_t second = 0; second < 16; ++second) {
      const bool is_coded = table.traits().has_recency_codes;
      delta_extra[second] = is_coded ? static_cast<std::uint8_t>(gfx1250_valu_code(second).delta - 1) : second;
    }
    for (unsigned first = 0; first < 16; ++first) wide_delta[first] = !fit_delta(table, first);
    for (unsigned key = 0; key < 256; ++key)
      uncounted[key] = wide_delta[key % 16] ? WideDelta(table, key) : WideDelta();
  }

  consteval bool fit_delta(const TokenTable& table, unsigned first) {
    const std::uint64_t base = table.delta(first);
    for (std::uint8_t mask = 0; mask < 16; ++mask) {
      using Masks = std::array<std::uint8_t, 3>;
      for (const Masks masks : {Masks{mask, mask, 0}, Masks{mask, 0, 0}, Masks{mask, mask, mask}, Masks{0, 0, mask}}) {
        bool fits = true;
        for (unsigned second = 0; second < 16 && fits; ++second) {
          const TokenShape& shape = table.shape(first | second << 4U);
          const bool in_first_byte = shape.kind != Kind::timestamp && shape.delta_mask << shape.delta_shift <= 0xFF;
          const unsigned mean = ((second & masks[0]) + (second & masks[1]) + 1) / 2;
          fits = in_first_byte && shape.delta(first | second << 4U) == base + mean + (delta_extra[second] & masks[2]);
        }
        if (!fits) continue;
        delta_base[first] = static_cast<std::uint8_t>(base);
        for (std::size_t index = 0; index < masks.size(); ++index) delta_masks[index][first] = masks[index];
        return true;
      }
    }
    return false;
  }
};
#endif

/// For the doubling backend, on gfx9, where the first nibble is the kind.
struct WordTables {
  /// Whatever marks a match in the next two tables is at least this.
  static constexpr std::uint8_t match_mark = 0x20;

  NibbleTable words{};              ///< The token's length in 16-bit words.
  NibbleTable match{};              ///< `match_mark` if every token of the kind is a match.
  NibbleTable second_byte_match{};  ///< Otherwise it is one if its second byte has any of these bits.
  NibbleTable delta_mask{};         ///< Of bits 11:4.

  constexpr WordTables() = default;

  consteval explicit WordTables(const ScanRules& rules) {
    if (!rules.table->traits().has_word_tokens) return;
    for (unsigned kind = 0; kind < 16; ++kind) {
      const TokenShape& shape = rules.table->shape(kind);
      words[kind] = shape.nibbles / 4;
      match[kind] = (rules.match_bits[kind] & kind) != 0 ? match_mark : 0;
      second_byte_match[kind] = static_cast<std::uint8_t>(rules.match_bits[kind] >> 8U);
      delta_mask[kind] = static_cast<std::uint8_t>(shape.delta_mask / 4);
      Expects(shape.delta_shift == 2 && second_byte_match[kind] % match_mark == 0);
    }
  }
};

/// For wide doubling. A *candidate* is a token that may be a match, or is irregular.
struct WideTables {
  /// Here a token's *step* is its length in places, or 0 if its first byte makes it a candidate. Some tokens are
  /// candidates only if a later bit is set: a MISC's type on gfx9, and the flag for lost packets from gfx10 on. `probe`
  /// is the 8 bits of a token that hold those bits. `flags` is the high bits of a step, which hold a mask in place of a
  /// length: the token is a candidate if its probe has any bit of that mask.
  struct Layout {
    Bits probe;
    std::uint8_t flags = 0;
  };
  [[nodiscard]] static constexpr Layout layout_for(std::size_t unit_nibbles) {
    return unit_nibbles == 4 ? Layout{bits(15, 8), 0xE0} : Layout{bits(8, 1), 0x80};
  }
  [[nodiscard]] static constexpr std::size_t write_nibbles(std::size_t unit_nibbles) {
    return unit_nibbles == 4 ? 12 : 16;
  }

  // By first byte. Where tokens start at any nibble, steps are looked up by its low 7 bits alone.
  std::array<std::uint8_t, 256> steps{};
  /// The step does not lead to the next token: extension bytes may follow, or bit 7 changes the length.
  std::array<bool, 256> irregular{};
  /// The token is as long as a write to a compute register, and a match unless it is an idle write.
  std::array<bool, 256> is_write{};

  consteval WideTables(const ScanRules& rules, bool with_times) {
    if (with_times) return;
    const TokenTable& table = *rules.table;
    const Layout layout = layout_for(table.unit_nibbles());
    const unsigned keys = table.unit_nibbles() == 1 ? 128 : 256;
    for (unsigned key = 0; key < 256; ++key) {
      const TokenShape& shape = table.shape(key);
      irregular[key] =
          (shape.kind == Kind::wave_start_ext && table.has_extensions()) || shape.nibbles != rules.nibbles[key % keys];
      is_write[key] =
          !irregular[key] && (rules.match_bits[key] & key) != 0 && shape.nibbles == write_nibbles(table.unit_nibbles());
      if (key < keys) steps[key] = shape.nibbles / table.unit_nibbles();
      std::uint8_t& step = steps[key % keys];
      if (irregular[key] || (rules.match_bits[key] & ~layout.probe.put(layout.flags)) != 0) step = 0;
      if (step != 0) step |= layout.probe.as<std::uint8_t>(rules.match_bits[key]);
    }
    // The backend takes NOPs in pairs by raising the step of these first bytes to 2. That must change no other step.
    for (unsigned key = 1; key < 4 && keys == 128; ++key) Expects((steps[key] & 0x7FU) >= 2);
  }
};

/// All that a backend needs to know about one kind of scan.
struct ScanPlan {
  ScanRules rules;
  LaneTables lanes;
  WordTables words;
  WideTables wide;
  bool with_times;

  consteval ScanPlan(const TokenTable& table, Interest interest, bool times)
      : rules(table, interest), lanes(rules, times), words(rules), wide(rules, times), with_times(times) {}
};

[[nodiscard]] const ScanPlan& scan_plan(Generation generation, Interest interest, bool with_times);

}  // namespace wavescan
