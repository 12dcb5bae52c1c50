// Cuts ranges of a stream out as traces of their own, any number in one pass.
#pragma once

#include <optional>

#include "core/scan/scanner.hpp"
#include "core/token/writer.hpp"

namespace wavescan {

/// Selects the complete tokens that start in these bytes, so adjacent ranges share no token and lose none.
struct ByteRange {
  ByteOffset begin;
  std::optional<ByteOffset> end;  ///< Excluded. None stands for the end of the stream.
  constexpr bool operator==(const ByteRange&) const = default;
};

/// Receives each cut in pieces, in order; those of overlapping ranges interleave. It also hears the scan's records.
class CutSink : public ScanListener {
 public:
  /// `range` counts the calls of Cutter::add from 0.
  [[nodiscard]] virtual Result<> write(std::size_t range, Bytes piece) = 0;
  /// The first pieces of a cut, before its tokens, come here.
  [[nodiscard]] virtual Result<> write_context(std::size_t range, Bytes piece) { return write(range, piece); }
  [[nodiscard]] virtual Result<> close(std::size_t /*range*/) { return {}; }

 protected:
  ~CutSink() = default;
};

/// A cut is its context (see write_context), then the selected tokens. One that ends before the stream does gets 16
/// zero bytes, since some of AMD's decoders skip the last few. One that ends with the stream gets none, so that the
/// next chunk of a capture can be appended to it; for the same reason it keeps an incomplete last token from gfx10 on.
class Cutter {
 public:
  Cutter(Memory& memory, const TraceOptions& options, ScanBackend backend = best_backend());

  /// Carries on from where a scan with ScanTimes::clock_only stands, not from the start of the stream.
  [[nodiscard]] Result<> resume(const Scanner& scanner) { return scanner_.assign(scanner); }

  /// Ranges may overlap and come in any order. They can be added between chunks too, until `done`.
  [[nodiscard]] Result<> add(const ByteRange& range);

  /// With the last chunk, a range that reaches past the end is an error.
  [[nodiscard]] Result<> feed(Bytes chunk, bool last, CutSink& sink);

  /// Before any range is known: takes a chunk, but reads no token from `until` on, so that a range can still begin
  /// there. The rest is held, so `until` should be near the chunk's end, as a Locator's position is.
  [[nodiscard]] Result<> follow(Bytes chunk, NibbleOffset until);

  /// Every cut is complete, and the rest of the stream is not needed.
  [[nodiscard]] bool done() const { return !cuts_.empty() && boundaries_.empty(); }

  /// The most that a cutter of this many ranges draws from an arena, besides what its scanner draws.
  [[nodiscard]] static constexpr std::size_t arena_size(std::size_t ranges) {
    return Buffer<Cut>::arena_to_push(ranges) + OrderedMap<Boundary, Nothing>::arena_to_insert(2 * ranges) +
           OrderedMap<std::size_t, Nothing>::arena_to_insert(ranges) + TokenWriter::arena_size();
  }

 private:
  struct Boundary {
    NibbleOffset at;
    bool is_end = false;
    std::size_t range = 0;
    constexpr auto operator<=>(const Boundary&) const = default;
  };
  struct Cut {
    ByteRange range;
    NibbleOffset first;           ///< Where its tokens start.
    NibbleOffset next;            ///< The first nibble that has not been written.
    bool extension_open = false;  ///< At `next`, while that is still the start.
  };
  struct Nothing {};

  [[nodiscard]] Result<> drive(const Window& window, CutSink& sink);
  [[nodiscard]] Result<> open(std::size_t range, NibbleOffset at, CutSink& sink);
  [[nodiscard]] Result<> copy(std::size_t range, const Window& window, NibbleOffset until, CutSink& sink);
  [[nodiscard]] Result<> close(std::size_t range, const Window& window, CutSink& sink);

  Scanner scanner_;
  Buffer<Cut> cuts_;
  OrderedMap<Boundary, Nothing> boundaries_;
  OrderedMap<std::size_t, Nothing> open_;
  TokenWriter context_;
};

}  // namespace wavescan
