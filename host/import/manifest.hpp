// What an input holds, whatever its form. A single trace is a manifest with one capture.
#pragma once

#include <functional>

#include "core/base/target.hpp"
#include "core/code/listing.hpp"
#include "host/import/results_file.hpp"
#include "host/sys/byte_source.hpp"
#include "host/sys/diagnostic.hpp"

namespace wavescan::host {

struct CodeFile {
  std::uint64_t id = 0;  ///< 0 for code that no marker names.
  Source source;
  std::optional<std::uint64_t> address;  ///< Where it was loaded, if the user says so.
  std::optional<GpuTarget> target;       ///< If its name says so.
  std::uint64_t likely_id = 0;           ///< Without an `id`: the number that its name ends in, as in gemm_bf16.co.
};

/// Code-object ids mean something only within one.
struct Process {
  std::string folder;  ///< Below the one that was opened: empty, or ending in a slash.
  std::string prefix;
  std::vector<CodeFile> code;
  std::size_t loose_code = 0;  ///< Its folder's place in `Manifest::loose_code`.
  Results results;

  [[nodiscard]] std::string name() const { return folder + prefix; }
};

struct TraceFile {
  std::string name;
  Source source;  ///< Null if the trace is missing.
  std::optional<std::uint64_t> shader_engine;
  std::size_t capture = 0;
  std::string listed_in;                ///< The name of the results file that lists it, or empty.
  std::optional<Diagnostic> suspicion;  ///< What the other files of its folder show to be wrong with it.
  bool is_whole_cut = false;            ///< A cut of a folder wrote it, and found in it all that was selected.
  DispatchNotes notes;                  ///< They hold for the same dispatches on the other engines too.

  /// 0 for a stream.
  [[nodiscard]] std::uint64_t size() const { return source ? source->size().value_or(0) : 0; }
};

/// The traces that the shader engines of one GPU wrote at one time.
struct Capture {
  std::size_t process = 0;
  std::optional<std::uint64_t> agent;
  std::optional<std::uint64_t> dispatch_id;  ///< rocprofv3's number.
  std::string stem;                          ///< What the names of its traces begin with.
  std::size_t first_trace = 0;
  std::size_t end_trace = 0;
};

/// What the user gives beside the input. It outranks the input's own code, in every process.
struct GivenCode {
  std::vector<CodeFile> files;
  Source listing;  ///< May be null.
  /// A listing as a function, or empty. Any thread may call it, and its texts last as long as it does.
  std::function<std::optional<InstructionText>(Pc)> find_listed;
};

/// In the order of folder, prefix, dispatch id, agent and shader engine.
struct Manifest {
  std::string name;
  bool is_folder = false;
  std::vector<Process> processes;
  std::vector<Capture> captures;
  std::vector<TraceFile> traces;
  /// For each folder, the code files that name no process.
  std::vector<std::vector<CodeFile>> loose_code;
  /// What is of use in the ui_output folders of an archive, by normalised path. On a disk it is sought when needed.
  std::map<std::string, Source> packed_viewer_files;
  /// Of every file that belongs to the run, read or not. No output may replace one.
  std::vector<std::string> paths;
  /// What was left out, and why.
  std::vector<Diagnostic> diagnostics;

  [[nodiscard]] gsl::span<const TraceFile> traces_of(std::size_t capture) const {
    return gsl::span(traces).first(captures[capture].end_trace).subspan(captures[capture].first_trace);
  }
};

}  // namespace wavescan::host
