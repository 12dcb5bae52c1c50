#include "host/export/export.hpp"

#include "host/capture/protect.hpp"
#include "host/sys/failure.hpp"
#include "host/text/settings.hpp"
#include "host/text/text.hpp"

namespace wavescan::host {
namespace {

struct ExportFormat {
  std::uint64_t (*write)(Folder&, const ExportRequest&, Diagnostics&);
  bool takes_sources = false;
  bool is_perfetto = false;
};

constexpr std::array<std::string_view, 4> format_names{"perfetto", "viewer", "csv", "html"};
constexpr std::array<ExportFormat, format_names.size()> export_formats{{
    {.write = write_perfetto, .is_perfetto = true},
    {.write = write_viewer, .takes_sources = true},
    {.write = write_csv},
    {.write = write_html, .takes_sources = true},
}};

}  // namespace

std::uint64_t export_folder(Folder& folder, std::string_view format, const ExportRequest& request, Diagnostics& found) {
  if (request.path.empty()) throw Failure(Failure::Kind::usage, "the output needs a name");
  const ExportFormat& wanted = export_formats[pick("format", std::string(format), format_names)];
  if (request.with_sources && !wanted.takes_sources) {
    throw Failure(Failure::Kind::usage, "the option sources is only for the formats viewer and html");
  }
  if (!request.source_map.empty() && !request.with_sources) {
    throw Failure(Failure::Kind::usage, "a map of source paths needs the option sources");
  }
  if (request.as_cycles && !wanted.is_perfetto)
    throw Failure(Failure::Kind::usage, "the option cycles is only for the format perfetto");
  if (request.max_size != 0 && !wanted.is_perfetto)
    throw Failure(Failure::Kind::usage, "a maximum size is only for the format perfetto");
  protect_inputs(folder, request.path);
  return wanted.write(folder, request, found);
}

ExportedVerdict verdict_to_export(Folder& folder, std::vector<Diagnostic> found) {
  for (Diagnostic& diagnostic : folder.diagnostics().list()) {
    found.push_back(std::move(diagnostic));
  }
  // rocprofv3 names the folder after the host.
  for (Diagnostic& diagnostic : found) {
    if (folder.manifest().is_folder && diagnostic.file == folder.name()) diagnostic.file.clear();
  }
  return {judge(found), messages_to_export(found)};
}

std::vector<std::string> messages_to_export(gsl::span<const Diagnostic> diagnostics) {
  std::vector<std::string> lines;
  for (const Message& message : messages_of(diagnostics, Paths::names_only)) lines.push_back(printable(message.text));
  return lines;
}

}  // namespace wavescan::host
