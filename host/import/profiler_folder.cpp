#include "host/import/profiler_folder.hpp"

#include <filesystem>

#include "host/import/formats.hpp"

namespace wavescan::host {
namespace {

/// More than any GPU has. Names that claim more are no profiler's.
constexpr std::size_t most_engines = 64;

std::string name_of(const std::string& path) { return std::filesystem::path(path).filename(); }

void sort_traces(std::vector<NamedTrace>& traces) {
  std::ranges::sort(traces, {}, [](const NamedTrace& trace) {
    return std::tuple(trace.parts.capture(), trace.parts.shader_engine, std::string_view(trace.file.name));
  });
}

class FolderReader {
 public:
  FolderReader(const FoundFolder& found, Manifest& manifest)
      : found_(found), manifest_(manifest), folder_{found.path, found.relative} {}

  ProfilerFolder read_all() {
    for (const FoundFile& file : found_.files) {
      if (!is_trace_name(file.name)) add_side_file(file);
    }
    for (const FoundFile& file : found_.files) {
      if (!is_trace_name(file.name)) continue;
      manifest_.paths.push_back(file.source->name());
      add_trace(file);
    }
    for (auto& [prefix, process] : folder_.processes) read_results(process);
    take_notes();
    compare_with_lists();
    add_engines_that_other_captures_have();
    return std::move(folder_);
  }

  ProfilerFolder read_one(const Source& source) {
    const FoundFile trace{name_of(source->name()), source};
    const TraceName own = read_trace_name(trace.name);
    for (const FoundFile& file : found_.files) {
      const TraceName other = read_trace_name(file.name);
      if (other.shader_engine && other.is_rocprofv3 == own.is_rocprofv3 && other.stem == own.stem) {
        manifest_.paths.push_back(file.source->name());
      }
      if (own.is_rocprofv3 && !is_trace_name(file.name)) add_side_file(file);
    }
    add_trace(trace);
    read_results(process(folder_.traces[0].prefix));
    take_notes();
    return std::move(folder_);
  }

 private:
  Process& process(const std::string& prefix) {
    return folder_.processes.try_emplace(prefix, Process{folder_.relative, prefix}).first->second;
  }

  void ignore(const FoundFile& file, std::string why) {
    if (!manifest_.is_folder) return;
    manifest_.diagnostics.push_back(
        {.code = Code::file_ignored, .file = file.source->name(), .detail = std::move(why)});
  }

  void add_side_file(const FoundFile& file) {
    using enum SideFileName::Kind;
    const SideFileName name = read_side_file_name(file.name);
    switch (name.kind) {
      case registered:
        if (name.format->is_packed) ignore(file, "it is an archive; give its own path to read it");
        if (name.format->lists_traces) process(name.prefix);
        if (name.format->describe != nullptr) descriptions_[name.format][name.prefix] = file.source;
        break;
      case code: process(name.prefix).code.push_back({name.id, file.source, {}, name.target}); break;
      case loose_code: folder_.loose_code.push_back({name.id, file.source, {}, {}, name.likely_id}); break;
      case kernel_trace:
      case samples:
      case other: return;
    }
    manifest_.paths.push_back(file.source->name());
  }

  void add_trace(const FoundFile& file) { add_trace(file.name, {file.source->name(), file.source}); }

  void add_trace(std::string_view name, TraceFile file) {
    const TraceName parts = read_trace_name(name);
    // A trace without a rocprofv3 name belongs to the folder's process, if there is exactly one.
    if (!loose_prefix_) loose_prefix_ = folder_.processes.size() == 1 ? folder_.processes.begin()->first : "";
    const std::string& prefix = process(parts.is_rocprofv3 ? parts.stem : *loose_prefix_).prefix;
    file.shader_engine = parts.shader_engine;
    folder_.traces.push_back({parts, std::move(file), prefix});
    traces_of_[prefix].insert(listed_name(name));
  }

  /// The first file that can be read describes the process. Later ones may still name its GPUs.
  void read_results(Process& process) {
    const std::set<std::string>& traces = traces_of_[process.prefix];
    for (const auto& [format, files] : descriptions_) {
      // Traces without a prefix get the only such file.
      const bool takes_any = process.prefix.empty() && files.size() == 1 && !format->lists_traces;
      const auto file = takes_any ? files.begin() : files.find(process.prefix);
      if (file == files.end() || !process.results.agents.empty() || (traces.empty() && !format->lists_traces)) continue;
      try {
        Results results = choose_process(format->describe(file->second, traces), process, *file->second);
        if (process.results == Results{}) {
          process.results = std::move(results);
        } else {
          process.results.agents = std::move(results.agents);
        }
        report_unread_log(*format, *file->second, found_, manifest_.diagnostics);
      } catch (const Failure& failure) {
        manifest_.diagnostics.push_back(Diagnostic::of(Code::side_file_unreadable, file->second->name(), failure));
      }
    }
  }

  /// Of the processes in one file, the one that lists this one's traces. What any of them lists is remembered.
  Results choose_process(std::vector<Results> all, const Process& process, const ByteSource& file) {
    Results* chosen = nullptr;
    for (Results& results : all) {
      for (const std::string& name : results.trace_names) {
        listed_in_[name] = lists_[process.prefix] = name_of(file.name());
        if (chosen == nullptr && traces_of_[process.prefix].contains(name)) chosen = &results;
      }
    }
    return std::move(chosen != nullptr ? *chosen : all.front());
  }

  void take_notes() {
    for (NamedTrace& trace : folder_.traces) {
      if (auto noted = process(trace.prefix).results.notes.extract(listed_name(name_of(trace.file.name))))
        trace.file.notes = std::move(noted.mapped());
    }
  }

  /// What a results file does not list is left from another run, and what it lists and is not there is missing.
  void compare_with_lists() {
    std::map<std::string, std::string> not_seen = listed_in_;
    std::set<std::string> with_listed_trace;
    for (NamedTrace& trace : folder_.traces) {
      const auto listed = not_seen.extract(listed_name(name_of(trace.file.name)));
      if (!listed) continue;
      const Results& results = process(trace.prefix).results;
      trace.file.listed_in = listed.mapped();
      if (results.short_traces.contains(listed.key())) trace.file.suspicion = {Code::cut_incomplete, trace.file.name};
      trace.file.is_whole_cut = !results.cut_files.empty() && !trace.file.suspicion;
      with_listed_trace.insert(trace.prefix);
    }
    std::erase_if(folder_.traces, [&](const NamedTrace& trace) {
      // An unlisted trace is left from another run, unless no listed trace is there at all.
      const bool is_stale =
          trace.file.listed_in.empty() && with_listed_trace.contains(trace.prefix) && lists_.contains(trace.prefix);
      if (is_stale) {
        manifest_.diagnostics.push_back(
            {.code = Code::trace_unlisted, .file = trace.file.name, .detail = lists_[trace.prefix]});
      }
      return is_stale;
    });
    for (const auto& [name, list] : not_seen) add_trace(name, {.name = found_.path + name, .listed_in = list});
  }

  /// rocprofv3 traces the same engines throughout a run, which stands in for a list.
  void add_engines_that_other_captures_have() {
    using Engines = std::set<std::uint64_t>;
    using Gpu = std::pair<std::string, std::optional<std::uint64_t>>;
    std::map<Gpu, std::map<std::optional<std::uint64_t>, Engines>> runs;
    for (const auto& [parts, file, prefix] : folder_.traces) {
      if (!parts.is_rocprofv3 || lists_.contains(prefix)) continue;
      runs[{prefix, parts.agent}][parts.dispatch_id].insert(*parts.shader_engine);
    }
    for (const auto& [gpu, captures] : runs) {
      Engines all;
      for (const auto& [dispatch_id, engines] : captures) all.insert(engines.begin(), engines.end());
      if (all.size() > most_engines) continue;
      for (const auto& [dispatch_id, engines] : captures) {
        for (const std::uint64_t engine : all) {
          const std::string name = trace_file_name({true, gpu.first, dispatch_id, gpu.second, engine});
          if (!engines.contains(engine)) add_trace(name, {found_.path + name});
        }
      }
    }
    sort_traces(folder_.traces);
  }

  const FoundFolder& found_;
  Manifest& manifest_;
  ProfilerFolder folder_;
  std::optional<std::string> loose_prefix_;
  // These three are by prefix.
  std::map<const Format*, std::map<std::string, Source>> descriptions_;  ///< In the order of the registry.
  std::map<std::string, std::string> lists_;                ///< The name of the results file, if it lists traces.
  std::map<std::string, std::set<std::string>> traces_of_;  ///< Their listed names.
  std::map<std::string, std::string> listed_in_;            ///< By the name of a trace.
};

}  // namespace

ProfilerFolder read_profiler_folder(const FoundFolder& found, Manifest& manifest) {
  return FolderReader(found, manifest).read_all();
}

ProfilerFolder read_trace_in_folder(const Source& trace, const FoundFolder& found, Manifest& manifest) {
  return FolderReader(found, manifest).read_one(trace);
}

void add_to_manifest(ProfilerFolder folder, Manifest& manifest) {
  std::map<std::string, std::size_t> positions;
  const TraceName* previous = nullptr;
  for (NamedTrace& trace : folder.traces) {
    const auto [process, is_new] = positions.emplace(trace.prefix, manifest.processes.size());
    if (is_new) {
      manifest.processes.push_back(std::move(folder.processes[trace.prefix]));
      manifest.processes.back().loose_code = manifest.loose_code.size();
    }
    const TraceName& parts = trace.parts;
    if (previous == nullptr || previous->capture() != parts.capture() || !previous->shader_engine) {
      manifest.captures.push_back(
          {process->second, parts.agent, parts.dispatch_id, parts.stem, manifest.traces.size()});
    }
    trace.file.capture = manifest.captures.size() - 1;
    manifest.traces.push_back(std::move(trace.file));
    manifest.captures.back().end_trace = manifest.traces.size();
    previous = &parts;
  }
  if (!positions.empty()) manifest.loose_code.push_back(std::move(folder.loose_code));
}

}  // namespace wavescan::host
