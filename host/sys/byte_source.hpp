// Where bytes come from. Nothing is mapped, so a file that shrinks gives an error and not a signal.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/base/bytes.hpp"
#include "core/base/function_ref.hpp"

namespace wavescan::host {

/// A file, memory or a pipe. Any number of threads may read one at once.
class ByteSource {
 public:
  explicit ByteSource(std::string name) : name_(std::move(name)) {}
  ByteSource(const ByteSource&) = delete;
  ByteSource& operator=(const ByteSource&) = delete;
  virtual ~ByteSource() = default;

  [[nodiscard]] const std::string& name() const { return name_; }
  /// None for a stream. A file that grows is read no further than the size that it had at first.
  [[nodiscard]] virtual std::optional<std::uint64_t> size() const = 0;
  /// Fills `into`, unless the source ends first. A stream can be read once, in order, apart from its first
  /// `head_size` bytes and what it was told to `keep`.
  [[nodiscard]] virtual Bytes read_at(std::uint64_t offset, MutableBytes into) const = 0;
  /// All of it, if it can be read without a copy.
  [[nodiscard]] virtual std::optional<Bytes> in_memory() const { return std::nullopt; }
  /// As `read_at`, but a source that is `in_memory` gives up to `most` of its own bytes, and needs no room in `into`.
  [[nodiscard]] Bytes view_at(std::uint64_t offset, std::size_t most, MutableBytes into) const;

  /// Makes a stream keep, in a temporary file, the bytes that it delivered `latest` and all that follow them.
  virtual void keep(Bytes /*latest*/) const {}
  /// A folder has more files than a process may have open, so a file stays open only while such a token lives.
  [[nodiscard]] virtual std::shared_ptr<const void> hold_open() const { return nullptr; }

  static constexpr std::size_t head_size = 4096;
  /// The first bytes, which tell a file's format.
  [[nodiscard]] std::vector<std::byte> head(std::size_t most = head_size) const;

 private:
  std::string name_;
};

using Source = std::shared_ptr<const ByteSource>;

/// Opens a file or a pipe now, and keeps it open. "-" is the standard input.
[[nodiscard]] Source open_source(const std::string& path);
/// A regular file of this size, which is opened whenever it is read.
[[nodiscard]] Source file_source(std::string path, std::uint64_t size);
/// The bytes must outlive the source.
[[nodiscard]] Source memory_source(std::string name, Bytes bytes);
/// A temporary file with what `next` returns until that is empty.
[[nodiscard]] Source spooled_source(std::string name, FunctionRef<Bytes()> next);

}  // namespace wavescan::host
