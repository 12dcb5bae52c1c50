#include "cli/folder_rows.hpp"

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

ExitStatus conclude(const std::vector<std::string>& lines, bool is_complete) {
  for (const std::string& line : lines) host::say(line);
  return is_complete ? ExitStatus::fine : ExitStatus::finding;
}

}  // namespace wavescan::cli
