// A traced wave between its start and its delivery.
#pragma once

#include <limits>
#include <optional>

#include "core/token/header.hpp"
#include "core/wave/timeline.hpp"
#include "core/wave/verdict.hpp"

namespace wavescan {

/// A PC that the trace states outright: a wave's entry, or where an indirect jump or a trap handler's return led.
struct Anchor {
  std::size_t position = 0;  ///< Of the instruction that it belongs to.
  Pc pc;                     ///< All zero until its token comes.
};

/// A slot keeps one from wave to wave, so its buffers soon stop growing.
struct OpenWave {
  static constexpr std::size_t all = std::numeric_limits<std::size_t>::max();

  explicit OpenWave(Memory& memory) : instructions(memory), timeline(memory), anchors(memory) {}

  /// `after_loss` says that tokens were lost before the wave began.
  [[nodiscard]] Result<> open(const Wave& start, bool after_loss) {
    instructions.clear();
    timeline.restart(start.begin_time);
    anchors.clear();
    record = start;
    intact = all;
    first_blank_ = 0;
    entry_in_doubt = after_loss;
    was_interrupted = false;
    return start.entry == Pc{} ? Result<>{} : add_anchor(0, start.entry);
  }

  /// Dozens of waves grow at once, which is more streams than the CPU's prefetcher follows.
  [[nodiscard, gnu::always_inline]] Result<> add(const Instruction& instruction) {
    return instructions.push_and_prefetch(instruction, 8);
  }

  /// Instructions from `position` on may not follow those before.
  void lose_tokens(std::size_t position) {
    record.lost_tokens = true;
    intact = std::min(intact, position);
  }

  [[nodiscard]] Result<> add_anchor(std::size_t position, Pc pc) {
    TRY(anchors.push({position, pc}));
    if (pc != Pc{}) first_blank_ = anchors.size();
    return {};
  }

  [[nodiscard]] bool awaits_pc() const { return first_blank_ < anchors.size(); }

  /// A PC token comes some cycles after its jump. It answers the oldest of the jumps at the end that have none.
  [[nodiscard]] Result<> take_pc(Pc pc) {
    if (anchors.empty()) return {};
    if (!awaits_pc()) return add_anchor(instructions.size(), pc);
    if (pc != Pc{}) anchors[first_blank_++].pc = pc;
    return {};
  }

  Buffer<Instruction> instructions;
  Timeline timeline;
  Buffer<Anchor> anchors;
  Wave record;  ///< Its spans are set on delivery.
  /// How many instructions precede the first place where tokens may be missing.
  std::size_t intact = all;
  /// The register writes that gave its entry may have been followed by others that were lost.
  bool entry_in_doubt = false;
  /// By a trap or a context save, which explains why it may have no end.
  bool was_interrupted = false;

 private:
  std::size_t first_blank_ = 0;  ///< No anchor from here on has a PC.
};

struct StitchOutcome {
  bool stopped_short = false;
  bool met_context_records = false;
  /// Set if any instruction has no PC.
  std::optional<StitchFailure> failure;
  StitchGuesses guesses;
  const KnownCode* code = nullptr;
};

/// Gives a wave's instructions their PCs just before it is delivered. core/stitch has the implementation.
class WaveStitcher {
 public:
  [[nodiscard]] virtual Result<StitchOutcome> stitch(OpenWave& wave, const Header& header) = 0;

 protected:
  ~WaveStitcher() = default;
};

}  // namespace wavescan
