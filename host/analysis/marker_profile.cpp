#include "host/analysis/marker_profile.hpp"

#include <deque>

namespace wavescan::host {
namespace {

/// Follows one traced wave, whose words and instructions each come in order. A word's token comes later than its
/// `s_ttracedata`, often after the next instruction has begun. So a word takes effect at that `s_ttracedata`. Only if
/// the trace lacks the instruction does it take effect at the time of its token.
class ScopeFollower {
 public:
  void add_word(Cycles arrival, std::size_t row) {
    words_.push_back({arrival, row});
    has_words = true;
  }

  /// The row of the scope of the wave's next instruction. None if the word that says so has not come yet.
  std::optional<std::size_t> step(Cycles time, bool writes_word) {
    for (; !words_.empty() && (owed_ != 0 || precedes(words_.front().arrival, time)); words_.pop_front()) {
      row_ = words_.front().row;
      if (owed_ != 0) {
        --owed_;
      } else {
        unclaimed_ = words_.front().arrival;
      }
    }
    const std::optional<std::size_t> row = owed_ == 0 ? std::optional(row_) : std::nullopt;
    if (writes_word) {
      constexpr std::int64_t earliest_token = 8;  // Tokens are timed in steps, so one can seem to come first.
      if (!unclaimed_ || time - *unclaimed_ > earliest_token) ++owed_;
      unclaimed_.reset();
    }
    return row;
  }

  bool has_words = false;
  bool was_delivered = false;
  /// Instructions that were put outside all scopes since their word had not come, until it does.
  std::uint64_t guesses = 0;

 private:
  struct Word {
    Cycles arrival;
    std::size_t row = 0;
  };

  std::deque<Word> words_;
  std::size_t row_ = 0;
  std::uint64_t owed_ = 0;
  std::optional<Cycles> unclaimed_;
};

/// Sums one trace. A Profile has a row for each PC, so it is given made-up PCs: one for each pair of scope and PC.
class MarkerProfiler final : public TraceVisitor, KnownCode {
 public:
  MarkerProfiler(std::size_t memory_budget, std::string_view name) : memory_(heap, memory_budget), name_(name) {}

  void finish(MarkerTable& table, Diagnostics& found) {
    profile_.finish();
    const auto add_row = [&](const ProfileKey& key, const Totals& totals) -> Result<> {
      tally_.rows[tags_[key.pc.address].row].second.totals += totals;
      return {};
    };
    check(profile_.for_each_row(add_row), name_);
    tally_.add_to(table);
    for (const auto& [key, follower] : followers_) misplaced_ += follower.guesses;
    if (misplaced_ != 0) found.add({Code::markers_late, std::string(name_), {}, misplaced_});
  }

 private:
  struct Tag {
    std::size_t row = 0;
    Pc pc;
    auto operator<=>(const Tag&) const = default;
  };
  struct Line {
    std::uint32_t tag = 0;  ///< The one that it had last.
    bool writes_word = false;
  };
  using WaveKey = std::tuple<std::uint8_t, std::uint8_t, Cycles>;  ///< SIMD, slot and begin.

  ScopeFollower& follower_of(const auto& wave) {
    const auto [found, is_new] = followers_.try_emplace({wave.simd, wave.slot, wave.begin_time});
    if (is_new && found != followers_.begin()) {
      const auto before = std::prev(found);
      const auto& [simd, slot, begin] = before->first;
      if (simd == wave.simd && slot == wave.slot && before->second.was_delivered) {
        misplaced_ += before->second.guesses;
        followers_.erase(before);
      }
    }
    return found->second;
  }

  void on_marker_span(const MarkerSpan& span) override { tally_.add(span); }

  void on_marker_word(const MarkerWord& word) override {
    if (!word.wave.is_traced) return;
    ScopeFollower& follower = follower_of(word.wave);
    follower.add_word(word.arrival, tally_.row_of(word.wave.map, word.scope));
    // A wave's last word is mostly the exit from its last scope, and then the guess was right.
    const std::uint64_t guesses = std::exchange(follower.guesses, 0);
    if (word.scope != 0) misplaced_ += guesses;
  }

  void on_wave(const Wave& wave, std::optional<Cycles> open) override { add(wave, open, true); }
  void on_other_wave(const Wave& wave, std::optional<Cycles> open) override { add(wave, open, false); }

  void add(Wave wave, std::optional<Cycles> earliest_open, bool counted) {
    ScopeFollower& follower = follower_of(wave);
    follower.was_delivered = !wave.goes_on;
    code_ = wave.code;
    InstructionList& list = wave.instructions;
    lines_.resize(std::max(lines_.size(), list.pcs.size()));
    sites_.clear();
    for (const std::uint32_t each : list.sites) {
      Line& line = lines_[site::line(each)];
      const Pc pc = list.pcs[site::line(each)];
      if (line.tag == 0 && code_ != nullptr) {
        const InstructionTraits* const traits = code_->traits_at(pc);
        line.writes_word = traits != nullptr && traits->operation == Operation::shader_data;
      }
      const std::optional<std::size_t> row =
          follower.step({list.times[sites_.size()]}, line.writes_word && counted && follower.has_words);
      if (!row) ++follower.guesses;
      if (line.tag == 0 || tags_[line.tag].row != row.value_or(0)) line.tag = number_of({row.value_or(0), pc});
      sites_.push_back(site::of(line.tag, site::category(each)));
    }
    list.sites = sites_;
    list.pcs = tag_pcs_;
    wave.code = this;
    wave.stitch_failure.reset();
    check(profile_.add(wave, earliest_open, counted), name_);
  }

  std::uint32_t number_of(const Tag& tag) {
    if (const auto known = numbers_.find(tag); known != numbers_.end()) return known->second;
    if (tags_.size() == site::line_count) throw Failure(Error{Cause::budget_exceeded}, name_);
    tag_pcs_.push_back({tags_.size()});
    tags_.push_back(tag);
    return numbers_[tag] = static_cast<std::uint32_t>(tags_.size() - 1);
  }

  [[nodiscard]] const InstructionTraits* traits_at(Pc pc) const override {
    return code_ != nullptr ? code_->traits_at(tags_[pc.address].pc) : nullptr;
  }

  Memory memory_;
  std::string_view name_;
  Profile profile_{memory_};
  MarkerTally tally_;
  std::map<WaveKey, ScopeFollower> followers_;
  std::vector<Tag> tags_ = std::vector<Tag>(1);   ///< By number. None has the number 0.
  std::vector<Pc> tag_pcs_ = std::vector<Pc>(1);  ///< The address of each is its number.
  std::map<Tag, std::uint32_t> numbers_;
  std::vector<Line> lines_;  ///< As in InstructionList::pcs.
  std::vector<std::uint32_t> sites_;
  const KnownCode* code_ = nullptr;
  std::uint64_t misplaced_ = 0;
};

}  // namespace

MarkerTable add_all_by_marker(FolderProfile& profile, const Selector& selector, Diagnostics& found) {
  Folder& folder = profile.folder();
  const std::vector<SelectedTrace> traces = select_traces(folder, selector, found);
  std::vector<TraceCheck> checks(traces.size());
  MarkerTable table;
  std::mutex mutex;
  for_each_trace(folder, traces, [&](std::size_t index) {
    MarkerProfiler profiler(folder.options().memory_budget, traces[index].trace->name);
    checks[index] = profile.add(traces[index], {.no_timeline = true, .markers = true}, profiler);
    const std::scoped_lock lock(mutex);
    profiler.finish(table, found);
  });
  profile.conclude(selector, checks, found);
  return table;
}

}  // namespace wavescan::host
