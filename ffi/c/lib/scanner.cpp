#include "ffi/c/lib/scanner.hpp"

namespace wavescan::ffi {
namespace {

ScanOptions scan_options(const Settings& settings, std::uint64_t kinds, std::uint64_t flags) {
  const bool with_waves = (flags & WAVESCAN_SCAN_COUNT_WAVES) != 0 || (kinds & WAVESCAN_EXTENTS) != 0;
  return {.trace = settings.trace,
          .times = (flags & WAVESCAN_SCAN_NO_TIMES) != 0 ? ScanTimes::none : ScanTimes::exact,
          .interest = with_waves ? Interest::state_and_waves : Interest::state,
          .backend = settings.backend};
}

}  // namespace

ScannerHandle::ScannerHandle(const Settings& settings, const Receiver& receiver, std::uint64_t flags)
    : Handle(settings),
      scanner_(memory, scan_options(settings, receiver.kinds, flags)),
      tracker_(memory),
      dispatches_(memory, receiver, WAVESCAN_DISPATCHES),
      events_(memory, receiver, WAVESCAN_EVENTS),
      extents_(memory, receiver, WAVESCAN_EXTENTS) {}

Result<> ScannerHandle::consume(Bytes chunk, bool last) {
  Result<> outcome = scanner_.feed(chunk, last, *this);
  if (outcome && last) {
    outcome = tracker_.finish(extent_sink());
  } else if (!outcome && outcome.error().cause == Cause::version_changed) {
    // Another GPU's trace follows. This one is whole up to there.
    if (const Result<> finished = tracker_.finish(extent_sink()); !finished) outcome = finished;
  }
  return flush_after(outcome, dispatches_, events_, extents_);
}

Result<> ScannerHandle::on_dispatch(const Dispatch& dispatch) {
  tally_.add(dispatch);
  if (extents_.wanted()) TRY(tracker_.on_dispatch(dispatch, extent_sink()));
  return dispatches_.add(to_c(dispatch));
}

Result<> ScannerHandle::on_event(const Event& event) {
  tally_.add(event);
  if (event.kind == EventKind::packet_loss) ++packet_losses_;
  return events_.add(to_c(event));
}

Result<> ScannerHandle::on_unknown_token(const Token& /*token*/) {
  ++unknown_tokens_;
  return {};
}

Result<> ScannerHandle::on_wave_token(const Token& token) {
  tally_.add_wave_token(token);
  return extents_.wanted() ? tracker_.on_wave_token(token, scanner_.header(), extent_sink()) : Result<>{};
}

wavescan_scan_info ScannerHandle::info() const {
  const Markers& markers = scanner_.state.latched.markers;
  const bool timed = scanner_.progress.has_header && scanner_.options().times == ScanTimes::exact;
  return {.size_bytes = scanner_.joiner.size().value,
          .cycles = timed ? scanner_.progress.reader.time().value : 0,
          .dispatches = tally_.dispatches,
          .queues = tally_.queues,
          .wave_starts = tally_.wave_starts,
          .wave_ends = tally_.wave_ends,
          .pipeline_events = tally_.pipeline_events,
          .code_object_loads = tally_.code_object_loads,
          .realtime_hz = std::uint64_t{markers.realtime_khz.value_or(0)} * 1000,
          .counter_interval = markers.counter_interval.value_or(0),
          .packet_losses = packet_losses_,
          .unknown_tokens = unknown_tokens_,
          .leftover_bits = failure ? 0 : scanner_.leftover_bits(),
          .unknown_clock_gaps = scanner_.unknown_clock_gaps(),
          .ignored_code_objects = scanner_.ignored_code_objects()};
}

}  // namespace wavescan::ffi

using namespace wavescan;
using namespace wavescan::ffi;

wavescan_status wavescan_scanner_create(const wavescan_options* options, const wavescan_scan_request* request,
                                        wavescan_scanner** scanner, wavescan_error* error) {
  return report_creation(scanner, error, [&]() -> Result<wavescan_scanner*> {
    const wavescan_scan_request asked = TRY(read_sized(request));
    const Receiver receiver{asked.kinds, asked.on_records, asked.context};
    TRY(receiver.check(WAVESCAN_DISPATCHES | WAVESCAN_EVENTS | WAVESCAN_EXTENTS));
    constexpr std::uint64_t known_flags = WAVESCAN_SCAN_NO_TIMES | WAVESCAN_SCAN_COUNT_WAVES;
    if ((asked.flags & ~known_flags) != 0) return fail(Cause::unknown_request);
    return Handle::create<wavescan_scanner>(options, receiver, asked.flags);
  });
}

wavescan_status wavescan_scanner_feed(wavescan_scanner* scanner, const void* data, size_t size, bool last,
                                      wavescan_error* error) {
  return Handle::feed(scanner, data, size, error, [&](Bytes chunk) { return scanner->consume(chunk, last); });
}

wavescan_status wavescan_scanner_info(const wavescan_scanner* scanner, wavescan_scan_info* info,
                                      wavescan_error* error) {
  return report(error, [&]() -> Result<> {
    TRY(Handle::check(scanner));
    return write_sized(scanner->info(), info);
  });
}

wavescan_status wavescan_scanner_destroy(wavescan_scanner* scanner) { return Handle::destroy(scanner); }
