#include "core/stitch/stitcher.hpp"

#include <utility>

namespace wavescan {
namespace {

constexpr unsigned most_silent_lines = 65536;
constexpr unsigned longest_lookahead = 4096;

Exit exit_of(TokenClass token, Category category) {
  return token == TokenClass::branch && category == Category::jump ? Exit::taken : Exit::onward;
}

bool spend(std::uint64_t& allowance) {
  if (allowance == 0) return false;
  --allowance;
  return true;
}

}  // namespace

/// One wave's way through the code. It never goes back, and never passes over a record.
class Stitcher::Walk {
 public:
  Walk(Stitcher& stitcher, OpenWave& wave, const Header& header)
      : stitcher_(stitcher),
        graph_(stitcher.graph_),
        wave_(wave),
        records_(wave.instructions.span().first(std::min(wave.intact, wave.instructions.size()))),
        anchors_(wave.anchors.span()),
        features_(header.traits()),
        barrier_waits_excluded_(features_.can_omit_barrier_waits && header.get(Field::exclude_barrier_wait) != 0),
        is_tolerant_(graph_.quirks().wrong_code_tolerated) {}

  Result<StitchOutcome> run() {
    while (!stopped_ && position_ < records_.size()) {
      TRY(use_anchors());
      if (stopped_ || position_ >= records_.size()) break;
      if (records_[position_].category() == Category::context) {
        outcome_.met_context_records = true;
        records_[position_++].pc = graph_.line(landing_).pc;
      } else {
        TRY(step());
      }
      if (!stopped_) match_plainly();
    }
    // After a loss, code that stops the walk may be that of an earlier dispatch.
    if (mismatched_ || (wave_.entry_in_doubt && stopped_)) withdraw();
    if (!stopped_ && records_.size() < wave_.instructions.size()) {
      position_ = records_.size();
      stop(StitchProblem::tokens_lost, graph_.line(last_).pc);
    }
    outcome_.stopped_short = stopped_;
    outcome_.code = &graph_;
    return outcome_;
  }

 private:
  using Tracing = CodeGraph::Tracing;

  void note(StitchProblem problem, Pc pc) {
    if (!outcome_.failure) outcome_.failure = {problem, pc, wave_.instructions[position_].time};
  }

  void stop(StitchProblem problem, Pc pc) {
    note(problem, pc);
    stopped_ = true;
  }

  void mismatch(LineIndex line) {
    mismatched_ = !is_tolerant_;
    if (mismatched_) outcome_.failure.reset();
    stop(StitchProblem::mismatch, graph_.line(line).pc);
  }

  /// The code is not what the wave ran, so the records that fitted it did so by chance.
  void withdraw() {
    for (Buffer<Original>& originals = stitcher_.originals_; !originals.empty();
         originals.truncate(originals.size() - 1)) {
      records_[originals.back().position] = originals.back().record;
    }
    for (Instruction& record : records_) record.pc = {};
    stitcher_.barrier_waits_.clear();
    outcome_.guesses = {};
    if (mismatched_ && (wave_.entry_in_doubt || wave_.record.lost_tokens)) {
      outcome_.failure = {StitchProblem::tokens_lost, wave_.record.entry, records_[0].time};
    }
  }

  /// Before the code changes a record's time or place.
  Result<> keep_original(std::size_t position) { return stitcher_.originals_.push({position, records_[position]}); }

  void pass(LineIndex line, Exit exit = Exit::onward) {
    landing_ = no_line;
    last_ = line;
    exit_ = exit;
  }

  /// Nearly all the work: records that are just what the next line leads one to expect, up to the next anchor.
  void match_plainly() {
    const gsl::span<const CodeGraph::Line> lines = graph_.emitting_lines();
    const gsl::span<Instruction> records =
        records_.first(anchors_.empty() ? records_.size() : std::min(anchors_[0].position, records_.size()));
    std::size_t position = position_;
    std::size_t last = last_;
    std::size_t next = graph_.line(last_).next[std::to_underlying(exit_)];
#pragma GCC unroll 4
    for (; position < records.size(); ++position) {
      const CodeGraph::Line& line = lines[next];
      Instruction& record = records[position];
      const Category category = record.category();
      // Counting on, where it is right, spares the wait for a link to be loaded.
      if (is_in(line.runs_on, category)) [[likely]] {
        last = next++;
      } else if (is_in(line.accepts, category)) {
        last = std::exchange(next, line.next[category == Category::jump ? 1 : 0]);
      } else {
        break;
      }
      record.pc = line.pc;
    }
    if (position == position_) return;
    pass(static_cast<LineIndex>(last), records[position - 1].category() == Category::jump ? Exit::taken : Exit::onward);
    position_ = position;
  }

  /// Moves the walk to where the trace itself says that the current record is, if it does.
  Result<> use_anchors() {
    while (!stopped_ && !anchors_.empty() && anchors_[0].position <= position_ && position_ < records_.size()) {
      const Anchor anchor = anchors_[0];
      anchors_ = anchors_.subspan(1);
      const bool has_target = anchor.pc != Pc{};
      if (anchor.position != position_ || (!has_target && landing_ != no_line)) continue;
      const Pc before = graph_.line(last_).pc;
      pass(no_line);
      landing_ = TRY(graph_.find(anchor.pc));
      const bool is_overruled = !anchors_.empty() && anchors_[0].position <= position_;
      if (landing_ != no_line || is_overruled) continue;
      // The trace leads into unknown code, or does not say where. The next anchor, if any, is the return.
      has_target ? note(StitchProblem::no_code, anchor.pc) : note(StitchProblem::tokens_lost, before);
      stopped_ = anchors_.empty() || anchors_[0].position > records_.size();
      if (!stopped_) position_ = anchors_[0].position;
    }
    return {};
  }

  /// The first line from `line` on that leaves a token. `line` is the one at `start`. Stops the walk if there is none.
  Result<LineIndex> first_emitting(LineIndex line, Pc start) {
    Pc pc = start;
    for (unsigned run = 0; run <= most_silent_lines && spend(stitcher_.search_allowance_); ++run) {
      if (line == no_line) stop(StitchProblem::no_code, pc);
      if (line == no_line || graph_.traits(line).token != TokenClass::none) return line;
      if (graph_.traits(line).operation == Operation::unknown) ++outcome_.guesses.unknown_lines;
      pc = graph_.pc_after(line, Exit::onward);
      line = TRY(graph_.neighbour(line, Exit::onward));
    }
    stop(StitchProblem::too_much_search, start);
    return no_line;
  }

  /// The line that the current record should be of. Stops the walk if there is none.
  Result<LineIndex> expected_line() {
    if (landing_ != no_line) return first_emitting(landing_, graph_.line(landing_).pc);
    if (const LineIndex known = graph_.line(last_).next[std::to_underlying(exit_)]; known != no_line) return known;
    const Operation before = graph_.traits(last_).operation;
    if (last_ == no_line || (before == Operation::indirect_jump && !is_tolerant_)) {
      stop(StitchProblem::no_entry, graph_.line(last_).pc);
      return no_line;
    }
    if (before == Operation::end && !is_tolerant_) {
      mismatch(last_);
      return no_line;
    }
    const LineIndex behind = TRY(graph_.neighbour(last_, exit_));
    const LineIndex line = TRY(first_emitting(behind, graph_.pc_after(last_, exit_)));
    if (line != no_line) graph_.link(last_, exit_, line);
    return line;
  }

  /// Compares one record with one line.
  Result<> step() {
    const Category category = records_[position_].category();
    if (category == Category::none && (last_ != no_line || landing_ != no_line)) {
      stop(StitchProblem::tokens_lost, graph_.line(last_ != no_line ? last_ : landing_).pc);
      return {};
    }
    const LineIndex line = TRY(expected_line());
    if (line == no_line) return {};
    const InstructionTraits traits = graph_.traits(line);

    if (graph_.details(line).tracing != Tracing::traced && barrier_waits_excluded_ && TRY(wait_left_no_token(line))) {
      graph_.details(line).tracing = Tracing::left_out;
      graph_.details(line).fitting = 0;
      pass_over(line);
      if (!TRY(stitcher_.barrier_waits_.add(position_, graph_.line(line).pc))) ++outcome_.guesses.barrier_waits;
      return {};
    }
    if (features_.drops_messages && is_message(traits) && TRY(message_left_no_record(line))) {
      pass_over(line);
    } else if (fits(line, category)) {
      TRY(match(line, traits));
    } else if (features_.reorders_records && TRY(were_reported_in_reverse(line))) {
      TRY(keep_original(position_));
      TRY(keep_original(position_ + 1));
      std::swap(records_[position_], records_[position_ + 1]);
    } else if (may_leave_no_record(traits)) {
      pass_over(line);
    } else if (is_tolerant_ && traits.token != TokenClass::branch) {
      ++outcome_.guesses.dropped_lines;
      pass_over(line);
    } else {
      mismatch(line);
    }
    return {};
  }

  [[nodiscard]] bool fits(LineIndex line, Category category) { return is_in(graph_.details(line).fitting, category); }

  Result<> match(LineIndex line, const InstructionTraits& traits) {
    Instruction& record = records_[position_];
    if (traits.token == TokenClass::scaled_matrix) {
      TRY(keep_original(position_));
      add_scale_load(record);
    } else if (traits.operation == Operation::wide_move && record.category() == Category::valu) {
      TRY(keep_original(position_));
      record.duration = std::max(record.duration, record.stall() + 2);
    } else if (graph_.details(line).tracing == Tracing::in_doubt) {
      // Once it has left a token it is taken always to.
      graph_.details(line).tracing = Tracing::traced;
      graph_.line(line).accepts = graph_.details(line).fitting;
    }
    record.pc = graph_.line(line).pc;
    pass(line, exit_of(traits.token, record.category()));
    ++position_;
    return {};
  }

  void pass_over(LineIndex line) {
    pass(line);
    if (!spend(stitcher_.search_allowance_)) stop(StitchProblem::too_much_search, graph_.line(line).pc);
  }

  /// Whether this record fits the line after, and the next record this line.
  Result<bool> were_reported_in_reverse(LineIndex line) {
    const auto is_of = [&](LineIndex candidate, std::size_t position) {
      return is_in(namesake(graph_.traits(candidate).token), records_[position].category());
    };
    if (position_ + 1 >= records_.size() || !is_of(line, position_ + 1)) return false;
    const Operation operation = graph_.traits(line).operation;
    // Changing places has to make the record fit, and nothing comes after the end.
    if (!fits(line, records_[position_ + 1].category()) || operation == Operation::end) return false;
    if (may_leave_no_record(graph_.traits(line))) return false;
    return is_of(TRY(graph_.neighbour(line, Exit::onward)), position_);
  }

  /// A scaled MFMA's scale load has no token. It gets the free cycles on either side.
  void add_scale_load(Instruction& record) const {
    const Buffer<Instruction>& all = wave_.instructions;
    const Cycles free_from = position_ > 0 ? all[position_ - 1].finish() : wave_.record.begin_time;
    const Cycles free_until = position_ + 1 < all.size() ? all[position_ + 1].time : wave_.record.end_time;
    const bool room_before = precedes(free_from, record.time);
    const bool room_after =
        room_before ? precedes(record.finish(), free_until) : !precedes(free_until, record.finish() + 4);
    if (room_before) record.time = record.time - 4;
    record.duration = wrapping_add(record.duration, (room_before ? 4 : 0) + (room_after ? 4 : 0));
  }

  /// An immediate at a message is the message's only if the immediates behind it, such as an `s_waitcnt`, leave one
  /// over.
  Result<bool> message_left_no_record(LineIndex line) {
    std::size_t position = position_;
    const auto is_immediate = [&] {
      return position < records_.size() && records_[position].category() == Category::immediate;
    };
    for (unsigned steps = 0; steps < longest_lookahead && is_immediate(); ++steps) {
      if (!spend(stitcher_.lookahead_allowance_)) break;
      line = TRY(graph_.neighbour(line, Exit::onward));
      const InstructionTraits& traits = graph_.traits(line);
      if (traits.token != TokenClass::immediate || traits.operation == Operation::end) return false;
      if (!is_message(traits)) ++position;
    }
    return true;
  }

  /// An immediate at a barrier wait is taken for that of a later line if the records from here on then fit.
  Result<bool> wait_left_no_token(LineIndex wait) {
    if (records_[position_].category() != Category::immediate) return true;
    const std::size_t skipped = graph_.quirks().barrier_lookahead_skips_records ? 1 : 0;
    std::optional<TokenClass> telling_token;
    LineIndex line = TRY(graph_.neighbour(wait, Exit::onward));
    std::size_t position = position_;
    for (unsigned steps = 0; position < records_.size() && line != no_line; ++steps) {
      if (steps == longest_lookahead || !spend(stitcher_.lookahead_allowance_)) {
        ++outcome_.guesses.barrier_waits;
        break;
      }
      const TokenClass token = graph_.traits(line).token;
      const Category category = records_[position].category();
      const bool does_fit = fits(line, category);
      line = TRY(graph_.neighbour(line, exit_of(token, category)));
      if (line == no_line) break;
      position += skipped;
      if (token == TokenClass::none) continue;
      if (!does_fit) return false;
      // Immediates and VALU instructions come in runs, which fit either way. Two other kinds settle it.
      if (category != Category::immediate && token != TokenClass::valu) {
        if (telling_token && telling_token != token) break;
        telling_token = token;
      }
      ++position;
    }
    return true;
  }

  Stitcher& stitcher_;
  CodeGraph& graph_;
  OpenWave& wave_;
  gsl::span<Instruction> records_;   ///< Those before any loss.
  gsl::span<const Anchor> anchors_;  ///< Those not used yet.
  const GenerationTraits& features_;
  bool barrier_waits_excluded_;
  bool is_tolerant_;

  std::size_t position_ = 0;
  // The walk stands just behind a line, so that the next is asked for only when a record needs it.
  LineIndex last_ = no_line;
  Exit exit_ = Exit::onward;
  /// Or it stands just before one, where an anchor has put it.
  LineIndex landing_ = no_line;
  bool stopped_ = false;
  bool mismatched_ = false;
  StitchOutcome outcome_;
};

Result<StitchOutcome> Stitcher::stitch(OpenWave& wave, const Header& header) {
  if (wave.instructions.empty()) return StitchOutcome{};
  if (!graph_.is_started()) TRY(graph_.start(header.generation));
  const std::uint64_t earned = allowance_per_record * wave.instructions.size();
  search_allowance_ = saturating_add(search_allowance_, earned);
  lookahead_allowance_ = saturating_add(lookahead_allowance_, earned);
  barrier_waits_.clear();
  originals_.clear();
  const StitchOutcome outcome = TRY(Walk(*this, wave, header).run());
  TRY(barrier_waits_.insert_into(wave));
  return outcome;
}

}  // namespace wavescan
