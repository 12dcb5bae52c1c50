// What register and event tokens come to mean.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "core/base/units.hpp"

namespace wavescan {

/// A hardware queue's micro-engine and pipe. Each has registers of its own.
struct Queue {
  static constexpr std::size_t count = 8;
  std::uint8_t me = 0;    ///< 0 or 1.
  std::uint8_t pipe = 0;  ///< 0 to 3.

  [[nodiscard]] constexpr std::size_t index() const { return me * std::size_t{4} + pipe; }
  [[nodiscard]] static constexpr Queue at(std::size_t index) {
    return {static_cast<std::uint8_t>(index / 4), static_cast<std::uint8_t>(index % 4)};
  }
  constexpr bool operator==(const Queue&) const = default;
};

/// A place in code: an ELF address in a code object or, with id 0, a GPU virtual address. All zero means unknown.
struct Pc {
  std::uint64_t address = 0;
  std::uint64_t code_object_id = 0;
  constexpr auto operator<=>(const Pc&) const = default;
};

struct CodeObject {
  std::uint64_t id = 0;
  std::uint64_t address = 0;  ///< Where ELF address 0 is loaded.
  std::uint64_t size = 0;
  bool from_start = false;  ///< It was loaded before the trace began.
  constexpr bool operator==(const CodeObject&) const = default;
};

/// The values are those of AMD's dispatch record.
namespace dispatch_flags {
inline constexpr std::uint32_t scalar_cache_invalidate = 0x1;
inline constexpr std::uint32_t vector_cache_invalidate = 0x2;
inline constexpr std::uint32_t context_restore = 0x4;
inline constexpr std::uint32_t scratch_enabled = 0x8;
}  // namespace dispatch_flags

struct Dispatch {
  std::uint64_t index = 0;  ///< Among the stream's dispatches, from 0.
  NibbleOffset offset;      ///< Of the launching token. The register writes that describe it lie before.
  Cycles time;
  Queue queue;
  /// With kernel-argument preload this lies 256 bytes after the kernel's symbol.
  Pc entry;
  std::array<std::uint32_t, 3> workgroup{};
  // What the hardware sets aside: the kernel's counts, rounded up to its granules.
  std::uint32_t vgprs = 0;
  std::uint32_t sgprs = 0;
  std::uint32_t lds_bytes = 0;
  std::uint32_t user_sgprs = 0;
  std::uint32_t wave_size = 0;
  std::uint32_t flags = 0;
  /// DISPATCH_PKT_ADDR. On the hardware seen it is no address, but a small rising number (gfx950) or 0.
  std::uint64_t packet_address = 0;
  // The raw registers.
  std::uint32_t initiator = 0;
  std::array<std::uint32_t, 3> rsrc{};
  /// False if the count depends on the chip, and neither the trace nor TraceOptions::target says which chip it is.
  /// `vgprs` or `lds_bytes` is then a guess, which only the drop-in may show.
  bool vgprs_are_known = true;
  bool lds_is_known = true;

  constexpr bool operator==(const Dispatch&) const = default;
};

/// The values are those of AMD's event record.
enum class EventKind : std::uint8_t {
  cs_partial_flush = 1,
  bottom_of_pipe = 2,
  save_context = 3,
  cache_flush = 5,
  packet_loss = 6,
  code_object_load = 7,
  code_object_unload = 8,
  stall_begin = 9,
  stall_end = 10,
  trace_flush = 11,
  didt_stall_begin = 12,
  didt_stall_end = 13,
  gc_rinse = 16,
  spm_sample = 17,
};

[[nodiscard]] std::string_view name(EventKind kind);

/// Whether the command processor sent it down a queue, as opposed to the tracer or a marker reporting it.
[[nodiscard]] constexpr bool is_pipeline_event(EventKind kind) {
  using enum EventKind;
  return kind == cs_partial_flush || kind == bottom_of_pipe || kind == cache_flush || kind == trace_flush;
}

struct Event {
  EventKind kind{};
  NibbleOffset offset;
  Cycles time;
  Queue queue;
  bool per_pipe = false;  ///< It came from an EVENT token, which gfx9 does not use for these.
  bool bottom_of_pipe = false;
  CodeObject code_object;  ///< Of a load or an unload.

  constexpr bool operator==(const Event&) const = default;
};

/// One moment on both the shader clock and the constant-rate clock.
struct RealtimePair {
  Cycles time;
  std::uint64_t realtime = 0;
  constexpr bool operator==(const RealtimePair&) const = default;
};

}  // namespace wavescan
