// From register writes to the thread traces that they start and stop.
#pragma once

#include "core/base/limits.hpp"
#include "core/packet/agent.hpp"
#include "core/packet/pm4.hpp"

namespace wavescan {

/// One shader engine's trace, from the write that turns it on to the one that turns it off.
struct ThreadTrace {
  EnginePlace where;
  /// Absent if the dump has only the stop. The settings below are then 0.
  std::optional<PacketPlace> start;
  std::optional<PacketPlace> stop;

  std::uint64_t base = 0;
  std::uint64_t size = 0;
  std::uint32_t array = 0;
  std::uint32_t unit = 0;  ///< What is traced in detail: a CU on gfx9, and later a WGP.
  std::uint32_t simd_mask = 0;
  std::uint32_t token_mask = 0;  ///< As in the register: on gfx9 the tokens included, and later those excluded.
  std::uint32_t register_classes = 0;
  bool instruction_tokens = false;
  bool compute_waves = false;

  /// The GPU addresses that the results are copied to.
  std::optional<std::uint64_t> status_address;
  std::optional<std::uint64_t> counter_address;
  std::optional<std::uint64_t> write_pointer_address;
};

/// Which XCCs run a packet: those of its PRED_EXEC, or without one, all.
using XccMask = std::optional<std::uint8_t>;

/// Keeps the trace registers of every engine, over any number of streams that run one after another.
///
/// Without an agent it cannot know what a broadcast reaches. It then takes the GPU to have XCC 0, engine 0, and those
/// that the packets have named so far.
class TraceTracker {
 public:
  TraceTracker(Memory& memory, RegisterMap registers, const std::optional<Agent>& agent, const Limits& limits);

  [[nodiscard]] Result<> apply(const Pm4Packet& packet, XccMask xccs, FindingSink sink);
  /// Reports a selection that outlasts the stream.
  [[nodiscard]] Result<> end_stream(FindingSink sink);
  /// Reports the traces that are still running.
  [[nodiscard]] Result<> finish(FindingSink sink) const;

  /// In the order in which the packets first concern them.
  [[nodiscard]] gsl::span<const ThreadTrace> traces() const { return traces_.span(); }

 private:
  // The widths of a PRED_EXEC's mask and of a profiler's engine mask.
  static constexpr std::uint32_t most_xccs = 8;
  static constexpr std::uint32_t most_engines = 64;

  struct Engine {
    std::array<std::uint32_t, setting_roles> settings{};
    std::optional<std::size_t> trace;  ///< The latest.
    std::optional<PacketPlace> turned_off;
  };
  /// An XCC's GRBM_GFX_INDEX.
  struct Selection {
    std::uint32_t engine = 0;
    bool all_engines = true;
    std::optional<PacketPlace> narrowed_at;  ///< In this stream, if it is not a full broadcast.
  };

  [[nodiscard]] Engine& engine_at(EnginePlace where) { return engines_[where.xcc * most_engines + where.engine]; }
  [[nodiscard]] bool exists(EnginePlace where) const;
  [[nodiscard]] Result<> select(std::uint32_t value, std::uint8_t xccs, PacketPlace place, FindingSink sink);
  [[nodiscard]] Result<> write(RegisterWrite written, std::uint8_t xccs, PacketPlace place, FindingSink sink);
  [[nodiscard]] Result<> switch_mode(EnginePlace where, PacketPlace place, FindingSink sink);
  [[nodiscard]] ThreadTrace describe(EnginePlace where, PacketPlace place);
  [[nodiscard]] Result<> add(const ThreadTrace& trace);
  [[nodiscard]] Result<> copy_out(std::uint64_t from_register, std::uint64_t to_address, std::uint8_t xccs);

  RegisterMap registers_;
  std::size_t trace_limit_;
  bool shape_is_known_;
  std::uint64_t known_xccs_ = 1;
  std::uint64_t known_engines_ = 1;
  std::array<Selection, most_xccs> selections_{};
  Buffer<Engine> engines_;
  Buffer<ThreadTrace> traces_;
  Buffer<std::size_t> running_;  ///< Indices of traces.
};

}  // namespace wavescan
