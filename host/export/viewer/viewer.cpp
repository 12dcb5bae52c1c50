#include "host/export/viewer/viewer.hpp"

#include <filesystem>

#include "host/capture/missing.hpp"
#include "host/export/viewer/capture_code.hpp"
#include "host/export/viewer/folder_writer.hpp"
#include "host/export/viewer/snapshots.hpp"
#include "host/sys/failure.hpp"
#include "host/sys/output_folder.hpp"
#include "host/text/text.hpp"

namespace wavescan::host {
namespace viewer {
namespace {

/// The viewer tries every engine number up to the highest.
constexpr std::uint64_t most_engines = 1024;

/// A capture's chosen traces, and the viewer folder that they become.
struct Part {
  std::size_t capture = 0;
  std::vector<ChosenTrace> traces;
  std::string name;  ///< Below the output; empty if it is the output.
  std::vector<TraceCheck> checks;
  std::uint64_t bytes = 0;
  std::set<std::string> notes;
  SourceReader sources;
};

class CaptureExport final : TraceVisitor {
 public:
  CaptureExport(Folder& folder, std::size_t capture, Destination& destination)
      : folder_(folder), capture_(capture), code_(folder, capture, table), writer(destination, table) {}

  TraceCheck add(const ChosenTrace& chosen, std::uint64_t engine) {
    engine_ = engine;
    Wanted wanted = all_records;
    wanted.dispatches = wanted.events = false;
    return decode_chosen(folder_, chosen, wanted, *this);
  }

  CodeTable table;

 private:
  void on_header(const Header& header) override {
    generation_ = header.generation;
    writer.begin_engine(engine_, generation_);
  }
  void on_wave(const Wave& wave, std::optional<Cycles> /*earliest_open*/) override {
    writer.add(wave, code_.lines_of(wave, generation_));
  }
  void on_occupancy(gsl::span<const Occupancy> records) override {
    for (const Occupancy& record : records) writer.add(record, kernel_number(record.entry));
  }
  void on_realtime(gsl::span<const RealtimePair> records) override { writer.add(records); }
  void on_shader_data(gsl::span<const ShaderData> records) override { writer.add(records); }
  void on_other_simd(gsl::span<const OtherSimdInstruction> records) override { writer.add(records); }
  void on_perf_samples(gsl::span<const PerfSample> records) override { writer.add(records); }
  void on_realtime_frequency(std::uint64_t hertz) override { writer.set_realtime_frequency(hertz); }

  std::size_t kernel_number(Pc entry) {
    if (const auto known = kernels_.find(entry); known != kernels_.end()) return known->second;
    const CodePlace place = folder_.place(capture_, entry);
    const auto [placed, is_new] = kernels_.try_emplace(place.pc);
    if (is_new) {
      const Kernel* const kernel = folder_.code_of(capture_).kernel_at(place);
      const bool has_name = kernel != nullptr && !kernel->name.empty();
      placed->second = writer.add_kernel(
          has_name ? kernel->name : std::to_string(place.pc.code_object_id) + " / " + hexadecimal(place.pc.address));
    }
    return kernels_[entry] = placed->second;
  }

  Folder& folder_;
  std::size_t capture_;
  CaptureCode code_;
  std::uint64_t engine_ = 0;
  Generation generation_{};
  std::map<Pc, std::size_t> kernels_{{Pc{}, 0}};  ///< By entry, both as a trace has it and as it is placed.

 public:
  FolderWriter writer;
};

std::vector<Part> split_by_capture(Folder& folder, const Choice& choice) {
  std::vector<Part> parts;
  for (const ChosenTrace& chosen : choose_traces(folder, choice)) {
    if (parts.empty() || parts.back().capture != chosen.trace->capture) parts.push_back({chosen.trace->capture});
    parts.back().traces.push_back(chosen);
  }
  if (parts.size() == 1) return parts;
  // rocprofv3's names. Those of two processes, or of captures by another tool, can be the same.
  std::map<std::string, std::size_t> uses;
  for (Part& part : parts) {
    const Capture& capture = folder.layout().captures[part.capture];
    part.name = "ui_output_agent_" + std::to_string(capture.agent.value_or(0)) + "_dispatch_" +
                std::to_string(capture.dispatch_id.value_or(0));
    if (const std::size_t use = ++uses[part.name]; use > 1) part.name += '_' + std::to_string(use);
  }
  return parts;
}

/// Those of the file names, if they are all distinct and small; otherwise the traces are counted.
std::vector<std::uint64_t> engine_numbers(Part& part) {
  std::vector<std::uint64_t> numbers;
  for (const ChosenTrace& chosen : part.traces) numbers.push_back(chosen.trace->shader_engine.value_or(0));
  const std::set distinct(numbers.begin(), numbers.end());
  if (distinct.size() != numbers.size() || *distinct.rbegin() >= most_engines) {
    std::string note = "engine numbers repeat or are too high for the viewer, so they were changed:";
    for (std::size_t index = 0; index < numbers.size(); ++index) {
      numbers[index] = index;
      const std::string file = std::filesystem::path(part.traces[index].trace->path).filename();
      note += (index == 0 ? " " : ", ") + printable(file) + " is SE" + std::to_string(index);
    }
    part.notes.insert(note);
  }
  return numbers;
}

// Engines go in turn, so that the listing's order does not depend on threads.
void write_part(Folder& folder, const ExportRequest& request, const OutputFolder& output, Part& part,
                const std::vector<MissingTrace>& missing) {
  const std::string inside = part.name.empty() ? "" : part.name + '/';
  Destination destination{output.path_of(inside), request.path};
  CaptureExport work(folder, part.capture, destination);
  const std::vector<std::uint64_t> engines = engine_numbers(part);
  for (std::size_t index = 0; index < engines.size(); ++index) {
    part.checks.push_back(work.add(part.traces[index], engines[index]));
  }
  if (!part.name.empty() && std::ranges::none_of(part.checks, &TraceCheck::has_chosen_part)) {
    std::error_code error;
    std::filesystem::remove_all(destination.path, error);
    if (error) throw Failure(Failure::Kind::output, request.path + ": cannot write: " + error.message());
    return;
  }

  std::vector<TraceCheck> checks = part.checks;
  for (const MissingTrace& trace : missing) {
    if (trace.capture == part.capture) checks.push_back(trace.check);
  }
  work.writer.finish(checks);
  part.notes.merge(work.writer.notes);
  if (request.with_sources) {
    if (work.table.source_files().empty() && has_instructions(checks)) {
      folder.warnings().add(printable(folder.path()) + ": code without source lines; build it with -g for sources");
    }
    write_snapshots(destination, work.table, part.sources);
  }
  part.bytes = destination.bytes;
}

}  // namespace
}  // namespace viewer

ExportSummary write_viewer(Folder& folder, const ExportRequest& request) {
  if (request.path == "-") throw Failure(Failure::Kind::usage, "the viewer's format is a folder; give it a name");
  OutputFolder output(request.path, request.replace);
  const Choice& choice = request.choice;
  std::vector<viewer::Part> parts = viewer::split_by_capture(folder, choice);
  const std::vector<MissingTrace> missing = missing_traces(folder);
  for_each_in_parallel(parts.size(), folder.options().threads,
                       [&](std::size_t index) { viewer::write_part(folder, request, output, parts[index], missing); });

  std::vector<TraceCheck> checks;
  for (const viewer::Part& part : parts) checks.insert(checks.end(), part.checks.begin(), part.checks.end());
  ExportSummary summary = judge_export(folder, choice, checks);
  std::set<std::string> notes;
  SourceReader sources;
  for (viewer::Part& part : parts) {
    summary.bytes += part.bytes;
    notes.merge(part.notes);
    sources.merge(part.sources);
  }
  summary.notes.insert(summary.notes.end(), notes.begin(), notes.end());
  sources.add_notes(summary.notes);
  if (!has_instructions(checks)) summary.notes.push_back(explain_no_instructions(folder, checks));
  if (parts.size() > 1) {
    summary.notes.push_back(printable(request.path) + ": has a folder for each capture; open one in the viewer");
  }
  summary.bytes += output.commit();
  return summary;
}

}  // namespace wavescan::host
