#include "host/capture/decode.hpp"

#include <fmt/format.h>

#include "core/stitch/decoder.hpp"
#include "host/capture/folder_source.hpp"
#include "host/capture/scan_file.hpp"
#include "host/code/labels.hpp"
#include "host/import/import.hpp"
#include "host/sys/environment.hpp"

namespace wavescan::host {
namespace {

class FolderDecoder final : DecodeListener {
 public:
  FolderDecoder(Folder& folder, const TraceFile& trace, const Wanted& wanted, TraceVisitor& visitor)
      : folder_(folder),
        trace_(trace),
        visitor_(visitor),
        decoder(memory_, folder.options_for(trace), wanted, *this, &source_, folder.backend()) {}

  void run() {
    folder_.open(trace_).for_each_chunk(
        [&](Bytes chunk, bool last) { bridge_.check(decoder.feed(chunk, last), trace_.name); });
  }

 private:
  using To = TraceVisitor;
  Result<> pass(auto receiver, const auto&... values) { return bridge_.guard(receiver, visitor_, values...); }

  Result<> on_header(const Header& it) override {
    TRY(pass(&To::on_header, it));
    const std::uint64_t hertz = folder_.code_of(trace_.capture).results().realtime_hz;
    return hertz != 0 ? on_realtime_frequency(hertz) : Result<>{};
  }
  Result<> on_dispatch(const Dispatch& it) override { return pass(&To::on_dispatch, it); }
  Result<> on_event(const Event& it) override { return pass(&To::on_event, it); }
  Result<> on_occupancy(gsl::span<const Occupancy> it) override { return pass(&To::on_occupancy, it); }
  Result<> on_realtime(gsl::span<const RealtimePair> it) override { return pass(&To::on_realtime, it); }
  Result<> on_shader_data(gsl::span<const ShaderData> it) override { return pass(&To::on_shader_data, it); }
  Result<> on_other_simd(gsl::span<const OtherSimdInstruction> it) override { return pass(&To::on_other_simd, it); }
  Result<> on_perf_samples(gsl::span<const PerfSample> it) override { return pass(&To::on_perf_samples, it); }
  Result<> on_slot_event(gsl::span<const Occupancy> earlier, const SlotEvent& it) override {
    return pass(&To::on_slot_event, earlier, it);
  }
  Result<> on_realtime_frequency(std::uint64_t it) override { return pass(&To::on_realtime_frequency, it); }
  Result<> on_wave(const Wave& wave) override { return pass(&To::on_wave, wave, decoder.earliest_open(wave.simd)); }

  Folder& folder_;
  const TraceFile& trace_;
  TraceVisitor& visitor_;
  ExceptionBridge bridge_;
  FolderSource source_{folder_, trace_.capture, bridge_};
  Memory memory_{heap, folder_.options().memory_budget};

 public:
  Decoder decoder;
};

void explain_stitching(Folder& folder, TraceCheck& result) {
  const TraceFile& trace = *result.trace;
  const StitchFailure& failure = *result.verdict.first_stitch_failure;
  const CodeLocation location = folder.locate(trace.capture, failure.pc);
  const std::string address = describe(location.pc);
  const auto add = [&](Code code, std::string detail = {}) {
    result.diagnostics.push_back({code, trace.name, {}, result.verdict.instructions_without_pc, std::move(detail)});
  };
  switch (failure.problem) {
    case StitchProblem::mismatch: return add(Code::code_mismatch, address);
    case StitchProblem::tokens_lost: return add(Code::tokens_missing);
    case StitchProblem::no_entry: return add(Code::code_not_followed, "the trace does not say where a wave began");
    case StitchProblem::too_much_search:
      return add(Code::code_not_followed,
                 "from address " + address + " on, too many instructions leave no token for a wave to be followed");
    case StitchProblem::no_code: break;
  }
  if (location.slot != nullptr) return add(Code::code_not_followed, "no instruction is known at address " + address);
  if (location.pc.code_object_id != 0) return add(Code::code_missing, std::to_string(location.pc.code_object_id));
  if (folder.resolve(trace.capture, failure.pc).slot != nullptr) {
    return add(Code::code_not_followed, "waves enter their kernel through a stub at address " + address);
  }
  add(Code::code_unplaced, address);
}

void explain_verdict(Folder& folder, TraceCheck& result) {
  const Verdict& verdict = result.verdict;
  const std::string& file = result.trace->name;
  add_faults({verdict.packet_losses, verdict.unknown_tokens, verdict.unknown_clock_gaps, verdict.ignored_code_objects},
             file, result.diagnostics);
  const auto add = [&](Code code, std::uint64_t count, std::optional<ByteOffset> offset = {}) {
    if (count != 0) result.diagnostics.push_back({code, file, offset, count});
  };
  add(Code::waves_unfinished, verdict.waves_without_end, ByteOffset{verdict.bytes});
  add(Code::waves_without_start, verdict.waves_without_start);
  add(Code::waves_incomplete, verdict.incomplete_traced_waves);
  add(Code::token_flood, verdict.bounds_reached);
  add(Code::instructions_unlisted, verdict.unlisted_instructions);
  const StitchGuesses& guesses = verdict.stitch_guesses;
  for (const auto& [count, what] :
       {std::pair(guesses.dropped_lines, "of the code's instructions that the waves did not run"),
        std::pair(guesses.unknown_lines, "of the code's instructions that are of no known kind"),
        std::pair(guesses.barrier_waits, "of the waits at barriers, which may or may not have left a token")}) {
    if (count != 0) result.diagnostics.push_back({Code::pcs_guessed, file, {}, count, what});
  }
  if (verdict.first_stitch_failure) explain_stitching(folder, result);
}

std::string list_cus(const std::set<unsigned>& cus, bool is_gfx9) {
  std::string text;
  for (const unsigned cu : cus) text.append(text.empty() ? "" : ", ").append(cu_name(cu, is_gfx9));
  return text;
}

}  // namespace

std::vector<unsigned> TraceCheck::busy_cus() const {
  std::vector<unsigned> cus;
  for (std::size_t index = 0; index < verdict.waves_by_cu.size(); ++index) {
    if (verdict.waves_by_cu[index] != 0) cus.push_back(Verdict::cu_at(index));
  }
  return cus;
}

std::optional<Failure> read_trace(Folder& folder, const TraceFile& trace, std::vector<Diagnostic>& diagnostics,
                                  FunctionRef<void()> read) {
  if (!trace.source) {
    diagnostics.push_back(missing_trace(trace));
    return std::nullopt;
  }
  if (trace.suspicion) diagnostics.push_back(*trace.suspicion);
  if (const EngineDispatches* const engine = folder.dispatches_of(trace)) {
    diagnostics.insert(diagnostics.end(), engine->differences.begin(), engine->differences.end());
  }
  try {
    refuse_foreign(*trace.source);
    read();
    return std::nullopt;
  } catch (const Failure& failure) {
    if (failure.kind != Failure::Kind::input) throw;
    diagnostics.push_back(Diagnostic::of(Code::trace_unreadable, trace.name, failure));
    return failure;
  }
}

Wanted in_pieces(Wanted wanted) {
  wanted.piece_bytes = piece_bytes_of_environment().value_or(usual_piece_bytes);
  return wanted;
}

TraceCheck decode_trace(Folder& folder, const TraceFile& trace, const Wanted& wanted, TraceVisitor& visitor) {
  TraceCheck result{&trace};
  const auto work = std::make_unique<FolderDecoder>(folder, trace, wanted, visitor);
  result.failure = read_trace(folder, trace, result.diagnostics, [&] { work->run(); });
  result.verdict = work->decoder.verdict();
  if (const std::optional<Header> header = work->decoder.header()) result.generation = header->generation;
  explain_verdict(folder, result);
  if (result.instructions() != 0) std::ranges::copy(folder.misfits(), std::back_inserter(result.diagnostics));
  std::ranges::sort(result.diagnostics);
  const Judgement judgement = judge(result.diagnostics);
  const bool is_empty = judgement.is_complete && result.verdict.dispatches == 0 && result.verdict.waves_started == 0;
  result.completeness = is_empty ? Completeness::empty : judgement.verdict;
  return result;
}

void require_readable(const std::vector<TraceCheck>& checks) {
  const auto is_read = [](const TraceCheck& result) { return result.trace->source && !result.failure; };
  if (std::ranges::any_of(checks, is_read)) return;
  for (const TraceCheck& result : checks) {
    if (result.failure) throw Failure(*result.failure);
  }
}

bool has_instructions(const std::vector<TraceCheck>& checks) {
  return std::ranges::any_of(checks, &TraceCheck::instructions);
}

Diagnostic explain_no_instructions(const Folder& folder, const std::vector<TraceCheck>& checks) {
  std::set<unsigned> busy;
  std::set<unsigned> traced;
  std::uint64_t traced_waves = 0;
  bool is_gfx9 = false;
  Diagnostic found{Code::no_instructions, folder.name()};
  for (const TraceCheck& result : checks) {
    if (result.instructions() != 0) found.detail = ": no selected wave ran on the traced CU";
    if (result.failure) return {.code = found.code, .file = found.file, .detail = " in what could be read"};
    const std::vector<unsigned> cus = result.busy_cus();
    if (cus.empty()) continue;
    busy.insert(cus.begin(), cus.end());
    traced.insert(result.verdict.traced_cu);
    traced_waves += result.verdict.traced_waves;
    is_gfx9 = result.generation == Generation::gfx9;
  }
  if (busy.empty()) found.detail = ": no wave ran on the traced shader engines; trace more of them";
  if (!found.detail.empty()) return found;
  const char* advice = "; choose another with --att-target-cu, or launch a larger grid";
  if (!is_gfx9 && busy == traced) advice = "; choose another SIMD with --att-simd-select, or launch a larger grid";
  found.detail = fmt::format(", only occupancy: waves ran on {}, and {}{} was traced{}", list_cus(busy, is_gfx9),
                             is_gfx9 ? "" : "one SIMD of ", list_cus(traced, is_gfx9),
                             traced_waves != 0 ? ", but without instruction tokens" : advice);
  return found;
}

}  // namespace wavescan::host
