// From the sum of deltas to a token's time.
#pragma once

#include <cstdint>
#include <optional>

#include "core/token/token.hpp"
#include "core/token/window.hpp"

namespace wavescan {

/// From gfx10 on, time is the sum of all deltas, and this class adds nothing.
///
/// On gfx9 a gap too long for a delta is written as a TIME_RESET, then the token that was waiting, and only then a
/// TIMESTAMP with the free-running clock at the reset. The correction thus applies to tokens that come before it is
/// known. `settle` finds it early by looking ahead; without that, times are right again from the TIMESTAMP on.
class Clock {
 public:
  Clock() = default;
  /// `lookahead` is Limits::clock_lookahead.
  explicit Clock(std::uint64_t lookahead) : lookahead_(lookahead) {}

  /// The time of a token, given the sum of the deltas up to and including its own.
  [[nodiscard]] Cycles stamp(std::uint64_t elapsed) const { return {wrapping_add(elapsed, correction_)}; }

  [[nodiscard]] static constexpr bool is_moved_by(const Token& token) {
    return (token.kind == Kind::timestamp && token.traits().has_clock_resets) || token.is(Gfx9Misc::time_reset);
  }

  /// Takes in a token that moves the clock, before it is stamped. The last one may be given again.
  void observe(const Token& token, std::uint64_t elapsed);

  /// Looks for the answer to an open TIME_RESET among the tokens from `next` on. False if that takes more data; the
  /// search then resumes where it stopped.
  [[nodiscard]] bool settle(const Window& window, NibbleOffset next) {
    return !is_waiting() || look_ahead(window, next);
  }

  /// The TIMESTAMP value that, after a TIME_RESET at the start of a cut, lets its clock run on from this moment.
  /// None before the stream's first answered reset.
  [[nodiscard]] std::optional<std::uint64_t> anchor(std::uint64_t elapsed) const;

  /// How often a TIMESTAMP has turned time back, as one does where traces have been joined.
  [[nodiscard]] std::uint64_t steps_back() const { return steps_back_; }

  /// The TIME_RESETs so far whose gap is not known: no TIMESTAMP answered in time, or its value lies in the past.
  [[nodiscard]] std::uint64_t unknown_gaps() const { return unknown_gaps_; }

  /// A TIME_RESET whose answer has not been passed yet.
  struct OpenReset {
    enum class Answer : std::uint8_t { unknown, timestamp, second_reset, none };
    NibbleOffset offset;
    Cycles time;            ///< Before the correction.
    NibbleOffset searched;  ///< No answer starts before this.
    Answer answer = Answer::unknown;
    std::uint64_t timestamp = 0;  ///< The answering token's bits.
  };
  [[nodiscard]] const std::optional<OpenReset>& open_reset() const { return open_; }

 private:
  [[nodiscard]] bool is_waiting() const { return open_ && open_->answer == OpenReset::Answer::unknown; }
  [[nodiscard]] bool is_too_late(NibbleOffset at) const { return (at.value - open_->offset.value) / 2 > lookahead_; }
  [[nodiscard]] bool look_ahead(const Window& window, NibbleOffset next);
  void answer_with(const Token& token);

  std::uint64_t lookahead_ = 0;
  std::uint64_t correction_ = 0;
  std::uint64_t steps_back_ = 0;
  std::uint64_t unknown_gaps_ = 0;     ///< A reset counts until it is answered.
  std::optional<std::uint64_t> base_;  ///< The free-running clock at time 0.
  std::optional<OpenReset> open_;
};

}  // namespace wavescan
