#include "ffi/c/rocprof/chunks/snapshot.hpp"

namespace wavescan::host {

bool is_restart(Bytes chunk, const Header& stream_header) {
  return chunk.size() >= header_size && load<std::uint64_t>(chunk, 0) == stream_header.word;
}

std::shared_ptr<const Snapshot> Snapshot::initial() {
  // Never destroyed, since profilers call from destructors that run at exit, and so it needs no owner.
  static const Snapshot* const only = new Snapshot;
  return {std::shared_ptr<void>(), only};
}

Snapshot::Snapshot(const Scanner& scanner, const Header& stream_header)
    : stream_header_(stream_header),
      progress_(scanner.progress),
      latched_(scanner.state.latched),
      start_(scanner.joiner.size()),
      unfinished_token_(scanner.joiner.held().begin(), scanner.joiner.held().end()) {}

Result<std::shared_ptr<const Snapshot>> Snapshot::take(const Scanner& scanner, const Snapshot& before,
                                                       const Header& stream_header, Allocator allocator) {
  auto next = std::make_shared<Snapshot>(scanner, stream_header);
  const CodeObjectMap& loaded = scanner.state.code_objects;
  if (loaded.is_blank()) return next;
  if (before.code_objects_ && before.code_objects_->map.revision() == loaded.revision()) {
    next->code_objects_ = before.code_objects_;
  } else {
    auto copy = std::make_shared<CodeObjects>(allocator);
    TRY(copy->map.assign(loaded));
    next->own_size_ = copy->memory.used();
    next->code_objects_ = std::move(copy);
  }
  return next;
}

Result<Bytes> Snapshot::restore(Scanner& scanner, Bytes chunk) const {
  if (!progress_.has_header) return chunk;
  scanner.progress = progress_;
  scanner.progress.last_unknown.reset();  // It belongs to the cuts of the chunk before.
  scanner.state.latched = latched_;
  if (code_objects_) TRY(scanner.state.code_objects.assign(code_objects_->map));

  const bool restarts = is_restart(chunk, stream_header_);
  // On gfx9 the profiler leaves out the bytes that would finish the last token of the chunk before.
  const bool continues = !restarts && (!stream_header_.is_prefix() || chunk.empty());
  if (continues) {
    TRY(scanner.joiner.resume(start_, unfinished_token_));
    return chunk;
  }
  const std::size_t skipped = restarts ? header_size : 0;
  if (skipped > max_stream_size.value - start_.value) return fail(Cause::stream_too_long, start_);
  TRY(scanner.joiner.resume({start_.value + skipped}, {}));
  Cursor& cursor = scanner.progress.reader.cursor;
  cursor = {first_nibble(scanner.joiner.size()), cursor.elapsed};
  return chunk.subspan(skipped);
}

}  // namespace wavescan::host
