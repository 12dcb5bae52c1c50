// Everything that a scan or a cut says, kept for comparison.
#pragma once

#include <vector>

#include "core/cut/locator.hpp"
#include "tests/support/must.hpp"
#include "tests/support/random.hpp"

namespace wavescan::support {

struct ScanLog final : CutSink {
  std::vector<Dispatch> dispatches;
  std::vector<Event> events;
  std::vector<RealtimePair> realtime;
  std::vector<std::uint32_t> counter_intervals;
  std::vector<NibbleOffset> unknown_tokens;
  std::vector<std::pair<NibbleOffset, Cycles>> wave_tokens;
  std::vector<ByteVector> cuts;
  std::vector<std::size_t> closed;

  Result<> on_dispatch(const Dispatch& dispatch) override { return add(dispatches, dispatch); }
  Result<> on_event(const Event& event) override { return add(events, event); }
  Result<> on_realtime(const RealtimePair& pair) override { return add(realtime, pair); }
  Result<> on_counter_interval(std::uint32_t cycles) override { return add(counter_intervals, cycles); }
  Result<> on_unknown_token(const Token& token) override { return add(unknown_tokens, token.offset); }
  Result<> on_wave_token(const Token& token) override { return add(wave_tokens, {token.offset, token.time}); }
  Result<> write(std::size_t range, Bytes piece) override;
  Result<> close(std::size_t range) override { return add(closed, range); }

  [[nodiscard]] bool same_records(const ScanLog& other) const;

 private:
  template <class T>
  static Result<> add(std::vector<T>& list, const T& item) {
    list.push_back(item);
    return {};
  }
};

ScanLog scan(Bytes trace, const ScanOptions& options = {});

ByteVector cut(Bytes trace, const ByteRange& range, const TraceOptions& options = {});
std::optional<ByteRange> locate(Bytes trace, const Selection& selection);

}  // namespace wavescan::support
