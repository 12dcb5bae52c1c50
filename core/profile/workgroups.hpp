// Which traced waves form a workgroup. No token says so, but a workgroup's waves start one after another.
#pragma once

#include "core/profile/meetings.hpp"

namespace wavescan {

/// A wave is held from its end until the occupancy records show that all of its workgroup have ended.
class Workgroups {
 public:
  /// Gets the traced waves of a workgroup, and how many waves that has. It returns false if they did not meet.
  using Receiver = FunctionRef<Result<bool>(gsl::span<const WorkgroupWave> waves, std::uint32_t size)>;

  explicit Workgroups(Memory& memory) : held_(memory), free_(memory), by_start_(memory), groups_(memory) {}

  [[nodiscard]] Result<> hold(const Wave& wave, WorkgroupWave attendant);
  /// Takes the records of all CUs. For a start, `size` is the number of waves in its dispatch's workgroups, or 0.
  [[nodiscard]] Result<> add(const Occupancy& record, std::uint32_t size, bool is_on_traced_cu, Receiver receive);

  /// After the last record: the waves that came to a barrier, and whose workgroup could not be found.
  [[nodiscard]] std::uint64_t unmatched_waves() const;

 private:
  static constexpr std::size_t no_group = std::numeric_limits<std::size_t>::max();

  struct Group {
    explicit Group(Memory& memory) : ended(memory) {}

    Buffer<WorkgroupWave> ended;
    Occupancy first;
    std::uint32_t size = 0;
    std::uint32_t started = 0;
    std::uint32_t running = 0;
  };
  struct Seat {
    std::size_t group = no_group;
    std::uint32_t rank = 0;
    Cycles start;
  };
  struct Start {
    Cycles time;
    std::size_t seat = 0;
    constexpr auto operator<=>(const Start&) const = default;
  };

  [[nodiscard]] Result<> vacate(std::size_t seat, Receiver receive);
  [[nodiscard]] Result<> conclude_if_done(std::size_t index, Receiver receive);

  Buffer<WorkgroupWave> held_;
  Buffer<std::size_t> free_;
  OrderedMap<Start, std::size_t> by_start_;
  Buffer<Group> groups_;  ///< At most one for each seat, and one that is forming.
  std::array<Seat, std::size_t{4} * 32> seats_{};
  std::size_t forming_ = no_group;
  std::uint64_t unmatched_ = 0;
};

}  // namespace wavescan
