#include "host/export/perfetto/size_limit.hpp"

#include <fmt/format.h>

namespace wavescan::host::perfetto {
namespace {

/// What the events of one record usually take in the file.
namespace bytes_of {
constexpr std::uint64_t dispatch = 125, wave = 105, traced_wave = 65, instruction = 84, counter = 22, span = 70;
/// No byte of a trace from a GPU leads to more.
constexpr std::uint64_t trace_byte = 1000;
}  // namespace bytes_of

struct Bounds {
  std::uint64_t first = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t last = 0;

  [[nodiscard]] bool is_empty() const { return first > last; }
  [[nodiscard]] std::uint64_t length() const { return is_empty() ? 0 : saturating_add(last - first, 1); }
  void add(std::uint64_t value) { add({value, value}); }
  void add(const Bounds& other) { *this = {std::min(first, other.first), std::max(last, other.last)}; }
};

struct Weight {
  std::uint64_t bytes = 0;
  Bounds dispatches;  ///< That have waves.
  Bounds times;       ///< Of the waves.
};

class Scales final : public TraceVisitor {
 public:
  Weight weight;

 private:
  void on_time_range(Cycles first, Cycles last) override { range_ = {first.value, last.value}; }
  void on_dispatch(const Dispatch& dispatch) override {
    if (dispatch.time.value >= range_.first) weight.bytes += bytes_of::dispatch;
  }
  void on_occupancy(gsl::span<const Occupancy> records) override {
    for (const Occupancy& record : records) {
      weight.times.add(std::min(std::max(record.time.value, range_.first), range_.last));
      if (!record.start) continue;
      weight.bytes += bytes_of::wave;
      if (record.dispatch != no_dispatch) weight.dispatches.add(record.dispatch);
    }
  }
  void on_wave(const Wave& wave, std::optional<Cycles> /*earliest_open*/) override {
    if (wave.is_first_piece()) weight.bytes += bytes_of::traced_wave;
    for (const Instruction& instruction : wave.instructions) {
      if (instruction.finish().value >= range_.first && instruction.time.value <= range_.last) {
        weight.bytes += bytes_of::instruction;
      }
    }
  }
  void on_perf_samples(gsl::span<const PerfSample> samples) override {
    for (const PerfSample& sample : samples) {
      auto& latest = counters_[{sample.cu, sample.bank}];
      for (std::size_t index = 0; index < latest.size(); ++index) {
        if (latest[index] != sample.counters[index]) weight.bytes += bytes_of::counter;
      }
      latest = sample.counters;
    }
  }
  void on_marker_span(const MarkerSpan& /*span*/) override { weight.bytes += bytes_of::span; }

  Bounds range_{0, std::numeric_limits<std::uint64_t>::max()};
  std::map<std::pair<std::uint8_t, std::uint8_t>, std::array<std::uint16_t, 4>> counters_;
};

/// Its dispatches are numbered as in the folder.
Weight weigh(Folder& folder, const Selector& selector, const std::vector<SelectedTrace>& traces) {
  const Wanted wanted{.dispatches = true,
                      .occupancy = true,
                      .instructions = has_instruction_slices(selector),
                      .perf_samples = true,
                      .no_timeline = true,
                      .markers = true};
  Weight sum;
  std::mutex mutex;
  for_each_trace(folder, traces, [&](std::size_t index) {
    const TraceFile& trace = *traces[index].trace;
    if (trace.source) trace.source->keep({});
    Scales scales;
    static_cast<void>(decode_selected(folder, traces[index], in_pieces(wanted), scales));
    const Bounds own = scales.weight.dispatches;
    const std::scoped_lock lock(mutex);
    sum.bytes += scales.weight.bytes;
    sum.times.add(scales.weight.times);
    if (own.is_empty()) return;
    for (const std::uint64_t dispatch : {own.first, own.last}) {
      if (const auto number = folder.number_in_folder(trace, dispatch)) sum.dispatches.add(*number);
    }
  });
  return sum;
}

/// The first dispatches of the selection or else the first cycles, as flags. Each guess is weighed. Empty if none fits.
std::string fitting_selection(Folder& folder, Weight weight, std::uint64_t room) {
  constexpr int most_guesses = 8;
  for (const Selection::Unit unit : {Selection::Unit::dispatches, Selection::Unit::cycles}) {
    const bool is_by_dispatch = unit == Selection::Unit::dispatches;
    const Bounds all = is_by_dispatch ? weight.dispatches : weight.times;
    std::uint64_t length = all.length();
    for (int guess = 0; guess < most_guesses && length > 1; ++guess) {
      const double share = 0.8 * static_cast<double>(room) / static_cast<double>(weight.bytes);
      length = std::max<std::uint64_t>(static_cast<std::uint64_t>(static_cast<double>(length) * share), 1);
      const Selector selector{.range = Selection{unit, all.first, all.first + length}};
      Diagnostics ignored;
      weight = weigh(folder, selector, select_traces(folder, selector, ignored));
      if (weight.bytes > room) continue;
      if (is_by_dispatch && length == 1) return fmt::format("--dispatch {}", all.first);
      return fmt::format("{} {}:{}", is_by_dispatch ? "--dispatch" : "--time", all.first, all.first + length);
    }
  }
  return "";
}

std::string rounded_size(std::uint64_t bytes) {
  const auto size = static_cast<double>(bytes);
  if (size >= 1e9) return fmt::format("{:.1f} GB", size / 1e9);
  return size >= 1e6 ? fmt::format("{:.1f} MB", size / 1e6) : fmt::format("{:.1f} kB", size / 1e3);
}

}  // namespace

void require_loadable(Folder& folder, const ExportRequest& request, const std::vector<SelectedTrace>& traces) {
  const std::uint64_t limit = request.max_size != 0 ? request.max_size : largest_file;
  std::uint64_t input = 0;
  for (const SelectedTrace& selected : traces) {
    if (selected.trace->source) input = saturating_add(input, selected.trace->source->size().value_or(limit));
  }
  if (input < limit / bytes_of::trace_byte) return;
  const Weight weight = weigh(folder, request.selector, traces);
  if (weight.bytes <= limit) return;
  const std::string fitting = fitting_selection(folder, weight, std::min(limit, comfortable_file));
  throw Failure(Failure::Kind::usage,
                fmt::format("{}: the Perfetto file would take about {}, {}; select less{}", folder.name(),
                            rounded_size(weight.bytes),
                            request.max_size != 0 ? "which is more than was allowed" : "which no browser can load",
                            fitting.empty() ? "" : ", such as " + fitting),
                Advice::max_size);
}

}  // namespace wavescan::host::perfetto
