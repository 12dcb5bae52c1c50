#include <filesystem>
#include <set>

#include "host/export/export.hpp"
#include "host/export/perfetto/engine_writer.hpp"
#include "host/export/perfetto/size_limit.hpp"
#include "host/import/viewer_output.hpp"
#include "host/sys/failure.hpp"
#include "host/text/text.hpp"

namespace wavescan::host {
namespace perfetto {
namespace {

constexpr Nanoseconds gap_between_captures = 1000;

/// The first few, one to a line.
std::string join_findings(const std::vector<std::string>& lines) {
  constexpr std::size_t most_lines = 50;
  std::string text;
  for (const std::string& line : gsl::span(lines).first(std::min(lines.size(), most_lines))) {
    text.append(text.empty() ? "" : "\n").append(line);
  }
  if (lines.size() > most_lines) text += "\nand " + std::to_string(lines.size() - most_lines) + " more";
  return text;
}

class FileWriter {
 public:
  FileWriter(Folder& folder, const ExportRequest& request, Output& output, Diagnostics& found)
      : folder_(folder), request_(request), found_(found), packets_(output) {}

  void run(const std::vector<SelectedTrace>& traces) {
    for (auto from = traces.begin(); from != traces.end();) {
      const auto is_of_another = [&](const SelectedTrace& part) { return part.trace->capture != from->trace->capture; };
      const auto to = std::find_if(from, traces.end(), is_of_another);
      write_capture({from, to});
      from = to;
    }
    conclude_decoding(folder_, request_.selector, checks_, found_);
    if (packets_.moved_events != 0) {
      found_.add({.code = Code::output_remark,
                  .detail = "to keep the slices of a track from overlapping, " +
                            counted(packets_.moved_events, "event is", "events are") + " drawn late"});
    }
    if (with_instructions() && !has_instructions(checks_)) found_.add(explain_no_instructions(folder_, checks_));
    const ExportedVerdict found = verdict_to_export(folder_, found_.list());
    Track& track = root_.child(0, [] { return "Capture"; });
    const Extent shown = extent_.is_empty() ? Extent{0, 0} : extent_;
    const Name verdict = packets_.name(found.judgement.is_complete ? "whole" : "not whole");
    packets_.begin(track.id, shown.first, verdict, {{"findings", packets_.text(join_findings(found.messages))}});
    packets_.end(track.id, shown.last);
  }

 private:
  [[nodiscard]] bool with_instructions() const { return has_instruction_slices(request_.selector); }

  Track& engine_track(const TraceFile& trace) {
    const Capture& capture = folder_.capture_of(trace);
    const auto gpu = gpus_.emplace(std::pair(capture.process, capture.agent), gpus_.size() + 1).first;
    Track& group = root_.child(gpu->second, [&] {
      // The process's folder is left out, since rocprofv3 names it after the host.
      const std::string process = printable(folder_.manifest().processes[capture.process].prefix);
      std::string label = capture.agent ? "GPU " + std::to_string(*capture.agent) : "GPU";
      if (!process.empty()) label += " of " + process;
      const std::size_t use = ++label_uses_[label];
      return use == 1 ? label : label + " (" + std::to_string(use) + ')';
    });
    const std::uint64_t engine = trace.shader_engine.value_or(0);
    // Two files can name one engine, as se1.att and se01.att do.
    auto rank = static_cast<std::uint32_t>(std::min<std::uint64_t>(engine, 0xFFFF)) * 0x4000U;
    while (!ranks_in_capture_.insert(rank).second) ++rank;
    return group.child(rank, [&] { return trace.shader_engine ? "SE " + std::to_string(engine) : "SE ?"; });
  }

  void write_capture(const std::vector<SelectedTrace>& traces) {
    const CaptureClocks clocks = align_clocks(folder_, traces, request_.as_cycles, next_start_);
    ranks_in_capture_.clear();
    std::vector<Track*> tracks;
    Extent extent;
    std::optional<std::vector<std::string>> names;
    const auto counter_names = [&]() -> const std::vector<std::string>& {
      if (!names) names = counter_names_of(folder_.manifest(), traces[0].trace->capture, found_);
      return *names;
    };
    for (const SelectedTrace& selected : traces) {
      const EngineJob job{selected, clocks.engines[tracks.size()], source_names_, with_instructions(), counter_names};
      tracks.push_back(&engine_track(*selected.trace));
      WrittenEngine written = write_engine(folder_, job, packets_, *tracks.back());
      extent.add(written.extent);
      checks_.push_back(std::move(written.check));
    }
    if (extent.is_empty()) {
      extent = {next_start_, next_start_};
    } else {
      note_guesses(clocks);
    }
    const gsl::span<const TraceCheck> checks = gsl::span(checks_).last(traces.size());
    for (std::size_t index = 0; index < traces.size(); ++index) {
      write_verdict(*tracks[index], checks[index], extent, clocks.engines[index], clocks.is_real_time);
    }
    extent_.add(extent);
    next_start_ = extent.last + gap_between_captures;
  }

  void note_guesses(const CaptureClocks& clocks) {
    const auto assume = [&](const char* what) { found_.add({.code = Code::clock_assumed, .detail = what}); };
    if (!clocks.is_aligned) assume("shader engines without realtime pairs may not line up exactly");
    if (clocks.is_real_time && !clocks.has_rate) {
      assume("no trace states the rate of the real-time clock, so times assume the usual 100 MHz");
    } else if (!clocks.is_real_time && !request_.as_cycles) {
      assume("where the real time is not known, a nanosecond stands for a shader cycle");
    }
    if (!extent_.is_empty()) assume("captures are drawn one after another; the gaps between them are not real");
  }

  void write_verdict(Track& engine, const TraceCheck& result, Extent extent, const EngineClock& clock,
                     bool is_real_time) {
    const TrackId track = engine.child(0, [] { return "Verdict"; }).id;
    const Name verdict = packets_.name(name(result.completeness));
    packets_.begin(track, extent.first, verdict,
                   {{"file", packets_.text(printable(std::filesystem::path(result.trace->name).filename().native()))},
                    {"clock", packets_.text(is_real_time ? "real time" : "1 ns = 1 cycle")},
                    {"findings", packets_.text(join_findings(messages_to_export(result.diagnostics)))}});
    for (const auto& [incidents, label] : {std::pair(&result.verdict.packet_losses, "packets lost"),
                                           std::pair(&result.verdict.unknown_tokens, "unknown token")}) {
      for (const StreamPlace& place : incidents->places()) {
        const Nanoseconds time = clock.at(place.time);
        if (time < extent.first || time > extent.last) continue;
        packets_.instant(track, time, packets_.name(label), {{"cycle", place.time.value}});
      }
    }
    packets_.end(track, extent.last);
  }

  Folder& folder_;
  const ExportRequest& request_;
  Diagnostics& found_;
  PacketWriter packets_;
  Track root_{packets_, 0};
  std::map<std::pair<std::size_t, std::optional<std::uint64_t>>, std::uint32_t> gpus_;  ///< Their ranks.
  std::set<std::uint32_t> ranks_in_capture_;
  std::vector<TraceCheck> checks_;
  Extent extent_;
  Nanoseconds next_start_ = 0;
  std::map<std::string, std::size_t> label_uses_;
  SourceNames source_names_;
};

}  // namespace
}  // namespace perfetto

std::uint64_t write_perfetto(Folder& folder, const ExportRequest& request, Diagnostics& found) {
  Output output(request.path, request.replace);
  if (output.is_terminal()) {
    throw Failure(Failure::Kind::usage, "a Perfetto trace is binary; write it to a file or a pipe");
  }
  const std::vector<SelectedTrace> traces = select_traces(folder, request.selector, found);
  perfetto::require_loadable(folder, request, traces);
  perfetto::FileWriter(folder, request, output, found).run(traces);
  output.commit();
  if (output.size() > perfetto::comfortable_file) {
    found.add({.code = Code::output_remark,
               .detail = "a file of this size may be too much for a browser; select a dispatch or a range"});
  }
  return output.size();
}

}  // namespace wavescan::host
