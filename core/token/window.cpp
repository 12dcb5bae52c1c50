#include "core/token/window.hpp"

#include <algorithm>

namespace wavescan {

Result<> ChunkJoiner::feed(Bytes chunk, bool last, Consumer consume) {
  if (failure_) return std::unexpected(*failure_);
  const Result<> result = join(chunk, last, consume);
  if (!result) {
    failure_ = result.error();
  } else if (last) {
    failure_ = Error{Cause::already_finished, size_};
  }
  return result;
}

Result<> ChunkJoiner::join(Bytes chunk, bool last, Consumer consume) {
  if (chunk.size() > max_stream_size.value - size_.value) return fail(Cause::stream_too_long, size_);
  const ByteOffset chunk_start = size_;
  size_.value += chunk.size();

  // Lengthen what is held, twice as much each time, until the consumer has got past it and into the chunk.
  ByteOffset needed{chunk_start.value - held_.size()};
  for (std::size_t taken = 0; needed < chunk_start;) {
    const std::size_t step = std::min(chunk.size() - taken, std::max(held_.size(), least_step));
    TRY(at_offset(held_.append(chunk.subspan(taken, step)), needed));
    taken += step;
    const Window window{held(), needed, last && taken == chunk.size()};
    needed = TRY(consume(window));
    held_.erase(0, needed.value - window.start.value);
    if (taken == chunk.size()) return {};
  }

  needed = TRY(consume(Window{chunk.subspan(needed.value - chunk_start.value), needed, last}));
  return at_offset(held_.assign(chunk.subspan(needed.value - chunk_start.value)), needed);
}

Result<> ChunkJoiner::resume(ByteOffset size, Bytes held) {
  Expects(held.size() <= size.value && size <= max_stream_size);
  TRY(held_.assign(held));
  size_ = size;
  failure_.reset();
  return {};
}

Result<> ChunkJoiner::assign(const ChunkJoiner& other) {
  TRY(held_.assign(other.held()));
  size_ = other.size_;
  failure_ = other.failure_;
  return {};
}

}  // namespace wavescan
