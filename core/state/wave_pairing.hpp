// Which dispatch a wave belongs to. Wave tokens do not say; a start names a queue, and an end only a place.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>

#include "core/base/buffer.hpp"
#include "core/state/records.hpp"
#include "core/token/token.hpp"

namespace wavescan {

/// A wave slot of a shader engine. It holds one wave at a time.
struct WavePlace {
  static constexpr std::size_t count = std::size_t{2} * 16 * 4 * 32;
  std::uint8_t sa = 0;
  std::uint8_t cu = 0;  ///< The WGP from gfx10 on.
  std::uint8_t simd = 0;
  std::uint8_t slot = 0;

  /// Of a wave-start, wave-end or shader-data token.
  [[nodiscard]] static constexpr WavePlace of(const Token& token) {
    return {token.as<std::uint8_t>(Field::sa), token.as<std::uint8_t>(Field::cu), token.as<std::uint8_t>(Field::simd),
            token.as<std::uint8_t>(Field::wave)};
  }
  [[nodiscard]] constexpr std::size_t simd_index() const { return (sa * std::size_t{16} + cu) * 4 + simd; }
  [[nodiscard]] constexpr std::size_t index() const { return simd_index() * 32 + slot; }
  constexpr bool operator==(const WavePlace&) const = default;
};

/// Context switches reuse the wave-start token, with a `count` that no launch has.
enum class StartMeaning : std::uint8_t { launch, save, restore, save_or_restore, reserved };

[[nodiscard]] constexpr StartMeaning start_meaning(const Token& token) {
  const std::uint64_t count = token.get(Field::count);
  if (token.traits().has_word_tokens) return count > 64 ? StartMeaning::save_or_restore : StartMeaning::launch;
  if (token.traits().has_reserved_start_counts && count >= 76 && count <= 89) return StartMeaning::reserved;
  if (count < 66 || count > 75) return StartMeaning::launch;
  return count <= 67 || count == 70 || count == 71 ? StartMeaning::save : StartMeaning::restore;
}

/// Stands for the dispatch of a wave that was launched by none that the trace shows.
inline constexpr std::uint64_t no_dispatch = std::numeric_limits<std::uint64_t>::max();

struct WaveOrigin {
  std::uint64_t dispatch = no_dispatch;  ///< Dispatch::index.
  Pc entry;
  constexpr bool operator==(const WaveOrigin&) const = default;
};

/// A wave belongs to the latest dispatch of the queue that its start names.
class WavePairing {
 public:
  explicit WavePairing(Memory& memory) : places_(memory) { latest_.fill(no_dispatch); }

  void on_dispatch(const Dispatch& dispatch) { latest_[dispatch.queue.index()] = dispatch.index; }
  [[nodiscard]] std::uint64_t latest_dispatch(Queue queue) const { return latest_[queue.index()]; }

  /// The wave in the place. Null if there is none, or if it started before the trace did.
  [[nodiscard]] const WaveOrigin* find(WavePlace place) const {
    const std::size_t at = position_of(place);
    return at < places_.size() && places_[at] ? &*places_[at] : nullptr;
  }
  /// A wave that is still there, whose end the trace has lost, is forgotten.
  [[nodiscard]] Result<> put(WavePlace place, const WaveOrigin& origin) {
    const std::size_t at = position_of(place);
    if (at >= places_.size()) [[unlikely]] {
      TRY(make_room());
    }
    running_count_ += places_[at] ? 0U : 1U;
    places_[at].emplace(origin);
    return {};
  }
  /// Empties the place, and returns what `find` would have.
  std::optional<WaveOrigin> remove(WavePlace place) {
    if (find(place) == nullptr) return std::nullopt;
    --running_count_;
    std::optional<WaveOrigin>& held = places_[position_of(place)];
    const WaveOrigin origin = *held;
    held.reset();
    return origin;
  }

  [[nodiscard]] std::size_t running_count() const { return running_count_; }

 private:
  /// Waves fill the low slots of every SIMD, and so those lie together.
  [[nodiscard]] static std::size_t position_of(WavePlace place) {
    return place.slot * (WavePlace::count / 32) + place.simd_index();
  }
  [[nodiscard, gnu::noinline]] Result<> make_room() { return places_.resize(WavePlace::count); }

  std::array<std::uint64_t, Queue::count> latest_{};
  Buffer<std::optional<WaveOrigin>> places_;
  std::size_t running_count_ = 0;
};

}  // namespace wavescan
