#include "core/profile/meetings.hpp"

#include <tuple>

namespace wavescan {
namespace {

/// The last wave to arrive at barrier `number`. A tie goes to the highest SIMD and slot.
const WorkgroupWave* last_to_arrive(gsl::span<const WorkgroupWave> waves, std::size_t number) {
  const auto order = [&](const WorkgroupWave& wave) {
    return std::tuple(wave.arrivals[number].time, wave.simd, wave.slot);
  };
  const WorkgroupWave* last = nullptr;
  for (const WorkgroupWave& wave : waves) {
    if (number < wave.arrivals.size() && (last == nullptr || order(wave) > order(*last))) last = &wave;
  }
  return last;
}

/// No wave leaves before the last has come. A wave's final barrier is excused: on gfx11 it can lack its duration.
bool waited_for_each_other(gsl::span<const WorkgroupWave> waves, std::size_t number) {
  const Cycles last = last_to_arrive(waves, number)->arrivals[number].time;
  return std::ranges::none_of(waves, [&](const WorkgroupWave& wave) {
    return number + 1 < wave.arrivals.size() && wave.arrivals[number].time + wave.arrivals[number].stay < last;
  });
}

}  // namespace

Result<> BarrierLog::arrive(SiteIndex site, const Instruction& instruction) {
  TRY(attendant.arrivals.push({instruction.time, site, longest_}));
  stay(instruction);
  return {};
}

void BarrierLog::stay(const Instruction& instruction) {
  longest_cycles_ = longest_ = 0;
  if (attendant.arrivals.empty()) return;
  Arrival& arrival = attendant.arrivals.back();
  arrival.cycles = saturating_add(arrival.cycles, saturating_cast<std::uint32_t>(instruction.duration));
  arrival.stay = saturating_cast<std::uint32_t>(instruction.finish() - arrival.time);
}

Result<bool> MeetingTable::add_workgroup(gsl::span<const WorkgroupWave> waves, std::uint32_t size,
                                         const FlowGraph& graph) {
  std::size_t meetings = 0;
  for (const WorkgroupWave& wave : waves) meetings = std::max(meetings, wave.arrivals.size());
  for (std::size_t number = 0; number < meetings; ++number) {
    if (!waited_for_each_other(waves, number)) return false;
  }
  for (std::size_t number = 0; number < meetings; ++number) TRY(add_meeting(waves, number, size, graph));
  return true;
}

Result<> MeetingTable::add_meeting(gsl::span<const WorkgroupWave> waves, std::size_t number, std::uint32_t size,
                                   const FlowGraph& graph) {
  const WorkgroupWave& last_wave = *last_to_arrive(waves, number);
  const Arrival& last = last_wave.arrivals[number];
  const auto pc_of = [&](SiteIndex site) { return graph.sites()[site].pc; };
  MeetingPlace::Key sites{last.site, last.site};
  std::uint64_t cycles = 0;
  std::uint64_t early = 0;
  std::uint64_t skew = 0;
  for (const WorkgroupWave& wave : waves) {
    if (number >= wave.arrivals.size()) continue;  // A wave that has ended counts as having arrived.
    const Arrival& arrival = wave.arrivals[number];
    sites = {std::ranges::min(sites[0], arrival.site, {}, pc_of), std::ranges::max(sites[1], arrival.site, {}, pc_of)};
    cycles += arrival.cycles;
    early = saturating_add(early, last.time.value - arrival.time.value);
    skew = std::max(skew, last.time.value - arrival.time.value);
  }
  const std::size_t index = TRY(place_at(sites));
  MeetingPlace& place = places_[index];
  ++place.meetings;
  place.cycles = saturating_add(place.cycles, cycles);
  place.waves = std::max(place.waves, size);
  place.waves_seen = std::max(place.waves_seen, saturating_cast<std::uint32_t>(waves.size()));
  if (waves.size() > 1) TRY(place.skew.add(skew));
  if (waves.size() < size) return {};
  ++place.whole_meetings;
  place.early = saturating_add(place.early, early);
  TRY(count({index, LastWaveFact::About::site, last.site}, 1));
  TRY(count({index, LastWaveFact::About::rank, last_wave.rank}, 1));
  return last.longest != 0 ? count({index, LastWaveFact::About::longest, last.longest}, 1) : Result<>{};
}

Result<std::size_t> MeetingTable::place_at(const MeetingPlace::Key& sites) {
  if (const std::size_t* const known = by_sites_.find(sites)) return *known;
  TRY(places_.push(MeetingPlace(sites, places_.memory())));
  TRY(by_sites_.insert(sites, places_.size() - 1));
  return places_.size() - 1;
}

Result<> MeetingTable::count(const LastWaveFact& fact, std::uint64_t times) {
  std::uint64_t* const known = last_waves_.find(fact);
  if (known == nullptr) return last_waves_.insert(fact, times);
  *known += times;
  return {};
}

Result<> MeetingTable::merge(const MeetingTable& other, gsl::span<const SiteIndex> sites) {
  const auto our_place = [&](const MeetingPlace& theirs) {
    return place_at({sites[theirs.sites[0]], sites[theirs.sites[1]]});
  };
  for (const MeetingPlace& theirs : other.places()) {
    const std::size_t index = TRY(our_place(theirs));
    MeetingPlace& ours = places_[index];
    ours.meetings += theirs.meetings;
    ours.cycles = saturating_add(ours.cycles, theirs.cycles);
    ours.waves = std::max(ours.waves, theirs.waves);
    ours.waves_seen = std::max(ours.waves_seen, theirs.waves_seen);
    TRY(ours.skew.merge(theirs.skew));
    ours.whole_meetings += theirs.whole_meetings;
    ours.early = saturating_add(ours.early, theirs.early);
  }
  return other.last_waves_.for_each([&](LastWaveFact fact, std::uint64_t times) -> Result<> {
    fact.place = TRY(our_place(other.places_[fact.place]));
    if (fact.about != LastWaveFact::About::rank) fact.value = sites[fact.value];
    return count(fact, times);
  });
}

}  // namespace wavescan
