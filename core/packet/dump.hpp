// A whole dump of packets: what it is, and what it does.
#pragma once

#include "core/packet/aql.hpp"
#include "core/packet/command_buffer.hpp"
#include "core/packet/trace_tracker.hpp"

namespace wavescan {

enum class DumpKind : std::uint8_t {
  aql,
  pm4,
  command_buffer,
  aql_log,  ///< Text in which some lines hold a packet's one-line form.
};

/// None of the formats has a magic number, so this goes by which of them the bytes obey.
[[nodiscard]] Result<DumpKind> detect_dump(Bytes dump);

/// A copy of GPU memory. An address in a packet is only a number: it is followed into these, and nowhere else.
struct MappedMemory {
  std::uint64_t address = 0;
  Bytes bytes;
};

struct DumpOptions {
  RegisterMap registers;
  /// Tells which engines a broadcast reaches.
  std::optional<Agent> agent;
  AqlQueue queue;
  gsl::span<const MappedMemory> mapped;
  Limits limits;
};

/// How a PM4 packet came to be run.
struct Pm4Context {
  XccMask xccs;
  std::uint32_t depth = 0;  ///< The indirect buffers that led to it.
};

/// Hears of packets in the order in which they run, and of each one's findings after it. The traces come last.
/// An error from any of these ends the work, and is returned to whoever began it.
class DumpListener {
 public:
  [[nodiscard]] virtual Result<> on_layout(const CommandLayout& /*layout*/) { return {}; }
  /// Before a command buffer's stream: "read", "second_read", "start" or "stop".
  [[nodiscard]] virtual Result<> on_region(std::string_view /*name*/, Region /*region*/) { return {}; }
  [[nodiscard]] virtual Result<> on_aql(const AqlPacket& /*packet*/) { return {}; }
  [[nodiscard]] virtual Result<> on_pm4(const Pm4Packet& /*packet*/, Pm4Context /*context*/) { return {}; }
  [[nodiscard]] virtual Result<> on_finding(const Finding& /*finding*/) { return {}; }
  [[nodiscard]] virtual Result<> on_trace(const ThreadTrace& /*trace*/) { return {}; }

 protected:
  ~DumpListener() = default;
};

/// Damage gives a finding, and the packets around it are still read. This fails only on an impossible info block, or
/// when a limit or the memory runs out.
[[nodiscard]] Result<> explain_dump(Bytes dump, DumpKind kind, const DumpOptions& options, Memory& memory,
                                    DumpListener& listener);

/// The only generation that has all the thread-trace registers which the dump uses, if there is just one.
[[nodiscard]] std::optional<Generation> infer_generation(Bytes dump, DumpKind kind, const DumpOptions& options,
                                                         Memory& memory);

}  // namespace wavescan
