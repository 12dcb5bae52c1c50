// The words that ROCm's profiler sends through two user-data registers: code-object markers, agent information and,
// on gfx9, readings of the realtime clock.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "core/base/bytes.hpp"
#include "core/base/quirks.hpp"
#include "core/state/records.hpp"

namespace wavescan {

inline constexpr std::uint32_t marker_register = 0xC342;    ///< SQ_THREAD_TRACE_USERDATA_2.
inline constexpr std::uint32_t realtime_register = 0xC343;  ///< SQ_THREAD_TRACE_USERDATA_3.

/// "\0ROC". Other tools write to the same registers, so nothing counts before this word.
inline constexpr std::uint32_t marker_enable_word = 0x434F5200;

enum class MarkerOpcode : std::uint8_t { code_object = 4, realtime = 5, agent_info = 6 };
enum class AgentInfo : std::uint8_t { realtime_khz, counter_interval };
/// What the word after a code-object header holds. A `tail` loads or unloads what the others have staged.
enum class MarkerType : std::uint8_t { tail, size_low, address_low, address_high, size_high, id_low, id_high, none };

namespace marker_bits {
inline constexpr Bits opcode = bits(7, 0);
inline constexpr Bits type = bits(11, 8);
inline constexpr Bits data = bits(31, 12);
// Of a tail.
inline constexpr Bits unload = bit(0);
inline constexpr Bits from_start = bit(1);
inline constexpr Bits short_id = bits(31, 2);  ///< 0 stands for the staged id.
}  // namespace marker_bits

/// What a word on the marker register has completed.
struct MarkerAction {
  enum class Kind : std::uint8_t { none, load, unload, counter_interval };
  Kind kind = Kind::none;
  CodeObject object;
};

/// The protocol's state. A cut can begin between any two words, so all of it is open to be written out again.
struct Markers {
  struct Staged {
    std::array<std::uint32_t, 7> words{};  ///< By MarkerType.
    bool any = false;
  };
  struct RealtimePacket {
    std::uint32_t opener = 0;
    std::uint32_t length = 0;  ///< Words of payload.
    std::uint32_t received = 0;
    std::array<std::uint32_t, 3> words{};  ///< The first of them; the rest mean nothing to us.
  };

  bool enabled = false;
  MarkerType pending = MarkerType::none;  ///< The next word, from any queue, is this type's payload.
  std::array<Staged, Queue::count> staged{};
  std::optional<std::uint32_t> realtime_khz;  ///< 0 means unknown too.
  std::optional<std::uint32_t> counter_interval;
  std::optional<RealtimePacket> realtime_packet;

  [[nodiscard]] MarkerAction take_marker_word(Queue queue, std::uint32_t word, const Quirks& quirks);

  /// Returns the reading of the realtime clock that this word completes.
  [[nodiscard]] std::optional<std::uint64_t> take_realtime_word(std::uint32_t word);
};

}  // namespace wavescan
