#include "cli/folder_rows.hpp"

#include "host/text.hpp"

namespace wavescan::cli {

Origins::Origins(const host::Folder& folder) : folder_(folder) {
  for (const host::Process& process : folder.layout().processes) processes_.push_back(process.name());
}

Origin Origins::of(const host::TraceFile& trace) const {
  const bool in_folder = folder_.layout().is_folder;
  const auto cell = [&](std::optional<std::uint64_t> value) {
    return value ? host::Cell(*value) : in_folder ? host::Cell(nullptr) : host::Cell();
  };
  const host::Capture& capture = folder_.capture_of(trace);
  return {trace.path, in_folder ? host::Cell(process(capture.process)) : host::Cell(), cell(capture.agent),
          cell(capture.dispatch_id), cell(trace.shader_engine)};
}

std::string_view Origins::relative(std::string_view path) const {
  if (!folder_.layout().is_folder) return path;
  return path.substr(folder_.path().size() + (folder_.path().ends_with('/') ? 0 : 1));
}

void Findings::add(const host::TraceFile& trace, const host::ScanSummary& found) {
  dispatches += found.dispatches;
  has_data = has_data || found.has_data;
  for (std::string& line : found.faults.describe(trace.path)) faults_.push_back(std::move(line));
}

ExitStatus Findings::report(std::size_t unreadable) const {
  for (const std::string& line : faults_) host::say(line);
  return faults_.empty() && unreadable == 0 ? ExitStatus::fine : ExitStatus::finding;
}

void report_checks(const std::vector<host::TraceCheck>& checks) {
  constexpr std::size_t explained = 3;  // A capture's engines mostly lack the same code.
  std::size_t without_code = 0;
  for (const host::TraceCheck& check : checks) {
    for (const std::string& line : check.findings) host::say(line);
    if (check.missing_code && ++without_code <= explained) host::say(*check.missing_code);
  }
  if (without_code > explained) {
    host::say("and " + host::counted(without_code - explained, "more trace") + " with instructions that have no PC");
  }
}

}  // namespace wavescan::cli
