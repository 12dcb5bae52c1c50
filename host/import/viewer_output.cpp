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
constexpr std::string_view index_name = "filenames.json";
constexpr std::string_view snapshots_name = "snapshots.json";
constexpr std::string_view copy_prefix = "source_";

/// rocprofv3 writes the folder beside the traces or, if those lie in a folder named after the host, beside that. Null
/// if neither has the file.
Source find_viewer_file(const Manifest& manifest, std::size_t index, std::string_view name) {
  const Capture& capture = manifest.captures[index];
  if (!capture.agent || !capture.dispatch_id) return nullptr;
  const std::string below =
      fmt::format("ui_output_agent_{}_dispatch_{}/{}", *capture.agent, *capture.dispatch_id, name);
  const std::filesystem::path own = std::filesystem::path(manifest.traces_of(index)[0].name).parent_path();
  for (const std::filesystem::path& path : {own / below, own / ".." / below}) {
    const auto packed = manifest.packed_viewer_files.find(path.lexically_normal());
    if (packed != manifest.packed_viewer_files.end()) return packed->second;
    std::error_code error;
    // A copy goes into the export as it is, and a link could lead to any file.
    if (name.starts_with(copy_prefix) && is_symlink(path, error)) continue;
    const std::uintmax_t size = file_size(path, error);  // It fails for all but a regular file.
    if (!error) return file_source(path, size);
  }
  return nullptr;
}

template <class Parsed>
Parsed read_viewer_file(const Source& file, Parsed (*parse)(Bytes, std::string_view), Diagnostics& found) {
  if (!file) return {};
  try {
    return parse(Input(file).read_all(largest_viewer_index), file->name());
  } catch (const Failure& failure) {
    found.add(Diagnostic::of(Code::side_file_unreadable, file->name(), failure));
    return {};
  }
}

/// simdjson bounds the depth.
void add_snapshots(simdjson::dom::element node, const std::string& path, std::map<std::string, std::string>& copies) {
  std::string_view copy;
  simdjson::dom::object children;
  if (node.get(copy) == simdjson::SUCCESS) {
    if (!copy.starts_with(copy_prefix) || copy.contains('/') || copy.contains('\0')) return;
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

bool is_used_viewer_file(std::string_view name) {
  return name == index_name || name == snapshots_name || name.starts_with(copy_prefix);
}

std::vector<std::string> counter_names_of(const Manifest& manifest, std::size_t capture, Diagnostics& found) {
  return read_viewer_file(find_viewer_file(manifest, capture, index_name), parse_counter_names, found);
}

std::map<std::string, Source> source_copies_of(const Manifest& manifest, std::size_t capture, Diagnostics& found) {
  std::map<std::string, Source> copies;
  const Source snapshots = find_viewer_file(manifest, capture, snapshots_name);
  for (const auto& [original, name] : read_viewer_file(snapshots, parse_snapshots, found)) {
    if (Source copy = find_viewer_file(manifest, capture, name)) copies.emplace(original, std::move(copy));
  }
  return copies;
}

}  // namespace wavescan::host
