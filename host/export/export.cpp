#include "host/export/export.hpp"

#include "host/capture/protect.hpp"
#include "host/export/csv.hpp"
#include "host/export/html/report.hpp"
#include "host/export/perfetto/perfetto.hpp"
#include "host/export/viewer/viewer.hpp"
#include "host/sys/advice.hpp"
#include "host/sys/failure.hpp"
#include "host/text/settings.hpp"
#include "host/text/text.hpp"

namespace wavescan::host {
namespace {

struct ExportFormat {
  ExportSummary (*write)(Folder&, const ExportRequest&);
  bool takes_sources = false;
  bool takes_cycles = false;
};

constexpr std::array<std::string_view, 4> format_names{"perfetto", "viewer", "csv", "html"};
constexpr std::array<ExportFormat, format_names.size()> export_formats{{
    {.write = write_perfetto, .takes_cycles = true},
    {.write = write_viewer, .takes_sources = true},
    {.write = write_csv},
    {.write = write_html, .takes_sources = true},
}};

}  // namespace

ExportSummary export_folder(Folder& folder, std::string_view format, const ExportRequest& request) {
  if (request.path.empty()) throw Failure(Failure::Kind::usage, "the output needs a name");
  const ExportFormat& chosen = export_formats[pick("format", std::string(format), format_names)];
  if (request.with_sources && !chosen.takes_sources) {
    throw Failure(Failure::Kind::usage, option_name("sources") + " is only for the formats viewer and html");
  }
  if (request.as_cycles && !chosen.takes_cycles)
    throw Failure(Failure::Kind::usage, option_name("cycles") + " is only for the format perfetto");
  protect_inputs(folder, request.path);
  return chosen.write(folder, request);
}

ExportSummary judge_export(Folder& folder, const Choice& choice, std::vector<TraceCheck>& checks) {
  ChoiceVerdict verdict = judge_choice(folder, choice, checks);
  ExportSummary summary{std::move(verdict.notes), verdict.is_complete};
  if (std::ranges::all_of(checks,
                          [](const TraceCheck& result) { return result.completeness == Completeness::empty; })) {
    summary.notes.push_back(printable(folder.path()) + ": no dispatch and no wave was captured");
    summary.is_complete = false;
  }
  return summary;
}

}  // namespace wavescan::host
