#include "host/import/layout.hpp"

#include <dirent.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <map>
#include <memory>
#include <tuple>

#include "host/import/file_names.hpp"
#include "host/sys/failure.hpp"
#include "host/text/text.hpp"

namespace wavescan::host {
namespace {

/// The files of one folder.
class Gatherer {
 public:
  Gatherer(Layout& layout, std::string relative) : layout_(layout), relative_(std::move(relative)) {}

  void add_trace(const std::string& path, std::uint64_t size) {
    traces_.push_back({read_trace_name(base_name(path)), path, size});
  }

  void add_other(const std::string& path) {
    using enum SideFileName::Kind;
    const SideFileName name = read_side_file_name(base_name(path));
    switch (name.kind) {
      case results: process(name.prefix).results_path = path; break;
      case agents: agent_files_.emplace(name.prefix, path); break;
      case code: process(name.prefix).code.push_back({name.id, path, {}, name.target}); break;
      case loose_code: loose_code_.push_back({name.id, path}); break;
      case other: break;
    }
  }

  void finish() {
    std::ranges::sort(traces_, [](const Found& a, const Found& b) {
      return std::tuple(a.name.capture(), a.name.shader_engine, std::string_view(a.path)) <
             std::tuple(b.name.capture(), b.name.shader_engine, std::string_view(b.path));
    });
    // Traces of other names can only be the one process's.
    const std::string loose_prefix = processes_.size() == 1 ? processes_.begin()->first : "";
    const TraceName* previous = nullptr;
    for (const auto& [name, path, size] : traces_) {
      if (previous == nullptr || previous->capture() != name.capture() || !previous->shader_engine) {
        const std::string& prefix = name.is_rocprofv3 ? name.stem : loose_prefix;
        process(prefix);
        layout_.captures.push_back(
            {processes_[prefix], name.agent, name.dispatch_id, name.stem, layout_.traces.size()});
      }
      layout_.traces.push_back({path, name.shader_engine, size, layout_.captures.size() - 1});
      layout_.captures.back().end_trace = layout_.traces.size();
      previous = &name;
    }
    for (const auto& [prefix, index] : processes_) {
      layout_.processes[index].loose_code = layout_.loose_code.size();
      const auto agents = prefix.empty() && agent_files_.size() == 1 ? agent_files_.begin() : agent_files_.find(prefix);
      if (agents != agent_files_.end()) layout_.processes[index].agents_path = agents->second;
    }
    layout_.loose_code.push_back(std::move(loose_code_));
  }

 private:
  struct Found {
    TraceName name;
    std::string path;
    std::uint64_t size = 0;
  };

  Process& process(std::string_view prefix) {
    const auto [place, is_new] = processes_.try_emplace(std::string(prefix), layout_.processes.size());
    if (is_new) layout_.processes.push_back({relative_, place->first});
    return layout_.processes[place->second];
  }

  Layout& layout_;
  std::string relative_;
  std::map<std::string, std::size_t> processes_;
  std::map<std::string, std::string> agent_files_;  ///< By prefix.
  std::vector<CodeFile> loose_code_;
  std::vector<Found> traces_;
};

/// Sorted. None, with errno set, if the folder cannot be read.
std::optional<std::vector<std::string>> names_in(const std::string& folder) {
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(folder.empty() ? "." : folder.c_str()), closedir);
  if (!listing) return std::nullopt;
  std::vector<std::string> names;
  while (const dirent* const entry = readdir(listing.get())) {
    // Hidden names include our own unfinished output, and the resource forks that macOS puts in archives.
    if (entry->d_name[0] != '.') names.emplace_back(entry->d_name);
  }
  std::ranges::sort(names);
  return names;
}

/// Zero if there is nothing, or a link to nothing.
struct stat status_of(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 ? status : decltype(status){};
}

class Search {
 public:
  Search(Layout& layout, std::string root, Warnings& warnings)
      : layout_(layout), root_(std::move(root)), warnings_(warnings) {}

  // The depth is bounded by the longest path that the system takes.
  void visit(const std::string& relative) {
    const std::string folder = root_ + relative;
    const std::optional<std::vector<std::string>> names = names_in(folder);
    if (!names && relative.empty()) throw_errno(Failure::Kind::input, folder, "cannot open");
    if (!names) return warnings_.add(printable(folder) + ": cannot be read, and is left out");
    Gatherer gatherer(layout_, relative);
    std::vector<std::string> folders;
    for (const std::string& name : *names) {
      const std::string path = folder + name;
      const struct stat status = status_of(path);
      struct stat own{};
      if (S_ISDIR(status.st_mode)) {
        // A link to a folder is not followed: it could lead in a circle, or out of the capture.
        if (name.starts_with("ui_output_agent_")) {
          has_viewer_output = true;
        } else if (lstat(path.c_str(), &own) == 0 && S_ISDIR(own.st_mode)) {
          folders.push_back(relative + name + '/');
        }
      } else if (!name.ends_with(".att")) {
        if (S_ISREG(status.st_mode)) gatherer.add_other(path);
      } else if (S_ISREG(status.st_mode) || status.st_mode == 0) {
        gatherer.add_trace(path, static_cast<std::uint64_t>(status.st_size));  // A broken link is a trace that is lost.
      } else {
        warnings_.add(printable(path) + ": is not a regular file, and is left out");
      }
    }
    gatherer.finish();
    for (const std::string& below : folders) visit(below);
  }

  bool has_viewer_output = false;

 private:
  Layout& layout_;
  std::string root_;
  Warnings& warnings_;
};

}  // namespace

Layout discover(const std::string& path, Warnings& warnings) {
  const struct stat status = status_of(path == "-" ? "" : path);
  Layout layout{.is_folder = S_ISDIR(status.st_mode)};
  if (layout.is_folder) {
    Search search(layout, path.ends_with('/') ? path : path + '/', warnings);
    search.visit("");
    if (!layout.traces.empty()) return layout;
    throw Failure(Failure::Kind::input,
                  printable(path) + ": no .att file in this folder or below it; " +
                      (search.has_viewer_output ? "it has only the decoded ui_output, and the raw traces are needed"
                                                : "give the folder that rocprofv3 --att wrote"));
  }

  layout.is_stream = path == "-" || (status.st_mode != 0 && !S_ISREG(status.st_mode));
  Gatherer gatherer(layout, "");
  gatherer.add_trace(path, static_cast<std::uint64_t>(status.st_size));
  if (read_trace_name(base_name(path)).is_rocprofv3) {
    const std::string folder = folder_part(path);
    for (const std::string& name : names_in(folder).value_or(std::vector<std::string>{})) {
      if (!name.ends_with(".att") && S_ISREG(status_of(folder + name).st_mode)) gatherer.add_other(folder + name);
    }
  }
  gatherer.finish();
  return layout;
}

std::vector<std::string> sibling_traces(const std::string& path) {
  const TraceName own = read_trace_name(base_name(path));
  std::vector<std::string> paths;
  if (!own.shader_engine) return paths;
  for (const std::string& name : names_in(folder_part(path)).value_or(std::vector<std::string>{})) {
    const TraceName other = read_trace_name(name);
    if (other.shader_engine && other.is_rocprofv3 == own.is_rocprofv3 && other.stem == own.stem) {
      paths.push_back(folder_part(path) + name);
    }
  }
  return paths;
}

}  // namespace wavescan::host
