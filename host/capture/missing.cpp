#include "host/capture/missing.hpp"

#include "host/import/file_names.hpp"
#include "host/text/text.hpp"

namespace wavescan::host {

std::vector<MissingTrace> missing_traces(Folder& folder) {
  const Layout& layout = folder.layout();
  std::vector<MissingTrace> missing;
  if (!layout.is_folder) return missing;
  std::set<std::string> known;
  for (const TraceFile& trace : layout.traces) known.insert(trace.path);
  using CaptureName = std::tuple<bool, std::string, std::optional<std::uint64_t>, std::optional<std::uint64_t>>;
  std::map<std::string, std::map<CaptureName, std::size_t>> by_folder;
  for (std::size_t capture = 0; capture < layout.captures.size(); ++capture) {
    const std::string& path = layout.traces[layout.captures[capture].first_trace].path;
    by_folder[folder_part(path)].emplace(read_trace_name(base_name(path)).capture(), capture);
  }

  for (std::size_t process = 0; process < layout.processes.size(); ++process) {
    const std::optional<std::string>& results_path = layout.processes[process].results_path;
    if (!results_path) continue;
    const std::map<CaptureName, std::size_t>& captures = by_folder[folder_part(*results_path)];
    for (const std::string& name : folder.code_of_process(process).results().trace_names) {
      const std::string path = folder_part(*results_path) + name;
      if (!known.insert(path).second) continue;
      const std::string finding =
          printable(path) + ": is missing, though " + printable(base_name(*results_path)) + " lists it";
      MissingTrace trace{{.path = path, .completeness = Completeness::missing, .findings = {finding}}, process};
      const CaptureName own = read_trace_name(name).capture();
      const auto next = captures.lower_bound(own);
      if (next != captures.end() && next->first == own) trace.capture = next->second;
      if (!captures.empty())
        trace.captures_before = next != captures.end() ? next->second : std::prev(next)->second + 1;
      missing.push_back(std::move(trace));
    }
  }
  return missing;
}

ChoiceGaps find_gaps(Folder& folder, const Choice& choice, const std::set<std::size_t>& captures) {
  ChoiceGaps gaps;
  if (!folder.layout().is_folder) return gaps;
  const bool is_by_number = choice.range && choice.range->unit == Selection::Unit::dispatches;
  // Dispatches are counted from the first capture, so what follows the last chosen one changes nothing.
  const bool has_end = !captures.empty() && (choice.nth || (is_by_number && choice.range->end));
  const auto bears = [&](std::size_t captures_before) { return !has_end || captures_before <= *captures.rbegin(); };
  for (MissingTrace& trace : missing_traces(folder)) {
    if (trace.capture ? captures.contains(*trace.capture) : bears(trace.captures_before)) {
      gaps.missing.push_back(std::move(trace));
    }
  }
  for (std::size_t capture = 0; capture < folder.layout().captures.size() && bears(capture); ++capture) {
    if (captures.contains(capture) || !folder.survey(capture).is_doubtful) continue;
    for (const std::string& failure : folder.survey(capture).failures) {
      gaps.doubts.push_back(failure + " (its dispatches from there on are neither counted nor chosen)");
    }
  }
  return gaps;
}

}  // namespace wavescan::host
