// Chunks split at any byte, made into contiguous windows.
#pragma once

#include <optional>

#include "core/base/buffer.hpp"
#include "core/base/bytes.hpp"
#include "core/base/function_ref.hpp"

namespace wavescan {

/// A contiguous part of a stream.
struct Window {
  Bytes bytes;
  ByteOffset start;
  bool last = false;  ///< Nothing follows it.

  [[nodiscard]] ByteOffset end() const { return {start.value + bytes.size()}; }
  /// The index of a nibble of the stream among this window's. It does not lie before the window.
  [[nodiscard]] std::size_t index_of(NibbleOffset at) const { return at.value - first_nibble(start).value; }
};

/// Hands a consumer the stream in windows, each of which starts at the first byte that the consumer still needed.
/// Only what is left over at the end of a chunk is copied, with a little of the next.
class ChunkJoiner {
 public:
  /// Goes as far as it can, and returns the first byte that it will need again.
  using Consumer = FunctionRef<Result<ByteOffset>(const Window&)>;

  explicit ChunkJoiner(Memory& memory) : held_(memory) {}

  /// Keeps no pointer into `chunk`. After an error every later call returns the same one.
  [[nodiscard]] Result<> feed(Bytes chunk, bool last, Consumer consume);

  /// The bytes fed so far.
  [[nodiscard]] ByteOffset size() const { return size_; }
  /// From `position` to the end of those.
  [[nodiscard]] std::uint64_t bits_after(NibbleOffset position) const {
    return 4 * (first_nibble(size_).value - position.value);
  }
  /// The end of the stream so far that has not been consumed.
  [[nodiscard]] Bytes held() const { return held_.span(); }

  [[nodiscard]] Result<> assign(const ChunkJoiner& other);
  /// Stands where a joiner with this `size()` and `held()` stood.
  [[nodiscard]] Result<> resume(ByteOffset size, Bytes held);

  /// The most that a joiner draws from an arena, if its consumer leaves at most `left_over` bytes of any window.
  [[nodiscard]] static constexpr std::size_t arena_size(std::size_t left_over) {
    return Buffer<std::byte>::arena_to_append(left_over + std::max(left_over, least_step));
  }

 private:
  static constexpr std::size_t least_step = 32;

  [[nodiscard]] Result<> join(Bytes chunk, bool last, Consumer consume);

  Buffer<std::byte> held_;
  ByteOffset size_;
  std::optional<Error> failure_;
};

}  // namespace wavescan
