#include "host/export/viewer/snapshots.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <climits>
#include <expected>
#include <filesystem>
#include <map>

#include "core/base/text.hpp"
#include "host/capture/layout.hpp"
#include "host/failure.hpp"
#include "host/text.hpp"

namespace wavescan::host::viewer {
namespace {

constexpr std::size_t largest_snapshot = std::size_t{1} << 24U;
constexpr std::size_t most_snapshot_bytes = std::size_t{1} << 28U;
constexpr std::size_t most_snapshots = 4096;
constexpr std::size_t longest_copy_name = 200;
constexpr std::size_t refusals_shown = 5;

constexpr std::string_view source_endings =
    " .c .cc .cpp .cxx .c++ .h .hh .hpp .hxx .h++ .inc .inl .ipp .tcc .tpp .hip .cu .cuh .cl .s .asm .ll .mlir .ttir"
    " .ttgir .amdgcn .py .rs .jl .mojo .zig .f .f90 .f95 .f03 .f08 .glsl .hlsl .comp .slang ";

/// A viewer folder gets passed on, so a code object must not be able to put a key or a password file into it.
bool has_source_name(const std::filesystem::path& path) {
  std::string ending = path.extension();
  if (ending.empty()) return path.native().contains("/include/c++/");
  for (char& letter : ending) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return !ending.contains(' ') && source_endings.contains(' ' + ending + ' ');
}

/// The file's text, or why it is not to be copied. Either way, what was read is added to `bytes_read`.
std::expected<std::string, std::string> read_source(std::string_view path, std::size_t& bytes_read) {
  if (path.size() >= PATH_MAX || path.contains('\0')) return std::unexpected("no file has such a name");
  std::error_code error;
  const std::filesystem::path target = std::filesystem::canonical(path, error);
  if (error) return std::unexpected(error.message());
  if (!has_source_name(target)) return std::unexpected("its name is not that of source code");
  // Merely opening a device can act on it. The flags are for one that takes the file's place after this look.
  if (!std::filesystem::is_regular_file(target, error)) return std::unexpected("it is not a regular file");
  const Descriptor file(::open(target.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY));
  struct stat status{};
  if (!file.is_open() || fstat(file.number(), &status) != 0) {
    return std::unexpected(std::generic_category().message(errno));
  }
  if (!S_ISREG(status.st_mode)) return std::unexpected("it is not a regular file");
  if (std::cmp_greater(status.st_size, largest_snapshot)) return std::unexpected("it is larger than 16 MiB");

  std::string text(static_cast<std::size_t>(status.st_size), '\0');
  bytes_read += text.size();
  try {
    text.resize(file.read(gsl::as_writable_bytes(gsl::span(text)), path));
  } catch (const Failure&) {
    return std::unexpected("it cannot be read");
  }
  if (text.contains('\0')) return std::unexpected("it is not text");
  return text;
}

std::string copy_name(std::size_t number, std::string_view path) {
  std::string name(first_of(base_name(path), longest_copy_name));
  for (char& letter : name) {
    const bool is_plain = (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
                          (letter >= '0' && letter <= '9') || std::string_view(".+-").contains(letter);
    if (!is_plain) letter = '_';
  }
  return "source_" + std::to_string(number) + '_' + name;
}

using PathParts = std::vector<std::string_view>;

/// The viewer joins these and compares the result with the listing's text, so spare slashes stay, before a part.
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
  file.close('}').finish();
}

}  // namespace

void write_snapshots(Destination& folder, const std::set<std::string_view>& paths, Warnings& warnings) {
  std::map<PathParts, std::string> copies;
  std::size_t bytes = 0;
  std::size_t looked_at = 0;
  std::size_t refused = 0;
  for (const std::string_view path : paths) {
    std::expected<std::string, std::string> text = std::unexpected("the limit of 4,096 files or 256 MiB is reached");
    if (++looked_at <= most_snapshots && bytes < most_snapshot_bytes) text = read_source(path, bytes);
    if (!text) {
      if (++refused <= refusals_shown) warnings.add(printable(path) + ": source not copied: " + text.error());
      continue;
    }
    const std::string name = copy_name(copies.size(), path);
    Descriptor copy = folder.create(name);
    folder.write(copy, *text);
    folder.close(std::move(copy));
    copies.emplace(parts_of(path), name);
  }
  if (refused > refusals_shown) {
    warnings.add(printable(folder.final_path) + ": lacks " + counted(refused, "source file") + " in all");
  }
  write_tree(folder, copies);
}

}  // namespace wavescan::host::viewer
