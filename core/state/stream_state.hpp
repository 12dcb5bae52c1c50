// From register and event tokens to dispatches and events. The scanner and the decoder share this.
#pragma once

#include "core/state/code_objects.hpp"
#include "core/state/driver_markers.hpp"
#include "core/state/markers.hpp"
#include "core/state/options.hpp"
#include "core/state/registers.hpp"
#include "core/token/header.hpp"

namespace wavescan {

/// Receives records in stream order. An error from any of these ends the work, and is returned to whoever began it.
class StateListener {
 public:
  [[nodiscard]] virtual Result<> on_dispatch(const Dispatch& /*dispatch*/) { return {}; }
  [[nodiscard]] virtual Result<> on_event(const Event& /*event*/) { return {}; }
  /// gfx9 only, where software sends the clock. Later generations have a TIMESTAMP token for it.
  [[nodiscard]] virtual Result<> on_realtime(const RealtimePair& /*pair*/) { return {}; }
  [[nodiscard]] virtual Result<> on_counter_interval(std::uint32_t /*cycles*/) { return {}; }
  [[nodiscard]] virtual Result<> on_driver_word(Queue /*queue*/, const DriverWord& /*word*/) { return {}; }

 protected:
  ~StateListener() = default;
};

/// The part of the state that is small, and copied by assignment.
struct Latched {
  Header header;  ///< The latest one.
  Granules granules;
  Registers registers;
  Markers markers;
  std::array<DriverQueue, Queue::count> driver_queues{};  ///< Until ROCm's markers are switched on.
  std::uint64_t dispatch_count = 0;
  /// Load markers that were not believed: without an id or a size, or for an id that is loaded at another address.
  std::uint64_t ignored_code_objects = 0;
};

/// Nothing resets any of this but the start of a new stream: not a dispatch, a lost packet or a second header.
class StreamState {
 public:
  StreamState(Memory& memory, const TraceOptions& options) : code_objects(memory), options_(options) {}

  /// Forgets everything and begins a stream. Fails if the options name a GPU of another generation.
  [[nodiscard]] Result<> start(const Header& header);

  /// Any token may be given. Those that count are headers, register writes, events, and MISC and TIMESTAMP tokens that
  /// report a status.
  [[nodiscard]] Result<> apply(const Token& token, StateListener& listener);

  /// The same for a REG token, without the cost of a Token in memory.
  [[nodiscard]] Result<> apply_write(std::uint64_t word, NibbleOffset offset, Cycles time, StateListener& listener);

  /// A quick `apply` for the commonest tokens: writes to compute registers and initiators that make no record.
  /// Returns false, and does nothing, for others. `G` is the stream's generation.
  template <Generation G>
  [[nodiscard]] bool latch(std::uint64_t first_bits) {
    constexpr const TokenTable& table = table_of<G>;
    // A REG_CS_PRIV has the same fields as a REG_CS.
    const Token token{&table, first_bits, {}, {}, traits_of(G).has_word_tokens ? Kind::reg_cs : Kind::reg};
    if constexpr (traits_of(G).has_word_tokens) {
      const Kind kind = table.shape(first_bits).kind;
      const std::uint64_t address = token.get(Field::address);
      if (kind != Kind::reg_cs && kind != Kind::reg_cs_priv) return false;
      if (address == initiator_address || address == gfx9_event_address) return false;
    } else {
      constexpr Registers::WritePattern pattern(table);
      if (!pattern.fits(first_bits)) [[unlikely]] {
        const Token other{&table, first_bits, {}, {}, Kind::reg_init};
        return table.shape(first_bits).kind == Kind::reg_init && !is_launch(other);
      }
    }
    latched.registers.write(token);
    return true;
  }

  /// Where a wave that `queue` launches now begins.
  [[nodiscard]] Pc entry(Queue queue) const { return code_objects.resolve(latched.registers.entry_address(queue)); }

  [[nodiscard]] const TraceOptions& options() const { return options_; }

  Latched latched;
  CodeObjectMap code_objects;

 private:
  /// Of a REG_INIT. Most launch nothing: they close a replay of the queue's registers.
  [[nodiscard]] static constexpr bool is_launch(const Token& token) {
    return token.get(Field::type) == compute_initiator_type && initiator_bits::launch.get(token.get(Field::data)) != 0;
  }
  [[nodiscard]] Result<> apply_by_kind(const Token& token, StateListener& listener);
  [[nodiscard]] Result<> apply_gfx9_compute_write(const Token& token, StateListener& listener);
  [[nodiscard]] Result<> apply_register(const Token& token, StateListener& listener);
  [[nodiscard]] Result<> apply_marker(const Token& token, StateListener& listener);
  [[nodiscard]] Result<> launch(const Token& token, StateListener& listener);

  TraceOptions options_;
};

}  // namespace wavescan
