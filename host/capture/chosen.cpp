#include "host/capture/chosen.hpp"

#include <set>

#include "core/scan/scanner.hpp"
#include "host/capture/missing.hpp"
#include "host/capture/no_dispatch.hpp"
#include "host/sys/failure.hpp"
#include "host/text/text.hpp"

namespace wavescan::host {
namespace {

/// Both ends are included.
struct TimeWindow {
  Cycles first;
  Cycles last{std::numeric_limits<std::uint64_t>::max()};

  [[nodiscard]] bool holds(Cycles time) const { return first <= time && time <= last; }
};

constexpr TimeWindow no_time{{1}, {0}};

/// The times of the tokens that start in these bytes.
TimeWindow times_of_bytes(Folder& folder, const TraceFile& trace, const Selection& range) {
  if (folder.layout().is_stream) {
    throw Failure(Failure::Kind::usage, "a pipe cannot be searched for the times of bytes; give a file, or --time");
  }
  if (range.begin >= trace.size) return no_time;
  Memory memory(heap, default_memory_budget);
  Scanner scanner(memory, {.trace = folder.options_for(trace), .backend = folder.scan_backend()});
  IdleScanListener idle;
  std::vector<std::uint64_t> stops{range.begin};
  if (range.end && *range.end < trace.size) stops.push_back(*range.end);
  std::vector<Cycles> times;
  const auto drive = [&](const Window& window) -> Result<> {
    while (times.size() < stops.size()) {
      const NibbleOffset stop = first_nibble(ByteOffset{stops[times.size()]});
      TRY(scanner.advance(window, stop, idle));
      if (scanner.position() < stop) return {};
      TokenReader reader = scanner.progress.reader;
      const std::optional<Token> next = times.empty() ? reader.next(window) : std::nullopt;
      times.push_back(next ? next->time : scanner.progress.reader.time());
    }
    scanner.abandon(window);
    return {};
  };
  times.reserve(stops.size());
  try {
    Input input(trace.path);
    for (Input::Chunk chunk; !chunk.last && times.size() < stops.size();) {
      chunk = input.read();
      check(scanner.feed(chunk.bytes, chunk.last, drive), trace.path);
    }
  } catch (const Failure& failure) {
    if (failure.kind != Failure::Kind::input) throw;  // Decoding will meet it again, and report it.
  }
  if (times.empty()) return no_time;
  return times.size() == 1 ? TimeWindow{times[0]} : TimeWindow{times[0], times[1]};
}

/// From the first dispatch or wave that it hears of to the last.
class SpanFinder final : public TraceVisitor {
 public:
  void on_dispatch(const Dispatch& dispatch) override { add(dispatch.time); }
  void on_occupancy(gsl::span<const Occupancy> records) override {
    for (const Occupancy& record : records) add(record.time);
  }

  std::optional<TimeWindow> span;

 private:
  void add(Cycles time) {
    span = span ? TimeWindow{std::min(span->first, time), std::max(span->last, time)} : TimeWindow{time, time};
  }
};

class ChoiceFilter final : public TraceVisitor {
 public:
  ChoiceFilter(Folder& folder, const ChosenTrace& chosen, const Wanted& wanted, TraceVisitor& visitor)
      : folder_(folder), chosen_(chosen), wanted_(wanted), visitor_(visitor) {
    const std::optional<Selection>& range = chosen.range;
    if (!range || range->unit == Selection::Unit::dispatches) return;
    if (range->unit == Selection::Unit::bytes) {
      window_ = times_of_bytes(folder, *chosen.trace, *range);
    } else {
      window_ = range->end ? TimeWindow{{range->begin}, {*range->end - 1}} : TimeWindow{{range->begin}};
    }
  }

  TraceCheck run() {
    Wanted needed = wanted_;
    needed.dispatches = needed.dispatches || !chosen_.is_all();
    needed.occupancy = needed.occupancy || !chosen_.is_all();
    if (window_) visitor_.on_time_range(window_->first, window_->last);
    TraceCheck result = decode_trace(folder_, *chosen_.trace, needed, *this);
    if (window_ && result.verdict.end_time >= window_->first) {
      release_dispatches();
      release_starts();
      deliver_occupancy();
    }
    result.has_chosen_part = has_match_ || chosen_.is_all();
    // A partial wave of another dispatch does not make the selection incomplete.
    result.lacks_only_other_waves = result.completeness == Completeness::cut_short && !chosen_.is_all() &&
                                    !has_partial_wave_ && starts_ == ends_ && reaches_end_of_choice(result.verdict);
    return result;
  }

 private:
  /// A buffer that filled early has nothing of the chosen part, and so no partial wave of it either.
  bool reaches_end_of_choice(const Verdict& verdict) {
    const bool ends_at_rest = verdict.waves_without_end == 0;
    if (window_) return ends_at_rest || (window_->first <= window_->last && verdict.end_time >= window_->last);
    if (chosen_.range && !chosen_.range->end) return ends_at_rest;
    const std::uint64_t end = chosen_.range ? *chosen_.range->end : end_of_kernel();
    if (verdict.dispatches != end) return verdict.dispatches > end;
    return ends_at_rest || end_of_begun_ == end;
  }

  /// The number that follows the kernel's last dispatch, on any engine.
  std::uint64_t end_of_kernel() {
    const Capture& capture = folder_.capture_of(*chosen_.trace);
    if (capture.end_trace - capture.first_trace == 1) return end_of_launched_;
    const std::vector<Pc>& entries = folder_.survey(chosen_.trace->capture).entries;
    std::uint64_t end = entries.size();
    while (end > end_of_launched_ && !admits(end - 1, entries[end - 1])) --end;
    return end;
  }

  /// Unless the choice is by time.
  bool admits(std::uint64_t dispatch, Pc entry) {
    if (const std::optional<Selection>& range = chosen_.range) {
      return dispatch >= range->begin && dispatch < range->end.value_or(no_dispatch);
    }
    if (!chosen_.kernel) return true;
    const auto [known, is_new] = by_entry_.emplace(entry, false);
    if (is_new) {
      const Kernel* const kernel = folder_.kernel_at(chosen_.trace->capture, entry);
      known->second = kernel != nullptr && kernel->matches(*chosen_.kernel);
    }
    return known->second;
  }

  void on_header(const Header& header) override { visitor_.on_header(header); }
  void on_realtime(gsl::span<const RealtimePair> records) override { visitor_.on_realtime(records); }
  void on_realtime_frequency(std::uint64_t hertz) override { visitor_.on_realtime_frequency(hertz); }

  void on_wave(const Wave& wave, std::optional<Cycles> earliest_open) override {
    const bool is_chosen = window_ ? window_->first <= window_->last && wave.begin_time <= window_->last &&
                                         (!wave.has_end || wave.end_time >= window_->first)
                                   : admits(wave.dispatch, wave.entry);
    if (!is_chosen) return visitor_.on_other_wave(wave, earliest_open);
    if (window_) release_dispatches();
    has_match_ = has_match_ || wave.has_end;
    has_partial_wave_ = has_partial_wave_ || !wave.is_complete();
    visitor_.on_wave(wave, earliest_open);
  }

  void on_dispatch(const Dispatch& dispatch) override {
    if (window_ && dispatch.time < window_->first) {
      if (early_dispatches_.size() == early_dispatches_kept) early_dispatches_.pop_front();
      early_dispatches_.push_back(dispatch);
      return;
    }
    if (window_) release_dispatches();
    if (!(window_ ? window_->holds(dispatch.time) : admits(dispatch.index, dispatch.entry))) return;
    has_match_ = true;
    end_of_launched_ = dispatch.index + 1;
    if (wanted_.dispatches) visitor_.on_dispatch(dispatch);
  }

  /// Which of the dispatches before the range still have waves in it shows only much later.
  void release_dispatches() {
    if (wanted_.dispatches && window_->first <= window_->last) {
      for (const Dispatch& dispatch : early_dispatches_) visitor_.on_dispatch(dispatch);
    }
    early_dispatches_.clear();
  }

  void on_occupancy(gsl::span<const Occupancy> records) override {
    if (chosen_.is_all()) return visitor_.on_occupancy(records);
    for (const Occupancy& record : records) {
      if (window_) {
        sift_by_time(record);
      } else if (admits(record.dispatch, record.entry)) {
        if (record.dispatch != no_dispatch) end_of_begun_ = std::max<std::uint64_t>(end_of_begun_, record.dispatch + 1);
        occupancy_.push_back(record);
      }
    }
    deliver_occupancy();
  }

  /// A start before the range is held until its wave has ended or the range has begun.
  void sift_by_time(const Occupancy& record) {
    const Slot slot{record.cu, record.simd, record.slot};
    if (record.time >= window_->first) release_starts();
    if (!record.start) {
      early_starts_.erase(slot);
      if (running_.erase(slot) != 0) occupancy_.push_back(record);
    } else if (record.time < window_->first) {
      early_starts_[slot] = record;
    } else if (record.time <= window_->last) {
      running_.insert(slot);
      occupancy_.push_back(record);
    }
  }

  void release_starts() {
    if (early_starts_.empty() || window_->first > window_->last) return;
    std::multimap<Cycles, Occupancy> by_time;
    for (const auto& [slot, record] : early_starts_) {
      running_.insert(slot);
      by_time.emplace(record.time, record);
    }
    for (const auto& [time, record] : by_time) occupancy_.push_back(record);
    early_starts_.clear();
  }

  void deliver_occupancy() {
    if (occupancy_.empty()) return;
    has_match_ = true;
    for (const Occupancy& record : occupancy_) ++(record.start ? starts_ : ends_);
    if (wanted_.occupancy) visitor_.on_occupancy(occupancy_);
    occupancy_.clear();
  }

  /// For the records that belong to no dispatch.
  const TimeWindow& span() {
    if (window_) return *window_;
    if (!span_ && (chosen_.is_all() || folder_.layout().is_stream)) span_.emplace();
    if (!span_) {
      SpanFinder finder;
      static_cast<void>(decode_chosen(folder_, chosen_, {.dispatches = true, .occupancy = true}, finder));
      span_ = finder.span.value_or(no_time);
    }
    return *span_;
  }

  template <class Record>
  void sift(gsl::span<const Record> records, void (TraceVisitor::*receiver)(gsl::span<const Record>)) {
    const TimeWindow& times = span();
    std::vector<Record> kept;
    for (const Record& record : records) {
      if (times.holds(record.time)) kept.push_back(record);
    }
    if (!kept.empty()) (visitor_.*receiver)(kept);
  }

  void on_shader_data(gsl::span<const ShaderData> records) override { sift(records, &TraceVisitor::on_shader_data); }
  void on_other_simd(gsl::span<const OtherSimdInstruction> records) override {
    sift(records, &TraceVisitor::on_other_simd);
  }
  void on_perf_samples(gsl::span<const PerfSample> records) override { sift(records, &TraceVisitor::on_perf_samples); }

  using Slot = std::array<std::uint8_t, 3>;
  static constexpr std::size_t early_dispatches_kept = 4096;

  Folder& folder_;
  const ChosenTrace& chosen_;
  Wanted wanted_;
  TraceVisitor& visitor_;
  std::optional<TimeWindow> window_;  ///< If the choice is by time or bytes.
  std::optional<TimeWindow> span_;
  std::map<Pc, bool> by_entry_;
  std::deque<Dispatch> early_dispatches_;
  std::map<Slot, Occupancy> early_starts_;
  std::set<Slot> running_;
  std::vector<Occupancy> occupancy_;
  std::uint64_t starts_ = 0;
  std::uint64_t ends_ = 0;
  /// One past the last chosen dispatch, and past the last of them that has had a wave.
  std::uint64_t end_of_launched_ = 0;
  std::uint64_t end_of_begun_ = 0;
  bool has_match_ = false;
  bool has_partial_wave_ = false;
};

void require_match(Folder& folder, const Choice& choice, const std::vector<TraceCheck>& checks) {
  if (!has_readable_trace(checks)) throw Failure(Failure::Kind::input, checks[0].findings[0]);
  const std::optional<Selection>& range = choice.range;
  if (range && range->unit == Selection::Unit::dispatches) {
    const std::uint64_t count = checks[0].verdict.dispatches;
    if (folder.layout().is_folder || (range->begin < count && range->end.value_or(count) <= count)) return;
    throw Failure(Failure::Kind::no_match, explain_missing_dispatch(folder.path(), "trace", range->begin, count));
  }
  if (std::ranges::any_of(checks, &TraceCheck::has_chosen_part)) return;
  if (choice.kernel) throw_no_such_kernel(folder, *choice.kernel);
  Cycles end;
  for (const TraceCheck& result : checks) end = std::max(end, result.verdict.end_time);
  throw Failure(Failure::Kind::no_match, printable(folder.path()) + ": no wave or dispatch lies in that range; " +
                                             "the last token is at cycle " + std::to_string(end.value));
}

}  // namespace

std::vector<ChosenTrace> choose_traces(Folder& folder, const Choice& choice) {
  std::vector<ChosenTrace> traces;
  for (const ChosenCapture& part : choose(folder, choice)) {
    const Capture& capture = folder.layout().captures[part.capture];
    for (std::size_t index = capture.first_trace; index < capture.end_trace; ++index) {
      traces.push_back({&folder.layout().traces[index], part.range, part.range ? std::nullopt : choice.kernel});
    }
  }
  return traces;
}

std::vector<std::uint64_t> first_dispatch_numbers(Folder& folder) {
  std::vector<std::uint64_t> numbers(folder.layout().captures.size());
  if (numbers.size() > 1) folder.survey_all();
  for (std::size_t capture = 1; capture < numbers.size(); ++capture) {
    numbers[capture] = numbers[capture - 1] + folder.survey(capture - 1).entries.size();
  }
  return numbers;
}

TraceCheck decode_chosen(Folder& folder, const ChosenTrace& chosen, const Wanted& wanted, TraceVisitor& visitor) {
  return ChoiceFilter(folder, chosen, wanted, visitor).run();
}

void for_each_trace(const Folder& folder, const std::vector<ChosenTrace>& chosen, FunctionRef<void(std::size_t)> work) {
  std::vector<const TraceFile*> traces;
  traces.reserve(chosen.size());
  for (const ChosenTrace& part : chosen) traces.push_back(part.trace);
  for_each_trace(folder, traces, work);
}

ChoiceVerdict judge_choice(Folder& folder, const Choice& choice, std::vector<TraceCheck>& checks) {
  require_match(folder, choice, checks);
  std::set<std::size_t> captures;
  for (const TraceCheck& result : checks) captures.insert(result.trace->capture);
  const ChoiceGaps gaps = find_gaps(folder, choice, captures);
  for (const MissingTrace& trace : gaps.missing) checks.push_back(trace.check);
  ChoiceVerdict verdict{findings_of(checks),
                        gaps.doubts.empty() && std::ranges::none_of(checks, &TraceCheck::lacks_chosen_part)};
  verdict.notes.insert(verdict.notes.end(), gaps.doubts.begin(), gaps.doubts.end());
  return verdict;
}

}  // namespace wavescan::host
