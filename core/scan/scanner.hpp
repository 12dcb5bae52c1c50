// Chunks in; dispatches, events and faults out.
#pragma once

#include <limits>

#include "core/scan/finder.hpp"
#include "core/state/stream_state.hpp"

namespace wavescan {

enum class ScanTimes : std::uint8_t {
  none,   ///< Every record's time is 0. The fastest.
  exact,  ///< On gfx9 the records after a TIME_RESET wait, across chunks if need be, for its TIMESTAMP.
  /// As `none`, but gfx9's clock is kept up, so that a cut can start from where the scan stands.
  clock_only,
};

struct ScanOptions {
  TraceOptions trace;
  ScanTimes times = ScanTimes::exact;
  Interest interest = Interest::state;
  ScanBackend backend = best_backend();
};

/// Its events are the pipeline's, code-object loads and unloads, and lost packets.
class ScanListener : public StateListener {
 public:
  /// An unassigned prefix. What follows it may be misread.
  [[nodiscard]] virtual Result<> on_unknown_token(const Token& /*token*/) { return {}; }
  /// With Interest::state_and_waves: a wave's start or end, or from gfx10 on a NEW_PC, which can trail the end.
  /// A 72-bit NEW_PC lacks its top 8 bits.
  [[nodiscard]] virtual Result<> on_wave_token(const Token& /*token*/) { return {}; }

 protected:
  ~ScanListener() = default;
};

/// Hears nothing.
class IdleScanListener final : public ScanListener {};

/// Where a scan stands. With the code objects and the bytes held back, it is all that a scan carries between chunks.
struct ScanProgress {
  bool has_header = false;
  bool has_data = false;  ///< Some byte after the header is not zero.
  TokenReader reader;
  std::optional<Match> last_unknown;  ///< The newest unassigned prefix, which a cut must keep as it is.
};

/// Scans one stream, the output of one shader engine. However it is split into chunks, the records are the same.
class Scanner {
 public:
  static constexpr NibbleOffset no_stop{std::numeric_limits<std::uint64_t>::max()};

  Scanner(Memory& memory, const ScanOptions& options)
      : state(memory, options.trace), joiner(memory), options_(options), finder_(memory, options.backend) {}

  /// `last` marks the final chunk, which may be empty. No pointer into `chunk` is kept.
  [[nodiscard]] Result<> feed(Bytes chunk, bool last, ScanListener& listener);

  /// For those who need to stop on the way: `drive` is given each window, once the header is known, and calls
  /// `advance` on it as often as it likes. What it leaves unread comes again.
  [[nodiscard]] Result<> feed(Bytes chunk, bool last, FunctionRef<Result<>(const Window&)> drive);

  /// Goes over the tokens that start before `stop`, as far as the window allows.
  [[nodiscard]] Result<> advance(const Window& window, NibbleOffset stop, ScanListener& listener);

  /// Gives up on the rest of the window, and of the stream.
  void abandon(const Window& window) { progress.reader.cursor.position = first_nibble(window.end()); }

  /// Takes in matches that a MatchFinder found with `plan()`, in order. Returns how many: it stops at a TIME_RESET
  /// whose answer lies beyond the window, and leaves the position there.
  [[nodiscard]] Result<std::size_t> apply(gsl::span<const Match> matches, const Window& window, ScanListener& listener);

  /// Continues from where `other` stands, with this scanner's own options.
  [[nodiscard]] Result<> assign(const Scanner& other);

  [[nodiscard]] const ScanOptions& options() const { return options_; }
  [[nodiscard]] const ScanPlan& plan() const { return plan_for(header().generation, options_); }
  [[nodiscard]] static const ScanPlan& plan_for(Generation generation, const ScanOptions& options) {
    const bool for_clock = options.times == ScanTimes::clock_only && traits_of(generation).has_clock_resets;
    return scan_plan(generation, options.interest, options.times == ScanTimes::exact || for_clock);
  }
  /// Once `progress.has_header`.
  [[nodiscard]] const Header& header() const { return state.latched.header; }
  /// Of the next token.
  [[nodiscard]] NibbleOffset position() const { return progress.reader.cursor.position; }
  /// After the last chunk, the bits of an incomplete last token. Good traces often have one.
  [[nodiscard]] std::uint64_t leftover_bits() const { return joiner.bits_after(position()); }
  /// After the last chunk, these two are as in a Verdict. Only ScanTimes::exact counts the clock's gaps.
  [[nodiscard]] std::uint64_t unknown_clock_gaps() const { return progress.reader.clock.unknown_gaps(); }
  [[nodiscard]] std::uint64_t ignored_code_objects() const { return state.latched.ignored_code_objects; }

  ScanProgress progress;
  StreamState state;
  ChunkJoiner joiner;

 private:
  template <Generation G>
  [[nodiscard]] Result<std::size_t> apply_as(gsl::span<const Match> matches, const Window& window,
                                             ScanListener& listener);

  ScanOptions options_;
  MatchFinder finder_;
};

}  // namespace wavescan
