#include <algorithm>
#include <cstring>
#include <functional>

#include "ffi/c/rocprof/chunks/chunked_stream.hpp"

namespace wavescan::host {
namespace {

/// A cut is measured before any of it is written. Its long pieces lie in the chunk, and are left there meanwhile.
class Pieces final : public CutSink {
 public:
  Pieces(Memory& memory, Bytes chunk) : chunk_(chunk), copied_(memory), pieces_(memory) {}

  Result<> write(std::size_t /*range*/, Bytes piece) override {
    size_ += piece.size();
    if (std::less_equal{}(chunk_.data(), piece.data()) && std::less{}(piece.data(), chunk_.data() + chunk_.size())) {
      return pieces_.push({true, static_cast<std::size_t>(piece.data() - chunk_.data()), piece.size()});
    }
    TRY(pieces_.push({false, copied_.size(), piece.size()}));
    return copied_.append(piece);
  }

  [[nodiscard]] std::size_t size() const { return size_; }

  void copy_to(MutableBytes out) const {
    for (const Piece& piece : pieces_.span()) {
      const Bytes from = (piece.in_chunk ? chunk_ : copied_.span()).subspan(piece.at, piece.size);
      if (!from.empty()) std::memmove(out.first(piece.size).data(), from.data(), piece.size);
      out = out.subspan(piece.size);
    }
  }

 private:
  struct Piece {
    bool in_chunk = false;
    std::size_t at = 0;
    std::size_t size = 0;
  };

  Bytes chunk_;
  Buffer<std::byte> copied_;
  Buffer<Piece> pieces_;
  std::size_t size_ = 0;
};

}  // namespace

Result<std::size_t> ChunkedStream::cut(std::uint64_t index, Bytes data, ByteOffset begin, ByteOffset end,
                                       MutableBytes out) const {
  if (begin >= end) return fail(Cause::empty_range, begin);
  if (end.value > data.size()) return fail(Cause::range_past_end, {data.size()});
  const std::shared_ptr<const Snapshot> before = index == 0 ? Snapshot::initial() : TRY(snapshots_.find(index));

  Memory memory(options_.allocator, default_memory_budget);
  Scanner scanner(memory, scan_options());
  Bytes tokens = TRY(before->restore(scanner, data));
  const ByteOffset first = scanner.position().byte();
  const auto in_stream = [&](ByteOffset at) { return ByteOffset{saturating_add(before->start().value, at.value)}; };
  ByteRange range{begin.value == 0 ? first : std::max(in_stream(begin), first), in_stream(end)};
  if (*range.end <= first) {
    // The range lies within a restart's header, which is never selected. A cut of padding has no tokens either.
    static constexpr std::array<std::byte, 16> padding{};
    tokens = padding;
    range = {first, std::nullopt};
  }

  Cutter cutter(memory, options_.trace, options_.backend);
  TRY(cutter.resume(scanner));
  TRY(cutter.add(range));
  Pieces pieces(memory, data);
  TRY(cutter.feed(tokens, true, pieces));
  if (pieces.size() <= out.size()) pieces.copy_to(out);
  return pieces.size();
}

}  // namespace wavescan::host
