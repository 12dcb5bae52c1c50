#include "core/profile/kernel_tally.hpp"

#include <algorithm>

#include "core/profile/slot_index.hpp"

namespace wavescan {

void KernelCounts::add_engine(const KernelCounts& engine) {
  vgprs = std::max(vgprs, engine.vgprs);
  sgprs = std::max(sgprs, engine.sgprs);
  lds_bytes = std::max(lds_bytes, engine.lds_bytes);
  waves += engine.waves;
  lives.add(engine.lives);
  residence.add(engine.residence);
  traced_waves += engine.traced_waves;
  traced_lives.add(engine.traced_lives);
}

Result<KernelTally::Number> KernelTally::number_of(Pc entry) {
  if (latest_ != 0 && latest_entry_ == entry) return latest_;
  if (by_entry_.find(entry) == nullptr) {
    TRY(kernels_.push({}));
    TRY(by_entry_.insert(entry, kernels_.size()));
  }
  latest_entry_ = entry;
  return latest_ = *by_entry_.find(entry);
}

Result<> KernelTally::add(const Dispatch& dispatch, bool counted) {
  const Number number = TRY(number_of(dispatch.entry));
  KernelCounts& kernel = kernels_[number - 1];
  if (counted) {
    ++kernel.dispatches;
    first_counted_ = std::min(first_counted_, dispatch.index);
  }
  const auto known = [](bool is_known, std::uint32_t value) { return is_known ? std::optional(value) : std::nullopt; };
  kernel.add_engine({.vgprs = known(dispatch.vgprs_are_known, dispatch.vgprs),
                     .sgprs = dispatch.sgprs,
                     .lds_bytes = known(dispatch.lds_is_known, dispatch.lds_bytes)});
  return {};
}

void KernelTally::move(Simd& simd, Number kernel, Cycles time, bool arrives) {
  std::size_t place = 0;
  while (place < simd.kernels && simd.residents[place].kernel != kernel) ++place;
  // Each kernel holds a slot, and the wave that arrives has found one, so there is room.
  Residents& residents = simd.residents[place];
  if (place == simd.kernels) {
    residents = {kernel, 1, time};
    ++simd.kernels;
    return;
  }
  const std::uint64_t cycles = saturating_subtract(time.value, residents.since.value);
  kernels_[kernel - 1].residence.add({checked_multiply(cycles, residents.count).value_or(cycles), cycles});
  residents = {kernel, arrives ? residents.count + 1 : residents.count - 1, std::max(time, residents.since)};
  if (residents.count == 0) residents = simd.residents[--simd.kernels];
}

Result<> KernelTally::add(gsl::span<const Occupancy> records) {
  for (const Occupancy& record : records) {
    const std::size_t position = simd_index(record);
    if (position >= simds_.size()) TRY(simds_.resize(position + 1));
    Simd& simd = simds_[position];
    Slot& slot = simd.slots[record.slot % slots_per_simd];
    const bool is_launch_or_end = record.cause == Occupancy::Cause::launch_or_end;
    if (slot.kernel != 0) {
      move(simd, slot.kernel, record.time, false);
      if (!record.start && is_launch_or_end && slot.began_with_launch)
        kernels_[slot.kernel - 1].lives.add({saturating_subtract(record.time.value, slot.start.value), 1});
    }
    slot = {0, record.time, is_launch_or_end};
    if (!record.start || record.entry == Pc{}) continue;  // A start that the decoder made up has no entry.
    slot.kernel = TRY(number_of(record.entry));
    move(simd, slot.kernel, record.time, true);
    if (is_launch_or_end) ++kernels_[slot.kernel - 1].waves;
    if (record.dispatch < first_counted_ && record.dispatch != no_dispatch &&
        counted_late_.find(record.dispatch) == nullptr) [[unlikely]] {
      TRY(counted_late_.insert(record.dispatch, true));
      ++kernels_[slot.kernel - 1].dispatches;
    }
  }
  return {};
}

Result<> KernelTally::add(const Wave& wave) {
  if (wave.is_first_piece() && wave.instructions.empty()) return {};
  const Number number = TRY(number_of(wave.entry));
  KernelCounts& kernel = kernels_[number - 1];
  if (wave.is_first_piece()) ++kernel.traced_waves;  // If the file cannot be read to its end, no last piece comes.
  if (wave.has_start && wave.has_end) {
    kernel.traced_lives.add({saturating_subtract(wave.end_time.value, wave.begin_time.value), 1});
  }
  return {};
}

Result<> KernelTally::for_each(FunctionRef<Result<>(Pc, const KernelCounts&)> visit) const {
  return by_entry_.for_each([&](const Pc& entry, Number number) {
    const KernelCounts& kernel = kernels_[number - 1];
    return kernel.dispatches != 0 || kernel.waves != 0 || kernel.traced_waves != 0 ? visit(entry, kernel) : Result<>{};
  });
}

}  // namespace wavescan
