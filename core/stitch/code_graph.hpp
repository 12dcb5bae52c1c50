// The instructions that waves have run through, each read once and linked to those that can follow it.
#pragma once

#include "core/base/ordered_map.hpp"
#include "core/code/instruction_source.hpp"
#include "core/state/options.hpp"
#include "core/stitch/categories.hpp"

namespace wavescan {

using LineIndex = std::uint32_t;
/// An unreadable line, or a link that has not been followed yet. It indexes a line that accepts nothing.
inline constexpr LineIndex no_line = 0;

/// Which way the code goes on from a line.
enum class Exit : std::uint8_t { onward, taken };

class CodeGraph final : public KnownCode {
 public:
  /// What a walk needs while all goes well. Lines that leave a token lie in the order in which they were first reached.
  struct alignas(16) Line {
    /// By Exit: the next line that leaves a token, once a walk has found it.
    std::array<LineIndex, 2> next{};
    /// The records that match, with nothing else to be done.
    Categories accepts = 0;
    /// The part of `accepts` and `retimes` after which the walk goes on at this line's index plus 1.
    Categories runs_on = 0;
    /// The records that match, and whose time the line then changes.
    Categories retimes = 0;
    bool is_wide_move = false;  ///< Or else a scaled matrix instruction, if it retimes.
  };

  /// What the waves so far say about a barrier wait, in a trace that may leave them out.
  enum class Tracing : std::uint8_t { traced, in_doubt, left_out };

  /// What a walk needs of a line only when Line does not settle the matter.
  struct Details {
    InstructionTraits traits;
    /// By Exit: the very next line.
    std::array<LineIndex, 2> neighbours{};
    /// Every record that it can have left, as an instruction that ran or as one that was skipped.
    Categories fitting = 0;
    Tracing tracing = Tracing::traced;
    LineIndex stand_in = no_line;
  };

  CodeGraph(Memory& memory, const TraceOptions& options, InstructionSource* source)
      : emitting_(memory),
        silent_(memory),
        lines_(memory),
        usual_sites_(memory),
        retiming_(memory),
        retiming_before_(memory),
        by_pc_(memory),
        source_(source),
        quirks_(options.quirks),
        limit_(options.limits.instruction_lines),
        isa_{.chip = options.target ? find_chip(*options.target) : nullptr} {}

  /// Before the first look-up.
  [[nodiscard]] Result<> start(Generation generation);
  [[nodiscard]] const Quirks& quirks() const { return quirks_; }

  /// Asks the source if the line is new. The graph may grow.
  [[nodiscard]] Result<LineIndex> find(Pc pc);
  [[nodiscard]] Pc pc_after(LineIndex line, Exit exit);
  [[nodiscard]] Result<LineIndex> neighbour(LineIndex line, Exit exit);
  [[nodiscard]] const InstructionTraits* traits_at(Pc pc) const override;

  /// Records name only lines of `pcs`. For one that leaves no token, this adds one there with the same PC.
  [[nodiscard]] Result<LineIndex> stand_in(LineIndex index);

  /// Says that `to` is the next line that leaves a token.
  void link(LineIndex from, Exit exit, LineIndex to);

  [[nodiscard]] bool is_started() const { return !lines_.empty(); }
  /// Of a line that leaves a token.
  [[nodiscard]] Line& line(LineIndex index) { return lines_[index]; }
  [[nodiscard]] Pc pc(LineIndex index) { return store_of(index).pcs[index % first_silent]; }
  [[nodiscard]] Details& details(LineIndex index) { return store_of(index).details[index % first_silent]; }
  /// Valid until the graph grows.
  [[nodiscard]] const InstructionTraits& traits(LineIndex index) const {
    return (index < first_silent ? emitting_ : silent_).details[index % first_silent].traits;
  }
  /// By LineIndex, the lines that leave a token.
  [[nodiscard]] gsl::span<const Line> emitting_lines() const { return lines_.span(); }
  /// By line: the site of the latest record that matched the line and is in its `runs_on`.
  [[nodiscard]] gsl::span<std::uint32_t> usual_sites() { return usual_sites_.span(); }
  /// Those of the `count` lines from `first` on that retime their records. A line follows them.
  [[nodiscard]] gsl::span<const LineIndex> retiming_lines(LineIndex first, std::size_t count) const {
    return retiming_.span().first(retiming_before_[first + count]).subspan(retiming_before_[first]);
  }
  [[nodiscard]] gsl::span<const Pc> pcs() const { return emitting_.pcs.span(); }

 private:
  static constexpr LineIndex first_silent = LineIndex{1} << 31U;

  struct Store {
    explicit Store(Memory& memory) : details(memory), pcs(memory) {}
    [[nodiscard]] Result<> push(Pc pc, const Details& rest);
    Buffer<Details> details;
    Buffer<Pc> pcs;
  };

  [[nodiscard]] Store& store_of(LineIndex index) { return index < first_silent ? emitting_ : silent_; }
  [[nodiscard]] std::optional<InstructionTraits> read_bytes(const MachineCode& code, Pc pc) const;
  [[nodiscard]] std::optional<InstructionTraits> read_text(const InstructionText& line) const;
  [[nodiscard]] Result<LineIndex> add_emitting(Pc pc, const Line& line, const Details& rest);
  [[nodiscard]] Result<LineIndex> add(Pc pc, InstructionTraits traits);

  Store emitting_;
  Store silent_;
  Buffer<Line> lines_;
  Buffer<std::uint32_t> usual_sites_;
  Buffer<LineIndex> retiming_;
  Buffer<std::uint32_t> retiming_before_;  ///< By line: how many of `retiming_` come before it.
  OrderedMap<Pc, LineIndex> by_pc_;
  Pc highest_pc_;  ///< None in `by_pc_` is higher.
  InstructionSource* source_;
  Quirks quirks_;
  std::size_t limit_;
  Isa isa_;
};

}  // namespace wavescan
