#include "host/import/source_text.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/stat.h>

#include <algorithm>
#include <climits>
#include <filesystem>

#include "core/base/function_ref.hpp"
#include "host/import/viewer_output.hpp"
#include "host/sys/descriptor.hpp"
#include "host/sys/failure.hpp"

namespace wavescan::host {
namespace {

constexpr std::size_t largest_source = std::size_t{1} << 24U;
constexpr std::size_t most_source_bytes = std::size_t{1} << 28U;
constexpr std::size_t most_sources = 4096;

constexpr std::string_view source_endings =
    " .c .cc .cpp .cxx .c++ .h .hh .hpp .hxx .h++ .inc .inl .ipp .tcc .tpp .hip .cu .cuh .cl .s .asm .ll .mlir .ttir"
    " .ttgir .amdgcn .py .rs .jl .mojo .zig .f .f90 .f95 .f03 .f08 .glsl .hlsl .comp .slang ";

/// An export gets passed on, so a code object must not be able to put a key or a password file into it.
bool has_source_name(const std::filesystem::path& path) {
  std::string ending = path.extension();
  if (ending.empty()) return path.native().contains("/include/c++/");
  for (char& letter : ending) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return !ending.contains(' ') && source_endings.contains(' ' + ending + ' ');
}

using Text = std::expected<std::string, std::string>;

Text read_text(std::uint64_t size, std::size_t& bytes_read, FunctionRef<std::size_t(MutableBytes)> read) {
  if (size > largest_source) return std::unexpected("it is larger than 16 MiB");
  std::string text(size, '\0');
  bytes_read += text.size();
  try {
    text.resize(read(gsl::as_writable_bytes(gsl::span(text))));
  } catch (const Failure&) {
    return std::unexpected("it cannot be read");
  }
  if (text.contains('\0')) return std::unexpected("it is not text");
  return text;
}

/// A copy has its own name, which need not be that of source code.
Text read_copy(const ByteSource& copy, std::size_t& bytes_read) {
  return read_text(*copy.size(), bytes_read, [&](MutableBytes into) { return copy.read_at(0, into).size(); });
}

Text read_source_file(std::string_view path, std::size_t& bytes_read) {
  const auto system_error = [] { return std::unexpected(std::generic_category().message(errno)); };
  if (path.size() >= PATH_MAX || path.contains('\0')) return std::unexpected("no file has such a name");
  std::error_code error;
  const std::filesystem::path target = std::filesystem::canonical(path, error);
  if (error) return std::unexpected(error.message());
  if (!has_source_name(target)) return std::unexpected("its name is not that of source code");
  // Merely opening a device can act on it. The flags are for one that takes the file's place after this look.
  if (!std::filesystem::is_regular_file(target, error)) return std::unexpected("it is not a regular file");
  const Descriptor file(::open(target.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY));
  struct stat status{};
  if (!file.is_open() || fstat(file.number(), &status) != 0) return system_error();
  if (!S_ISREG(status.st_mode)) return std::unexpected("it is not a regular file");
  return read_text(static_cast<std::uint64_t>(status.st_size), bytes_read,
                   [&](MutableBytes into) { return file.read(into, path); });
}

}  // namespace

SourceReader::SourceReader(std::vector<PathMapping> mappings) : mappings_(std::move(mappings)) {
  for (PathMapping& mapping : mappings_) {
    mapping.from = (std::filesystem::path(mapping.from) / "").lexically_normal();
    if (mapping.from == ".") mapping.from.clear();
  }
  std::ranges::stable_sort(mappings_, std::greater(), [](const PathMapping& mapping) { return mapping.from.size(); });
}

void SourceReader::add_copies_of(const Manifest& manifest, std::size_t capture, Diagnostics& found) {
  copies_.merge(source_copies_of(manifest, capture, found));
}

std::vector<SourceReader::Place> SourceReader::places_of(std::string_view path) const {
  if (path.size() >= PATH_MAX) return {{std::string(path)}};
  const std::string normal = std::filesystem::path(path).lexically_normal();
  std::vector<Place> places;
  for (const auto& [from, to] : mappings_) {
    if (from.empty() ? !normal.starts_with('/') : normal.starts_with(from)) {
      places.push_back({std::filesystem::path(to) / normal.substr(from.size())});
    } else if (normal + '/' == from) {
      places.push_back({to});
    }
  }
  if (const auto copy = copies_.find(normal); copy != copies_.end() && has_source_name(normal)) {
    places.push_back({copy->second->name(), copy->second});
  }
  places.push_back({std::string(path)});
  return places;
}

std::expected<std::string, std::string> SourceReader::read(std::string_view path) {
  const auto refuse = [&](const std::string& file, const std::string& why) {
    refusals_.push_back({.code = Code::source_not_copied, .file = file, .detail = why});
    return std::unexpected(why);
  };
  if (++files_ > most_sources || bytes_ >= most_source_bytes) {
    return refuse(std::string(path), "the limit of 4,096 files or 256 MiB is reached");
  }
  const std::vector<Place> places = places_of(path);
  for (const Place& place : places) {
    std::error_code error;
    if (!place.copy && std::filesystem::status(place.path, error).type() == std::filesystem::file_type::not_found)
      continue;
    Text text = place.copy ? read_copy(*place.copy, bytes_) : read_source_file(place.path, bytes_);
    if (!text) return refuse(place.path, text.error());
    copied_.insert(place.path);
    return text;
  }
  refusals_.push_back({.code = Code::source_missing,
                       .file = std::string(path),
                       .detail = places.size() > 1 ? "; nor is it at " + places[0].path : ""});
  return std::unexpected("the file was not found");
}

void SourceReader::report(Diagnostics& found) const {
  found.add(refusals_);
  if (copied_.empty()) return;
  found.add({Code::sources_copied, "", {}, copied_.size(), fmt::to_string(fmt::join(copied_, ", "))});
}

}  // namespace wavescan::host
