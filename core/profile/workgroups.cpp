#include "core/profile/workgroups.hpp"

namespace wavescan {
namespace {

std::size_t seat_of(std::uint8_t simd, std::uint8_t slot) {
  return std::size_t{simd} % 4 * 32 + std::size_t{slot} % 32;
}

std::uint64_t count_arriving(gsl::span<const WorkgroupWave> waves) {
  return static_cast<std::uint64_t>(
      std::ranges::count_if(waves, [](const WorkgroupWave& wave) { return !wave.arrivals.empty(); }));
}

}  // namespace

Result<> Workgroups::hold(const Wave& wave, WorkgroupWave attendant) {
  if (free_.empty()) {
    TRY(held_.push(WorkgroupWave(held_.memory())));
    TRY(free_.push(held_.size() - 1));
  }
  TRY(by_start_.insert({wave.begin_time, seat_of(wave.simd, wave.slot)}, free_.back()));
  attendant.simd = wave.simd;
  attendant.slot = wave.slot;
  held_[free_.back()] = std::move(attendant);
  free_.pop();
  return {};
}

Result<> Workgroups::add(const Occupancy& record, std::uint32_t size, bool is_on_traced_cu, Receiver receive) {
  if (record.start && forming_ != no_group) {
    const Occupancy& first = groups_[forming_].first;
    if (record.cu != first.cu || record.dispatch != first.dispatch || record.tags.workgroup != first.tags.workgroup) {
      TRY(conclude_if_done(std::exchange(forming_, no_group), receive));
    }
  }
  if (!is_on_traced_cu) return {};
  const std::size_t seat = seat_of(record.simd, record.slot);
  TRY(vacate(seat, receive));
  if (!record.start) return {};
  if (forming_ == no_group) {
    for (forming_ = 0; forming_ < groups_.size() && groups_[forming_].started != 0;) ++forming_;
    if (forming_ == groups_.size()) TRY(groups_.push(Group(groups_.memory())));
    groups_[forming_].first = record;
    groups_[forming_].size = size <= seats_.size() ? size : 0;  // A larger workgroup cannot fit a CU.
  }
  Group& group = groups_[forming_];
  seats_[seat] = {forming_, group.started++, record.time};
  ++group.running;
  if (group.started >= group.size) forming_ = no_group;
  return {};
}

Result<> Workgroups::vacate(std::size_t seat, Receiver receive) {
  const Seat left = std::exchange(seats_[seat], {});
  if (left.group == no_group) return {};
  Group& group = groups_[left.group];
  --group.running;
  if (const std::size_t* const index = by_start_.find({left.start, seat})) {
    held_[*index].rank = left.rank;
    TRY(group.ended.push(std::move(held_[*index])));
    TRY(free_.push(*index));
    by_start_.erase({left.start, seat});
  }
  return conclude_if_done(left.group, receive);
}

Result<> Workgroups::conclude_if_done(std::size_t index, Receiver receive) {
  Group& group = groups_[index];
  if (group.running != 0 || index == forming_) return {};
  // A workgroup of one wave has nobody to meet.
  if (group.size != 1 && !group.ended.empty()) {
    const bool has_met = group.started == group.size && TRY(receive(group.ended.span(), group.size));
    if (!has_met) unmatched_ += count_arriving(group.ended.span());
  }
  group.ended.clear();
  group.started = 0;
  return {};
}

std::uint64_t Workgroups::unmatched_waves() const {
  std::uint64_t count = unmatched_ + count_arriving(held_.span());
  for (const Group& group : groups_.span()) count += count_arriving(group.ended.span());
  return count;
}

}  // namespace wavescan
