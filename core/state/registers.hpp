// The compute registers that describe a dispatch.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "core/state/records.hpp"
#include "core/token/token.hpp"

namespace wavescan {

enum class Register : std::uint8_t {
  threads_x,
  threads_y,
  threads_z,
  program_low,
  program_high,
  packet_low,
  packet_high,
  rsrc1,
  rsrc2,
  rsrc3,
};
inline constexpr std::size_t register_count = 10;

/// Addresses of compute registers count from COMPUTE_DISPATCH_INITIATOR.
[[nodiscard]] constexpr std::uint32_t address_of(Register name, Generation generation) {
  constexpr std::array<std::uint8_t, register_count - 1> addresses{0x07, 0x08, 0x09, 0x0C, 0x0D,
                                                                   0x0E, 0x0F, 0x12, 0x13};
  return name == Register::rsrc3 ? traits_of(generation).rsrc3_address : addresses[static_cast<std::size_t>(name)];
}
inline constexpr std::uint32_t initiator_address = 0x00;
/// gfx9 traces a pipeline event as a write of its id to this address.
inline constexpr std::uint32_t gfx9_event_address = 0x7F;

namespace initiator_bits {
inline constexpr Bits launch = bit(0);
inline constexpr Bits scalar_cache_invalidate = bit(10);
inline constexpr Bits vector_cache_invalidate = bit(11);
inline constexpr Bits restore = bit(14);
inline constexpr Bits wave32 = bit(15);
}  // namespace initiator_bits

/// The `type` of the REG_INIT token that carries a compute initiator.
inline constexpr std::uint64_t compute_initiator_type = 2;

/// The queue that a register, event or wave-start token names.
[[nodiscard]] constexpr Queue queue_of(const Token& token) {
  // gfx9's register tokens count micro-engines from 1, and its wave starts from 0.
  const bool from_one = token.traits().has_word_tokens && token.kind != Kind::wave_start;
  return {static_cast<std::uint8_t>((token.get(Field::me) + (from_one ? 1 : 0)) % 2),
          token.as<std::uint8_t>(Field::pipe)};
}

/// Plain latches, one set per queue. Nothing resets them, and one that was never written reads 0.
class Registers {
 public:
  /// No register that is tracked has a higher address.
  static constexpr std::uint64_t last_address = 0xFF;

  /// From gfx10 on, the tokens that write to a compute register up to that address, which is too low for user data.
  struct WritePattern {
    std::uint64_t mask = 0;
    std::uint64_t value = 1;  ///< At first no token fits.

    constexpr WritePattern() = default;
    consteval explicit WritePattern(const TokenTable& table) {
      const Prefix prefix = table.format(Kind::reg)->prefix;
      const std::uint64_t compute = table.bits(Kind::reg, Field::compute).mask();
      mask = prefix.mask | compute | table.bits(Kind::reg, Field::address).put(~last_address);
      value = prefix.value | compute;
    }
    [[nodiscard]] constexpr bool fits(std::uint64_t first_bits) const { return (first_bits & mask) == value; }
  };

  [[nodiscard]] static constexpr bool tracks(Generation generation, std::uint8_t address) {
    return names[static_cast<std::size_t>(generation)][address] != register_count;
  }

  /// Takes in a token that writes to a compute register. One that is not tracked does nothing.
  void write(const Token& token) {
    const std::uint64_t address = token.get(Field::address);
    if (address > last_address) return;
    const std::size_t name = names[static_cast<std::size_t>(token.generation())][address];
    if (name >= register_count) return;
    Latches& latches = queues_[queue_of(token).index()];
    latches.values[name] = token.as<std::uint32_t>(Field::data);
    latches.last_write = ++writes_;
  }

  [[nodiscard]] std::uint32_t read(Queue queue, Register name) const {
    return queues_[queue.index()].values[static_cast<std::size_t>(name)];
  }

  /// The GPU virtual address at which the queue's next wave starts.
  [[nodiscard]] std::uint64_t entry_address(Queue queue) const;

  /// The dispatch that `initiator` launches, without its index, place, time and entry.
  [[nodiscard]] Dispatch describe(Generation generation, const Granules& granules, Queue queue,
                                  std::uint32_t initiator) const;

  /// Grows with each write to any queue; 0 for a queue that has had none.
  [[nodiscard]] std::uint64_t last_write(Queue queue) const { return queues_[queue.index()].last_write; }

 private:
  /// By generation and address: a Register, or register_count.
  static constexpr auto names = []() consteval {
    std::array<std::array<std::uint8_t, last_address + 1>, generation_traits.size()> maps{};
    for (std::size_t index = 0; index < maps.size(); ++index) {
      maps[index].fill(register_count);
      for (std::uint8_t name = 0; name < register_count; ++name)
        maps[index][address_of(static_cast<Register>(name), static_cast<Generation>(index))] = name;
    }
    return maps;
  }();

  struct Latches {
    std::array<std::uint32_t, register_count> values{};
    std::uint64_t last_write = 0;
  };
  std::array<Latches, Queue::count> queues_{};
  std::uint64_t writes_ = 0;
};

}  // namespace wavescan
