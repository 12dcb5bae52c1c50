// A traced wave between its start and its delivery.
#pragma once

#include <limits>
#include <optional>

#include "core/token/header.hpp"
#include "core/wave/instruction_store.hpp"
#include "core/wave/timeline.hpp"
#include "core/wave/verdict.hpp"

namespace wavescan {

/// A PC that the trace states outright: a wave's entry, or where an indirect jump or a trap handler's return led.
struct Anchor {
  std::size_t position = 0;  ///< Of the instruction that it belongs to.
  Pc pc;                     ///< All zero until its token comes.
};

/// Where stitching stands between two pieces of a wave. The lines are core/stitch's.
struct WalkState {
  /// The line that the walk passed last. The next line is looked up only when a record needs it.
  std::uint32_t last = 0;
  bool took_branch = false;
  /// If not 0, the line at which an anchor has put the walk. It then counts in place of `last`.
  std::uint32_t landing = 0;
  bool awaits_anchor = false;  ///< The wave is in unknown code, from which it may return.
  bool stopped = false;
  bool mismatched = false;
  /// A barrier wait before the next record can be timed: a record comes before it that is no such wait.
  bool can_time_wait = false;
  std::optional<StitchFailure> failure;
};

/// What a wave's pieces hand on to the next.
struct Progress {
  Cycles finish;         ///< Of the last record that has been delivered, or else the wave's start.
  Cycles latest_finish;  ///< Of any of them.
  std::uint64_t instructions_with_pc = 0;
  WalkState walk;
  bool is_old = false;  ///< It has been open at the end of a stretch of Wanted::piece_bytes.
  bool names_code = false;
  bool has_wrong_code = false;
};

/// A slot keeps one from wave to wave, so its buffers soon stop growing. Positions count from the first instruction
/// that has not been delivered.
struct OpenWave {
  static constexpr std::size_t all = std::numeric_limits<std::size_t>::max();

  explicit OpenWave(Memory& memory) : instructions(memory), timeline(memory), anchors(memory) {}

  /// Once `record` is that of a wave that begins. `after_loss` says that tokens were lost before that.
  [[nodiscard]] Result<> open(bool after_loss) {
    static constexpr Progress none{};
    instructions.clear();
    timeline.restart(record.begin_time);
    anchors.clear();
    progress = none;
    progress.finish = record.begin_time;
    intact = all;
    first_blank_ = 0;
    has_anchors_ = false;
    entry_in_doubt = after_loss;
    was_interrupted = false;
    return record.entry == Pc{} ? Result<>{} : add_anchor(0, record.entry);
  }

  /// Instructions from `position` on may not follow those before.
  void lose_tokens(std::size_t position) {
    record.lost_tokens = true;
    intact = std::min(intact, position);
  }

  [[nodiscard]] Result<> add_anchor(std::size_t position, Pc pc) {
    TRY(anchors.push({position, pc}));
    has_anchors_ = true;
    if (pc != Pc{}) first_blank_ = anchors.size();
    return {};
  }

  [[nodiscard]] bool awaits_pc() const { return first_blank_ < anchors.size(); }

  /// A PC token comes some cycles after its jump. It answers the oldest of the jumps at the end that have none.
  [[nodiscard]] Result<> take_pc(Pc pc) {
    if (!has_anchors_) return {};
    if (!awaits_pc()) return add_anchor(instructions.size(), pc);
    if (pc != Pc{}) anchors[first_blank_++].pc = pc;
    return {};
  }

  /// The first `count` instructions are leaving, and `used` anchors have been walked past.
  void renumber(std::size_t count, std::size_t used) {
    while (used < anchors.size() && anchors[used].position < count) ++used;
    anchors.erase(0, used);
    first_blank_ = saturating_subtract(first_blank_, used);
    for (Anchor& anchor : anchors.span()) anchor.position = saturating_subtract(anchor.position, count);
    if (intact != all) intact = saturating_subtract(intact, count);
  }

  InstructionStore instructions;
  Timeline timeline;
  Buffer<Anchor> anchors;
  Wave record;  ///< Its spans are set on delivery.
  Progress progress;
  /// How many instructions precede the first place where tokens may be missing.
  std::size_t intact = all;
  /// The register writes that gave its entry may have been followed by others that were lost.
  bool entry_in_doubt = false;
  /// By a trap or a context save, which explains why it may have no end.
  bool was_interrupted = false;

 private:
  std::size_t first_blank_ = 0;  ///< No anchor from here on has a PC.
  bool has_anchors_ = false;
};

struct StitchOutcome {
  /// The records that stitching is done with, as they were numbered before. It has put `added` more among them.
  std::size_t records = 0;
  std::size_t added = 0;
  std::size_t anchors = 0;    ///< That it is done with.
  bool all_have_pcs = false;  ///< And none is of category `context`.
  StitchGuesses guesses;
  const KnownCode* code = nullptr;
  gsl::span<const Pc> pcs = InstructionList::no_code;
};

/// Gives a wave's instructions their lines just before it is delivered. core/stitch has the implementation.
class WaveStitcher {
 public:
  /// For a piece, the first `settled` records will not change any more, and at least one of them is left for the next
  /// piece. For the rest of a wave, `settled` is OpenWave::all.
  [[nodiscard]] virtual Result<StitchOutcome> stitch(OpenWave& wave, const Header& header, std::size_t settled) = 0;

 protected:
  ~WaveStitcher() = default;
};

}  // namespace wavescan
