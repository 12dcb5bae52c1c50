// Sums the selected dispatches and waves of one trace, by the entry of their kernel.
#pragma once

#include <map>

#include "core/base/heap.hpp"
#include "core/profile/profile.hpp"
#include "host/analysis/table.hpp"
#include "host/capture/trace_visitor.hpp"

namespace wavescan::host {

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
  CycleSum lives;  ///< Of the waves whose start and end are in the trace.
  /// The cycles of its waves, over the cycles in which a SIMD held any of them: the mean is its occupancy.
  CycleSum residence;

  // On the traced CU. An engine can be traced without instruction tokens, and then its waves are not measured.
  std::uint64_t traced_waves = 0;
  CycleSum traced_lives;

  /// Adds all but `dispatches`, which the engines of a capture share.
  void add_engine(const KernelCounts& engine);
};

/// Passes all records on to `next`.
class TraceProfiler final : public ForwardingVisitor {
 public:
  TraceProfiler(std::size_t memory_budget, std::string_view name, TraceVisitor& next)
      : ForwardingVisitor(next), memory_(heap, memory_budget), profile_(memory_), name_(name) {}

  /// After the last wave.
  void finish();

  [[nodiscard]] const std::map<Pc, KernelCounts>& by_entry() const { return by_entry_; }
  void for_each_row(FunctionRef<void(const ProfileKey&, const Totals&)> visit) const;
  [[nodiscard]] bool is_exposure_exact() const { return profile_.is_exposure_exact(); }

 private:
  /// The waves of one kernel on one SIMD.
  struct Residents {
    KernelCounts* kernel = nullptr;
    std::uint64_t count = 0;
    Cycles since;
  };
  struct Running {
    KernelCounts* kernel = nullptr;  ///< Null if the slot is free.
    Cycles start;
  };
  struct Simd {
    std::vector<Residents> residents;
    std::array<Running, 32> slots;
  };

  void on_time_range(Cycles first, Cycles last) override;
  void on_dispatch(const Dispatch& dispatch) override;
  void on_occupancy(gsl::span<const Occupancy> records) override;
  void on_wave(const Wave& wave, std::optional<Cycles> earliest_open) override;
  void on_other_wave(const Wave& wave, std::optional<Cycles> earliest_open) override;

  [[nodiscard]] KernelCounts& counts_of(Pc entry);
  static void move(Simd& simd, KernelCounts& kernel, Cycles time, bool arrives);

  Memory memory_;
  Profile profile_;
  std::string_view name_;
  Cycles first_time_;
  std::map<Pc, KernelCounts> by_entry_;
  std::pair<Pc, KernelCounts*> latest_{};
  std::vector<Simd> simds_;
};

}  // namespace wavescan::host
