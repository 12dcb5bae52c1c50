// Our records, handed to a trace callback in AMD's layouts.
#pragma once

#include "core/base/buffer.hpp"
#include "core/state/stream_state.hpp"
#include "ffi/c/rocprof/filter.hpp"
#include "ffi/c/rocprof/wave_layout.hpp"

namespace wavescan::rocprof {

/// Serves one call of the ABI: a scan, or the decoding of any number of traces.
class Delivery final : public DecodeListener, public StateListener {
 public:
  Delivery(Memory& memory, TraceCallback callback, const Filter& filter, ScanBackend backend)
      : callback_(callback), filter_(filter), list_(memory), wave_layout_(memory, backend) {}

  /// What the call returns, given how the work ended.
  [[nodiscard]] Status status_after(const Result<>& result) const;

  using StateListener::on_realtime;
  Result<> on_header(const Header& header) override;
  Result<> on_dispatch(const Dispatch& dispatch) override;
  Result<> on_event(const Event& event) override;
  Result<> on_occupancy(gsl::span<const Occupancy> records) override;
  Result<> on_realtime(gsl::span<const RealtimePair> records) override;
  Result<> on_shader_data(gsl::span<const ShaderData> records) override;
  Result<> on_other_simd(gsl::span<const OtherSimdInstruction> records) override;
  Result<> on_wave(const Wave& wave) override;
  Result<> on_notice(Notice notice) override;
  Result<> on_realtime_frequency(std::uint64_t hertz) override;
  Result<> on_perf_samples(gsl::span<const PerfSample> records) override;

 private:
  [[nodiscard]] Result<> send(RecordType type, void* records, std::size_t count);
  template <class Theirs, class Ours>
  [[nodiscard]] Result<> send_one(RecordType type, const Ours& record);
  template <class Theirs, class Ours>
  [[nodiscard]] Result<> send_list(RecordType type, gsl::span<const Ours> records);

  TraceCallback callback_;
  Filter filter_;
  Status answer_ = status::success;
  Buffer<std::uint64_t> list_;  ///< Room for a list of any type.
  WaveLayout wave_layout_;
  // These come once per call, however many traces it decodes.
  bool sent_generation_ = false;
  bool sent_frequency_ = false;
  std::bitset<4> sent_notices_;
};

}  // namespace wavescan::rocprof
