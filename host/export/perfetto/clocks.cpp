#include "host/export/perfetto/clocks.hpp"

#include <cmath>

namespace wavescan::host::perfetto {
namespace {

/// Of the constant-rate clock, on every GPU whose traces we have. Few traces state it.
constexpr std::uint64_t usual_hertz = 100'000'000;

class PairCollector final : public TraceVisitor {
 public:
  std::vector<RealtimePair> pairs;  ///< Both clocks rise. Of very many, an even choice and the last.
  std::optional<std::uint64_t> hertz;
  std::optional<Cycles> first_wave;

 private:
  void on_occupancy(gsl::span<const Occupancy> records) override {
    if (!first_wave) first_wave = records[0].time;
  }
  void on_realtime_frequency(std::uint64_t value) override {
    if (value != 0) hertz = value;
  }

  void on_realtime(gsl::span<const RealtimePair> records) override {
    constexpr std::size_t most_pairs = std::size_t{1} << 15U;
    for (const RealtimePair& pair : records) {
      if (!pairs.empty() && (pair.time <= pairs.back().time || pair.realtime <= pairs.back().realtime)) continue;
      if (seen_ != 0 && (seen_ - 1) % stride_ != 0) pairs.pop_back();
      if (pairs.size() == most_pairs) {
        for (std::size_t index = 0; index < most_pairs / 2; ++index) pairs[index] = pairs[2 * index];
        pairs.resize(most_pairs / 2);
        stride_ *= 2;
      }
      pairs.push_back(pair);
      ++seen_;
    }
  }

  std::uint64_t seen_ = 0;
  std::uint64_t stride_ = 1;
};

double as_double(Cycles time) { return static_cast<double>(time.value); }

/// Nanoseconds in a cycle, on average.
std::optional<double> slope_of(const Curve& curve) {
  const std::vector<Curve::Point>& points = curve.points;
  if (points.size() < 2 || points.back().x <= points[0].x || points.back().y <= points[0].y) return std::nullopt;
  return (points.back().y - points[0].y) / (points.back().x - points[0].x);
}

/// From each engine's cycles to real time. Empty for an engine without pairs.
std::vector<Curve> curves_of(const std::vector<PairCollector>& engines) {
  std::uint64_t earliest = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t hertz = usual_hertz;
  for (const PairCollector& engine : engines) {
    if (!engine.pairs.empty()) earliest = std::min(earliest, engine.pairs[0].realtime);
    hertz = engine.hertz.value_or(hertz);
  }
  const double tick = 1e9 / static_cast<double>(hertz);
  std::vector<Curve> curves;
  for (const PairCollector& engine : engines) {
    Curve& curve = curves.emplace_back();
    for (const RealtimePair& pair : engine.pairs) {
      curve.points.push_back({as_double(pair.time), tick * static_cast<double>(pair.realtime - earliest)});
    }
  }
  return curves;
}

/// An engine without pairs is given those of the one before it, which is most likely on the same die.
void lend_curves(std::vector<Curve>& curves) {
  const auto first = std::ranges::find_if(curves, [](const Curve& curve) { return !curve.points.empty(); });
  if (first == curves.end()) return;
  const Curve* lender = &*first;
  for (Curve& curve : curves) {
    if (curve.points.empty()) curve = *lender;
    lender = &curve;
  }
}

}  // namespace

double Curve::at(double x) const {
  if (points.empty()) return x;
  const auto after = std::ranges::upper_bound(points, x, {}, &Point::x);
  const Point& from = after == points.begin() ? *after : *(after - 1);
  const bool is_inside = after != points.begin() && after != points.end();
  return from.y + (x - from.x) * (is_inside ? (after->y - from.y) / (after->x - from.x) : outer_slope);
}

Curve Curve::inverse() const {
  Curve inverted{points, 1 / outer_slope};
  for (Point& point : inverted.points) std::swap(point.x, point.y);
  return inverted;
}

Nanoseconds EngineClock::at(Cycles time) const {
  constexpr Nanoseconds latest = Nanoseconds{1} << 62U;  // Perfetto's times are signed.
  const double since = std::round(curve.at(as_double(time)) - origin);
  const auto bounded = static_cast<Nanoseconds>(since > 0 ? std::min(since, static_cast<double>(latest)) : 0);
  return std::min(saturating_add(start, bounded), latest);
}

CaptureClocks align_clocks(Folder& folder, const std::vector<SelectedTrace>& traces, bool as_cycles,
                           Nanoseconds start) {
  std::vector<PairCollector> engines(traces.size());
  if (!as_cycles || traces.size() > 1) {
    for_each_trace(folder, traces, [&](std::size_t index) {
      if (const Source& source = traces[index].trace->source) source->keep({});
      static_cast<void>(decode_selected(folder, traces[index], {.occupancy = true, .realtime = true}, engines[index]));
    });
  }
  std::vector<Curve> curves = curves_of(engines);
  std::optional<double> slope;
  for (const Curve& curve : curves) slope = slope ? slope : slope_of(curve);

  CaptureClocks clocks{.is_real_time = slope && !as_cycles, .is_aligned = true};
  for (const PairCollector& engine : engines) clocks.has_rate = clocks.has_rate || engine.hertz;
  double first_wave = std::numeric_limits<double>::max();
  for (std::size_t index = 0; index < curves.size(); ++index) {
    Curve& curve = curves[index];
    curve.outer_slope = slope_of(curve).value_or(slope.value_or(1));
    if (!engines[index].first_wave) continue;
    // Without a rate, only pairs of one moment can be compared.
    const bool has_pairs = !curve.points.empty() && (slope || curve.points[0].y == 0);
    if (has_pairs) first_wave = std::min(first_wave, curve.at(as_double(*engines[index].first_wave)));
    clocks.is_aligned = clocks.is_aligned && (has_pairs || traces.size() == 1);
  }
  lend_curves(curves);

  if (!clocks.is_real_time) {
    // Cycles can agree at one moment only: the start of the first selected wave.
    const double moment = first_wave != std::numeric_limits<double>::max() ? first_wave : 0;
    for (Curve& curve : curves) {
      if (!curve.points.empty()) curve = {{{std::round(curve.inverse().at(moment)), 0}}};
    }
  }
  double origin = curves[0].at(0);
  for (const Curve& curve : curves) origin = std::min(origin, curve.at(0));
  for (Curve& curve : curves) clocks.engines.push_back({std::move(curve), origin, start});
  return clocks;
}

}  // namespace wavescan::host::perfetto
