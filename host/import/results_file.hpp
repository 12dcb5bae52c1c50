// What a capture needs of rocprofv3's results.json.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/base/bytes.hpp"
#include "core/state/records.hpp"
#include "host/import/agent_entry.hpp"
#include "host/sys/byte_source.hpp"

namespace wavescan::host {

inline constexpr std::size_t largest_results_file = std::size_t{1} << 28U;
inline constexpr std::string_view results_ending = "results.json";

struct KernelSymbol {
  std::string symbol;  ///< Without ".kd", as is the name.
  std::string name;
  bool operator==(const KernelSymbol&) const = default;
};

/// What the input says of a dispatch, beyond its registers. Texts are empty if it says nothing.
struct DispatchNote {
  std::string symbol;  ///< If there is one, the note holds only for a dispatch of this kernel.
  std::optional<std::array<std::uint64_t, 3>> grid;  ///< In threads.
  std::string pipeline;
  std::string labels;
  bool operator==(const DispatchNote&) const = default;
};
/// By Dispatch::index. Any may be null, and the list may end early.
using DispatchNotes = std::vector<std::shared_ptr<const DispatchNote>>;

/// Of one process.
struct Results {
  std::vector<AgentEntry> agents;
  std::map<std::uint64_t, CodeObject> code_objects;  ///< By id.
  std::map<Pc, KernelSymbol> kernels;                ///< By entry.
  std::vector<std::string> trace_names;              ///< Base names: none of them leaves the folder.
  /// If a cut wrote the file: the base names of all that it wrote with it, which another cut may replace.
  std::vector<std::string> cut_files;
  std::set<std::string> short_traces;          ///< Those of a cut's traces that lack some of the selected dispatches.
  std::uint64_t realtime_hz = 0;               ///< If the traces do not say it themselves.
  std::map<std::string, DispatchNotes> notes;  ///< By the listed name of a trace.
  bool operator==(const Results&) const = default;
};

/// One for each process in the file. Throws a Failure if it is no results file; an entry that makes no sense is left
/// out, and shows as missing code if a wave needs it. `name` is for messages.
[[nodiscard]] std::vector<Results> parse_results(Bytes json, std::string_view name);
/// For Format::describe.
[[nodiscard]] std::vector<Results> describe_by_results(const Source& file, const std::set<std::string>& traces);

/// A results file with just these facts, and so with nothing about the machine or its user.
[[nodiscard]] std::string write_results(const Results& results);

}  // namespace wavescan::host
