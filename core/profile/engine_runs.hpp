// How long each dispatch ran on one shader engine, and how evenly on its CUs.
#pragma once

#include "core/base/ordered_map.hpp"
#include "core/profile/occupancy_limits.hpp"
#include "core/wave/records.hpp"

namespace wavescan {

/// docs/explain.md has the definitions. From gfx10 on, a CU here is a WGP.
struct EngineRun {
  std::uint64_t dispatch = 0;  ///< Dispatch::index.
  Pc entry;
  Footprint footprint;
  std::uint64_t duration = 0;
  std::uint64_t delay = 0;  ///< Until its first wave started.
  std::uint64_t busy = 0;   ///< Summed over the CUs.
  std::uint64_t tail = 0;
  std::uint64_t idle_in_tail = 0;  ///< From each CU's last end to the last of all, summed.
  std::uint32_t fewest_waves = 0;  ///< That a CU ran.
  std::uint32_t most_waves = 0;
  std::uint16_t most_resident = 0;  ///< Waves in one unit at one time.
  std::uint8_t cus = 0;             ///< That ran a wave.
  std::uint8_t cus_with_most = 0;
  bool is_whole = true;  ///< Every wave that started has its end.
};

/// Memory goes with the dispatches, and not with their waves.
class EngineRuns {
 public:
  explicit EngineRuns(Memory& memory) : launched_(memory), running_(memory), places_(memory), runs_(memory) {}

  [[nodiscard]] Result<> add(const Dispatch& dispatch, Generation generation);
  /// For a start, returns the number of waves in each workgroup of its dispatch; else, or if that is not known, 0.
  [[nodiscard]] Result<std::uint32_t> add(const Occupancy& record);
  /// After the last record.
  [[nodiscard]] Result<> finish();

  /// Those that had waves, in no order.
  [[nodiscard]] gsl::span<const EngineRun> runs() const { return runs_.span(); }

 private:
  static constexpr std::size_t cu_count = 32;

  struct Launch {
    Cycles time;
    Footprint footprint;
  };
  struct Cu {
    std::array<std::uint16_t, 2> resident{};  ///< In each unit.
    std::uint32_t waves = 0;
    Cycles since;  ///< When it last changed between empty and occupied.
  };
  struct Running {
    EngineRun run;
    Cycles launch;
    Cycles latest;  ///< The latest start or end of a wave.
    /// Counts its live waves, plus 1 until its queue goes on to another dispatch. At 0 the entry is free.
    std::uint32_t users = 0;
    std::int64_t saved = 0;  ///< Waves that were saved, less those that were restored.
    std::array<Cu, cu_count> cus{};
  };
  /// One more than an index into `running_`, or 0.
  using Handle = std::uint32_t;

  [[nodiscard]] Result<Handle> running_for(const Occupancy& start);
  [[nodiscard]] Result<> release(Handle handle);

  OrderedMap<std::array<std::uint64_t, 2>, Launch> launched_;  ///< By queue and index, until the first wave.
  Buffer<Running> running_;
  Buffer<Handle> places_;
  std::array<Handle, Queue::count> latest_{};
  Buffer<EngineRun> runs_;
};

}  // namespace wavescan
