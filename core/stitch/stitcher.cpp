#include "core/stitch/stitcher.hpp"

#include <bit>
#include <utility>

#include "core/base/short_vectors.hpp"

namespace wavescan {
namespace {

constexpr unsigned most_silent_lines = 65536;
constexpr unsigned longest_lookahead = 4096;

Exit exit_of(TokenClass token, Category category) {
  return token == TokenClass::branch && category == Category::jump ? Exit::taken : Exit::onward;
}

/// Gives the first of `all_sites` their usual sites, as long as they have those categories. Returns how many.
[[gnu::noinline, gnu::flatten]] std::size_t take_usual(gsl::span<const std::uint32_t> all_usual,
                                                       gsl::span<std::uint32_t> all_sites) {
  const std::size_t most = std::min<std::size_t>({all_usual.size(), all_sites.size(), site::line_count});
  const gsl::span<const std::uint32_t> usual = all_usual.first(most);
  const gsl::span<std::uint32_t> sites = all_sites.first(most);
  std::size_t count = 0;
  for (; count + 8 <= most; count += 8) {
    const auto back = vector_at<Uint32x4>(usual, count + 4);
    const auto front = vector_at<Uint32x4>(usual, count);
    const auto differences = std::bit_cast<Uint64x2>((front ^ vector_at<Uint32x4>(sites, count)) |
                                                     (back ^ vector_at<Uint32x4>(sites, count + 4)));
    if (((differences[0] | differences[1]) & site::category_mask * 0x1'0000'0001) != 0) break;
    put_vector(front, sites, count);
    put_vector(back, sites, count + 4);
  }
  for (; count < most && site::category(usual[count] ^ sites[count]) == Category{}; ++count)
    sites[count] = usual[count];
  return count;
}

bool spend(std::uint64_t& allowance) {
  if (allowance == 0) return false;
  --allowance;
  return true;
}

}  // namespace

/// One wave's way through the code, or a piece's. It never goes back, and never passes over a record.
class Stitcher::Walk {
 public:
  Walk(Stitcher& stitcher, OpenWave& wave, const Header& header, std::size_t settled)
      : stitcher_(stitcher),
        graph_(stitcher.graph_),
        wave_(wave),
        count_(std::min(settled - 1, wave.instructions.size())),
        sites_(wave.instructions.columns().sites.first(std::min({wave.intact, wave.instructions.size(), settled}))),
        end_(std::min(count_, sites_.size())),
        more_will_come_(settled < wave.intact),
        anchors_(wave.anchors.span()),
        features_(header.traits()),
        barrier_waits_excluded_(features_.can_omit_barrier_waits && header.get(Field::exclude_barrier_wait) != 0),
        is_tolerant_(graph_.quirks().wrong_code_tolerated),
        at_(wave.progress.walk) {}

  Result<StitchOutcome> run() {
    outcome_.all_have_pcs = !at_.failure;
    if (at_.awaits_anchor) skip_to_anchor();
    while (goes_on()) {
      TRY(use_anchors());
      if (!goes_on()) break;
      if (category_at(position_) == Category::context) {
        outcome_.all_have_pcs = false;
        sites_[position_] = site::of(TRY(graph_.stand_in(at_.landing)), Category::context);
        ++position_;
      } else {
        TRY(step());
      }
      if (goes_on()) TRY(match_plainly());
    }
    // After a loss, code that stops the walk may be that of an earlier dispatch.
    if (at_.mismatched || (wave_.entry_in_doubt && at_.stopped)) withdraw();
    if (!at_.stopped && !is_paused_ && end_ < count_) {
      position_ = end_;
      stop(StitchProblem::tokens_lost, graph_.pc(at_.last));
    }
    outcome_.records = is_paused_ ? position_ : count_;
    outcome_.anchors = wave_.anchors.size() - anchors_.size();
    outcome_.code = &graph_;
    outcome_.pcs = graph_.pcs();
    return outcome_;
  }

 private:
  using Tracing = CodeGraph::Tracing;
  using Edit = RecordEdits::Edit;

  /// Where the latest jumps have led, and the state of the walk after the first of them.
  struct Loop {
    /// A vector that is loaded from further back does not wait for the stores that wrote it.
    static constexpr std::size_t least_records = 32;
    LineIndex head = no_line;
    std::size_t entered = 0;
    std::size_t edits = 0;
  };

  [[nodiscard]] static Edit edit_by(const CodeGraph::Line& line) {
    return line.is_wide_move ? Edit::wide_move : Edit::scale_load;
  }
  [[nodiscard]] bool goes_on() const { return !at_.stopped && !is_paused_ && position_ < end_; }
  [[nodiscard]] Category category_at(std::size_t position) const { return site::category(sites_[position]); }
  [[nodiscard]] Exit exit() const { return at_.took_branch ? Exit::taken : Exit::onward; }

  void note(StitchProblem problem, Pc pc) {
    outcome_.all_have_pcs = false;
    if (!at_.failure) at_.failure = {problem, pc, wave_.instructions[position_].time};
  }

  void stop(StitchProblem problem, Pc pc) {
    note(problem, pc);
    at_.stopped = true;
  }

  void mismatch(LineIndex line) {
    at_.mismatched = !is_tolerant_;
    if (at_.mismatched) at_.failure.reset();
    stop(StitchProblem::mismatch, graph_.pc(line));
  }

  /// The code is not what the wave ran, so the records that fitted it did so by chance.
  void withdraw() {
    stitcher_.edits_.withdraw(wave_);
    for (std::uint32_t& each : sites_) each &= site::category_mask;
    stitcher_.barrier_waits_.clear();
    outcome_.guesses = {};
    if (std::exchange(at_.mismatched, false) && (wave_.entry_in_doubt || wave_.record.lost_tokens)) {
      at_.failure = {StitchProblem::tokens_lost, wave_.record.entry, wave_.instructions[0].time};
    }
  }

  void pass(LineIndex line, Exit exit = Exit::onward) {
    at_.landing = no_line;
    at_.last = line;
    at_.took_branch = exit == Exit::taken;
  }

  /// Nearly all the work: records that are just what the next line leads one to expect, up to the next anchor.
  Result<> match_plainly() {
    const gsl::span<const CodeGraph::Line> lines = graph_.emitting_lines();
    const gsl::span<std::uint32_t> sites = sites_.first(anchors_.empty() ? end_ : std::min(anchors_[0].position, end_));
    std::size_t position = position_;
    LineIndex next = graph_.line(at_.last).next[std::to_underlying(exit())];
    const gsl::span<std::uint32_t> usual = graph_.usual_sites();
    Loop loop;
    while (position < sites.size()) {
      const std::size_t run = take_usual(usual.subspan(next), sites.subspan(position));
      const gsl::span<const LineIndex> retiming = graph_.retiming_lines(next, run);
      for (std::size_t index = 0; index < retiming.size(); ++index) {
        const LineIndex line = retiming[index];
        TRY(stitcher_.edits_.add(position + (line - next), edit_by(lines[line])));
      }
      position += run;
      next += static_cast<LineIndex>(run);
      if (position == sites.size()) break;

      const CodeGraph::Line& line = lines[next];
      const Category category = site::category(sites[position]);
      if (is_in(line.retimes, category)) {
        TRY(stitcher_.edits_.add(position, edit_by(line)));
      } else if (!is_in(line.accepts, category)) {
        break;
      }
      sites[position++] = site::of(next, category);
      if (is_in(line.runs_on, category)) usual[next] = site::of(next, category);
      next = line.next[category == Category::jump ? 1 : 0];
      if (category != Category::jump || next == no_line) continue;

      // A short loop has short runs. But records that have the categories of earlier turns have their lines too.
      if (loop.head != next || loop.edits != stitcher_.edits_.size()) {
        loop = {next, position, stitcher_.edits_.size()};
      } else if (position - loop.entered >= Loop::least_records) {
        const std::size_t repeated = take_usual(sites.subspan(loop.entered), sites.subspan(position));
        position += repeated;
        next = site::line(sites[std::exchange(loop, {}).entered + repeated]);
      }
    }
    if (position == position_) return {};
    pass(site::line(sites[position - 1]), category_at(position - 1) == Category::jump ? Exit::taken : Exit::onward);
    position_ = position;
    return {};
  }

  /// The wave is in unknown code. The next anchor, if one comes, is its return.
  void skip_to_anchor() {
    const bool returns = !anchors_.empty() && anchors_[0].position <= end_;
    at_.awaits_anchor = !returns && more_will_come_;
    at_.stopped = !returns && !more_will_come_;
    if (!at_.stopped) position_ = returns ? anchors_[0].position : end_;
  }

  /// Moves the walk to where the trace itself says that the current record is, if it does.
  Result<> use_anchors() {
    while (goes_on() && !anchors_.empty() && anchors_[0].position <= position_) {
      const Anchor anchor = anchors_[0];
      anchors_ = anchors_.subspan(1);
      const bool has_target = anchor.pc != Pc{};
      if (anchor.position != position_ || (!has_target && at_.landing != no_line)) continue;
      const Pc before = graph_.pc(at_.last);
      pass(no_line);
      at_.landing = TRY(graph_.find(anchor.pc));
      const bool is_overruled = !anchors_.empty() && anchors_[0].position <= position_;
      if (at_.landing != no_line || is_overruled) continue;
      // The trace leads into unknown code, or does not say where. The next anchor, if any, is the return.
      has_target ? note(StitchProblem::no_code, anchor.pc) : note(StitchProblem::tokens_lost, before);
      skip_to_anchor();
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
    if (at_.landing != no_line) return first_emitting(at_.landing, graph_.pc(at_.landing));
    if (const LineIndex known = graph_.line(at_.last).next[std::to_underlying(exit())]; known != no_line) return known;
    const Operation before = graph_.traits(at_.last).operation;
    if (at_.last == no_line || (before == Operation::indirect_jump && !is_tolerant_)) {
      stop(StitchProblem::no_entry, graph_.pc(at_.last));
      return no_line;
    }
    if (before == Operation::end && !is_tolerant_) {
      mismatch(at_.last);
      return no_line;
    }
    const LineIndex behind = TRY(graph_.neighbour(at_.last, exit()));
    const LineIndex line = TRY(first_emitting(behind, graph_.pc_after(at_.last, exit())));
    if (line != no_line) graph_.link(at_.last, exit(), line);
    return line;
  }

  /// Compares one record with one line.
  Result<> step() {
    const Category category = category_at(position_);
    if (category == Category::none && (at_.last != no_line || at_.landing != no_line)) {
      stop(StitchProblem::tokens_lost, graph_.pc(at_.last != no_line ? at_.last : at_.landing));
      return {};
    }
    const LineIndex line = TRY(expected_line());
    if (line == no_line) return {};
    const InstructionTraits traits = graph_.traits(line);

    const bool may_lack_token = graph_.details(line).tracing != Tracing::traced && barrier_waits_excluded_;
    const bool lacks_token = may_lack_token && TRY(wait_left_no_token(line));
    const bool lacks_record = features_.drops_messages && is_message(traits) && TRY(message_left_no_record(line));
    if (is_paused_) return {};
    if (lacks_token) {
      graph_.details(line).tracing = Tracing::left_out;
      graph_.details(line).fitting = 0;
      pass_over(line);
      if (!TRY(stitcher_.barrier_waits_.add(position_, line, at_.can_time_wait))) ++outcome_.guesses.barrier_waits;
    } else if (lacks_record) {
      pass_over(line);
    } else if (fits(line, category)) {
      TRY(match(line, traits));
    } else if (features_.reorders_records && TRY(were_reported_in_reverse(line))) {
      TRY(stitcher_.edits_.add(position_, Edit::swap));
      std::swap(sites_[position_], sites_[position_ + 1]);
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
    const Category category = category_at(position_);
    if (traits.token == TokenClass::scaled_matrix) {
      TRY(stitcher_.edits_.add(position_, Edit::scale_load));
    } else if (traits.operation == Operation::wide_move) {
      TRY(stitcher_.edits_.add(position_, Edit::wide_move));
    } else if (graph_.details(line).tracing == Tracing::in_doubt) {
      // Once it has left a token it is taken always to.
      graph_.details(line).tracing = Tracing::traced;
      graph_.line(line).accepts = graph_.details(line).fitting;
    }
    sites_[position_] = site::of(line, category);
    pass(line, exit_of(traits.token, category));
    ++position_;
    return {};
  }

  void pass_over(LineIndex line) {
    pass(line);
    if (!spend(stitcher_.search_allowance_)) stop(StitchProblem::too_much_search, graph_.pc(line));
  }

  /// Whether this record fits the line after, and the next record this line.
  Result<bool> were_reported_in_reverse(LineIndex line) {
    const auto is_of = [&](LineIndex candidate, std::size_t position) {
      return is_in(namesake(graph_.traits(candidate).token), category_at(position));
    };
    if (position_ + 1 >= sites_.size() || !is_of(line, position_ + 1)) return false;
    const Operation operation = graph_.traits(line).operation;
    // Changing places has to make the record fit, and nothing comes after the end.
    if (!fits(line, category_at(position_ + 1)) || operation == Operation::end) return false;
    if (may_leave_no_record(graph_.traits(line))) return false;
    return is_of(TRY(graph_.neighbour(line, Exit::onward)), position_);
  }

  /// Whether there is a record at `position`. If a later piece will bring it, this piece ends before the current
  /// record.
  bool has_record(std::size_t position) {
    if (position >= sites_.size() && more_will_come_) is_paused_ = true;
    return position < sites_.size();
  }

  /// Some hardware leaves out the records of messages. Each immediate line behind the message, such as an `s_waitcnt`,
  /// needs an immediate record of its own. The message has a record only if there is one more than those lines need.
  Result<bool> message_left_no_record(LineIndex line) {
    std::size_t position = position_;
    const auto is_immediate = [&] { return has_record(position) && category_at(position) == Category::immediate; };
    for (unsigned steps = 0; steps < longest_lookahead && is_immediate(); ++steps) {
      if (!spend(stitcher_.lookahead_allowance_)) break;
      line = TRY(graph_.neighbour(line, Exit::onward));
      const InstructionTraits& traits = graph_.traits(line);
      if (traits.token != TokenClass::immediate || traits.operation == Operation::end) return false;
      if (!is_message(traits)) ++position;
    }
    return true;
  }

  /// Whether the trace left this barrier wait out. If the current record is an immediate, it may be the wait's or a
  /// later line's. It counts as a later line's if the records from here on fit the code behind the wait.
  Result<bool> wait_left_no_token(LineIndex wait) {
    if (category_at(position_) != Category::immediate) return true;
    // The waits that follow may have been left out too, or not.
    if (!graph_.quirks().barrier_lookahead_skips_records && TRY(records_fit_behind(wait, true))) return true;
    return records_fit_behind(wait, false);
  }

  /// Reads ahead until it is settled, or the wave leaves the code's own order at an anchor or a trap.
  Result<bool> records_fit_behind(LineIndex wait, bool later_waits_are_left_out) {
    const bool is_exact = !graph_.quirks().barrier_lookahead_skips_records;
    const std::size_t end = is_exact && !anchors_.empty() ? anchors_[0].position : OpenWave::all;
    std::optional<TokenClass> telling_token;
    LineIndex line = TRY(graph_.neighbour(wait, Exit::onward));
    std::size_t position = position_;
    for (unsigned steps = 0; line != no_line && has_record(position) && position < end; ++steps) {
      if (steps == longest_lookahead || !spend(stitcher_.lookahead_allowance_)) {
        ++outcome_.guesses.barrier_waits;
        break;
      }
      const Category category = category_at(position);
      if (is_exact && category == Category::context) break;
      const TokenClass token = graph_.traits(line).token;
      const bool is_left_out = later_waits_are_left_out && graph_.details(line).tracing != Tracing::traced;
      const bool does_fit = !is_left_out && fits(line, category);
      const bool is_passed = is_exact && !does_fit && may_leave_no_record(graph_.traits(line));
      line = TRY(graph_.neighbour(line, exit_of(token, category)));
      if (line == no_line && is_tolerant_) break;
      if (!is_exact) ++position;
      if (token == TokenClass::none || is_passed) continue;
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
  std::size_t count_;                ///< The records to be delivered.
  gsl::span<std::uint32_t> sites_;   ///< Those that may be looked at: settled, and before any loss.
  std::size_t end_;                  ///< Those to be walked.
  bool more_will_come_;              ///< A later piece will have records that follow `sites_`.
  gsl::span<const Anchor> anchors_;  ///< Those not used yet.
  const GenerationTraits& features_;
  bool barrier_waits_excluded_;
  bool is_tolerant_;

  WalkState& at_;
  std::size_t position_ = 0;
  bool is_paused_ = false;
  StitchOutcome outcome_;
};

Result<StitchOutcome> Stitcher::stitch(OpenWave& wave, const Header& header, std::size_t settled) {
  if (wave.instructions.empty()) return StitchOutcome{};
  if (!graph_.is_started()) TRY(graph_.start(header.generation));
  const std::uint64_t earned = allowance_per_record * std::min(settled, wave.instructions.size());
  search_allowance_ = saturating_add(search_allowance_, earned);
  lookahead_allowance_ = saturating_add(lookahead_allowance_, earned);
  barrier_waits_.clear();
  StitchOutcome outcome = TRY(Walk(*this, wave, header, settled).run());
  edits_.apply(wave);
  outcome.added = barrier_waits_.size();
  WalkState& walk = wave.progress.walk;
  walk.can_time_wait = barrier_waits_.can_time(outcome.records, walk.can_time_wait);
  TRY(barrier_waits_.insert_into(wave));
  return outcome;
}

}  // namespace wavescan
