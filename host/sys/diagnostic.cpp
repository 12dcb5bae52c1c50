#include "host/sys/diagnostic.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "core/base/text.hpp"

namespace wavescan::host {
namespace {

struct Rule {
  Code code;
  std::string_view name;
  Severity severity;
  std::string_view sentence;  ///< {s} and {es} make the plural of what {count} counts.
  Completeness verdict = Completeness::whole;
  Advice advice = Advice::none;
};

constexpr auto rules = [] {
  using enum Code;
  using enum Severity;
  using enum Completeness;
  const auto advised = [](Rule rule, Advice advice) {
    rule.advice = advice;
    return rule;
  };
  return std::to_array<Rule>({
      {trace_missing, "trace_missing", loss, "is missing, though {detail} lists it", missing},
      {engine_missing, "engine_missing", loss, "is missing, though other captures of the run have this shader engine",
       missing},
      {trace_unreadable, "trace_unreadable", loss, "{detail}", damaged},
      {limit_reached, "limit_reached", loss, "wavescan stopped here, at a limit of its own: {detail}", not_checked},
      {packets_lost, "packets_lost", loss,
       "the GPU lost packets here ({count} place{s} in all); capture less (fewer SIMDs or counters) to lose none",
       data_lost},
      {unknown_tokens, "unknown_tokens", loss,
       "unknown token prefix ({count} in all); the data may be damaged, and what follows misread", damaged},
      {waves_unfinished, "waves_unfinished", loss,
       "the trace ends with {count} wave{s} unfinished; if its buffer filled, raise --att-buffer-size", cut_short},
      {waves_without_start, "waves_without_start", loss, "the start of {count} wave{s} is not in the trace", cut_short},
      {waves_incomplete, "waves_incomplete", loss, "instructions may be missing from {count} traced wave{s}",
       cut_short},
      {tokens_missing, "tokens_missing", loss, "{count} instruction{s} without a PC: tokens before them are missing",
       cut_short},
      {time_unknown, "time_unknown", loss,
       "the length of {count} idle gap{s} is not known, so later times are off by that much", cut_short},
      {token_flood, "token_flood", loss,
       "at {count} place{s}, more tokens come at once than any GPU writes, so some records may be wrong", damaged},
      {instructions_unlisted, "instructions_unlisted", guess,
       "{count} instruction token{s} left out: the type is unknown, or the instruction never issued"},
      {marker_ignored, "marker_ignored", guess,
       "{count} marker{s} of a loaded code object made no sense, so addresses in it may stay GPU addresses"},

      {dispatches_missing, "dispatches_missing", loss,
       "lacks {count} dispatch{es} that another shader engine of its capture has", cut_short},
      {dispatches_unmatched, "dispatches_unmatched", loss,
       "{count} dispatch{es} cannot be matched with those of the other shader engines, and so cannot be numbered",
       cut_short},
      {numbering_doubtful, "numbering_doubtful", loss,
       "the dispatches of this capture cannot be counted, so some may have been left out, and later ones misnumbered"},
      {engines_identical, "engines_identical", loss,
       "has the same bytes as another shader engine of its capture, as a copy would; both are counted", damaged},

      {folder_unreadable, "folder_unreadable", loss, "cannot be searched for traces: {detail}", missing},
      {container_damaged, "container_damaged", loss, "{detail} (what it held there is lost)", damaged},
      {trace_unlisted, "trace_unlisted", note, "is left out, since {detail} does not list it"},
      {trace_repeated, "trace_repeated", note, "is left out, since it is a {detail} of another trace here"},
      {file_ignored, "file_ignored", note, "is left out: {detail}"},
      {side_file_unreadable, "side_file_unreadable", guess, "{detail} (this file is left out)"},
      {database_unfinished, "database_unfinished", guess,
       "has a -wal file beside it, which is not read, so its latest rows may be missing; open it once with sqlite3"},
      {driver_markers, "driver_markers", note, "{detail}"},

      {code_mismatch, "code_mismatch", loss,
       "{count} instruction{s} without a PC: the code at address {detail} is not what the waves ran; give the code "
       "of the same build and run",
       wrong_code},
      advised({code_missing, "code_missing", note,
               "{count} instruction{s} without a PC: code object {detail} was not found"},
              Advice::code),
      advised({code_unplaced, "code_unplaced", note,
               "{count} instruction{s} without a PC: nothing says which code was loaded at address {detail}"},
              Advice::code_with_address),
      {code_not_followed, "code_not_followed", note, "{count} instruction{s} without a PC: {detail}"},
      {pcs_guessed, "pcs_guessed", guess, "PCs may be wrong after {count} {detail}"},
      {code_unfit, "code_unfit", note, "is not used: {detail}", wrong_code},
      {code_guessed, "code_guessed", guess, "is used as the code that ran, but {detail}"},
      {code_placed_by_functions, "code_placed_by_functions", guess,
       "the capture does not say where this code was loaded; it is the only code that has functions where the "
       "dispatches begin"},
      {loads_chosen_by_clocks, "loads_chosen_by_clocks", guess,
       "several code objects had one address; any that the capture's clocks put outside the trace are left out"},
      {tool_failed, "tool_failed", note, "{detail}"},
      advised({gpu_unknown, "gpu_unknown", note,
               "a size that depends on the GPU is not known, since nothing names the GPU"},
              Advice::target),
      {gpu_conflict, "gpu_conflict", guess, "{detail}"},

      {marker_map_doubtful, "marker_map_doubtful", guess, "rows of .sqtt_funcmap {detail} ({count} in all)"},
      {markers_skipped, "markers_skipped", note, "{count} shader marker{s} left out: {detail}"},
      {markers_unnamed, "markers_unnamed", note,
       "{count} shader marker{s} with an id that .sqtt_funcmap lacks, shown by that id"},
      {markers_unfinished, "markers_unfinished", note,
       "{count} shader marker{s} without an exit, or without all of the payload; an open scope ends with its wave"},
      {markers_late, "markers_late", guess,
       "{count} instruction{s} counted outside all scopes, since a marker reached the trace late or not at all"},

      {nothing_captured, "nothing_captured", loss, "{detail}", empty},
      {extension_disputed, "extension_disputed", guess,
       "the two readings of WAVE_START_EXT differ at {count} place{s}; try both settings of wave-start-ext"},
      {no_instructions, "no_instructions", note, "no instructions{detail}"},
      {pcs_missing, "pcs_missing", note, "{count} of {detail} have no PC, and count only by category or kernel"},
      {no_source_lines, "no_source_lines", note,
       "{detail} needs code with source lines; build it with -g or -gline-tables-only"},
      {grouped_by_category, "grouped_by_category", note, "{detail}"},
      {exposure_inexact, "exposure_inexact", guess,
       "a wave or an instruction ran too long to be followed in full, so exposed time is an upper bound"},
      {waves_untypical, "waves_untypical", note,
       "the traced waves of {detail} as its mean wave, so they are not typical of the dispatch; trace another CU "
       "with --att-target-cu"},
      {workgroups_unmatched, "workgroups_unmatched", note,
       "the workgroup of {count} traced wave{s} could not be found, so they are left out of the skew at barriers"},
      advised({no_common_kernel, "no_common_kernel", loss, "the runs have no kernel in common"}, Advice::select_kernel),
      advised(
          {kernel_variants, "kernel_variants", note, "different binaries share a kernel's name, and are shown apart"},
          Advice::nth),
      {duration_grew, "duration_grew", loss, "{detail}"},
      {duration_unknown, "duration_unknown", loss,
       "the durations of {detail} cannot be compared: a run has no whole dispatch of it"},

      {cut_unfinished, "cut_unfinished", loss,
       "the trace ends before all selected waves do, so the cut runs to its end", cut_short},
      {cut_incomplete, "cut_incomplete", loss, "was cut from a capture that had lost some of what was selected",
       cut_short},
      {trace_not_cut, "trace_not_cut", note, "is left out of the cut, since it has nothing in that range"},
      {output_shortened, "output_shortened", note, "to keep the page small: {detail}"},
      {clock_assumed, "clock_assumed", guess, "{detail}"},
      {sources_copied, "sources_copied", note, "copied from {count} source file{s}: {detail}"},
      advised({source_missing, "source_missing", note, "source not found, and the capture has no copy of it{detail}"},
              Advice::source_map),
      {source_not_copied, "source_not_copied", note, "source not copied: {detail}"},
      {dispatch_drawn_short, "dispatch_drawn_short", loss,
       "more than 131,072 dispatches were open at once, so the slices of the oldest leave out {count} wave{s}; select "
       "fewer dispatches"},
      {output_remark, "output_remark", note, "{detail}"},

      {packet_errors, "packet_errors", loss, "the packets have errors", damaged},
      {handler_breaches, "handler_breaches", loss, "the handler breaks its contract"},
      {samples_lost, "samples_lost", loss, "{detail}", data_lost},
      {samples_ignored, "samples_ignored", note, "{detail}"},
      {samples_guessed, "samples_guessed", guess, "{detail}"},
      {masks_rounded, "masks_rounded", note,
       "the EXEC masks have been rounded, as a spreadsheet does, so active lanes are not known"},
      advised({method_guessed, "method_guessed", guess, "read as {detail} records (detected)"}, Advice::method),
      advised({kernels_unknown, "kernels_unknown", note, "no kernel is known"}, Advice::kernel_trace),
      {addresses_unknown, "addresses_unknown", note,
       "a CSV has no addresses, so equal instructions of one kernel and source line share a row"},
      advised({instructions_unknown, "instructions_unknown", note, "no instruction is known without its code object"},
              Advice::code),
  });
}();
static_assert(rules.size() == std::to_underlying(Code::instructions_unknown) + 1U);
static_assert(std::ranges::is_sorted(rules, std::less_equal(), &Rule::code), "one rule for each code, in their order");

const Rule& rule_of(Code code) { return rules[std::to_underlying(code)]; }

std::string last_name(const std::filesystem::path& path) {
  return path.has_filename() ? path.filename() : path.parent_path().filename();
}

/// A cause can name a program or a file by its absolute path.
std::string without_folders(std::string_view text) {
  std::string kept;
  while (!text.empty()) {
    // A folder's name can have spaces, so a path is taken to go on to the end of its clause.
    const std::size_t clause_end = std::min({text.find(": "), text.find("; "), text.find(", ")});
    if (text.starts_with('/')) text.remove_prefix(text.rfind('/', clause_end) + 1);
    kept.append(take_until(text, ' '));
    if (!text.empty()) kept += ' ';
  }
  return kept;
}

std::string sentence_of(const Diagnostic& diagnostic, Paths paths) {
  const bool is_whole = paths == Paths::whole;
  const bool is_one = diagnostic.count == 1;
  const std::string sentence =
      fmt::format(fmt::runtime(rule_of(diagnostic.code).sentence), fmt::arg("count", diagnostic.count),
                  fmt::arg("s", is_one ? "" : "s"), fmt::arg("es", is_one ? "" : "es"),
                  fmt::arg("detail", is_whole ? diagnostic.detail : without_folders(diagnostic.detail)));
  if (diagnostic.file.empty()) return sentence;
  const std::string file = is_whole ? diagnostic.file : last_name(diagnostic.file);
  return diagnostic.offset ? located(file, *diagnostic.offset, sentence) : file + ": " + sentence;
}

/// `alike` has at least one.
Message message_of(const std::vector<const Diagnostic*>& alike, Paths paths) {
  constexpr std::size_t files_named = 6;
  const Diagnostic& first = *alike[0];
  std::string text = sentence_of(first, paths);
  for (std::size_t index = 1; index < std::min(alike.size(), files_named); ++index) {
    text += (index == 1 ? " (likewise " : ", ") + last_name(alike[index]->file);
  }
  if (alike.size() > files_named) text += fmt::format(" and {} more", alike.size() - files_named);
  if (alike.size() > 1) text += ')';
  return {first.code, first.severity(), text, rule_of(first.code).advice,
          first.code == Code::code_missing ? first.detail : "ID"};
}

}  // namespace

Diagnostic Diagnostic::of(Code code, const std::string& file, const Failure& failure) {
  const ErrorKind kind = failure.cause ? failure.cause->kind() : ErrorKind::invalid_input;
  const bool is_our_limit = kind == ErrorKind::limit_exceeded || kind == ErrorKind::out_of_memory;
  if (code == Code::trace_unreadable && is_our_limit) code = Code::limit_reached;
  if (failure.cause) return {code, file, failure.cause->offset, 0, std::string(failure.cause->message())};
  std::string_view cause = failure.what();
  static_cast<void>(take_prefix(cause, file + ": "));
  return {.code = code, .file = file, .detail = std::string(cause)};
}

Severity Diagnostic::severity() const { return special_severity.value_or(rule_of(code).severity); }

void Diagnostics::add(Diagnostic diagnostic) {
  const std::scoped_lock lock(mutex_);
  all_.insert(std::move(diagnostic));
}

void Diagnostics::add(gsl::span<const Diagnostic> diagnostics) {
  for (const Diagnostic& diagnostic : diagnostics) add(diagnostic);
}

std::vector<Diagnostic> Diagnostics::list() const {
  const std::scoped_lock lock(mutex_);
  return {all_.begin(), all_.end()};
}

Judgement judge(gsl::span<const Diagnostic> diagnostics) {
  Judgement judgement;
  std::set<std::string_view> with_lost_packets;
  for (const Diagnostic& diagnostic : diagnostics) {
    if (diagnostic.code == Code::packets_lost) with_lost_packets.insert(diagnostic.file);
  }
  for (const Diagnostic& diagnostic : diagnostics) {
    // Unknown tokens are to be expected after lost packets, so they do not make the trace `damaged`.
    const bool is_explained = diagnostic.code == Code::unknown_tokens && with_lost_packets.contains(diagnostic.file);
    if (diagnostic.severity() != Severity::loss || is_explained) continue;
    judgement = {std::max(judgement.verdict, rule_of(diagnostic.code).verdict), false};
  }
  return judgement;
}

std::vector<Message> messages_of(gsl::span<const Diagnostic> diagnostics, Paths paths) {
  constexpr std::size_t most_of_a_code = 10;
  using Trouble = std::pair<Severity, std::string_view>;
  std::map<Code, std::map<Trouble, std::vector<const Diagnostic*>>> troubles;
  for (const Diagnostic& each : diagnostics) troubles[each.code][{each.severity(), each.detail}].push_back(&each);

  std::vector<Message> messages;
  for (const auto& [code, of_code] : troubles) {
    std::size_t said = 0;
    for (const auto& [trouble, alike] : of_code) {
      if (++said <= most_of_a_code) messages.push_back(message_of(alike, paths));
    }
    if (said > most_of_a_code) {
      messages.push_back(
          {code, of_code.rbegin()->first.first, fmt::format("and {} more like that", said - most_of_a_code)});
    }
  }
  return messages;
}

std::string_view name(Code code) { return rule_of(code).name; }

std::string_view name(Severity severity) {
  return std::to_array<std::string_view>({"note", "guess", "loss"})[std::to_underlying(severity)];
}

std::string_view name(Completeness completeness) {
  return std::to_array<std::string_view>({"whole", "empty", "not_checked", "wrong_code", "cut_short", "data_lost",
                                          "damaged", "missing"})[std::to_underlying(completeness)];
}

}  // namespace wavescan::host
