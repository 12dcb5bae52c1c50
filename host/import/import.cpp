#include "host/import/import.hpp"

#include <filesystem>

#include "core/token/header.hpp"
#include "host/import/folder_search.hpp"
#include "host/import/profiler_folder.hpp"

namespace wavescan::host {
namespace {

/// Where an engine is missing, a trace that stands alone may be that engine under another name, and no capture.
void suspect_lone_traces(Manifest& manifest) {
  if (std::ranges::all_of(manifest.traces, [](const TraceFile& trace) { return trace.source != nullptr; })) return;
  for (TraceFile& trace : manifest.traces) {
    if (trace.listed_in.empty() && manifest.traces_of(trace.capture).size() == 1) {
      trace.suspicion = {Code::numbering_doubtful, trace.name};
    }
  }
}

Manifest import_folder(const std::string& path) {
  Manifest manifest{.name = path, .is_folder = true};
  const FolderSearch search = search_folder(path, manifest.diagnostics);
  std::vector<ProfilerFolder> folders;
  for (const FoundFolder& found : search.folders) folders.push_back(read_profiler_folder(found, manifest));
  drop_repeats(folders, manifest.diagnostics);
  for (ProfilerFolder& folder : folders) add_to_manifest(std::move(folder), manifest);
  suspect_lone_traces(manifest);
  if (std::ranges::any_of(manifest.traces, [](const TraceFile& trace) { return trace.source != nullptr; })) {
    return manifest;
  }

  std::string message = path + ": no .att file in this folder or below it; ";
  const std::vector<Message> skipped = messages_of(manifest.diagnostics);
  if (!skipped.empty()) throw Failure(Failure::Kind::input, message + skipped[0].text);
  message += search.has_viewer_output ? "it has only the decoded ui_output, and the raw traces are needed"
                                      : "give the folder that rocprofv3 --att wrote";
  throw Failure(Failure::Kind::input, message);
}

/// `beside` has the other files of the trace's folder.
Manifest import_trace(const Source& trace, const FoundFolder& beside) {
  refuse_foreign(*trace);
  Manifest manifest{.name = trace->name(), .paths = {trace->name()}};
  add_to_manifest(read_trace_in_folder(trace, beside, manifest), manifest);
  return manifest;
}

}  // namespace

Manifest import_path(const std::string& path) {
  std::error_code reported_by_the_open;
  if (path != "-" && std::filesystem::is_directory(path, reported_by_the_open)) return import_folder(path);
  const Source trace = open_source(path);
  const std::filesystem::path file(path);
  const bool has_siblings = read_trace_name(file.filename().native()).shader_engine.has_value();
  return import_trace(trace, has_siblings ? list_folder(std::filesystem::path(file).remove_filename()) : FoundFolder{});
}

Manifest import_source(const Source& trace) { return import_trace(trace, {}); }

Source import_given_file(const std::string& path) {
  Source source = open_source(path);
  source->keep({});
  return source;
}

Source import_kernel_trace_beside(const std::string& samples_path) {
  std::filesystem::path path(samples_path);
  const std::string name = path.filename();
  const std::size_t suffix = name.rfind("pc_sampling_");
  if (suffix == std::string::npos) return nullptr;
  std::error_code error;
  const std::uintmax_t size =
      std::filesystem::file_size(path.replace_filename(name.substr(0, suffix) + "kernel_trace.csv"), error);
  return error ? nullptr : file_source(path, size);
}

void refuse_foreign(const ByteSource& source) {
  const std::vector<std::byte> head = source.head();
  if (const std::optional<Cause> format = foreign_format(head)) throw Failure(Error{*format}, source.name());
}

}  // namespace wavescan::host
