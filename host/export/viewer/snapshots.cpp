// snapshots.json, and copies of the source files that it names.
#include <algorithm>
#include <map>

#include "core/base/text.hpp"
#include "host/export/viewer/folder_writer.hpp"

namespace wavescan::host::viewer {
namespace {

constexpr std::size_t longest_copy_name = 200;

std::string copy_name(std::size_t number, std::string_view path) {
  std::string name = std::filesystem::path(path).filename().string().substr(0, longest_copy_name);
  for (char& letter : name) {
    const bool is_plain = (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
                          (letter >= '0' && letter <= '9') || std::string_view(".+-").contains(letter);
    if (!is_plain) letter = '_';
  }
  return "source_" + std::to_string(number) + '_' + name;
}

using PathParts = std::vector<std::string_view>;

/// The viewer joins the parts and compares the result with the listing's text. So extra slashes are kept, at the front
/// of the next part.
PathParts parts_of(std::string_view path) {
  PathParts parts;
  if (take_prefix(path, "/")) parts.emplace_back("/");
  while (!path.empty()) {
    parts.push_back(first_of(path, path.find('/', path.find_first_not_of('/'))));
    path = after(path, parts.back().size() + 1);
  }
  return parts;
}

void write_tree(Destination& folder, const std::map<PathParts, std::string>& copies) {
  JsonFile file(folder, "snapshots.json");
  file.open('{');
  PathParts open;
  for (const auto& [parts, name] : copies) {
    const auto shared = std::mismatch(open.begin(), open.end(), parts.begin(), parts.end() - 1).first - open.begin();
    for (; std::ssize(open) > shared; open.pop_back()) file.close('}');
    while (open.size() + 1 < parts.size()) {
      open.push_back(parts[open.size()]);
      file.key(open.back()).open('{');
    }
    file.key(parts.back()).text(name);
  }
  for (; !open.empty(); open.pop_back()) file.close('}');
  file.finish();
}

}  // namespace

void write_snapshots(Destination& folder, CodeTable& code, SourceReader& reader) {
  std::map<PathParts, std::string> copies;
  for (const std::string_view path : code.source_files()) {
    const std::expected<std::string, std::string> text = reader.read(path);
    if (!text) continue;
    const std::string name = copy_name(copies.size(), path);
    Descriptor copy = folder.create(name);
    folder.write(copy, *text);
    folder.close(std::move(copy));
    copies.emplace(parts_of(code.source_names.name(path)), name);
  }
  write_tree(folder, copies);
}

}  // namespace wavescan::host::viewer
