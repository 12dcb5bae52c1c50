#include "core/profile/blame.hpp"

namespace wavescan {
namespace {

/// A wait with nothing to wait for can take this long.
constexpr std::int64_t longest_free_wait = 4;

}  // namespace

Result<> BlameTable::wait(PendingOperations& pending, SiteIndex site, const InstructionTraits& traits,
                          const Instruction& instruction) {
  return pending.wait(traits, [&](const Retirement& newest) -> Result<> {
    Blame& blame = *TRY(blame_for({site, static_cast<SiteIndex>(newest.tag), newest.counter}));
    blame.cycles = wrapping_add(blame.cycles, cycles_or_zero(instruction.duration));
    if (newest.is_guess) ++blame.guessed;
    if (newest.is_shared) ++blame.shared;
    TRY(blame.retired.add(newest.retired));
    TRY(blame.lead.add(cycles_or_zero(instruction.time - newest.issue)));
    if (instruction.duration <= longest_free_wait) return {};
    return blame.age.add(cycles_or_zero(instruction.finish() - newest.issue));
  });
}

Result<Blame*> BlameTable::blame_for(const Blame::Key& key) {
  if (key.wait >= latest_.size()) TRY(latest_.resize(std::size_t{key.wait} + 1));
  std::uint32_t& latest = latest_[key.wait];
  if (latest < blames_.size() && blames_[latest].key == key) return &blames_[latest];
  if (const std::uint32_t* const known = by_key_.find(key)) return &blames_[latest = *known];
  latest = TRY(narrow<std::uint32_t>(blames_.size()));
  TRY(blames_.push(Blame(key, blames_.memory())));
  TRY(by_key_.insert(key, latest));
  return &blames_.back();
}

Result<> BlameTable::merge(const BlameTable& other, gsl::span<const SiteIndex> sites) {
  for (const Blame& theirs : other.blames()) {
    Blame& ours = *TRY(blame_for({sites[theirs.key.wait], sites[theirs.key.blamed], theirs.key.counter}));
    ours.cycles = wrapping_add(ours.cycles, theirs.cycles);
    ours.guessed += theirs.guessed;
    ours.shared += theirs.shared;
    TRY(ours.retired.merge(theirs.retired));
    TRY(ours.lead.merge(theirs.lead));
    TRY(ours.age.merge(theirs.age));
  }
  return {};
}

}  // namespace wavescan
