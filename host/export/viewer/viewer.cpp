// The folder that ROCprof Compute Viewer opens. docs/export.md describes it.
#include <filesystem>

#include "host/analysis/profile.hpp"
#include "host/export/export.hpp"
#include "host/export/viewer/capture_code.hpp"
#include "host/export/viewer/folder_writer.hpp"
#include "host/import/viewer_output.hpp"
#include "host/sys/failure.hpp"
#include "host/sys/output_folder.hpp"
#include "host/text/text.hpp"

namespace wavescan::host {
namespace viewer {
namespace {

/// The viewer tries every engine number up to the highest.
constexpr std::uint64_t most_engines = 1024;

/// A capture's selected traces, and the viewer folder that they become.
struct Part {
  std::size_t capture = 0;
  std::vector<SelectedTrace> traces;
  std::string name;  ///< Below the output; empty if it is the output.
  std::vector<TraceCheck> checks;
  std::uint64_t bytes = 0;
  std::optional<SourceReader> sources;
};

class CaptureExport final : TraceVisitor {
 public:
  CaptureExport(Folder& folder, std::size_t capture, Destination& destination)
      : folder_(folder),
        capture_(capture),
        code_(folder, capture, table),
        profile(folder),
        writer(destination, table) {}

  TraceCheck add(const SelectedTrace& selected, std::uint64_t engine) {
    engine_ = engine;
    Wanted wanted = all_records;
    wanted.events = false;
    wanted.markers = true;
    TraceCheck result = profile.add(selected, wanted, *this);
    write_words();
    return result;
  }

  CodeTable table;

 private:
  void on_time_range(Cycles first, Cycles last) override { range_ = {first, last}; }
  void on_header(const Header& header) override { writer.begin_engine(engine_, header.generation); }
  void on_wave(const Wave& wave, std::optional<Cycles> /*earliest_open*/) override {
    writer.add(wave, [&](const Wave& piece) { return code_.lines_of(piece); });
  }
  void on_occupancy(gsl::span<const Occupancy> records) override {
    for (const Occupancy& record : records) writer.add(record, kernel_number(record.entry));
  }
  void on_realtime(gsl::span<const RealtimePair> records) override { writer.add(records); }
  void on_other_simd(gsl::span<const OtherSimdInstruction> records) override { writer.add(records); }
  void on_perf_samples(gsl::span<const PerfSample> records) override { writer.add(records); }
  void on_realtime_frequency(std::uint64_t hertz) override { writer.set_realtime_frequency(hertz); }

  // The viewer takes every word for a plain marker.
  void on_marker_word(const MarkerWord& word) override {
    if (word.arrival < range_.first || word.arrival > range_.second) return;
    if (word.role == MarkerWord::Role::payload) {
      writer.notes.emplace("the payload of markers is left out, since the viewer would take it for more markers");
      return;
    }
    if (word.role == MarkerWord::Role::marker && marked_entries_.insert(word.wave.entry).second) {
      const CodeLocation location = folder_.resolve(capture_, word.wave.entry);
      table.markers.add(*word.wave.map, location.pc.code_object_id, kernel_name(location));
    }
    words_.push_back(word.plain);
    if (words_.size() == batch_size) write_words();
  }
  void write_words() {
    if (!words_.empty()) writer.add(words_);
    words_.clear();
  }

  std::string kernel_name(const CodeLocation& location) {
    const Kernel* const kernel = folder_.kernel_at(capture_, location);
    if (kernel != nullptr && !kernel->name().empty()) return kernel->name();
    return std::to_string(location.pc.code_object_id) + " / " + hexadecimal(location.pc.address);
  }

  std::size_t kernel_number(Pc entry) {
    if (const auto known = kernels_.find(entry); known != kernels_.end()) return known->second;
    const CodeLocation location = folder_.resolve(capture_, entry);
    const auto [resolved, is_new] = kernels_.try_emplace(location.pc);
    if (is_new) resolved->second = writer.add_kernel(kernel_name(location));
    return kernels_[entry] = resolved->second;
  }

  Folder& folder_;
  std::size_t capture_;
  CaptureCode code_;
  std::uint64_t engine_ = 0;
  std::pair<Cycles, Cycles> range_{{}, {std::numeric_limits<std::uint64_t>::max()}};
  std::vector<ShaderData> words_;
  std::set<Pc> marked_entries_;
  std::map<Pc, std::size_t> kernels_{{Pc{}, 0}};  ///< By entry, both as a trace has it and as it is resolved.

 public:
  FolderProfile profile;
  FolderWriter writer;
};

std::vector<Part> split_by_capture(Folder& folder, const Selector& selector, Diagnostics& found) {
  std::vector<Part> parts;
  for (const SelectedTrace& selected : select_traces(folder, selector, found)) {
    if (parts.empty() || parts.back().capture != selected.trace->capture) parts.push_back({selected.trace->capture});
    parts.back().traces.push_back(selected);
  }
  if (parts.size() == 1) return parts;
  // rocprofv3's names. Those of two processes, or of captures by another tool, can be the same.
  std::map<std::string, std::size_t> uses;
  for (Part& part : parts) {
    const Capture& capture = folder.manifest().captures[part.capture];
    part.name = "ui_output_agent_" + std::to_string(capture.agent.value_or(0)) + "_dispatch_" +
                std::to_string(capture.dispatch_id.value_or(0));
    if (const std::size_t use = ++uses[part.name]; use > 1) part.name += '_' + std::to_string(use);
  }
  return parts;
}

/// The engine numbers of the file names, if they are all distinct and small. Otherwise the traces are numbered from 0.
std::vector<std::uint64_t> engine_numbers(const Part& part, Diagnostics& found) {
  std::vector<std::uint64_t> numbers;
  for (const SelectedTrace& selected : part.traces) numbers.push_back(selected.trace->shader_engine.value_or(0));
  const std::set distinct(numbers.begin(), numbers.end());
  if (distinct.size() != numbers.size() || *distinct.rbegin() >= most_engines) {
    std::string note = "engine numbers repeat or are too high for the viewer, so they were changed:";
    for (std::size_t index = 0; index < numbers.size(); ++index) {
      numbers[index] = index;
      const std::string file = std::filesystem::path(part.traces[index].trace->name).filename();
      note += (index == 0 ? " " : ", ") + file + " is SE" + std::to_string(index);
    }
    found.add({.code = Code::output_remark, .detail = note});
  }
  return numbers;
}

// Engines go in turn, so that the listing's order does not depend on threads.
void write_part(Folder& folder, const ExportRequest& request, const OutputFolder& output, Part& part,
                const std::vector<Diagnostic>& doubts, Diagnostics& found) {
  const std::string inside = part.name.empty() ? "" : part.name + '/';
  Destination destination{output.path_of(inside), request.path};
  CaptureExport work(folder, part.capture, destination);
  const std::vector<std::uint64_t> engines = engine_numbers(part, found);
  for (std::size_t index = 0; index < engines.size(); ++index) {
    part.checks.push_back(work.add(part.traces[index], engines[index]));
  }
  const auto has_part = [](const TraceCheck& result) { return result.has_selected_part && result.generation; };
  if (!part.name.empty() && std::ranges::none_of(part.checks, has_part)) {
    std::error_code error;
    std::filesystem::remove_all(destination.path, error);
    if (error) throw Failure(Failure::Kind::output, request.path + ": cannot write: " + error.message());
    return;
  }

  std::vector<Diagnostic> diagnostics = doubts;
  for (const TraceCheck& result : part.checks)
    diagnostics.insert(diagnostics.end(), result.diagnostics.begin(), result.diagnostics.end());
  const bool is_empty =
      std::ranges::count(part.checks, Completeness::empty, &TraceCheck::completeness) == std::ssize(part.checks);
  for (const auto& [key, ran] : work.profile.instructions) work.table.totals[key.pc] += ran.totals;
  if (work.writer.has_counters()) work.writer.counter_names = counter_names_of(folder.manifest(), part.capture, found);
  work.writer.finish(part.checks,
                     is_empty ? Completeness::empty : verdict_to_export(folder, diagnostics).judgement.verdict);
  for (const std::string& note : work.writer.notes) found.add({.code = Code::output_remark, .detail = note});
  if (request.with_sources) {
    if (work.table.source_files().empty() && work.profile.total.hits != 0) {
      found.add({.code = Code::no_source_lines, .detail = "copying sources"});
    }
    part.sources.emplace(request.source_map).add_copies_of(folder.manifest(), part.capture, found);
    write_snapshots(destination, work.table, *part.sources);
  }
  part.bytes = destination.bytes;
}

}  // namespace
}  // namespace viewer

std::uint64_t write_viewer(Folder& folder, const ExportRequest& request, Diagnostics& found) {
  if (request.path == "-") throw Failure(Failure::Kind::usage, "the viewer's format is a folder; give it a name");
  OutputFolder output(request.path, request.replace);
  std::vector<viewer::Part> parts = viewer::split_by_capture(folder, request.selector, found);
  const std::vector<Diagnostic> doubts = found.list();
  for_each_in_parallel(parts.size(), folder.options().threads, [&](std::size_t index) {
    viewer::write_part(folder, request, output, parts[index], doubts, found);
  });

  std::vector<TraceCheck> checks;
  std::uint64_t bytes = 0;
  for (const viewer::Part& part : parts) {
    checks.insert(checks.end(), part.checks.begin(), part.checks.end());
    bytes += part.bytes;
    if (part.sources) part.sources->report(found);
  }
  conclude_decoding(folder, request.selector, checks, found);
  if (!has_instructions(checks)) found.add(explain_no_instructions(folder, checks));
  if (parts.size() > 1)
    found.add({Code::output_remark, request.path, {}, 0, "has a folder for each capture; open one in the viewer"});
  return bytes + output.commit();
}

}  // namespace wavescan::host
