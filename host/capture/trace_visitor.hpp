#pragma once

#include <optional>

#include "core/profile/marker_reader.hpp"
#include "core/wave/listener.hpp"

namespace wavescan::host {

/// A DecodeListener that may throw. Records come in the same order, and last as long. Their PCs are the trace's own:
/// see Folder::resolve.
class TraceVisitor {
 public:
  /// From `decode_selected`, before all else, if the selection is by time or bytes. Both ends are included.
  virtual void on_time_range(Cycles /*first*/, Cycles /*last*/) {}
  virtual void on_header(const Header& /*header*/) {}
  virtual void on_dispatch(const Dispatch& /*dispatch*/) {}
  virtual void on_event(const Event& /*event*/) {}
  virtual void on_occupancy(gsl::span<const Occupancy> /*records*/) {}
  virtual void on_realtime(gsl::span<const RealtimePair> /*records*/) {}
  virtual void on_shader_data(gsl::span<const ShaderData> /*records*/) {}
  virtual void on_other_simd(gsl::span<const OtherSimdInstruction> /*records*/) {}
  /// With Decoder::earliest_open for its SIMD.
  virtual void on_wave(const Wave& /*wave*/, std::optional<Cycles> /*earliest_open*/) {}
  /// The same for a wave that `decode_selected` leaves out.
  virtual void on_other_wave(const Wave& /*wave*/, std::optional<Cycles> /*earliest_open*/) {}
  virtual void on_realtime_frequency(std::uint64_t /*hertz*/) {}
  virtual void on_perf_samples(gsl::span<const PerfSample> /*records*/) {}
  /// `decode_with_markers` turns the first of these into the other two.
  virtual void on_slot_event(gsl::span<const Occupancy> /*earlier*/, const SlotEvent& /*event*/) {}
  virtual void on_marker_word(const MarkerWord& /*word*/) {}
  virtual void on_marker_span(const MarkerSpan& /*span*/) {}

 protected:
  ~TraceVisitor() = default;
};

/// Passes on whatever it does not override.
class ForwardingVisitor : public TraceVisitor {
 public:
  void on_time_range(Cycles first, Cycles last) override { next_.on_time_range(first, last); }
  void on_header(const Header& header) override { next_.on_header(header); }
  void on_dispatch(const Dispatch& dispatch) override { next_.on_dispatch(dispatch); }
  void on_event(const Event& event) override { next_.on_event(event); }
  void on_occupancy(gsl::span<const Occupancy> records) override { next_.on_occupancy(records); }
  void on_realtime(gsl::span<const RealtimePair> records) override { next_.on_realtime(records); }
  void on_shader_data(gsl::span<const ShaderData> records) override { next_.on_shader_data(records); }
  void on_other_simd(gsl::span<const OtherSimdInstruction> records) override { next_.on_other_simd(records); }
  void on_wave(const Wave& wave, std::optional<Cycles> open) override { next_.on_wave(wave, open); }
  void on_other_wave(const Wave& wave, std::optional<Cycles> open) override { next_.on_other_wave(wave, open); }
  void on_realtime_frequency(std::uint64_t hertz) override { next_.on_realtime_frequency(hertz); }
  void on_perf_samples(gsl::span<const PerfSample> records) override { next_.on_perf_samples(records); }
  void on_marker_word(const MarkerWord& word) override { next_.on_marker_word(word); }
  void on_marker_span(const MarkerSpan& span) override { next_.on_marker_span(span); }

 protected:
  explicit ForwardingVisitor(TraceVisitor& next) : next_(next) {}
  ~ForwardingVisitor() = default;

 private:
  TraceVisitor& next_;
};

/// Hears nothing.
class IdleTraceVisitor final : public TraceVisitor {};

}  // namespace wavescan::host
