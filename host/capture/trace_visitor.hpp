#pragma once

#include <optional>

#include "core/wave/listener.hpp"

namespace wavescan::host {

/// A DecodeListener that may throw. Records come in the same order, and last as long. Their PCs are the trace's own:
/// see Folder::place.
class TraceVisitor {
 public:
  /// From `decode_chosen`, before all else, if the choice is by time or bytes. Both ends are included.
  virtual void on_time_range(Cycles /*first*/, Cycles /*last*/) {}
  virtual void on_header(const Header& /*header*/) {}
  virtual void on_dispatch(const Dispatch& /*dispatch*/) {}
  virtual void on_occupancy(gsl::span<const Occupancy> /*records*/) {}
  virtual void on_realtime(gsl::span<const RealtimePair> /*records*/) {}
  virtual void on_shader_data(gsl::span<const ShaderData> /*records*/) {}
  virtual void on_other_simd(gsl::span<const OtherSimdInstruction> /*records*/) {}
  /// With Decoder::earliest_open for its SIMD.
  virtual void on_wave(const Wave& /*wave*/, std::optional<Cycles> /*earliest_open*/) {}
  /// The same for a wave that `decode_chosen` passes over.
  virtual void on_other_wave(const Wave& /*wave*/, std::optional<Cycles> /*earliest_open*/) {}
  virtual void on_realtime_frequency(std::uint64_t /*hertz*/) {}
  virtual void on_perf_samples(gsl::span<const PerfSample> /*records*/) {}

 protected:
  ~TraceVisitor() = default;
};

/// Hears nothing.
class IdleTraceVisitor final : public TraceVisitor {};

}  // namespace wavescan::host
