#include "host/import/profiler_folder.hpp"

#include <filesystem>

#include "host/import/agent_files.hpp"
#include "host/import/rocpd/rocpd.hpp"
#include "host/sys/input.hpp"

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
      case results:
        process(name.prefix);
        results_files_[name.prefix] = file.source;
        break;
      case agents: agent_files_[name.prefix] = file.source; break;
      case database: databases_[name.prefix] = file.source; break;
      case code: process(name.prefix).code.push_back({name.id, file.source, {}, name.target}); break;
      case loose_code: folder_.loose_code.push_back({name.id, file.source, {}, {}, name.likely_id}); break;
      case archive: ignore(file, "an archive is read only if it is given by its own name"); break;
      case rgp: break;
      case kernel_trace:
      case samples:
      case other: return;
    }
    manifest_.paths.push_back(file.source->name());
  }

  void add_trace(const FoundFile& file) { add_trace(file.name, {file.source->name(), file.source}); }

  void add_trace(std::string_view name, TraceFile file) {
    const TraceName parts = read_trace_name(name);
    // Traces of other names can only be the one process's.
    if (!loose_prefix_) loose_prefix_ = folder_.processes.size() == 1 ? folder_.processes.begin()->first : "";
    const std::string& prefix = process(parts.is_rocprofv3 ? parts.stem : *loose_prefix_).prefix;
    file.shader_engine = parts.shader_engine;
    folder_.traces.push_back({parts, std::move(file), prefix});
    trace_of_process_[prefix] = name;
  }

  /// The file of that process or, for traces without a prefix, the only such file.
  static Source file_of(const std::map<std::string, Source>& files, const Process& process) {
    const auto found = process.prefix.empty() && files.size() == 1 ? files.begin() : files.find(process.prefix);
    return found != files.end() ? found->second : nullptr;
  }

  void read_results(Process& process) {
    const auto read = [&](const Source& source, const auto& parse) {
      try {
        if (source) parse(source);
      } catch (const Failure& failure) {
        manifest_.diagnostics.push_back(Diagnostic::of(Code::side_file_unreadable, source->name(), failure));
      }
    };
    const auto own = results_files_.find(process.prefix);
    read(own != results_files_.end() ? own->second : nullptr, [&](const Source& source) {
      std::vector<Results> all = parse_results(Input(source).read_all(largest_results_file), source->name());
      for (const Results& results : all) {
        for (const std::string& name : results.trace_names) listed_in_[name] = name_of(source->name());
        if (!results.trace_names.empty()) lists_[process.prefix] = name_of(source->name());
      }
      const auto ran_it = std::ranges::find_if(all, [&](const Results& results) {
        return std::ranges::count(results.trace_names, trace_of_process_[process.prefix]) != 0;
      });
      process.results = std::move(ran_it != all.end() ? *ran_it : all.front());
    });
    if (process.results == Results{}) {
      read(file_of(databases_, process), [&](const Source& source) { read_database(source, process); });
    }
    if (!process.results.agents.empty()) return;
    read(file_of(agent_files_, process), [&](const Source& source) { process.results.agents = read_agents(source); });
  }

  void read_database(const Source& database, Process& process) {
    std::multimap<std::uint64_t, TraceFile*> by_id;
    std::set<std::uint64_t> ids;
    for (NamedTrace& trace : folder_.traces) {
      if (trace.prefix != process.prefix || !trace.parts.dispatch_id) continue;
      ids.insert(by_id.emplace(*trace.parts.dispatch_id, &trace.file)->first);
    }
    if (!trace_of_process_.contains(process.prefix)) return;
    RocpdRun run = read_rocpd(database, ids);
    process.results = std::move(run.results);
    // A trace's name has the id of its first dispatch.
    for (const auto& [id, trace] : by_id) {
      if (run.dispatches.contains(id)) trace->notes = {std::make_shared<const DispatchNote>(run.dispatches[id])};
    }
    report_unread_log(*database, found_, manifest_.diagnostics);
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
      // If none of the listed traces is there, the others are all that can be shown.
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
  // These five are by prefix.
  std::map<std::string, Source> results_files_;
  std::map<std::string, Source> agent_files_;
  std::map<std::string, Source> databases_;
  std::map<std::string, std::string> lists_;             ///< The name of the results file, if it lists traces.
  std::map<std::string, std::string> trace_of_process_;  ///< Tells which process of a results file is meant.
  std::map<std::string, std::string> listed_in_;         ///< By the name of a trace.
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
