#include "host/import/viewer_output.hpp"

#include <fmt/format.h>

#include <climits>
#include <filesystem>

#include "host/import/profiler_json.hpp"
#include "host/sys/input.hpp"

namespace wavescan::host {
namespace {

constexpr std::size_t largest_viewer_index = std::size_t{1} << 28U;
constexpr std::size_t most_snapshots = std::size_t{1} << 14U;

/// rocprofv3 writes the folder beside the traces or, if those lie in a folder named after the host, beside that. Empty
/// if there is none.
std::filesystem::path viewer_folder_of(const Manifest& manifest, std::size_t index) {
  const Capture& capture = manifest.captures[index];
  if (!capture.agent || !capture.dispatch_id) return {};
  const std::string name = fmt::format("ui_output_agent_{}_dispatch_{}", *capture.agent, *capture.dispatch_id);
  const std::filesystem::path own = std::filesystem::path(manifest.traces_of(index)[0].name).parent_path();
  std::error_code error;
  for (const std::filesystem::path& folder : {own / name, own / ".." / name}) {
    if (is_directory(folder, error)) return folder;
  }
  return {};
}

template <class Parsed>
Parsed read_viewer_file(const std::filesystem::path& folder, const char* name, Parsed (*parse)(Bytes, std::string_view),
                        Diagnostics& found) {
  const std::string path = folder / name;
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);  // It fails for all but a regular file.
  if (folder.empty() || error) return {};
  try {
    return parse(Input(file_source(path, size)).read_all(largest_viewer_index), path);
  } catch (const Failure& failure) {
    found.add(Diagnostic::of(Code::side_file_unreadable, path, failure));
    return {};
  }
}

/// simdjson bounds the depth.
void add_snapshots(simdjson::dom::element node, const std::string& path, std::map<std::string, std::string>& copies) {
  std::string_view copy;
  simdjson::dom::object children;
  if (node.get(copy) == simdjson::SUCCESS) {
    if (!copy.starts_with("source_") || copy.contains('/') || copy.contains('\0')) return;
    copies.emplace(std::filesystem::path(path).lexically_normal(), copy);
  } else if (node.get(children) == simdjson::SUCCESS) {
    for (const auto [key, child] : children) {
      if (path.size() + key.size() >= PATH_MAX || copies.size() == most_snapshots) continue;
      add_snapshots(child, fmt::format("{}{}{}", path, path.empty() || path.ends_with('/') ? "" : "/", key), copies);
    }
  }
}

}  // namespace

std::vector<std::string> parse_counter_names(Bytes json, std::string_view name) {
  const ProfilerJson file(json, name, ProfilerJson::Root::any);
  std::vector<std::string> names;
  for_each_at(file.root(), "/counter_names", [&](simdjson::dom::element item) {
    std::string_view text;
    if (item.get(text) != simdjson::SUCCESS || text.empty()) file.refuse("counter_names must hold only names");
    names.emplace_back(text);
  });
  return names;
}

std::map<std::string, std::string> parse_snapshots(Bytes json, std::string_view name) {
  std::map<std::string, std::string> copies;
  add_snapshots(ProfilerJson(json, name, ProfilerJson::Root::any).root(), "", copies);
  return copies;
}

std::vector<std::string> counter_names_of(const Manifest& manifest, std::size_t capture, Diagnostics& found) {
  return read_viewer_file(viewer_folder_of(manifest, capture), "filenames.json", parse_counter_names, found);
}

std::map<std::string, std::string> source_copies_of(const Manifest& manifest, std::size_t capture, Diagnostics& found) {
  const std::filesystem::path folder = viewer_folder_of(manifest, capture);
  std::map<std::string, std::string> copies = read_viewer_file(folder, "snapshots.json", parse_snapshots, found);
  for (auto& [original, copy] : copies) copy = folder / copy;
  return copies;
}

}  // namespace wavescan::host
