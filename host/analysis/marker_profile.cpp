#include "host/analysis/marker_profile.hpp"

#include <deque>

namespace wavescan::host {
namespace {

/// Follows one traced wave, whose words and instructions each come in order.
///
/// A word's token comes later than its `s_ttracedata`, often after the next instruction has begun. So a word counts
/// from its instruction on, and only where the trace has no such instruction from its own time.
class ScopeFollower {
 public:
  void add_word(Cycles arrival, std::size_t row) {
    words_.push_back({arrival, row});
    has_words = true;
  }

  /// The row of the scope that the instruction is in. None if the word that says so has not come yet.
  std::optional<std::size_t> step(const Instruction& instruction, bool writes_word) {
    for (; !words_.empty() && (owed_ != 0 || precedes(words_.front().arrival, instruction.time)); words_.pop_front()) {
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
      if (!unclaimed_ || instruction.time - *unclaimed_ > earliest_token) ++owed_;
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

/// Sums one trace. A Profile has a row for each PC, so it is given PCs whose code object stands for a scope too.
class MarkerProfiler final : public TraceVisitor, KnownCode {
 public:
  MarkerProfiler(std::size_t memory_budget, std::string_view name) : memory_(heap, memory_budget), name_(name) {}

  void finish(MarkerTable& table, Diagnostics& found) {
    profile_.finish();
    const auto add_row = [&](const ProfileKey& key, const Totals& totals) -> Result<> {
      tally_.rows[tags_[key.pc.code_object_id].row].second.totals += totals;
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
    std::uint64_t code_object_id = 0;
    auto operator<=>(const Tag&) const = default;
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
    follower.was_delivered = true;
    code_ = wave.code;
    const bool is_marked = counted && code_ != nullptr && follower.has_words;
    instructions_.assign(wave.instructions.begin(), wave.instructions.end());
    std::uint64_t number = 0;
    for (Instruction& instruction : instructions_) {
      const bool may_write = is_marked && instruction.category() != Category::valu;
      const InstructionTraits* const traits = may_write ? code_->traits_at(instruction.pc) : nullptr;
      const std::optional<std::size_t> row =
          follower.step(instruction, traits != nullptr && traits->operation == Operation::shader_data);
      if (!row) ++follower.guesses;
      const Tag tag{row.value_or(0), instruction.pc.code_object_id};
      if (number == 0 || tags_[number] != tag) {
        number = numbers_.try_emplace(tag, tags_.size()).first->second;
        if (number == tags_.size()) tags_.push_back(tag);
      }
      instruction.pc.code_object_id = number;
    }
    wave.instructions = instructions_;
    wave.code = this;
    wave.stitch_failure.reset();
    check(profile_.add(wave, earliest_open, counted), name_);
  }

  [[nodiscard]] const InstructionTraits* traits_at(Pc pc) const override {
    return code_ != nullptr ? code_->traits_at({pc.address, tags_[pc.code_object_id].code_object_id}) : nullptr;
  }

  Memory memory_;
  std::string_view name_;
  Profile profile_{memory_};
  MarkerTally tally_;
  std::map<WaveKey, ScopeFollower> followers_;
  std::vector<Tag> tags_{1};  ///< By number. None has the number 0.
  std::map<Tag, std::uint64_t> numbers_;
  std::vector<Instruction> instructions_;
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
    checks[index] = profile.add(traces[index], {.markers = true}, profiler);
    const std::scoped_lock lock(mutex);
    profiler.finish(table, found);
  });
  profile.conclude(selector, checks, found);
  return table;
}

}  // namespace wavescan::host
