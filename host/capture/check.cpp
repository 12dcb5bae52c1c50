#include "host/capture/check.hpp"

#include <set>

#include "core/base/text.hpp"
#include "host/capture/fault_log.hpp"
#include "host/code/labels.hpp"
#include "host/sys/advice.hpp"
#include "host/text/text.hpp"

namespace wavescan::host {
namespace {

std::string how_to_give_code(Folder& folder, const TraceFile& trace, std::uint64_t code_object_id) {
  const std::string id = std::to_string(code_object_id);
  if (code_object_id != 0)
    return "; give its file " + advice("with --code " + id + ":FILE", "in `code`, with the id " + id);
  std::string text = "; give its code ";
  if (!folder.code_of(trace.capture).has_unplaced_file()) {
    if (!folder.layout().is_folder) text += "by opening the folder that holds both, or ";
    text += advice("with --code 0:FILE", "in `code` with the id 0") + " if it has one kernel, and else ";
  }
  return text +
         advice("with --code 0@ADDRESS:FILE or --listing FILE", "in `code` with its load address, or as `listing`");
}

void explain_stitching(Folder& folder, TraceCheck& result) {
  const StitchFailure& failure = *result.verdict.first_stitch_failure;
  const CodePlace place = folder.place(result.trace->capture, failure.pc);
  const std::string start = printable(result.path) + ": " +
                            counted(result.verdict.instructions_without_pc, "instruction") + " without a PC: ";
  switch (failure.problem) {
    case StitchProblem::mismatch:
      result.findings.push_back(start + "the code at address " + describe(place.pc) +
                                " is not what the waves ran; give the code of the same build and run");
      break;
    case StitchProblem::tokens_lost:
      result.findings.push_back(start + "tokens are missing from cycle " + std::to_string(failure.time.value) + " on");
      break;
    case StitchProblem::no_entry: result.missing_code = start + "the trace does not say where a wave began"; break;
    case StitchProblem::too_much_search:
      result.missing_code =
          start + "the code from address " + describe(place.pc) + " on leaves too few tokens to be followed";
      break;
    case StitchProblem::no_code:
      result.missing_code = start + "no instruction is known at address " + describe(place.pc);
      if (place.slot != nullptr) break;
      *result.missing_code += how_to_give_code(folder, *result.trace, place.pc.code_object_id);
  }
}

std::string list_cus(const std::set<unsigned>& cus, bool is_gfx9) {
  std::string text;
  for (const unsigned cu : cus) text.append(text.empty() ? "" : ", ").append(cu_name(cu, is_gfx9));
  return text;
}

}  // namespace

void explain_verdict(Folder& folder, TraceCheck& result) {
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
