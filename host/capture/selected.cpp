#include "host/capture/selected.hpp"

#include <fmt/format.h>

#include "host/capture/markers.hpp"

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
  if (!trace.source) return no_time;
  trace.source->keep({});
  Memory memory(heap, default_memory_budget);
  Scanner scanner(memory, {.trace = folder.options_for(trace), .backend = folder.backend()});
  IdleScanListener idle;
  std::vector<std::uint64_t> stops{range.begin};
  if (range.end) stops.push_back(*range.end);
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
    Input input(trace.source);
    for (Input::Chunk chunk; !chunk.last && times.size() < stops.size();) {
      chunk = input.read();
      check(scanner.feed(chunk.bytes, chunk.last, drive), trace.name);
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

/// Lists the waves that begin before a time and do not end before it.
class SurvivorFinder final : public TraceVisitor {
 public:
  explicit SurvivorFinder(Cycles time) : time_(time) {}

  void on_wave(const Wave& wave, std::optional<Cycles> /*earliest_open*/) override {
    if (wave.begin_time < time_ && (!wave.has_end || wave.end_time >= time_)) numbers.insert(wave.number);
  }

  std::set<std::uint64_t> numbers;

 private:
  Cycles time_;
};

class SelectionFilter final : public ForwardingVisitor {
 public:
  SelectionFilter(Folder& folder, const SelectedTrace& selected, const Wanted& wanted, TraceVisitor& visitor)
      : ForwardingVisitor(visitor), folder_(folder), selected_(selected), wanted_(wanted), visitor_(visitor) {
    const std::optional<Selection>& range = selected.range;
    if (!range || range->unit == Selection::Unit::dispatches) return;
    if (range->unit == Selection::Unit::bytes) {
      window_ = times_of_bytes(folder, *selected.trace, *range);
    } else {
      window_ = range->end ? TimeWindow{{range->begin}, {*range->end - 1}} : TimeWindow{{range->begin}};
    }
  }

  TraceCheck run() {
    Wanted needed = wanted_;
    needed.dispatches = needed.dispatches || !selected_.is_all();
    needed.occupancy = needed.occupancy || !selected_.is_all();
    if (!selected_.is_all() && (wanted_.events || wanted_.shader_data || wanted_.other_simd || wanted_.perf_samples)) {
      if (selected_.trace->source && !window_) selected_.trace->source->keep({});  // For the pass that `span` makes.
    }
    if (window_ && window_->first != Cycles{} && wanted_.piece_bytes != 0 && selected_.trace->source) {
      selected_.trace->source->keep({});  // For the pass that `lives_in_window` may make.
    }
    if (window_) visitor_.on_time_range(window_->first, window_->last);
    TraceCheck result =
        (wanted_.markers ? decode_with_markers : decode_trace)(folder_, *selected_.trace, needed, *this);
    if (window_ && result.verdict.end_time >= window_->first) {
      release_dispatches();
      release_starts();
      deliver_occupancy();
    }
    result.has_selected_part = has_match_ || selected_.is_all();
    if (!selected_.is_all() && !has_partial_wave_ && starts_ == ends_ && has_all_of_selection(result.verdict)) {
      excuse_being_cut_short(result.diagnostics);
    }
    return result;
  }

 private:
  /// Whether the trace reaches to the end of the selection. Counting partial waves is not enough: if the buffer filled
  /// before the selection began, there are none.
  bool has_all_of_selection(const Verdict& verdict) {
    const EngineDispatches* const engine = folder_.dispatches_of(*selected_.trace);
    if (selected_.trace->suspicion || (engine != nullptr && engine->is_ambiguous)) return false;
    const bool is_finished = verdict.waves_without_end == 0 && (engine == nullptr || engine->differences.empty());
    if (window_) return is_finished || (window_->first <= window_->last && verdict.end_time >= window_->last);
    if (selected_.range && !selected_.range->end) return is_finished;
    if (engine != nullptr && launches_ != launches_in_capture()) return false;
    // Until a later dispatch begins, the last selected one may have more waves to launch.
    return is_finished || (launches_ != 0 && verdict.dispatches > last_launch_ + 1);
  }

  std::uint64_t launches_in_capture() {
    if (selected_.range) return *selected_.range->end - selected_.range->begin;
    const std::vector<Pc>& entries = folder_.index(selected_.trace->capture).entries;
    return static_cast<std::uint64_t>(std::ranges::count_if(entries, [&](Pc entry) { return is_of_kernel(entry); }));
  }

  bool is_of_kernel(Pc entry) {
    const auto [known, is_new] = by_entry_.emplace(entry, false);
    if (is_new) {
      const Kernel* const kernel = folder_.kernel_at(selected_.trace->capture, entry);
      known->second = kernel != nullptr && kernel->matches(*selected_.kernel);
    }
    return known->second;
  }

  /// Whether a wave of this dispatch and entry is selected. Not for a selection by time.
  bool admits(std::uint64_t dispatch, Pc entry) {
    const std::optional<Selection>& range = selected_.range;
    if (!range) return !selected_.kernel || is_of_kernel(entry);
    if (dispatch != latest_asked_.first)
      latest_asked_ = {dispatch, folder_.number_in_capture(*selected_.trace, dispatch)};
    const std::optional<std::uint64_t> number = latest_asked_.second;
    return number && *number >= range->begin && *number < range->end.value_or(no_dispatch);
  }

  bool lives_in_window(const Wave& wave) {
    if (window_->first > window_->last || wave.begin_time > window_->last) return false;
    if (wave.is_first_piece() && !wave.goes_on) return !wave.has_end || wave.end_time >= window_->first;
    if (wave.begin_time >= window_->first) return true;
    // A piece does not know when its wave will end, but a quick pass without instructions does.
    if (!survivors_) {
      SurvivorFinder finder(window_->first);
      static_cast<void>(decode_trace(folder_, *selected_.trace, {.waves = true}, finder));
      survivors_ = std::move(finder.numbers);
    }
    return survivors_->contains(wave.number);
  }

  void on_wave(const Wave& wave, std::optional<Cycles> earliest_open) override {
    const bool is_selected = window_ ? lives_in_window(wave) : admits(wave.dispatch, wave.entry);
    if (!is_selected) return visitor_.on_other_wave(wave, earliest_open);
    if (window_) release_dispatches();
    has_match_ = has_match_ || wave.has_end;
    has_partial_wave_ = has_partial_wave_ || (!wave.goes_on && !wave.is_complete());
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
    ++launches_;
    last_launch_ = dispatch.index;
    if (wanted_.dispatches) visitor_.on_dispatch(dispatch);
  }

  /// Passes on the dispatches that were held from before the range. Which of them still have waves in the range shows
  /// only much later, so all are passed on.
  void release_dispatches() {
    if (wanted_.dispatches && window_->first <= window_->last) {
      for (const Dispatch& dispatch : early_dispatches_) visitor_.on_dispatch(dispatch);
    }
    early_dispatches_.clear();
  }

  void on_occupancy(gsl::span<const Occupancy> records) override {
    if (selected_.is_all()) return visitor_.on_occupancy(records);
    for (const Occupancy& record : records) {
      if (window_) {
        sift_by_time(record);
      } else if (admits(record.dispatch, record.entry)) {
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
    if (!span_ && selected_.is_all()) span_.emplace();
    if (!span_) {
      SpanFinder finder;
      static_cast<void>(decode_selected(folder_, selected_, {.dispatches = true, .occupancy = true}, finder));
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

  void on_event(const Event& event) override {
    if (span().holds(event.time)) visitor_.on_event(event);
  }
  void on_shader_data(gsl::span<const ShaderData> records) override { sift(records, &TraceVisitor::on_shader_data); }
  void on_other_simd(gsl::span<const OtherSimdInstruction> records) override {
    sift(records, &TraceVisitor::on_other_simd);
  }
  void on_perf_samples(gsl::span<const PerfSample> records) override { sift(records, &TraceVisitor::on_perf_samples); }

  void on_marker_word(const MarkerWord& word) override {
    const bool is_selected = word.role == MarkerWord::Role::other
                                 ? wanted_.shader_data && span().holds(word.arrival)
                                 : window_ || admits(word.wave.dispatch, word.wave.entry);
    if (is_selected) visitor_.on_marker_word(word);
  }
  void on_marker_span(const MarkerSpan& marked) override {
    const bool is_selected =
        window_ ? window_->first <= window_->last && marked.scope.begin <= window_->last && marked.end >= window_->first
                : admits(marked.wave.dispatch, marked.wave.entry);
    if (is_selected) visitor_.on_marker_span(marked);
  }

  using Slot = std::array<std::uint8_t, 3>;
  static constexpr std::size_t early_dispatches_kept = 4096;

  Folder& folder_;
  const SelectedTrace& selected_;
  Wanted wanted_;
  TraceVisitor& visitor_;
  std::optional<TimeWindow> window_;  ///< If the selection is by time or bytes.
  std::optional<TimeWindow> span_;
  std::optional<std::set<std::uint64_t>> survivors_;  ///< By Wave::number, those that live on into `window_`.
  std::map<Pc, bool> by_entry_;
  std::deque<Dispatch> early_dispatches_;
  std::map<Slot, Occupancy> early_starts_;
  std::set<Slot> running_;
  std::vector<Occupancy> occupancy_;
  std::uint64_t starts_ = 0;
  std::uint64_t ends_ = 0;
  std::uint64_t launches_ = 0;     ///< Of selected dispatches.
  std::uint64_t last_launch_ = 0;  ///< The Dispatch::index of the last of those.
  std::pair<std::uint64_t, std::optional<std::uint64_t>> latest_asked_{no_dispatch, std::nullopt};
  bool has_match_ = false;
  bool has_partial_wave_ = false;
};

void require_match(const Folder& folder, const Selector& selector, const std::vector<TraceCheck>& checks) {
  if (selector.is_by_time_or_bytes()) {
    if (std::ranges::any_of(checks, &TraceCheck::has_selected_part)) return;
    Cycles end;
    for (const TraceCheck& result : checks) end = std::max(end, result.verdict.end_time);
    throw Failure(Failure::Kind::no_match,
                  fmt::format("{}: no wave or dispatch lies in that range; the last token is at cycle {}",
                              folder.name(), end.value));
  }
  // A trace on its own is selected from without an index, so only now is it known how many dispatches it has.
  if (const std::optional<Selection>& range = selector.range; range && folder.manifest().traces.size() == 1) {
    const std::uint64_t count = checks[0].verdict.dispatches;
    if (range->begin >= count || range->end > count) throw no_such_dispatch(folder, range->begin, count);
  }
}

}  // namespace

TraceCheck decode_selected(Folder& folder, const SelectedTrace& selected, const Wanted& wanted, TraceVisitor& visitor) {
  return SelectionFilter(folder, selected, wanted, visitor).run();
}

void excuse_being_cut_short(std::vector<Diagnostic>& diagnostics) {
  for (Diagnostic& diagnostic : diagnostics) {
    if (judge(std::array{diagnostic}).verdict == Completeness::cut_short) diagnostic.special_severity = Severity::note;
  }
}

void conclude_decoding(const Folder& folder, const Selector& selector, const std::vector<TraceCheck>& checks,
                       Diagnostics& found) {
  require_readable(checks);
  for (const TraceCheck& result : checks) found.add(result.diagnostics);
  require_match(folder, selector, checks);
  if (std::ranges::count(checks, Completeness::empty, &TraceCheck::completeness) == std::ssize(checks)) {
    found.add(
        {.code = Code::nothing_captured, .file = folder.name(), .detail = "no dispatch and no wave was captured"});
  }
}

}  // namespace wavescan::host
