// Every guess, skip and loss on the way to an answer, as data, and the one judgement of what they come to.
#pragma once

#include <gsl/span>

#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "core/base/units.hpp"
#include "host/sys/failure.hpp"

namespace wavescan::host {

/// diagnostic.cpp gives each its name, its severity and its sentence. Messages come in this order.
enum class Code : std::uint8_t {
  // A trace.
  trace_missing,
  engine_missing,
  trace_unreadable,
  limit_reached,
  packets_lost,
  unknown_tokens,
  waves_unfinished,
  waves_without_start,
  waves_incomplete,
  tokens_missing,
  time_unknown,
  token_flood,
  instructions_unlisted,
  marker_ignored,
  // The engines of a capture, held against each other.
  dispatches_missing,
  dispatches_unmatched,
  numbering_doubtful,
  engines_identical,
  // The files of a folder.
  folder_unreadable,
  container_damaged,
  trace_unlisted,
  trace_repeated,
  file_ignored,
  side_file_unreadable,
  database_unfinished,
  driver_markers,
  // Code.
  code_mismatch,
  code_missing,
  code_unplaced,
  code_not_followed,
  pcs_guessed,
  code_unfit,
  code_guessed,
  code_placed_by_functions,
  loads_chosen_by_clocks,
  tool_failed,
  gpu_unknown,
  gpu_conflict,
  // Shader markers.
  marker_map_doubtful,
  markers_skipped,
  markers_unnamed,
  markers_unfinished,
  markers_late,
  // Answers.
  nothing_captured,
  extension_disputed,
  no_instructions,
  pcs_missing,
  no_source_lines,
  grouped_by_category,
  exposure_inexact,
  waves_untypical,
  workgroups_unmatched,
  no_common_kernel,
  kernel_variants,
  duration_grew,
  duration_unknown,
  // Cuts and exports.
  cut_unfinished,
  cut_incomplete,
  trace_not_cut,
  output_shortened,
  clock_assumed,
  sources_copied,
  source_missing,
  source_not_copied,
  dispatch_drawn_short,
  output_remark,
  // Packets, trap handlers and samples.
  packet_errors,
  handler_breaches,
  samples_lost,
  samples_ignored,
  samples_guessed,
  masks_rounded,
  method_guessed,
  kernels_unknown,
  addresses_unknown,
  instructions_unknown,
};

enum class Severity : std::uint8_t {
  note,   ///< The answer is right, but its reader should know this.
  guess,  ///< The answer rests on something that could not be checked.
  loss,   ///< Part of the answer is missing, or may be wrong.
};

struct Diagnostic {
  Code code{};
  std::string file;  ///< What it is about, or empty.
  std::optional<ByteOffset> offset;
  std::uint64_t count = 0;
  std::string detail;  ///< What its sentence quotes: an address, a name, or the cause of a failure.
  /// If it is not the usual one for the code, as when a loss lies outside what was selected.
  std::optional<Severity> special_severity;

  /// A failure in reading `file`, after which the work went on.
  [[nodiscard]] static Diagnostic of(Code code, const std::string& file, const Failure& failure);

  [[nodiscard]] Severity severity() const;
  auto operator<=>(const Diagnostic&) const = default;
};

/// Any thread may add one, and each is kept once.
class Diagnostics {
 public:
  void add(Diagnostic diagnostic);
  void add(gsl::span<const Diagnostic> diagnostics);
  /// Sorted, so that their order does not depend on the threads'.
  [[nodiscard]] std::vector<Diagnostic> list() const;

 private:
  mutable std::mutex mutex_;
  std::set<Diagnostic> all_;
};

/// The verdict in a word, from good to bad.
enum class Completeness : std::uint8_t {
  whole,
  empty,        ///< There is no dispatch and no wave.
  not_checked,  ///< It reached a limit of ours, which says nothing about the trace.
  wrong_code,   ///< The waves ran other instructions than the code has.
  cut_short,    ///< Waves lack their start or their end, or an engine lacks dispatches.
  data_lost,    ///< The GPU says that it dropped tokens.
  damaged,      ///< It has tokens that no GPU writes, or cannot be read to its end.
  missing,      ///< The profiler wrote it, but it is not there.
};

struct Judgement {
  Completeness verdict = Completeness::whole;
  /// Nothing of the answer is known to be missing. If this is false, the command's exit status is 1.
  bool is_complete = true;
};

/// For every subcommand, export, C and Python.
[[nodiscard]] Judgement judge(gsl::span<const Diagnostic> diagnostics);

/// One trouble, in words that quote the input as it is.
struct Message {
  Code code{};
  Severity severity{};
  std::string text;
  Advice advice = Advice::none;
  std::string code_object_id = "ID";  ///< For Advice::code.
};

/// Output that gets passed on must not say where its input lay.
enum class Paths : std::uint8_t { whole, names_only };

/// Diagnostics that differ only in their file, offset or count share one message.
[[nodiscard]] std::vector<Message> messages_of(gsl::span<const Diagnostic> diagnostics, Paths paths = Paths::whole);

/// Static, and followed by a zero byte.
[[nodiscard]] std::string_view name(Code code);
[[nodiscard]] std::string_view name(Severity severity);
[[nodiscard]] std::string_view name(Completeness completeness);

}  // namespace wavescan::host
