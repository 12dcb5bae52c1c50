// From the dispatches and waves of one stream to counts for each kernel: its waves, their lives and its occupancy.
#pragma once

#include <optional>

#include "core/base/function_ref.hpp"
#include "core/base/ordered_map.hpp"
#include "core/wave/records.hpp"

namespace wavescan {

/// A sum of cycles, and how many things had a part in it.
struct CycleSum {
  std::uint64_t cycles = 0;
  std::uint64_t count = 0;

  void add(CycleSum more) { *this = {saturating_add(cycles, more.cycles), saturating_add(count, more.count)}; }
  [[nodiscard]] std::optional<double> mean() const {
    return count != 0 ? std::optional(static_cast<double>(cycles) / static_cast<double>(count)) : std::nullopt;
  }
};

struct KernelCounts {
  std::uint64_t dispatches = 0;
  /// The most that a dispatch was given. None if no dispatch tells.
  std::optional<std::uint32_t> vgprs;
  std::optional<std::uint32_t> sgprs;
  std::optional<std::uint32_t> lds_bytes;

  // On every CU.
  std::uint64_t waves = 0;
  CycleSum lives;  ///< Of the waves whose start and end are in the trace, with no context switch between.
  /// The cycles of its waves, over the cycles in which a SIMD held any of them: the mean is its occupancy.
  CycleSum residence;

  // On the traced CU. An engine can be traced without instruction tokens, and then its waves are not measured.
  std::uint64_t traced_waves = 0;
  CycleSum traced_lives;

  /// Adds all but `dispatches`, which the engines of a capture share.
  void add_engine(const KernelCounts& engine);
};

/// Takes records as a Decoder delivers them. A kernel goes by its entry.
class KernelTally {
 public:
  explicit KernelTally(Memory& memory) : kernels_(memory), by_entry_(memory), simds_(memory), counted_late_(memory) {}

  /// A dispatch that is not `counted` still gives its kernel's register and LDS sizes, but is counted only if one of
  /// its waves starts. All such dispatches must come before the first `counted` one.
  [[nodiscard]] Result<> add(const Dispatch& dispatch, bool counted = true);
  [[nodiscard]] Result<> add(gsl::span<const Occupancy> records);
  [[nodiscard]] Result<> add(const Wave& wave);

  /// The kernels that have a counted dispatch or a wave, in the order of their entries.
  [[nodiscard]] Result<> for_each(FunctionRef<Result<>(Pc, const KernelCounts&)> visit) const;

 private:
  static constexpr std::size_t slots_per_simd = 32;
  using Number = std::size_t;  ///< A position in `kernels_`, plus 1. 0 stands for no kernel.

  /// The waves of one kernel on one SIMD.
  struct Residents {
    Number kernel = 0;
    std::uint64_t count = 0;
    Cycles since;
  };
  struct Slot {
    Number kernel = 0;
    Cycles start;
    bool began_with_launch = false;
  };
  struct Simd {
    std::array<Slot, slots_per_simd> slots{};
    std::array<Residents, slots_per_simd> residents{};
    std::size_t kernels = 0;  ///< How many of `residents` are in use.
  };

  [[nodiscard]] Result<Number> number_of(Pc entry);
  void move(Simd& simd, Number kernel, Cycles time, bool arrives);

  Buffer<KernelCounts> kernels_;
  OrderedMap<Pc, Number> by_entry_;
  Buffer<Simd> simds_;
  std::uint64_t first_counted_ = no_dispatch;
  OrderedMap<std::uint64_t, bool> counted_late_;  ///< By Dispatch::index.
  Pc latest_entry_;
  Number latest_ = 0;
};

}  // namespace wavescan
