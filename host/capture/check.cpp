#include "host/capture/check.hpp"

#include <numeric>
#include <set>

#include "core/base/text.hpp"
#include "core/stitch/decoder.hpp"
#include "host/failure.hpp"
#include "host/fault_log.hpp"
#include "host/text.hpp"

namespace wavescan::host {
namespace {

class FolderDecoder final : DecodeListener, InstructionSource {
 public:
  FolderDecoder(Folder& folder, const TraceFile& trace, const Wanted& wanted, TraceVisitor& visitor)
      : folder_(folder),
        trace_(trace),
        visitor_(visitor),
        decoder(memory_, folder.options_for(trace), wanted, *this, this, folder.scan_kernel()) {}

  void run() {
    folder_.open(trace_).for_each_chunk(
        [&](Bytes chunk, bool last) { bridge_.check(decoder.feed(chunk, last), trace_.path); });
  }

 private:
  Result<> on_header(const Header& header) override {
    return bridge_.guard([&] { visitor_.on_header(header); });
  }
  Result<> on_dispatch(const Dispatch& dispatch) override {
    return bridge_.guard([&] { visitor_.on_dispatch(dispatch); });
  }
  Result<> on_event(const Event& event) override {
    return bridge_.guard([&] { visitor_.on_event(event); });
  }
  Result<> on_occupancy(gsl::span<const Occupancy> records) override {
    return bridge_.guard([&] { visitor_.on_occupancy(records); });
  }
  Result<> on_realtime(gsl::span<const RealtimePair> records) override {
    return bridge_.guard([&] { visitor_.on_realtime(records); });
  }
  Result<> on_shader_data(gsl::span<const ShaderData> records) override {
    return bridge_.guard([&] { visitor_.on_shader_data(records); });
  }
  Result<> on_other_simd(gsl::span<const OtherSimdInstruction> records) override {
    return bridge_.guard([&] { visitor_.on_other_simd(records); });
  }
  Result<> on_perf_samples(gsl::span<const PerfSample> records) override {
    return bridge_.guard([&] { visitor_.on_perf_samples(records); });
  }
  Result<> on_realtime_frequency(std::uint64_t hertz) override {
    return bridge_.guard([&] { visitor_.on_realtime_frequency(hertz); });
  }
  Result<> on_wave(const Wave& wave) override {
    return bridge_.guard([&] { visitor_.on_wave(wave, decoder.earliest_open(wave.simd)); });
  }

  Result<std::optional<InstructionText>> read(Pc pc) override {
    std::optional<DisassembledInstruction> found;
    TRY(bridge_.guard([&] { found = folder_.instruction_at(trace_.capture, pc); }));
    return found ? std::optional(found->instruction) : std::nullopt;
  }

  Folder& folder_;
  const TraceFile& trace_;
  TraceVisitor& visitor_;
  ExceptionBridge bridge_;
  Memory memory_{heap, folder_.options().memory_budget};

 public:
  Decoder decoder;
};

std::string describe_pc(Pc pc) {
  std::string text = "address " + hexadecimal(pc.address);
  return pc.code_object_id == 0 ? text : text + " of code object " + std::to_string(pc.code_object_id);
}

void explain_stitching(Folder& folder, TraceCheck& result) {
  const StitchFailure& failure = *result.verdict.first_stitch_failure;
  const CodePlace place = folder.place(result.trace->capture, failure.pc);
  const std::string start = printable(result.path) + ": " +
                            counted(result.verdict.instructions_without_pc, "instruction") + " without a PC: ";
  switch (failure.problem) {
    case StitchProblem::mismatch:
      result.findings.push_back(start + "the code at " + describe_pc(place.pc) +
                                " is not what the waves ran; give the code of the same build and run");
      break;
    case StitchProblem::tokens_lost:
      result.findings.push_back(start + "tokens are missing from cycle " + std::to_string(failure.time.value) + " on");
      break;
    case StitchProblem::no_entry: result.missing_code = start + "the trace does not say where a wave began"; break;
    case StitchProblem::too_much_search:
      result.missing_code =
          start + "the code from " + describe_pc(place.pc) + " on leaves too few tokens to be followed";
      break;
    case StitchProblem::no_code:
      result.missing_code = start + "no instruction is known at " + describe_pc(place.pc);
      if (place.slot != nullptr) break;
      *result.missing_code += place.pc.code_object_id != 0
                                  ? "; give its file with --code " + std::to_string(place.pc.code_object_id) + ":FILE"
                                  : "; give its code with --code 0@ADDRESS:FILE or --listing FILE";
  }
}

void explain(Folder& folder, TraceCheck& result) {
  const Verdict& verdict = result.verdict;
  FaultLog faults;
  for (const auto& [from, to] : {std::pair(&verdict.packet_losses, &faults.lost_packets),
                                 std::pair(&verdict.unknown_tokens, &faults.unknown_tokens)}) {
    for (const StreamPlace& place : from->places()) to->add(place.offset);
    to->count = from->count;
  }
  for (std::string& line : faults.describe(result.path)) result.findings.push_back(std::move(line));

  if (verdict.waves_without_end != 0) {
    result.findings.push_back(located(result.path, {verdict.bytes},
                                      "the trace ends with " + counted(verdict.waves_without_end, "wave") +
                                          " unfinished; if its buffer filled, raise --att-buffer-size"));
  }
  if (verdict.waves_without_start != 0) {
    result.findings.push_back(printable(result.path) + ": the start of " +
                              counted(verdict.waves_without_start, "wave") + " is not in the trace");
  }
  if (verdict.incomplete_traced_waves != 0) {
    result.findings.push_back(printable(result.path) + ": instructions may be missing from " +
                              std::to_string(verdict.incomplete_traced_waves) + " of " +
                              counted(verdict.traced_waves, "traced wave"));
  }
  if (verdict.first_stitch_failure) explain_stitching(folder, result);
}

std::string list_cus(const std::set<unsigned>& cus, bool is_gfx9) {
  std::string text = is_gfx9 ? "CU" : "WGP";
  if (cus.size() > 1) text += 's';
  for (const unsigned cu : cus) {
    text.append(cu == *cus.begin() ? " " : ", ").append(std::to_string(cu % 128));
    if (cu >= 128) text += " of array 1";
  }
  return text;
}

}  // namespace

TraceCheck decode_trace(Folder& folder, const TraceFile& trace, const Wanted& wanted, TraceVisitor& visitor) {
  TraceCheck result{trace.path, &trace};
  const auto work = std::make_unique<FolderDecoder>(folder, trace, wanted, visitor);
  try {
    work->run();
  } catch (const Failure& failure) {
    if (failure.kind != Failure::Kind::input || !folder.layout().is_folder) throw;
    result.findings.emplace_back(failure.what());
  }
  result.verdict = work->decoder.verdict();
  result.completeness = result.findings.empty() ? judge(result.verdict) : Completeness::damaged;
  if (const std::optional<Header> header = work->decoder.header()) result.generation = header->generation;
  explain(folder, result);
  return result;
}

void for_each_trace(const Folder& folder, const std::vector<const TraceFile*>& traces,
                    FunctionRef<void(std::size_t)> work) {
  std::vector<std::size_t> order(traces.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater{}, [&](std::size_t index) { return traces[index]->size; });
  for_each_in_parallel(order.size(), folder.options().threads, [&](std::size_t turn) { work(order[turn]); });
}

void add_missing_traces(Folder& folder, std::vector<TraceCheck>& checks) {
  std::set<std::string> known;
  for (const TraceCheck& result : checks) known.insert(result.path);
  for (std::size_t process = 0; process < folder.layout().processes.size(); ++process) {
    const std::optional<std::string>& results_path = folder.layout().processes[process].results_path;
    if (!results_path) continue;
    const std::string_view results_name = base_name(*results_path);
    for (const std::string& name : folder.code_of_process(process).results().trace_names) {
      const std::string path = results_path->substr(0, results_path->size() - results_name.size()) + name;
      if (!known.insert(path).second) continue;
      checks.push_back(
          {.path = path,
           .completeness = Completeness::missing,
           .findings = {printable(path) + ": is missing, though " + printable(results_name) + " lists it"}});
    }
  }
}

std::vector<TraceCheck> check_folder(Folder& folder) {
  std::vector<const TraceFile*> traces;
  for (const TraceFile& trace : folder.layout().traces) traces.push_back(&trace);
  std::vector<TraceCheck> checks(traces.size());
  for_each_trace(folder, traces, [&](std::size_t index) {
    IdleTraceVisitor idle;
    checks[index] = decode_trace(folder, *traces[index], {.instructions = true}, idle);
  });
  if (folder.layout().is_folder) add_missing_traces(folder, checks);
  return checks;
}

bool has_finding(const std::vector<TraceCheck>& checks) {
  return std::ranges::any_of(checks, is_loss, &TraceCheck::completeness) ||
         std::ranges::count(checks, Completeness::whole, &TraceCheck::completeness) == 0;
}

bool has_readable_trace(const std::vector<TraceCheck>& checks) {
  return std::ranges::any_of(checks, [](const TraceCheck& result) { return result.generation.has_value(); });
}

bool has_instructions(const std::vector<TraceCheck>& checks) {
  return std::ranges::any_of(checks, [](const TraceCheck& result) {
    return result.verdict.instructions_with_pc != 0 || result.verdict.instructions_without_pc != 0;
  });
}

std::vector<unsigned> busy_cus(const Verdict& verdict) {
  std::vector<unsigned> cus;
  for (std::size_t index = 0; index < verdict.waves_by_cu.size(); ++index) {
    if (verdict.waves_by_cu[index] != 0) cus.push_back(Verdict::cu_at(index));
  }
  return cus;
}

std::vector<std::string> findings_of(const std::vector<TraceCheck>& checks) {
  constexpr std::size_t explained = 3;  // A capture's engines mostly lack the same code.
  std::vector<std::string> lines;
  std::size_t without_code = 0;
  for (const TraceCheck& result : checks) {
    lines.insert(lines.end(), result.findings.begin(), result.findings.end());
    if (result.missing_code && ++without_code <= explained) lines.push_back(*result.missing_code);
  }
  if (without_code > explained) {
    lines.push_back("and " + counted(without_code - explained, "more trace") + " with instructions that have no PC");
  }
  return lines;
}

std::vector<std::string> summarise(const Folder& folder, const std::vector<TraceCheck>& checks) {
  std::vector<std::string> lines = findings_of(checks);
  if (has_readable_trace(checks) && !has_instructions(checks)) lines.push_back(explain_no_instructions(folder, checks));
  if (const auto lacking = std::ranges::count_if(checks, is_loss, &TraceCheck::completeness); lacking != 0) {
    lines.push_back(printable(folder.path()) + ": not whole: " + std::to_string(lacking) + " of " +
                    counted(checks.size(), "trace"));
  }
  return lines;
}

std::string explain_no_instructions(const Folder& folder, const std::vector<TraceCheck>& checks) {
  std::set<unsigned> busy;
  std::set<unsigned> traced;
  std::uint64_t traced_waves = 0;
  bool is_gfx9 = false;
  for (const TraceCheck& result : checks) {
    const std::vector<unsigned> cus = busy_cus(result.verdict);
    if (cus.empty()) continue;
    busy.insert(cus.begin(), cus.end());
    traced.insert(result.verdict.traced_cu);
    traced_waves += result.verdict.traced_waves;
    is_gfx9 = result.generation == Generation::gfx9;
  }
  const std::string start = printable(folder.path()) + ": no instructions";
  if (busy.empty()) return start + ": no wave ran on the traced shader engines; trace more of them";
  const std::string places = start + ", only occupancy: waves ran on " + list_cus(busy, is_gfx9) + ", and " +
                             (is_gfx9 ? "" : "one SIMD of ") + list_cus(traced, is_gfx9) + " was traced";
  return places + (traced_waves != 0 ? ", but without instruction tokens"
                                     : "; choose another with --att-target-cu, or launch a larger grid");
}

}  // namespace wavescan::host
