// From the words that waves write with `s_ttracedata` to the scopes that they are in. See docs/markers.md.
#pragma once

#include "core/code/marker_map.hpp"
#include "core/wave/records.hpp"

namespace wavescan {

/// A wave on any CU.
struct MarkedWave {
  std::uint8_t cu = 0;
  std::uint8_t simd = 0;
  std::uint8_t slot = 0;
  bool is_traced = false;  ///< Its instructions are.
  Cycles begin_time;
  std::uint64_t dispatch = no_dispatch;
  Pc entry;
  const MarkerMap* map = nullptr;
};

struct MarkerWord {
  enum class Role : std::uint8_t {
    marker,
    payload,
    other,  ///< It is the trap handler's, or nothing says what it means. Of `wave` only the slot is known.
  };

  const MarkedWave& wave;
  Role role{};
  ShaderData plain;         ///< A marker has its corrected time, and no clock bits.
  Cycles arrival;           ///< The time of its token.
  std::uint32_t scope = 0;  ///< The id of the wave's innermost scope after it, or 0.
};

struct MarkerScope {
  std::uint32_t id = 0;
  Cycles begin;
};

/// A wave's inner spans come before the span around them.
struct MarkerSpan {
  enum class Ending : std::uint8_t {
    exit,
    point,  ///< It has no length.
    none,   ///< It is still open at the last sign of its wave.
  };

  const MarkedWave& wave;
  gsl::span<const MarkerScope> around;  ///< The outermost first.
  MarkerScope scope;
  Cycles end;
  Ending ending{};
};

class MarkerListener {
 public:
  /// Of the code object that holds a wave's entry, or null. It must outlive the reader.
  [[nodiscard]] virtual Result<const MarkerMap*> map_for(Pc entry) = 0;
  [[nodiscard]] virtual Result<> on_word(const MarkerWord& word) = 0;
  [[nodiscard]] virtual Result<> on_span(const MarkerSpan& span) = 0;

 protected:
  ~MarkerListener() = default;
};

/// A word's token comes a varying time after its instruction. The clock in the word shows how much later the token came
/// than the quickest token of its SIMD. So times are final only once all words of the stream have been through here.
class MarkerDelays {
 public:
  explicit MarkerDelays(Memory& memory) : simds_(memory) {}

  [[nodiscard]] Result<Cycles> correct(const ShaderData& word, MarkerClock clock);

 private:
  struct Simd {
    std::uint64_t first_lag = 0;  ///< A word's lag is its token's time minus its clock. This is the first word's.
    std::int64_t least = 0;       ///< The least lag so far, relative to `first_lag`.
  };

  OrderedMap<std::array<std::uint8_t, 4>, Simd> simds_;
};

/// What the reader skipped or guessed.
struct MarkerFaults {
  std::uint64_t words_without_wave = 0;  ///< The trace lacks the start, or lost packets since.
  std::uint64_t words_without_map = 0;
  std::uint64_t unknown_ids = 0;  ///< Words whose id the map lacks.
  std::uint64_t exits_without_scope = 0;
  std::uint64_t scopes_left_open = 0;
  std::uint64_t scopes_too_deep = 0;
  std::uint64_t payloads_cut_short = 0;
  constexpr bool operator==(const MarkerFaults&) const = default;
};

/// Takes what a Decoder gives to `on_slot_event`. After an error it is of no use.
class MarkerReader {
 public:
  static constexpr std::size_t deepest_scope = 4096;

  MarkerReader(Memory& memory, MarkerDelays& delays, MarkerListener& listener)
      : delays_(&delays), listener_(&listener), places_(memory), states_(memory) {}

  [[nodiscard]] Result<> add(gsl::span<const Occupancy> earlier, const SlotEvent& event);
  /// After the last event. `end` is the time of the last token.
  [[nodiscard]] Result<> finish(Cycles end);

  MarkerFaults faults;
  std::uint64_t markers = 0;

 private:
  /// It outlasts its wave, since a word's token can come after the wave's end.
  struct State {
    explicit State(Memory& memory) : scopes(memory) {}

    MarkedWave wave;
    bool is_followed = false;
    bool has_ended = false;
    bool has_asked_for_map = false;
    Cycles latest;  ///< Marker.
    Cycles end;
    std::uint32_t payload_owed = 0;
    std::uint64_t scopes_dropped = 0;  ///< Those that are open past `deepest_scope`.
    Buffer<MarkerScope> scopes;
  };

  [[nodiscard]] Result<State*> state_at(std::size_t place);
  [[nodiscard]] Result<> add(const Occupancy& record);
  [[nodiscard]] Result<> add_word(const SlotEvent& event);
  [[nodiscard]] Result<ShaderData> follow(State& state, ShaderData word);
  [[nodiscard]] Result<> leave(State& state, Cycles time, MarkerSpan::Ending ending);
  /// Ends the open scopes where the wave ended, or else at `time`.
  [[nodiscard]] Result<> abandon(State& state, Cycles time);

  MarkerDelays* delays_;
  MarkerListener* listener_;
  /// For each slot, and then for the wave that was saved from each: one more than an index into `states_`, or 0.
  Buffer<std::uint16_t> places_;
  Buffer<State> states_;
};

}  // namespace wavescan
