#include "host/sys/input.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "host/sys/failure.hpp"

namespace wavescan::host {

Input::Input(Source source)
    : source_(std::move(source)),
      held_open_(source_->hold_open()),
      buffer_(source_->in_memory() ? 0 : std::min(source_->size().value_or(chunk_size), chunk_size)) {}

Input::Chunk Input::read() {
  if (std::exchange(repeat_chunk_, false)) return chunk_;
  if (mark_) source_->keep(chunk_.bytes);
  // Memory comes whole, since the end of a chunk slows a scan.
  const Bytes bytes = source_->view_at(offset_, std::numeric_limits<std::size_t>::max(), buffer_.bytes());
  offset_ += bytes.size();
  chunk_ = {bytes, bytes.size() < chunk_size || offset_ == source_->size()};
  if (on_progress) on_progress(offset_);
  return chunk_;
}

std::vector<std::byte> Input::read_all(std::size_t limit) {
  std::vector<std::byte> all;
  if (source_->size() <= limit) all.reserve(source_->size().value_or(0));
  for_each_chunk([&](Bytes bytes, bool /*last*/) {
    if (source_->size().value_or(all.size() + bytes.size()) > limit) {
      throw Failure(Failure::Kind::input, located(name(), {limit}, "the file is larger than the limit for its kind"));
    }
    all.insert(all.end(), bytes.data(), bytes.data() + bytes.size());
  });
  return all;
}

void Input::rewind() {
  const std::uint64_t mark = *std::exchange(mark_, std::nullopt);
  repeat_chunk_ = mark == offset_ - chunk_.bytes.size();
  if (!repeat_chunk_) offset_ = mark;
}

}  // namespace wavescan::host
