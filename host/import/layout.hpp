// Which files of a profiler's output belong together. It goes by their names alone, and opens none of them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/target.hpp"
#include "host/sys/warnings.hpp"

namespace wavescan::host {

struct CodeFile {
  std::uint64_t id = 0;  ///< 0 for code that no marker names.
  std::string path;
  std::optional<std::uint64_t> address;  ///< Where it was loaded, if the user says so.
  std::optional<GpuTarget> target;       ///< If its name says so.
};

/// Code-object ids mean something only within one.
struct Process {
  std::string folder;  ///< Below the one that was opened: empty, or ending in a slash.
  std::string prefix;
  std::vector<CodeFile> code;
  std::optional<std::string> results_path;
  std::optional<std::string> agents_path;
  std::size_t loose_code = 0;  ///< Its folder's place in `Layout::loose_code`.

  [[nodiscard]] std::string name() const { return folder + prefix; }
};

struct TraceFile {
  std::string path;
  std::optional<std::uint64_t> shader_engine;
  std::uint64_t size = 0;
  std::size_t capture = 0;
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

/// In the order of folder, prefix, dispatch id, agent and shader engine.
struct Layout {
  bool is_folder = false;
  /// It is the standard input or a pipe, and can be read only once.
  bool is_stream = false;
  std::vector<Process> processes;
  std::vector<Capture> captures;
  std::vector<TraceFile> traces;
  /// For each folder, the code files that name no process.
  std::vector<std::vector<CodeFile>> loose_code;
};

/// `path` is a folder, which is searched to any depth, or one trace. That is given the code and the results beside it
/// if it has a name of rocprofv3's. A folder without a trace is an error; a trace is not looked at here.
[[nodiscard]] Layout discover(const std::string& path, Warnings& warnings);

/// The paths beside a trace whose names say that they are traces of the same run.
[[nodiscard]] std::vector<std::string> sibling_traces(const std::string& path);

}  // namespace wavescan::host
