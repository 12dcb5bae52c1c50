#include "host/analysis/profile.hpp"

#include <fmt/format.h>

#include "core/base/heap.hpp"
#include "host/code/labels.hpp"

namespace wavescan::host {
namespace {

/// Sums the selected records of one trace, and passes them on.
class TraceProfiler final : public ForwardingVisitor {
  Memory memory_;

 public:
  TraceProfiler(const Folder& folder, std::string_view name, TraceVisitor& next)
      : ForwardingVisitor(next),
        memory_(heap, folder.options().memory_budget),
        rows(memory_, folder.backend()),
        name_(name) {}

  KernelTally kernels{memory_};
  Profile rows;
  std::set<Pc> entries_with_wrong_code;

 private:
  void on_time_range(Cycles first, Cycles last) override {
    first_time_ = first;
    ForwardingVisitor::on_time_range(first, last);
  }
  void on_dispatch(const Dispatch& dispatch) override {
    check(kernels.add(dispatch, dispatch.time >= first_time_), name_);
    ForwardingVisitor::on_dispatch(dispatch);
  }
  void on_occupancy(gsl::span<const Occupancy> records) override {
    check(kernels.add(records), name_);
    ForwardingVisitor::on_occupancy(records);
  }
  void on_wave(const Wave& wave, std::optional<Cycles> earliest_open) override {
    check(rows.add(wave, earliest_open), name_);
    check(kernels.add(wave), name_);
    if (wave.has_wrong_code()) entries_with_wrong_code.insert(wave.entry);
    ForwardingVisitor::on_wave(wave, earliest_open);
  }
  void on_other_wave(const Wave& wave, std::optional<Cycles> earliest_open) override {
    check(rows.add(wave, earliest_open, false), name_);
    ForwardingVisitor::on_other_wave(wave, earliest_open);
  }

  std::string_view name_;
  Cycles first_time_;
};

std::optional<std::uint32_t> declared(const Kernel* kernel, std::uint32_t KernelResources::* resource) {
  return kernel != nullptr && kernel->resources ? std::optional(*kernel->resources.*resource) : std::nullopt;
}

void judge_typicality(const KernelProfile& kernel, Diagnostics& found) {
  const double ratio = kernel.typicality().value_or(1);
  if (is_typical(ratio)) return;
  const std::string length = ratio < 1 ? fmt::format("{:.2g}%", 100 * ratio) : fmt::format("{:.1f} times", ratio);
  found.add({.code = Code::waves_untypical,
             .detail = fmt::format("{} live {} as long", short_kernel_name(kernel.name()), length)});
}

}  // namespace

std::string KernelProfile::name() const { return kernel != nullptr ? kernel->name() : label_of_entry(entry); }

std::optional<std::uint32_t> KernelProfile::given_vgprs() const {
  return vgprs ? vgprs : declared(kernel, &KernelResources::vgprs);
}
std::optional<std::uint32_t> KernelProfile::given_sgprs() const {
  return sgprs ? sgprs : declared(kernel, &KernelResources::sgprs);
}
std::optional<std::uint32_t> KernelProfile::accumulator_vgprs() const {
  return declared(kernel, &KernelResources::accumulator_vgprs);
}
std::optional<std::uint32_t> KernelProfile::scratch_bytes() const {
  return declared(kernel, &KernelResources::scratch_bytes);
}

std::optional<double> KernelProfile::typicality() const {
  if (traced_lives.cycles == 0 || lives.cycles == 0) return std::nullopt;
  return *traced_lives.mean() / *lives.mean();
}

TraceCheck FolderProfile::add(const SelectedTrace& selected, Wanted wanted, TraceVisitor& visitor) {
  wanted.dispatches = wanted.occupancy = wanted.instructions = true;
  const auto profiler = std::make_unique<TraceProfiler>(folder_, selected.trace->name, visitor);
  TraceCheck result = decode_selected(folder_, selected, in_pieces(wanted), *profiler);
  profiler->rows.finish();
  const std::scoped_lock lock(mutex_);
  for (const Pc entry : profiler->entries_with_wrong_code) {
    withdraw_pcs(folder_.capture_of(*selected.trace).process, kernel_at(selected.trace->capture, entry).first);
  }
  merge(*selected.trace, profiler->kernels, profiler->rows);
  return result;
}

void FolderProfile::add_all(const Selector& selector, Diagnostics& found) {
  const std::vector<SelectedTrace> traces = select_traces(folder_, selector, found);
  std::vector<TraceCheck> checks(traces.size());
  for_each_trace(folder_, traces, [&](std::size_t index) {
    IdleTraceVisitor idle;
    checks[index] = add(traces[index], {.no_timeline = true}, idle);
  });
  conclude(selector, checks, found);
}

std::pair<const KernelKey, KernelProfile>& FolderProfile::kernel_at(std::size_t capture, Pc entry) {
  const CodeLocation location = folder_.resolve(capture, entry);
  const Kernel* const known = folder_.kernel_at(capture, location);
  const std::size_t process = folder_.manifest().captures[capture].process;
  const auto [found, is_new] = kernels.try_emplace(KernelKey(known, process, location.pc));
  KernelProfile& kernel = found->second;
  if (is_new || std::tie(process, location.pc) < std::tie(kernel.process, kernel.entry)) {
    kernel.kernel = known;
    kernel.process = process;
    kernel.entry = location.pc;
  }
  return *found;
}

// A wave of this kernel did not fit its code. Waves that fitted on other engines did so by chance, so their PCs go too.
void FolderProfile::withdraw_pcs(std::size_t process, const KernelKey& kernel) {
  if (!with_wrong_code_.emplace(process, kernel).second) return;
  for (auto row = instructions.begin(); row != instructions.end();) {
    InstructionProfile::Key key = row->first;
    if (key.process != process || key.kernel != kernel || std::exchange(key.pc, {}) == Pc{}) {
      ++row;
      continue;
    }
    instructions[key].totals += row->second.totals;
    row = instructions.erase(row);
  }
}

void FolderProfile::merge(const TraceFile& trace, const KernelTally& tally, const Profile& rows) {
  const std::size_t capture = trace.capture;
  const std::size_t process = folder_.capture_of(trace).process;
  is_exposure_exact_ = is_exposure_exact_ && rows.is_exposure_exact();
  std::map<Pc, std::pair<const KernelKey, KernelProfile>*> by_entry;
  std::map<KernelProfile*, std::uint64_t> dispatches;
  ExceptionBridge bridge;
  const auto add_kernel = [&](Pc entry, const KernelCounts& counts) {
    KernelProfile& kernel = (by_entry[entry] = &kernel_at(capture, entry))->second;
    kernel.add_engine(counts);
    dispatches[&kernel] += counts.dispatches;
  };
  bridge.check(tally.for_each(bridge.guarded(add_kernel)), trace.name);
  // Every engine of a capture sees the same dispatches.
  for (const auto& [kernel, count] : dispatches) {
    std::uint64_t& known = dispatches_by_capture_[{capture, kernel}];
    kernel->dispatches += saturating_subtract(count, known);
    known = std::max(known, count);
  }
  const auto add_row = [&](const ProfileKey& from, const Totals& totals) {
    auto& [kernel_key, kernel] = *by_entry.at(from.entry);
    const Pc pc = with_wrong_code_.contains({process, kernel_key}) ? Pc{} : from.pc;
    const InstructionProfile::Key key{process, folder_.resolve(capture, pc).pc, from.category, kernel_key};
    InstructionProfile& row = instructions.try_emplace(key, InstructionProfile{{}, capture, pc}).first->second;
    if (std::tie(capture, pc) < std::tie(row.capture, row.own_pc)) row = {row.totals, capture, pc, row.kind};
    // A wait that was for vector memory on any engine is wait_vm.
    row.kind = std::min(row.kind, rows.kind_of({from.entry, pc, from.category}));
    for (Totals* const sum : {&row.totals, &kernel.totals, &total}) *sum += totals;
  };
  bridge.check(rows.for_each_row(bridge.guarded(add_row)), trace.name);
}

void FolderProfile::conclude(const Selector& selector, const std::vector<TraceCheck>& checks, Diagnostics& found) {
  conclude_decoding(folder_, selector, checks, found);
  if (total.hits == 0) found.add(explain_no_instructions(folder_, checks));
  if (!is_exposure_exact_) found.add({Code::exposure_inexact});
  // A range of times has only some of a dispatch's waves.
  if (selector.is_by_time_or_bytes()) return;
  for (const auto& [key, kernel] : kernels) judge_typicality(kernel, found);
}

}  // namespace wavescan::host
