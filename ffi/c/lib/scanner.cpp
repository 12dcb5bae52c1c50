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
  if (event.kind == EventKind::packet_loss) ++tally_.packet_losses;
  return events_.add(to_c(event));
}

Result<> ScannerHandle::on_unknown_token(const Token& /*token*/) {
  ++tally_.unknown_tokens;
  return {};
}

Result<> ScannerHandle::on_wave_token(const Token& token) {
  tally_.add_wave_token(token);
  return extents_.wanted() ? tracker_.on_wave_token(token, scanner_.header(), extent_sink()) : Result<>{};
}

wavescan_scan_info ScannerHandle::info() const {
  ScanTotals totals = tally_;
  totals.read_from(scanner_);
  if (failure) totals.leftover_bits = 0;
  return to_c(totals);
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
