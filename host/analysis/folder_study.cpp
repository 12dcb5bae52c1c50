#include "host/analysis/folder_study.hpp"

#include "core/base/heap.hpp"
#include "host/capture/ranking.hpp"

namespace wavescan::host {
namespace {

class StudyVisitor final : public ForwardingVisitor {
 public:
  StudyVisitor(std::size_t memory_budget, std::string_view name, TraceVisitor& next)
      : ForwardingVisitor(next), memory_(heap, memory_budget), name_(name) {}

  const Study& finish() {
    check(study_.finish(), name_);
    return study_;
  }

 private:
  void on_header(const Header& header) override {
    study_.begin(header);
    ForwardingVisitor::on_header(header);
  }
  void on_dispatch(const Dispatch& dispatch) override {
    check(study_.add(dispatch), name_);
    ForwardingVisitor::on_dispatch(dispatch);
  }
  void on_occupancy(gsl::span<const Occupancy> records) override {
    check(study_.add(records), name_);
    ForwardingVisitor::on_occupancy(records);
  }
  void on_wave(const Wave& wave, std::optional<Cycles> earliest_open) override {
    check(study_.add(wave), name_);
    ForwardingVisitor::on_wave(wave, earliest_open);
  }

  Memory memory_;
  Study study_{memory_};
  std::string_view name_;
};

/// `pc` as a distance from the kernel's entry. The result keeps the order of addresses, and has an id that no code
/// object has.
Pc counted_from(Pc entry, Pc pc) {
  if (pc.code_object_id != entry.code_object_id) return pc;
  return {wrapping_add(wrapping_subtract(pc.address, entry.address), std::uint64_t{1} << 63U), ~std::uint64_t{0}};
}

}  // namespace

FolderStudy::FolderStudy(Folder& folder)
    : profile(folder), folder_(folder), memory_(heap, folder.options().memory_budget) {}

FolderStudy::FolderStudy(Folder& folder, const Selector& selector, Diagnostics& found) : FolderStudy(folder) {
  const std::vector<SelectedTrace> traces = select_traces(folder, selector, found);
  std::vector<TraceCheck> checks(traces.size());
  for_each_trace(folder, traces, [&](std::size_t index) {
    IdleTraceVisitor idle;
    checks[index] = add(traces[index], {.no_timeline = true}, idle);
  });
  conclude(selector, checks, found);
}

TraceCheck FolderStudy::add(const SelectedTrace& selected, const Wanted& wanted, TraceVisitor& visitor) {
  const auto student = std::make_unique<StudyVisitor>(folder_.options().memory_budget, selected.trace->name, visitor);
  TraceCheck result = profile.add(selected, wanted, *student);
  // A range of times has only some of a dispatch's waves.
  merge(*selected.trace, student->finish(), !selected.range || selected.range->unit == Selection::Unit::dispatches);
  return result;
}

void FolderStudy::conclude(const Selector& selector, const std::vector<TraceCheck>& checks, Diagnostics& found) {
  profile.conclude(selector, checks, found);
  found.add(diagnostics_);
  explain(found);
  if (selector.is_by_time_or_bytes()) {
    for (Explanation& explanation : explanations) explanation.typicality.reset();
  }
}

FolderStudy::Gathered& FolderStudy::gathered_for(std::size_t capture, Pc entry) {
  const KernelKey key(folder_.kernel_at(capture, entry), folder_.manifest().captures[capture].process,
                      folder_.resolve(capture, entry).pc);
  return kernels_.try_emplace(key, memory_).first->second;
}

void FolderStudy::merge(const TraceFile& trace, const Study& study, bool has_whole_dispatches) {
  const std::scoped_lock lock(mutex_);
  headers_[&trace] = study.header();
  if (const std::uint64_t unmatched = study.unmatched_waves()) {
    diagnostics_.push_back({Code::workgroups_unmatched, trace.name, {}, unmatched});
  }
  std::map<Pc, Gathered*> by_entry;
  for (const EngineRun& run : study.runs()) {
    Gathered*& kernel = by_entry[run.entry];
    if (kernel == nullptr) kernel = &gathered_for(trace.capture, run.entry);
    const std::optional<std::uint64_t> number = folder_.number_in_capture(trace, run.dispatch);
    kernel->runs.push_back({run, &trace, number.value_or(no_dispatch)});
    kernel->runs.back().is_whole = run.is_whole && number && has_whole_dispatches;
  }
  for (const KernelStudy& kernel : study.kernels()) merge(trace.capture, kernel);
}

void FolderStudy::merge(std::size_t capture, const KernelStudy& study) {
  Gathered& kernel = gathered_for(capture, study.entry);
  const std::size_t process = folder_.manifest().captures[capture].process;
  const Pc entry = folder_.resolve(capture, study.entry).pc;
  ExceptionBridge bridge;
  const auto translate = [&](Pc own_pc) -> Result<Pc> {
    Pc common;
    TRY(bridge.guard([&] {
      const CodeLine here{&folder_, capture, own_pc, folder_.resolve(capture, own_pc).pc};
      common = counted_from(entry, here.pc);
      CodeLine& line = kernel.lines.try_emplace(common, here).first->second;
      if (std::tie(capture, own_pc) < std::tie(line.capture, line.own_pc)) line = here;
      kernel.by_process_and_pc[{process, here.pc}] = &line;
    }));
    return common;
  };
  bridge.check(kernel.study.merge(study, translate), folder_.name());
}

void FolderStudy::explain(Diagnostics& found) {
  std::map<KernelKey, Explanation> by_kernel;
  for (const auto& [key, ran] : profile.instructions) {
    by_kernel[key.kernel].kinds[std::to_underlying(ran.kind)] += ran.totals;
    const auto& lines = kernels_.try_emplace(key.kernel, memory_).first->second.by_process_and_pc;
    if (const auto line = lines.find({key.process, key.pc}); line != lines.end()) {
      line->second->totals += ran.totals;
      line->second->kind = std::min(line->second->kind, ran.kind);
    }
  }
  for (const auto& [key, kernel] : profile.kernels) {
    Gathered& gathered = kernels_.try_emplace(key, memory_).first->second;
    Explanation& explanation = explanations.emplace_back(std::move(by_kernel[key]));
    explanation.key = &key;
    explanation.kernel = &kernel;
    explanation.folder = &folder_;
    explanation.typicality = kernel.typicality();
    if (!gathered.study.has_wrong_code) report_on_code(gathered.study, gathered.lines, explanation);
    report_on_dispatches(std::move(gathered.runs), explanation);
    if (explanation.engines.empty()) continue;
    const EngineReport& engine = explanation.engines[0];
    const Header& header = headers_.at(engine.trace);
    const std::optional<GpuTarget> target = folder_.options_for(*engine.trace).target;
    explanation.has_wgps = header.traits().has_shader_arrays;
    explanation.room = room_for(engine.footprint, header, target);
    if (!explanation.room && !target && engine.footprint.waves != 0) found.add({Code::gpu_unknown});
  }
  sort_largest_first(explanations, [](const Explanation& explanation) {
    return std::pair(explanation.time, explanation.kernel->totals.cycles);
  });
}

}  // namespace wavescan::host
