// The registry of importers: one row for each format that holds traces, describes a run, or holds its PC samples.
#pragma once

#include <array>
#include <set>

#include "host/import/folder_search.hpp"
#include "host/import/results_file.hpp"

namespace wavescan::host {

class Input;
class SampleSet;
class Unpacker;
struct ProfilerFolder;

/// A format has only the functions that apply to it. Each throws a Failure if it cannot read the file.
struct Format {
  std::string_view name;  ///< For messages, with its article.
  /// A file in a folder is known by these. For a file that describes a run, what precedes them is the run's prefix.
  std::array<std::string_view, 5> endings;
  /// A file that the user names is known by its first bytes.
  bool (*recognises)(Bytes head) = nullptr;

  /// It holds other files, which the Unpacker takes out.
  bool is_packed = false;
  /// It holds traces, and their code. `relative` is the file's folder, below the one that was opened.
  ProfilerFolder (*read_capture)(const Source& file, const std::string& relative, Unpacker& unpacker,
                                 std::vector<Diagnostic>& diagnostics) = nullptr;
  /// It describes the run that wrote the `traces` beside it, which are given by their listed names. There is one
  /// result for each process in the file.
  std::vector<Results> (*describe)(const Source& file, const std::set<std::string>& traces) = nullptr;
  /// It lists those traces, so it shows a run even if they are all missing, and describes no run of another prefix.
  bool lists_traces = false;
  /// It holds PC samples with their addresses.
  void (*read_samples)(Input& input, SampleSet& set) = nullptr;
  /// A file whose name goes on with this has its latest changes, and is not read.
  std::string_view log_ending;
};

/// Where a run has several files that tell the same, the earlier format is believed.
[[nodiscard]] gsl::span<const Format> formats();

/// By the file's first bytes. Null for a trace, and for anything else.
[[nodiscard]] const Format* recognise_format(const ByteSource& file);
[[nodiscard]] bool is_packed(const ByteSource& file);

[[nodiscard]] bool is_log_name(std::string_view name);
/// Says so if the file's log is in its `folder`, and not empty.
void report_unread_log(const Format& format, const ByteSource& file, const FoundFolder& folder,
                       std::vector<Diagnostic>& diagnostics);

}  // namespace wavescan::host
