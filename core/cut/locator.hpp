// From dispatch numbers or times to the bytes that a cut of them takes.
#pragma once

#include "core/cut/extents.hpp"

namespace wavescan {

struct Selection {
  enum class Unit : std::uint8_t { bytes, dispatches, cycles };
  Unit unit = Unit::bytes;
  std::uint64_t begin = 0;
  std::optional<std::uint64_t> end;  ///< Excluded. None stands for the end of the stream.
};

class Locator final : ScanListener {
 public:
  Locator(Memory& memory, const Selection& selection, const TraceOptions& options,
          ScanBackend backend = best_backend());

  /// An empty or reversed selection is an error. One that matches nothing is not.
  [[nodiscard]] Result<> feed(Bytes chunk, bool last);

  /// The start of the range. While it is unknown, it cannot lie before `scanner().position()`.
  [[nodiscard]] std::optional<ByteOffset> begin() const { return begin_; }
  /// The rest of the stream cannot change the answer.
  [[nodiscard]] bool done() const { return done_; }
  /// Once done: the range, or none if the trace has no such dispatches or times. Dispatches reach to the end of the
  /// last of their waves; all of them must exist.
  [[nodiscard]] std::optional<ByteRange> range() const;

  /// What the trace had instead, as far as it has been read.
  [[nodiscard]] const Scanner& scanner() const { return scanner_; }

 private:
  [[nodiscard]] Result<> on_dispatch(const Dispatch& dispatch) override;
  [[nodiscard]] Result<> on_wave_token(const Token& token) override;
  [[nodiscard]] Result<> on_extent(const DispatchExtent& extent);
  [[nodiscard]] Result<> drive(const Window& window);
  void find_times(TokenReader reader, const Window& window, NibbleOffset until);

  Selection selection_;
  Scanner scanner_;
  ExtentTracker extents_;
  std::optional<ByteOffset> begin_;
  std::optional<ByteOffset> end_;
  bool runs_to_end_ = false;
  std::uint64_t dispatches_found_ = 0;
  bool done_ = false;
};

}  // namespace wavescan
