#include "host/import/rgp/load_times.hpp"

#include <cmath>
#include <map>

#include "core/base/heap.hpp"
#include "core/stitch/decoder.hpp"
#include "host/sys/input.hpp"

namespace wavescan::host {
namespace {

/// A trace that lies further than this from every clock pair cannot be given a CPU time.
constexpr double furthest_seconds = 10;
/// For the clocks' drift over that time, and for what ran before the first realtime token and after the last.
constexpr double margin_seconds = 0.002;

struct RealtimeSpan final : DecodeListener {
  Result<> on_realtime(gsl::span<const RealtimePair> pairs) override {
    for (const RealtimePair& pair : pairs) {
      if (!first) first = pair.realtime;
      last = pair.realtime;
    }
    return {};
  }

  std::optional<std::uint64_t> first;
  std::uint64_t last = 0;
};

/// With its sign. The tokens have 36 bits of the realtime clock on gfx11, and more on the others.
double difference(std::uint64_t later, std::uint64_t earlier, unsigned bits = 64) {
  const unsigned unused = 64 - bits;
  const std::uint64_t kept = wrapping_subtract(later, earlier) & (UINT64_MAX >> unused);
  return static_cast<double>(wrapping_cast<std::int64_t>(kept << unused) >> unused);
}

/// When a trace ran, in ticks of the CPU's clock after `origin`.
struct Window {
  std::uint64_t origin = 0;
  double begin = 0;
  double end = 0;
};

double cpu_rate(const RgpClocks& clocks) {
  if (clocks.cpu_hz != 0) return static_cast<double>(clocks.cpu_hz);
  const auto [early, late] = std::ranges::minmax(clocks.pairs, {}, &RgpClockPair::cpu_time);
  const double seconds = difference(late.gpu_time, early.gpu_time) / static_cast<double>(clocks.gpu_hz);
  return seconds > 0 ? difference(late.cpu_time, early.cpu_time) / seconds : 0;
}

std::optional<Window> window_of(const Source& trace, const RgpClocks& clocks) {
  const double cpu_hz = clocks.pairs.empty() || clocks.gpu_hz == 0 ? 0 : cpu_rate(clocks);
  if (cpu_hz <= 0) return std::nullopt;
  Memory memory(heap, default_memory_budget);
  RealtimeSpan span;
  const auto decoder = std::make_unique<Decoder>(memory, TraceOptions{}, Wanted{.realtime = true}, span);
  bool is_read = true;
  Input(trace).for_each_chunk([&](Bytes chunk, bool last) { is_read = is_read && decoder->feed(chunk, last); });
  if (!is_read || !span.first) return std::nullopt;

  const unsigned bits = (*span.first | span.last) >> 36U == 0 ? 36 : 48;
  const auto seconds_after = [&](const RgpClockPair& pair, std::uint64_t realtime) {
    return difference(realtime, pair.gpu_time, bits) / static_cast<double>(clocks.gpu_hz);
  };
  const auto distance = [&](const RgpClockPair& pair) { return std::abs(seconds_after(pair, *span.first)); };
  const RgpClockPair nearest = std::ranges::min(clocks.pairs, {}, distance);
  const double begin = seconds_after(nearest, *span.first);
  const double end = seconds_after(nearest, span.last);
  if (begin < -furthest_seconds || end > furthest_seconds || end < begin) return std::nullopt;
  // A rate that two close pairs gave is good only near them.
  const auto [early, late] = std::ranges::minmax(clocks.pairs, {}, &RgpClockPair::cpu_time);
  const double apart = difference(late.cpu_time, early.cpu_time) / cpu_hz;
  if (clocks.cpu_hz == 0 && std::max(-begin, end) > 10 * apart) return std::nullopt;
  return Window{nearest.cpu_time, (begin - margin_seconds) * cpu_hz, (end + margin_seconds) * cpu_hz};
}

}  // namespace

std::vector<RgpLoad> loads_during(const Source& trace, std::vector<RgpLoad> events, const RgpClocks& clocks) {
  const std::optional<Window> window = window_of(trace, clocks);
  // Of a load and an unload at one time the load counts. One object too many costs a name; one too few gives a wrong
  // one.
  std::ranges::sort(events, {}, [](const RgpLoad& event) { return std::pair(event.cpu_time, !event.is_unload); });
  std::map<std::pair<std::uint64_t, RgpHash>, RgpLoad> loaded;
  for (const RgpLoad& event : events) {
    const bool is_timed = window && event.cpu_time != 0;
    const double time = is_timed ? difference(event.cpu_time, window->origin) : 0;
    if (is_timed && time > window->end) break;
    if (!event.is_unload) loaded[{event.address, event.code}] = event;
    if (event.is_unload && is_timed && time < window->begin) loaded.erase({event.address, event.code});
  }
  std::vector<RgpLoad> loads;
  loads.reserve(loaded.size());
  for (const auto& [key, load] : loaded) loads.push_back(load);
  return loads;
}

}  // namespace wavescan::host
