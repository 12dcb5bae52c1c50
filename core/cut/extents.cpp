#include "core/cut/extents.hpp"

namespace wavescan {
namespace {

/// The lowest end of a range that still selects this token.
ByteOffset just_after(NibbleOffset token) { return {token.byte().value + 1}; }

}  // namespace

Result<> ExtentTracker::on_dispatch(const Dispatch& dispatch, Sink sink) {
  if (Open* const previous = open_.find(running_.latest_dispatch(dispatch.queue))) {
    previous->superseded = true;
    if (previous->running == 0) TRY(over_.push(previous->extent.dispatch));
  }
  TRY(deliver(sink));
  running_.on_dispatch(dispatch);
  return open_.insert(dispatch.index,
                      {.extent = {dispatch.index, {dispatch.offset.byte(), just_after(dispatch.offset)}}});
}

Result<> ExtentTracker::on_wave_token(const Token& token, const Header& header, Sink sink) {
  const WavePlace where = WavePlace::of(token);
  const WavePlace traced{static_cast<std::uint8_t>(header.get(Field::sa)),
                         static_cast<std::uint8_t>(header.get(Field::cu)),
                         static_cast<std::uint8_t>(header.get(Field::simd)), where.slot};
  if (token.kind == Kind::new_pc) {
    Open* const owner = running_.find(traced) != nullptr ? nullptr : open_.find(last_ended_[where.slot]);
    if (owner != nullptr) owner->extent.range.end = just_after(token.offset);
    return {};
  }
  if (token.kind != Kind::wave_end) {
    TRY(deliver(sink));
    return on_start(token);
  }
  const std::optional<WaveOrigin> ended = running_.remove(where);
  if (where == traced) last_ended_[where.slot] = ended ? ended->dispatch : no_dispatch;
  return ended ? retire(ended->dispatch, just_after(token.offset)) : Result<>{};
}

Result<> ExtentTracker::on_start(const Token& token) {
  const StartMeaning meaning = start_meaning(token);
  if (meaning == StartMeaning::reserved) return {};
  if (meaning == StartMeaning::launch) {
    const std::uint64_t dispatch = running_.latest_dispatch(queue_of(token));
    if (Open* const owner = open_.find(dispatch)) {
      ++owner->running;
      ++owner->extent.waves;
    }
    return place(running_, token, {.dispatch = dispatch});
  }
  const WavePlace where = WavePlace::of(token);
  const bool restores =
      meaning == StartMeaning::restore || (meaning != StartMeaning::save && saved_.find(where) != nullptr);
  const std::optional<WaveOrigin> moved = (restores ? saved_ : running_).remove(where);
  return moved ? place(restores ? running_ : saved_, token, *moved) : Result<>{};
}

Result<> ExtentTracker::place(WavePairing& table, const Token& token, const WaveOrigin& origin) {
  // If the place is still taken, that wave's end was lost somewhere before this token.
  const std::optional<WaveOrigin> displaced = table.remove(WavePlace::of(token));
  TRY(table.put(WavePlace::of(token), origin));
  return displaced ? retire(displaced->dispatch, token.offset.byte()) : Result<>{};
}

Result<> ExtentTracker::retire(std::uint64_t dispatch, ByteOffset end) {
  Open* const owner = open_.find(dispatch);
  if (owner == nullptr) return {};
  owner->extent.range.end = end;
  return --owner->running == 0 && owner->superseded ? over_.push(dispatch) : Result<>{};
}

Result<> ExtentTracker::deliver(Sink sink) {
  for (const std::uint64_t dispatch : over_.span()) {
    TRY(sink(open_.find(dispatch)->extent));
    open_.erase(dispatch);
  }
  over_.clear();
  return {};
}

Result<> ExtentTracker::finish(Sink sink) {
  return open_.for_each([&](std::uint64_t /*dispatch*/, Open open) {
    if (open.running != 0) open.extent.range.end.reset();
    return sink(open.extent);
  });
}

}  // namespace wavescan
