#include "host/analysis/trace_profiler.hpp"

#include "host/sys/failure.hpp"

namespace wavescan::host {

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

KernelCounts& TraceProfiler::counts_of(Pc entry) {
  if (latest_.second == nullptr || latest_.first != entry) latest_ = {entry, &by_entry_[entry]};
  return *latest_.second;
}

void TraceProfiler::on_time_range(Cycles first, Cycles last) {
  first_time_ = first;
  ForwardingVisitor::on_time_range(first, last);
}

void TraceProfiler::on_dispatch(const Dispatch& dispatch) {
  KernelCounts& kernel = counts_of(dispatch.entry);
  // One from before a range of times still says what its waves in the range were given.
  if (dispatch.time >= first_time_) ++kernel.dispatches;
  const auto known = [](bool is_known, std::uint32_t value) { return is_known ? std::optional(value) : std::nullopt; };
  kernel.add_engine({.vgprs = known(dispatch.vgprs_are_known, dispatch.vgprs),
                     .sgprs = dispatch.sgprs,
                     .lds_bytes = known(dispatch.lds_is_known, dispatch.lds_bytes)});
  ForwardingVisitor::on_dispatch(dispatch);
}

void TraceProfiler::move(Simd& simd, KernelCounts& kernel, Cycles time, bool arrives) {
  const auto found = std::ranges::find(simd.residents, &kernel, &Residents::kernel);
  if (found == simd.residents.end()) return simd.residents.push_back({&kernel, 1, time});
  const std::uint64_t cycles = saturating_subtract(time.value, found->since.value);
  kernel.residence.add({checked_multiply(cycles, found->count).value_or(cycles), cycles});
  *found = {&kernel, arrives ? found->count + 1 : found->count - 1, std::max(time, found->since)};
  if (found->count == 0) simd.residents.erase(found);
}

void TraceProfiler::on_occupancy(gsl::span<const Occupancy> records) {
  for (const Occupancy& record : records) {
    // From gfx10 on the top bit of `cu` is the shader array.
    const std::size_t position = (record.cu / 128U * 16U + record.cu % 16U) * 4U + record.simd % 4U;
    if (position >= simds_.size()) simds_.resize(position + 1);
    Simd& simd = simds_[position];
    Running& wave = simd.slots[record.slot % simd.slots.size()];
    if (wave.kernel != nullptr) {
      move(simd, *wave.kernel, record.time, false);
      if (!record.start) wave.kernel->lives.add({saturating_subtract(record.time.value, wave.start.value), 1});
    }
    // A start that the decoder made up has no entry.
    wave = {record.start && record.entry != Pc{} ? &counts_of(record.entry) : nullptr, record.time};
    if (wave.kernel == nullptr) continue;
    move(simd, *wave.kernel, record.time, true);
    ++wave.kernel->waves;
  }
  ForwardingVisitor::on_occupancy(records);
}

void TraceProfiler::on_wave(const Wave& wave, std::optional<Cycles> earliest_open) {
  check(profile_.add(wave, earliest_open), name_);
  if (!wave.instructions.empty()) {
    KernelCounts& kernel = counts_of(wave.entry);
    ++kernel.traced_waves;
    if (wave.has_start && wave.has_end) {
      kernel.traced_lives.add({saturating_subtract(wave.end_time.value, wave.begin_time.value), 1});
    }
  }
  ForwardingVisitor::on_wave(wave, earliest_open);
}

void TraceProfiler::on_other_wave(const Wave& wave, std::optional<Cycles> earliest_open) {
  check(profile_.add(wave, earliest_open, false), name_);
}

void TraceProfiler::finish() {
  profile_.finish();
  std::erase_if(by_entry_, [](const auto& entry) {
    return entry.second.dispatches == 0 && entry.second.waves == 0 && entry.second.traced_waves == 0;
  });
}

void TraceProfiler::for_each_row(FunctionRef<void(const ProfileKey&, const Totals&)> visit) const {
  ExceptionBridge bridge;
  const auto guarded = [&](const ProfileKey& key, const Totals& totals) {
    return bridge.guard([&] { visit(key, totals); });
  };
  bridge.check(profile_.for_each_row(guarded), name_);
}

}  // namespace wavescan::host
