#include "host/analysis/kernel_profiles.hpp"

#include "host/analysis/profile_visitor.hpp"
#include "host/code/labels.hpp"

namespace wavescan::host {
namespace {

void add_to(std::uint64_t& sum, std::uint64_t value) { sum = saturating_add(sum, value); }

/// Of one trace: the dispatches and the waves of every CU, by entry, besides the profile of the traced one.
class KernelVisitor final : public ProfileVisitor {
 public:
  using ProfileVisitor::ProfileVisitor;

  std::map<Pc, KernelProfile> by_entry;

 private:
  struct Residents {
    std::uint64_t count = 0;
    Cycles since;
  };

  void on_dispatch(const Dispatch& dispatch) override {
    KernelProfile& kernel = by_entry[dispatch.entry];
    ++kernel.dispatches;
    kernel.vgprs = std::max(kernel.vgprs, dispatch.vgprs);
    kernel.sgprs = std::max(kernel.sgprs, dispatch.sgprs);
    kernel.lds_bytes = std::max(kernel.lds_bytes, dispatch.lds_bytes);
  }

  void on_occupancy(gsl::span<const Occupancy> records) override {
    for (const Occupancy& record : records) {
      std::optional<Occupancy>& wave = slots_[{record.cu, record.simd, record.slot}];
      if (wave) {
        KernelProfile& kernel = count(*wave, record.time, false);
        if (!record.start) {
          ++kernel.whole_waves;
          add_to(kernel.wave_cycles, saturating_subtract(record.time.value, wave->time.value));
        }
      }
      // A start that the decoder made up has no entry.
      wave = record.start && record.entry != Pc{} ? std::optional(record) : std::nullopt;
      if (wave) ++count(record, record.time, true).waves;
    }
  }

  KernelProfile& count(const Occupancy& wave, Cycles time, bool arrives) {
    KernelProfile& kernel = by_entry[wave.entry];
    const auto simd = simds_.try_emplace({wave.cu, wave.simd, wave.entry}, Residents{0, time}).first;
    Residents& residents = simd->second;
    const std::uint64_t cycles = saturating_subtract(time.value, residents.since.value);
    add_to(kernel.busy_cycles, cycles);
    add_to(kernel.resident_cycles, checked_multiply(cycles, residents.count).value_or(cycles));
    residents = {arrives ? residents.count + 1 : residents.count - 1, std::max(time, residents.since)};
    if (residents.count == 0) simds_.erase(simd);
    return kernel;
  }

  std::map<std::tuple<std::uint8_t, std::uint8_t, std::uint8_t>, std::optional<Occupancy>> slots_;
  std::map<std::tuple<std::uint8_t, std::uint8_t, Pc>, Residents> simds_;
};

class KernelCollector {
 public:
  explicit KernelCollector(Folder& folder) : folder_(folder) {}

  TraceCheck add_trace(const ChosenTrace& chosen) {
    const std::size_t capture = chosen.trace->capture;
    KernelVisitor visitor(folder_, *chosen.trace);
    TraceCheck result =
        decode_chosen(folder_, chosen, {.dispatches = true, .occupancy = true, .instructions = true}, visitor);
    visitor.finish();

    const std::scoped_lock lock(mutex_);
    std::map<KernelProfile*, std::uint64_t> dispatches;
    for (const auto& [entry, seen] : visitor.by_entry) {
      KernelProfile& kernel = kernel_of(capture, entry);
      dispatches[&kernel] += seen.dispatches;
      for (const auto most : {&KernelProfile::vgprs, &KernelProfile::sgprs, &KernelProfile::lds_bytes}) {
        kernel.*most = std::max(kernel.*most, seen.*most);
      }
      for (const auto sum : {&KernelProfile::waves, &KernelProfile::whole_waves, &KernelProfile::wave_cycles,
                             &KernelProfile::busy_cycles, &KernelProfile::resident_cycles}) {
        add_to(kernel.*sum, seen.*sum);
      }
    }
    // Every engine of a capture sees the same dispatches.
    for (const auto& [kernel, count] : dispatches) {
      std::uint64_t& known = dispatches_[{capture, kernel}];
      kernel->dispatches += saturating_subtract(count, known);
      known = std::max(known, count);
    }
    visitor.for_each_entry([&](Pc entry, std::uint64_t waves) { kernel_of(capture, entry).traced_waves += waves; });
    visitor.for_each_row([&](const ProfileKey& key, const Totals& totals) { add_row(capture, key, totals); });
    return result;
  }

  std::map<KernelKey, KernelProfile> kernels;

 private:
  KernelProfile& kernel_of(std::size_t capture, Pc entry) {
    const CodePlace place = folder_.place(capture, entry);
    const Kernel* const known = folder_.code_of(capture).kernel_at(place);
    const KernelKey key(known, folder_.layout().captures[capture].process, place.pc);
    KernelProfile& kernel = kernels[key];
    if (!kernel.declared && known != nullptr) kernel.declared = known->resources;
    if (!kernel.name.empty()) return kernel;
    kernel.name = key.symbol.empty() ? label_of_entry(place.pc) : known->name;
    kernel.symbol = key.symbol;
    kernel.build = key.build;
    return kernel;
  }

  void add_row(std::size_t capture, const ProfileKey& key, const Totals& totals) {
    KernelProfile& kernel = kernel_of(capture, key.entry);
    if (key.category != Category::context) add_to(kernel.instructions, totals.hits);
    add_to(kernel.stall_by_category[key.category], totals.stall);
    const std::optional<DisassembledInstruction> line =
        key.pc != Pc{} ? folder_.instruction_at(capture, key.pc) : std::nullopt;
    if (line && !line->source.file.empty()) {
      add_to(kernel.stall_by_line[{line->source.file, line->source.line}], totals.stall);
    }
  }

  Folder& folder_;
  std::mutex mutex_;
  std::map<std::pair<std::size_t, KernelProfile*>, std::uint64_t> dispatches_;
};

}  // namespace

KernelProfiles profile_kernels(Folder& folder, const Choice& choice) {
  const std::vector<ChosenTrace> traces = choose_traces(folder, choice);
  KernelCollector collected(folder);
  std::vector<TraceCheck> checks(traces.size());
  for_each_trace(folder, traces, [&](std::size_t index) { checks[index] = collected.add_trace(traces[index]); });
  ChoiceVerdict verdict = judge_choice(folder, choice, checks);
  KernelProfiles found{.notes = std::move(verdict.notes), .is_complete = verdict.is_complete};
  if (!has_instructions(checks)) found.notes.push_back(explain_no_instructions(folder, checks));
  const bool is_by_time = choice.range && choice.range->unit != Selection::Unit::dispatches;
  for (auto& [key, kernel] : collected.kernels) {
    // A range of times comes with the dispatches before it.
    if (!is_by_time || kernel.waves != 0) found.kernels.push_back(std::move(kernel));
  }
  return found;
}

}  // namespace wavescan::host
