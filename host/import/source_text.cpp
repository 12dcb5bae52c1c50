#include "host/import/source_text.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/stat.h>

#include <climits>
#include <filesystem>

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

std::expected<std::string, std::string> read_source_text(std::string_view path, std::size_t& bytes_read) {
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
  if (std::cmp_greater(status.st_size, largest_source)) return std::unexpected("it is larger than 16 MiB");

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

}  // namespace

std::expected<std::string, std::string> SourceReader::read(std::string_view path) {
  std::expected<std::string, std::string> text = std::unexpected("the limit of 4,096 files or 256 MiB is reached");
  if (copied_.size() + refusals_.size() < most_sources && bytes_ < most_source_bytes) {
    text = read_source_text(path, bytes_);
  }
  if (text) copied_.emplace(path);
  if (!text) refusals_.push_back({.code = Code::source_not_copied, .file = std::string(path), .detail = text.error()});
  return text;
}

void SourceReader::report(Diagnostics& found) const {
  found.add(refusals_);
  if (copied_.empty()) return;
  found.add({Code::sources_copied, "", {}, copied_.size(), fmt::to_string(fmt::join(copied_, ", "))});
}

}  // namespace wavescan::host
