#include "host/export/source_names.hpp"

#include <algorithm>
#include <climits>
#include <cstdlib>

namespace wavescan::host {

namespace fs = std::filesystem;

bool is_home(const fs::path& folder) {
  const char* const home = std::getenv("HOME");
  const fs::path above = folder.parent_path().filename();
  return above == "home" || above == "Users" || (home != nullptr && folder / "" == fs::path(home) / "");
}

void SourceNames::add(std::string_view path) {
  const auto [known, is_new] = files_.try_emplace(path);
  if (!is_new) return;
  // No real path is longer, and the work below grows with the square of the length.
  File& file = known->second = {path.size() < PATH_MAX ? fs::path(path).lexically_normal() : fs::path(path).filename()};
  const fs::path folder = file.path.parent_path();
  fs::path group;
  fs::path walked;
  for (const fs::path& part : folder) {
    walked /= part;
    if (is_home(walked) || (walked.is_absolute() && !group.has_relative_path())) group = walked;
  }
  if (group.empty() && path.size() < PATH_MAX) return;
  fs::path& root = roots_.try_emplace(group, folder).first->second;
  while (std::ranges::mismatch(root, folder).in1 != root.end()) root = root.parent_path();
  file.root = &root;
}

const std::string& SourceNames::name(std::string_view path) {
  add(path);
  File& file = files_[path];
  if (!file.name.empty()) return file.name;
  file.name = file.root != nullptr ? file.path.lexically_relative(*file.root).string() : std::string(path);
  while (const std::size_t earlier = uses_[file.name]++) file.name.insert(0, std::to_string(earlier + 1) + '/');
  return file.name.insert(0, root_);
}

std::string SourceNames::describe(const SourceLine& source) {
  return source.file.empty() ? "" : name(source.file) + ':' + std::to_string(source.line);
}

}  // namespace wavescan::host
