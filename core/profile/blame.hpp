// Which memory instruction each wait is for.
#pragma once

#include "core/profile/flow_graph.hpp"
#include "core/profile/pending.hpp"

namespace wavescan {

/// A wait, and the newest instruction that it retires from one counter. docs/explain.md has the definitions.
struct Blame {
  struct Key {
    SiteIndex wait = 0;
    SiteIndex blamed = 0;
    Counter counter{};
    constexpr auto operator<=>(const Key&) const = default;
  };

  Blame(Key of, Memory& memory) : key(of), retired(memory), lead(memory), age(memory) {}

  Key key;
  std::uint64_t cycles = 0;   ///< The wait's durations.
  std::uint64_t guessed = 0;  ///< Times that those retired can return in any order, so that another may have been last.
  std::uint64_t shared = 0;   ///< Times that the wait retired from another counter too.
  Spread retired;
  Spread lead;
  Spread age;  ///< Only where the wait blocked.
};

class BlameTable {
 public:
  explicit BlameTable(Memory& memory) : blames_(memory), by_key_(memory), latest_(memory) {}

  /// `pending` is that of the wait's wave, and its tags are sites.
  [[nodiscard]] Result<> wait(PendingOperations& pending, SiteIndex site, const InstructionTraits& traits,
                              const Instruction& instruction);

  /// `sites` is from FlowGraph::merge.
  [[nodiscard]] Result<> merge(const BlameTable& other, gsl::span<const SiteIndex> sites);

  [[nodiscard]] gsl::span<const Blame> blames() const { return blames_.span(); }

 private:
  [[nodiscard]] Result<Blame*> blame_for(const Blame::Key& key);

  Buffer<Blame> blames_;
  OrderedMap<Blame::Key, std::uint32_t> by_key_;
  /// By the wait's site: the index in `blames_` that it used last. A wait usually blames the same instruction again.
  Buffer<std::uint32_t> latest_;
};

}  // namespace wavescan
