#include "core/profile/marker_reader.hpp"

#include "core/profile/slot_index.hpp"

namespace wavescan {
namespace {

constexpr std::uint32_t exit_flag = 1;
constexpr std::uint32_t enter_flag = 2;
constexpr unsigned flag_bits = 2;

}  // namespace

Result<Cycles> MarkerDelays::correct(const ShaderData& word, MarkerClock clock) {
  const std::uint64_t period = std::uint64_t{1} << (clock.bits + clock.shift);
  const std::uint64_t sample = std::uint64_t{word.value} >> (32U - clock.bits) << clock.shift;
  const std::uint64_t lag = wrapping_subtract(word.time.value, sample);
  const std::array key{word.cu, word.simd, clock.bits, clock.shift};
  if (simds_.find(key) == nullptr) TRY(simds_.insert(key, {lag}));
  Simd& simd = *simds_.find(key);
  const std::uint64_t shifted = wrapping_add(wrapping_subtract(lag, simd.first_lag), period / 2) % period;
  const std::int64_t relative = static_cast<std::int64_t>(shifted) - static_cast<std::int64_t>(period / 2);
  simd.least = std::min(simd.least, relative);
  // The word lacks the clock's low bits, so a lag of up to this much may be no delay at all.
  const std::int64_t unseen = (std::int64_t{1} << clock.shift) - 1;
  return word.time - std::max<std::int64_t>(0, relative - simd.least - unseen);
}

Result<MarkerReader::State*> MarkerReader::state_at(std::size_t place) {
  if (places_.empty()) TRY(places_.resize(2 * WavePlace::count));
  if (places_[place] == 0) {
    TRY(states_.push(State(states_.memory())));
    places_[place] = static_cast<std::uint16_t>(states_.size());
  }
  return &states_[places_[place] - 1U];
}

Result<> MarkerReader::add(gsl::span<const Occupancy> earlier, const SlotEvent& event) {
  for (const Occupancy& record : earlier) TRY(add(record));
  switch (event.what) {
    case SlotEvent::What::nothing: break;
    case SlotEvent::What::word: return add_word(event);
    case SlotEvent::What::loss:
      for (State& state : states_.span()) TRY(abandon(state, event.word.time));
      break;
    case SlotEvent::What::save:
    case SlotEvent::What::restore: {
      const std::size_t here = slot_index(event.word);
      const std::size_t away = WavePlace::count + here;
      State& displaced = *TRY(state_at(event.what == SlotEvent::What::save ? away : here));
      TRY(abandon(displaced, event.word.time));
      std::swap(places_[here], places_[away]);
    }
  }
  return {};
}

Result<> MarkerReader::add(const Occupancy& record) {
  State& state = *TRY(state_at(slot_index(record)));
  if (!record.start) {
    state.has_ended = true;
    state.end = record.time;
    return {};
  }
  TRY(abandon(state, record.time));
  state.wave = {record.cu, record.simd, record.slot, false, record.time, record.dispatch, record.entry};
  state.is_followed = true;
  state.has_ended = state.has_asked_for_map = false;
  state.latest = record.time;
  return {};
}

Result<> MarkerReader::add_word(const SlotEvent& event) {
  const ShaderData& word = event.word;
  State& state = *TRY(state_at(slot_index(word)));
  state.wave.is_traced = event.is_traced;
  const bool is_of_wave = !word.privileged && state.is_followed;
  if (is_of_wave && !std::exchange(state.has_asked_for_map, true)) {
    state.wave.map = TRY(listener_->map_for(state.wave.entry));
  }
  if (!is_of_wave || state.wave.map == nullptr) {
    if (!word.privileged) ++(is_of_wave ? faults.words_without_map : faults.words_without_wave);
    const MarkedWave unknown{word.cu, word.simd, word.slot};
    return listener_->on_word({unknown, MarkerWord::Role::other, word, word.time});
  }
  MarkerWord made{state.wave, MarkerWord::Role::marker, word, word.time};
  if (state.payload_owed != 0) {
    --state.payload_owed;
    made.role = MarkerWord::Role::payload;
  } else {
    made.plain = TRY(follow(state, word));
  }
  if (!state.scopes.empty()) made.scope = state.scopes.back().id;
  return listener_->on_word(made);
}

Result<ShaderData> MarkerReader::follow(State& state, ShaderData word) {
  const MarkerMap& map = *state.wave.map;
  if (map.clock.bits != 0 && !word.immediate) {
    // A word that the user wrote by its number has no clock, and is told by an id that the map lacks.
    const std::uint32_t bare = word.value & ~std::uint32_t{0} >> map.clock.bits;
    if (bare == exit_flag || map.find(bare >> flag_bits) != nullptr) {
      if (map.payload_of(bare >> flag_bits) == 0) word.time = TRY(delays_->correct(word, map.clock));
      word.value = bare;
    }
  }
  const std::uint32_t id = word.value >> flag_bits;
  if (id == 0 && word.value != exit_flag) return word;
  ++markers;
  word.time = state.latest = later(state.latest, word.time);
  if (id != 0 && map.find(id) == nullptr) ++faults.unknown_ids;
  state.payload_owed = map.payload_of(id);

  if ((word.value & exit_flag) != 0) TRY(leave(state, word.time, MarkerSpan::Ending::exit));
  if ((word.value & enter_flag) != 0) {
    if (state.scopes.size() < deepest_scope) {
      TRY(state.scopes.push({id, word.time}));
    } else {
      ++state.scopes_dropped;
      ++faults.scopes_too_deep;
    }
  } else if ((word.value & exit_flag) == 0) {
    TRY(listener_->on_span({state.wave, state.scopes.span(), {id, word.time}, word.time, MarkerSpan::Ending::point}));
  }
  return word;
}

Result<> MarkerReader::leave(State& state, Cycles time, MarkerSpan::Ending ending) {
  if (state.scopes_dropped != 0) {
    --state.scopes_dropped;
    return {};
  }
  if (state.scopes.empty()) {
    ++faults.exits_without_scope;
    return {};
  }
  const MarkerScope scope = state.scopes.back();
  state.scopes.pop();
  return listener_->on_span({state.wave, state.scopes.span(), scope, time, ending});
}

Result<> MarkerReader::abandon(State& state, Cycles time) {
  if (!std::exchange(state.is_followed, false)) return {};
  if (std::exchange(state.payload_owed, 0) != 0) ++faults.payloads_cut_short;
  faults.scopes_left_open += state.scopes.size();
  state.scopes_dropped = 0;
  const Cycles end = later(state.latest, state.has_ended ? state.end : time);
  while (!state.scopes.empty()) TRY(leave(state, end, MarkerSpan::Ending::none));
  return {};
}

Result<> MarkerReader::finish(Cycles end) {
  for (State& state : states_.span()) TRY(abandon(state, end));
  return {};
}

}  // namespace wavescan
