#include "core/stitch/stitcher.hpp"

#include <utility>

namespace wavescan {
namespace {

constexpr unsigned most_misses = 1000;
constexpr unsigned most_silent_lines = 65536;
constexpr unsigned longest_lookahead = 4096;

bool is_in(Categories set, Category category) { return (set & only(category)) != 0; }

Exit exit_of(LineClass kind, Category category) {
  return kind == LineClass::branch && category == Category::jump ? Exit::taken : Exit::onward;
}

bool spend(std::uint64_t& allowance) {
  if (allowance == 0) return false;
  --allowance;
  return true;
}

}  // namespace

/// One wave's way through the code. It only ever drops lines, never records, and never goes back.
class Stitcher::Walk {
 public:
  Walk(Stitcher& stitcher, OpenWave& wave, const Header& header)
      : stitcher_(stitcher),
        graph_(stitcher.graph_),
        wave_(wave),
        records_(wave.instructions.span().first(std::min(wave.intact, wave.instructions.size()))),
        anchors_(wave.anchors.span()),
        is_gfx9_(header.generation == Generation::gfx9),
        barrier_waits_excluded_(header.generation == Generation::gfx12 &&
                                header.get(Field::exclude_barrier_wait) != 0) {}

  Result<StitchOutcome> run() {
    while (!stopped_ && position_ < records_.size()) {
      const LineIndex anchored = TRY(use_anchors());
      if (stopped_ || position_ >= records_.size()) break;
      if (records_[position_].category() == Category::context) {
        outcome_.met_context_records = true;
        ++position_;
      } else {
        TRY(anchored != no_line ? believe(anchored) : step());
      }
      if (!stopped_) match_plainly();
    }
    const bool all_fitted = !stopped_ && outcome_.guesses.dropped_lines == 0;
    if (position_ >= records_.size() && records_.size() < wave_.instructions.size()) {
      position_ = records_.size();
      stop(StitchProblem::tokens_lost, graph_.line(last_).pc);
    }
    if (wave_.entry_in_doubt && !all_fitted) withdraw();
    outcome_.stopped_short = stopped_;
    return outcome_;
  }

 private:
  void note(StitchProblem problem, Pc pc) {
    if (!outcome_.failure) outcome_.failure = {problem, pc, wave_.instructions[position_].time};
  }

  void stop(StitchProblem problem, Pc pc) {
    note(problem, pc);
    stopped_ = true;
  }

  /// The wave began after a loss and does not fit the code, which may thus be that of an earlier dispatch.
  void withdraw() {
    for (Instruction& record : records_) record.pc = {};
    stitcher_.barrier_waits_.clear();
    position_ = 0;
    if (outcome_.failure && outcome_.failure->problem != StitchProblem::mismatch) return;
    outcome_.failure.reset();
    stop(StitchProblem::tokens_lost, wave_.record.entry);
  }

  void pass(LineIndex line, Exit exit = Exit::onward) {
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
    misses_ = 0;
  }

  /// Returns the line that the trace itself gives for the current record, if it does.
  Result<LineIndex> use_anchors() {
    LineIndex anchored = no_line;
    while (!anchors_.empty() && anchors_[0].position <= position_ && position_ < records_.size()) {
      const Anchor anchor = anchors_[0];
      anchors_ = anchors_.subspan(1);
      if (anchor.position != position_) continue;
      const LineIndex line = TRY(graph_.find(anchor.pc));
      const bool is_overruled = !anchors_.empty() && anchors_[0].position <= position_;
      if (line != no_line) {
        anchored = line;
        records_[position_].pc = anchor.pc;
      } else if (anchored == no_line && !is_overruled) {
        // The trace leads into unknown code, or does not say where. The next anchor, if any, is the return.
        const bool has_target = anchor.pc != Pc{};
        note(has_target ? StitchProblem::no_code : StitchProblem::tokens_lost,
             has_target ? anchor.pc : graph_.line(last_).pc);
        if (!anchors_.empty()) position_ = anchors_[0].position;
        stopped_ = anchors_.empty() || position_ > records_.size();
      }
    }
    return anchored;
  }

  /// A record with an anchor is where that says, whatever its category.
  Result<> believe(LineIndex line) {
    Instruction& record = records_[position_];
    for (unsigned run = 0; graph_.details(line).traits.kind == LineClass::silent; ++run) {
      if (run == most_silent_lines || !spend(stitcher_.search_allowance_)) {
        record.pc = {};
        stop(StitchProblem::too_much_search, graph_.line(line).pc);
        return {};
      }
      const LineIndex following = TRY(graph_.neighbour(line, Exit::onward));
      if (following == no_line) break;
      line = following;
    }
    record.pc = graph_.line(line).pc;
    pass(line, exit_of(graph_.details(line).traits.kind, record.category()));
    ++position_;
    return {};
  }

  /// The next line that leaves a token. Stops the walk if there is none.
  Result<LineIndex> expected_line() {
    if (last_ == no_line) {
      stop(StitchProblem::no_entry, {});
      return no_line;
    }
    if (const LineIndex known = graph_.line(last_).next[std::to_underlying(exit_)]; known != no_line) return known;
    LineIndex line = last_;
    Exit exit = exit_;
    for (unsigned run = 0; run <= most_silent_lines && spend(stitcher_.search_allowance_); ++run) {
      const LineIndex following = TRY(graph_.neighbour(line, exit));
      if (following == no_line) {
        stop(StitchProblem::no_code, graph_.pc_after(line, exit));
        return no_line;
      }
      if (!graph_.details(following).traits.leaves_no_token()) {
        graph_.link(last_, exit_, following);
        return following;
      }
      if (graph_.details(following).traits.kind == LineClass::unknown) ++outcome_.guesses.unknown_lines;
      line = following;
      exit = Exit::onward;
    }
    stop(StitchProblem::too_much_search, graph_.pc_after(last_, exit_));
    return no_line;
  }

  /// Compares one record with one line.
  Result<> step() {
    Instruction& record = records_[position_];
    const Category category = record.category();
    if (category == Category::none && last_ != no_line) {
      stop(StitchProblem::tokens_lost, graph_.line(last_).pc);
      return {};
    }
    const LineIndex line = TRY(expected_line());
    if (line == no_line) return {};
    if (graph_.details(line).traits.is_barrier_wait && barrier_waits_excluded_ && TRY(left_no_token(line))) {
      graph_.details(line).traits.kind = LineClass::absent_barrier;
      drop(line);
      if (!TRY(stitcher_.barrier_waits_.add(position_, graph_.line(line).pc))) ++outcome_.guesses.barrier_waits;
      return {};
    }

    const LineTraits traits = graph_.details(line).traits;
    if (is_in(agreeing(traits.kind), category)) {
      if (traits.is_wide_move) record.duration = std::max(record.duration, record.stall() + 2);
    } else if (traits.kind == LineClass::branch) {
      stop(StitchProblem::mismatch, graph_.line(line).pc);
      return {};
    } else if (traits.kind == LineClass::scaled_mfma && category == Category::valu) {
      add_scale_load(record);
    } else if (is_gfx9_ && TRY(were_reported_in_reverse(line))) {
      std::swap(record, records_[position_ + 1]);
      miss(line);
      return {};
    } else if (!is_gfx9_ && category == Category::immediate && is_maskable(traits.kind, graph_.quirks())) {
      ++masked_;
    } else if (traits.is_counter_wait && masked_ > 0) {
      --masked_;
    } else if (traits.is_never_dropped) {
      stop(StitchProblem::mismatch, graph_.line(line).pc);
      return {};
    } else {
      // gfx9's messages are immediates by their text, and are known to leave no record.
      if (traits.kind != LineClass::immediate && traits.kind != LineClass::absent_barrier)
        ++outcome_.guesses.dropped_lines;
      drop(line);
      miss(line);
      return {};
    }

    if (traits.is_barrier_wait) {
      // Once it has left a token it is taken always to.
      graph_.details(line).traits.is_barrier_wait = false;
      graph_.line(line).accepts = agreeing(traits.kind);
    }
    record.pc = graph_.line(line).pc;
    pass(line, exit_of(traits.kind, category));
    ++position_;
    misses_ = 0;
    return {};
  }

  void drop(LineIndex line) {
    pass(line);
    if (!spend(stitcher_.search_allowance_)) stop(StitchProblem::too_much_search, graph_.line(line).pc);
  }

  void miss(LineIndex line) {
    if (misses_++ == 0) first_missed_ = line;
    if (misses_ == most_misses) stop(StitchProblem::mismatch, graph_.line(first_missed_).pc);
  }

  /// gfx9: whether this record fits the line after, and the next record this line.
  Result<bool> were_reported_in_reverse(LineIndex line) {
    const auto fits = [&](LineIndex candidate, std::size_t position) {
      return is_in(namesake(graph_.details(candidate).traits.kind), records_[position].category());
    };
    if (position_ + 1 >= records_.size() || !fits(line, position_ + 1)) return false;
    return fits(TRY(graph_.neighbour(line, Exit::onward)), position_);
  }

  /// gfx9: a scaled MFMA's scale load has no token. It gets the free cycles on either side.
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

  /// gfx12: an immediate at a barrier wait is taken for that of a later line if the records from here on then fit.
  Result<bool> left_no_token(LineIndex wait) {
    if (records_[position_].category() != Category::immediate) return true;
    const Quirks& quirks = graph_.quirks();
    const std::size_t skipped = quirks.barrier_lookahead_skips_records ? 1 : 0;
    std::optional<LineClass> telling_kind;
    LineIndex line = TRY(graph_.neighbour(wait, Exit::onward));
    std::size_t position = position_;
    for (unsigned steps = 0; position < records_.size() && line != no_line; ++steps) {
      if (steps == longest_lookahead || !spend(stitcher_.lookahead_allowance_)) {
        ++outcome_.guesses.barrier_waits;
        break;
      }
      const LineTraits traits = graph_.details(line).traits;
      const Category category = records_[position].category();
      line = TRY(graph_.neighbour(line, exit_of(traits.kind, category)));
      if (line == no_line) break;
      position += skipped;
      if (traits.leaves_no_token()) continue;
      const bool is_masked = category == Category::immediate && is_maskable(traits.kind, quirks);
      if (!is_masked && !is_in(agreeing(traits.kind), category)) return false;
      // Immediates and VALU instructions come in runs, which fit either way. Two other kinds settle it.
      if (category != Category::immediate && traits.kind != LineClass::valu) {
        if (telling_kind && telling_kind != traits.kind) break;
        telling_kind = traits.kind;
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
  bool is_gfx9_;
  bool barrier_waits_excluded_;

  std::size_t position_ = 0;
  // The walk stands just behind a line, so that the next is asked for only when a record needs it.
  LineIndex last_ = no_line;
  Exit exit_ = Exit::onward;
  unsigned misses_ = 0;
  LineIndex first_missed_ = no_line;
  /// Instructions reported as immediates, each of which can make one later wait look like anything.
  std::uint64_t masked_ = 0;
  bool stopped_ = false;
  StitchOutcome outcome_;
};

Result<StitchOutcome> Stitcher::stitch(OpenWave& wave, const Header& header) {
  if (wave.instructions.empty()) return StitchOutcome{};
  if (!graph_.is_started()) TRY(graph_.start(header.generation));
  const std::uint64_t earned = allowance_per_record * wave.instructions.size();
  search_allowance_ = saturating_add(search_allowance_, earned);
  lookahead_allowance_ = saturating_add(lookahead_allowance_, earned);
  barrier_waits_.clear();
  const StitchOutcome outcome = TRY(Walk(*this, wave, header).run());
  TRY(barrier_waits_.insert_into(wave));
  return outcome;
}

}  // namespace wavescan
