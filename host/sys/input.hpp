// One pass over a ByteSource, in chunks.
#pragma once

#include <functional>

#include "core/base/units.hpp"
#include "host/sys/byte_source.hpp"
#include "host/sys/read_buffer.hpp"

namespace wavescan::host {

class Input {
 public:
  /// Small enough to stay in the second-level cache between the operating system's copy and our scan.
  static constexpr std::size_t chunk_size = std::size_t{1} << 19U;
  /// The usual limit of `read_all`.
  static constexpr std::size_t largest_whole_file = std::size_t{1} << 30U;

  struct Chunk {
    Bytes bytes;  ///< Valid until the next read.
    bool last = false;
  };

  explicit Input(Source source);

  [[nodiscard]] const ByteSource& source() const { return *source_; }
  [[nodiscard]] const Source& shared_source() const { return source_; }
  [[nodiscard]] const std::string& name() const { return source_->name(); }

  [[nodiscard]] Chunk read();

  /// Calls `consume(bytes, last)` with each chunk that is left.
  template <class Consume>
  void for_each_chunk(const Consume& consume) {
    for (Chunk chunk; !chunk.last;) {
      chunk = read();
      consume(chunk.bytes, chunk.last);
    }
  }

  /// All that is left, for files that are small by nature. More than `limit` bytes is an error.
  [[nodiscard]] std::vector<std::byte> read_all(std::size_t limit = largest_whole_file);

  /// Remembers the start of the chunk read last.
  void mark() { mark_ = offset_ - chunk_.bytes.size(); }
  /// Goes back to the mark, once.
  void rewind();

  /// Called after each read, with the offset reached.
  std::function<void(std::uint64_t)> on_progress;

 private:
  Source source_;
  std::shared_ptr<const void> held_open_;
  ReadBuffer buffer_;
  Chunk chunk_;
  std::uint64_t offset_ = 0;  ///< Of the end of `chunk_`.
  std::optional<std::uint64_t> mark_;
  bool repeat_chunk_ = false;
};

}  // namespace wavescan::host
