#include "host/export/export.hpp"

#include "host/export/viewer/viewer.hpp"
#include "host/failure.hpp"
#include "host/text.hpp"

namespace wavescan::host {
namespace {

struct ExportFormat {
  std::string_view name;
  ExportSummary (*write)(Folder&, const ExportRequest&);
};

const std::vector<ExportFormat>& export_formats() {
  static const std::vector<ExportFormat> formats{
      // One to a line.
      {"viewer", write_viewer},
  };
  return formats;
}

}  // namespace

ExportSummary export_folder(Folder& folder, std::string_view format, const ExportRequest& request) {
  std::string expected;
  for (const ExportFormat& known : export_formats()) {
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
