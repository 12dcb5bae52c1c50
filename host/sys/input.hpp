// A file or a pipe, read in chunks. Nothing is mapped, so a file that shrinks gives an error and not a signal.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/base/units.hpp"
#include "host/sys/descriptor.hpp"
#include "host/sys/read_buffer.hpp"

namespace wavescan::host {

class Input {
 public:
  /// Small enough to stay in the second-level cache between the kernel's copy and our scan.
  static constexpr std::size_t chunk_size = std::size_t{1} << 19U;

  struct Chunk {
    Bytes bytes;  ///< Valid until the next read.
    bool last = false;
  };

  /// "-" is the standard input.
  explicit Input(std::string path);

  [[nodiscard]] const std::string& name() const { return name_; }
  /// Of a regular file, when it was opened. One that grows is read no further than this.
  [[nodiscard]] std::optional<std::uint64_t> size() const { return size_; }

  [[nodiscard]] Chunk read();

  /// Of a file with a `size`: fills as much of `into` as lies within that. Any number of threads may do this at once.
  [[nodiscard]] Bytes read_at(std::uint64_t offset, MutableBytes into) const;

  /// Calls `consume(bytes, last)` with each chunk that is left.
  template <class Consume>
  void for_each_chunk(const Consume& consume) {
    for (Chunk chunk; !chunk.last;) {
      chunk = read();
      consume(chunk.bytes, chunk.last);
    }
  }

  /// All that is left, for files that are small by nature. More than `limit` bytes is an error.
  [[nodiscard]] std::vector<std::byte> read_all(std::size_t limit);

  /// Remembers the start of the chunk read last. From there on, what a pipe delivers is kept in a temporary file.
  void mark();
  /// Goes back to the mark, once.
  void rewind();

  /// Called after each read, with the offset reached.
  std::function<void(std::uint64_t)> on_progress;

 private:
  [[nodiscard]] std::size_t fill();

  std::string name_;
  Descriptor file_;
  std::optional<std::uint64_t> size_;
  ReadBuffer buffer_;
  Chunk chunk_;
  std::uint64_t offset_ = 0;  ///< Of the end of `chunk_`.
  std::optional<std::uint64_t> mark_;
  bool repeat_chunk_ = false;
  Descriptor spool_;
};

}  // namespace wavescan::host
