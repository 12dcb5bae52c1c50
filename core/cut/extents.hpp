// How far each dispatch reaches: from its token to the end of its last wave.
#pragma once

#include "core/cut/cutter.hpp"
#include "core/state/wave_pairing.hpp"

namespace wavescan {

struct DispatchExtent {
  std::uint64_t dispatch = 0;
  /// It has no end if some of the dispatch's waves were still running when the trace ended.
  ByteRange range;
  std::uint64_t waves = 0;
  constexpr bool operator==(const DispatchExtent&) const = default;
};

/// Follows the waves of a scan with Interest::state_and_waves. Events play no part: a flush is traced when it is
/// issued, not when it is done, and many traces have none. A dispatch is over when its waves have ended and it can
/// launch no more, because its queue has gone on to the next. So memory follows the running waves, not the trace.
class ExtentTracker {
 public:
  using Sink = FunctionRef<Result<>(const DispatchExtent&)>;

  explicit ExtentTracker(Memory& memory) : running_(memory), saved_(memory), open_(memory), over_(memory) {
    last_ended_.fill(no_dispatch);
  }

  [[nodiscard]] Result<> on_dispatch(const Dispatch& dispatch, Sink sink);
  [[nodiscard]] Result<> on_wave_token(const Token& token, const Header& header, Sink sink);
  /// At the end of the stream.
  [[nodiscard]] Result<> finish(Sink sink);

  /// The most that a tracker draws from an arena. When a dispatch is added, each of the others has a wave that runs or
  /// is saved, or is the latest of its queue.
  [[nodiscard]] static constexpr std::size_t arena_size() {
    constexpr std::size_t most_open = 2 * WavePlace::count + Queue::count + 1;
    return 2 * arena_block(WavePlace::count * sizeof(std::optional<WaveOrigin>)) +
           OrderedMap<std::uint64_t, Open>::arena_to_insert(most_open) +
           Buffer<std::uint64_t>::arena_to_push(most_open);
  }

 private:
  struct Open {
    DispatchExtent extent;
    std::uint64_t running = 0;
    bool superseded = false;
  };

  [[nodiscard]] Result<> on_start(const Token& token);
  [[nodiscard]] Result<> place(WavePairing& table, const Token& token, const WaveOrigin& origin);
  [[nodiscard]] Result<> retire(std::uint64_t dispatch, ByteOffset end);
  [[nodiscard]] Result<> deliver(Sink sink);

  WavePairing running_;
  WavePairing saved_;  ///< By a context switch. They have not ended.
  OrderedMap<std::uint64_t, Open> open_;
  /// Dispatches that are over, but for a NEW_PC that may trail their last wave's end.
  Buffer<std::uint64_t> over_;
  std::array<std::uint64_t, 32> last_ended_{};  ///< The dispatch of the last wave in each slot of the traced SIMD.
};

}  // namespace wavescan
