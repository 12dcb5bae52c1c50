// How the waves of a workgroup meet at its barrier.
#pragma once

#include "core/profile/flow_graph.hpp"

namespace wavescan {

/// A wave at the barrier.
struct Arrival {
  Cycles time;
  SiteIndex site = 0;
  SiteIndex longest = 0;  ///< The instruction that took the wave longest since the barrier before.
  // Both saturate.
  std::uint32_t cycles = 0;  ///< The duration of the barrier, or of its signal and its wait.
  std::uint32_t stay = 0;    ///< Until the wave went on.
};

/// A traced wave of a workgroup.
struct WorkgroupWave {
  explicit WorkgroupWave(Memory& memory) : arrivals(memory) {}

  Buffer<Arrival> arrivals;
  std::size_t kernel = 0;  ///< Its owner's number for the kernel.
  std::uint32_t rank = 0;  ///< In the order of launch.
  std::uint8_t simd = 0;
  std::uint8_t slot = 0;
};

/// Follows one wave from barrier to barrier.
class BarrierLog {
 public:
  explicit BarrierLog(Memory& memory) : attendant(memory) {}

  /// For every instruction.
  void pass(SiteIndex site, std::uint64_t cycles) {
    if (cycles <= longest_cycles_) return;
    longest_cycles_ = cycles;
    longest_ = site;
  }
  [[nodiscard]] Result<> arrive(SiteIndex site, const Instruction& instruction);
  /// Until the end of the instruction.
  void stay(const Instruction& instruction);

  WorkgroupWave attendant;

 private:
  SiteIndex longest_ = 0;
  std::uint64_t longest_cycles_ = 0;
};

/// The meetings at one barrier, or at one pair of them. docs/explain.md has the definitions.
struct MeetingPlace {
  using Key = std::array<SiteIndex, 2>;  ///< The barriers with the lowest and the highest address.

  MeetingPlace(Key of, Memory& memory) : sites(of), skew(memory) {}

  Key sites;
  std::uint64_t meetings = 0;
  std::uint64_t cycles = 0;
  std::uint32_t waves = 0;       ///< The most in a workgroup.
  std::uint32_t waves_seen = 0;  ///< The most of them that were traced.
  Spread skew;                   ///< Where two or more were.
  // Only where all were.
  std::uint64_t whole_meetings = 0;
  std::uint64_t early = 0;
};

/// Something that was true of the last wave at some of a place's whole meetings.
struct LastWaveFact {
  enum class About : std::uint8_t { site, rank, longest };
  std::size_t place = 0;
  About about{};
  std::uint32_t value = 0;
  constexpr auto operator<=>(const LastWaveFact&) const = default;
};

class MeetingTable {
 public:
  explicit MeetingTable(Memory& memory) : places_(memory), by_sites_(memory), last_waves_(memory) {}

  /// The traced ones of a workgroup's `size` waves. False if their times show that they did not meet.
  [[nodiscard]] Result<bool> add_workgroup(gsl::span<const WorkgroupWave> waves, std::uint32_t size,
                                           const FlowGraph& graph);
  /// `sites` is from FlowGraph::merge.
  [[nodiscard]] Result<> merge(const MeetingTable& other, gsl::span<const SiteIndex> sites);

  [[nodiscard]] gsl::span<const MeetingPlace> places() const { return places_.span(); }
  /// How often each was true.
  [[nodiscard]] const OrderedMap<LastWaveFact, std::uint64_t>& last_waves() const { return last_waves_; }

 private:
  [[nodiscard]] Result<> add_meeting(gsl::span<const WorkgroupWave> waves, std::size_t number, std::uint32_t size,
                                     const FlowGraph& graph);
  [[nodiscard]] Result<std::size_t> place_at(const MeetingPlace::Key& sites);
  [[nodiscard]] Result<> count(const LastWaveFact& fact, std::uint64_t times);

  Buffer<MeetingPlace> places_;
  OrderedMap<MeetingPlace::Key, std::size_t> by_sites_;
  OrderedMap<LastWaveFact, std::uint64_t> last_waves_;
};

}  // namespace wavescan
