#include "host/export/export.hpp"

#include <filesystem>

#include "host/export/csv.hpp"
#include "host/export/html/report.hpp"
#include "host/export/perfetto/perfetto.hpp"
#include "host/export/viewer/viewer.hpp"
#include "host/failure.hpp"
#include "host/text.hpp"

namespace wavescan::host {
namespace {

struct ExportFormat {
  std::string_view name;
  ExportSummary (*write)(Folder&, const ExportRequest&);
};

constexpr std::array export_formats{
    ExportFormat{"perfetto", write_perfetto},
    ExportFormat{"viewer", write_viewer},
    ExportFormat{"csv", write_csv},
    ExportFormat{"html", write_html},
};

/// Even `replace` must not cost the capture, which may be the only one of its run.
void protect_inputs(const Folder& folder, const std::string& path) {
  std::error_code ignored;
  if (path == "-" || !std::filesystem::exists(path, ignored)) return;
  const auto protect = [&](const std::optional<std::string>& input) {
    if (!input || !std::filesystem::equivalent(*input, path, ignored)) return;
    throw Failure(Failure::Kind::usage, printable(path) + ": is part of what is being exported; give another name");
  };
  protect(folder.path());
  protect(folder.options().listing);
  for (const CodeFile& file : folder.options().code) protect(file.path);
  for (const TraceFile& trace : folder.layout().traces) protect(trace.path);
  for (const Process& process : folder.layout().processes) {
    protect(process.results_path);
    protect(process.agents_path);
    for (const CodeFile& file : process.code) protect(file.path);
  }
}

}  // namespace

ExportSummary export_folder(Folder& folder, std::string_view format, const ExportRequest& request) {
  if (request.path.empty()) throw Failure(Failure::Kind::usage, "the output needs a name");
  protect_inputs(folder, request.path);
  std::string expected;
  for (const ExportFormat& known : export_formats) {
    if (known.name == format) return known.write(folder, request);
    expected.append(expected.empty() ? "" : ", ").append(known.name);
  }
  throw Failure(Failure::Kind::usage, "format " + printable(format) + ": expected one of " + expected);
}

ExportSummary judge_export(Folder& folder, const Choice& choice, std::vector<TraceCheck>& checks) {
  require_match(folder, choice, checks);
  if (folder.layout().is_folder && !choice.range && !choice.kernel) add_missing_traces(folder, checks);
  ExportSummary summary{.notes = findings_of(checks),
                        .is_complete = std::ranges::none_of(checks, &TraceCheck::lacks_chosen_part)};
  if (std::ranges::all_of(checks,
                          [](const TraceCheck& result) { return result.completeness == Completeness::empty; })) {
    summary.notes.push_back(printable(folder.path()) + ": no dispatch and no wave was captured");
    summary.is_complete = false;
  }
  return summary;
}

}  // namespace wavescan::host
