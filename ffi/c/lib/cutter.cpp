#include "core/cut/cutter.hpp"

#include "ffi/c/lib/arena.hpp"
#include "ffi/c/lib/scanner.hpp"

using namespace wavescan;
using namespace wavescan::ffi;

namespace {

/// Whether scans with these two options leave the same state.
bool scan_alike(const TraceOptions& a, const TraceOptions& b) {
  return a.target == b.target && a.quirks == b.quirks && a.extension_reading == b.extension_reading &&
         a.limits.code_objects == b.limits.code_objects && a.limits.clock_lookahead == b.limits.clock_lookahead;
}

}  // namespace

struct wavescan_cutter final : Handle, CutSink {
  wavescan_cutter(const Settings& settings, wavescan_write_callback write_piece, void* write_context)
      : Handle(settings),
        cutter(memory, settings.trace, settings.backend),
        options(settings.trace),
        callback(write_piece),
        context(write_context) {}

  Result<> write(std::size_t range, Bytes piece) override {
    return piece.empty() ? Result<>{} : go_on_if_zero(callback(context, range, piece.data(), piece.size(), false));
  }
  Result<> close(std::size_t range) override { return go_on_if_zero(callback(context, range, "", 0, true)); }

  Cutter cutter;
  TraceOptions options;
  wavescan_write_callback callback;
  void* context;
  bool used = false;
};

std::size_t ffi::cutter_arena_size(std::size_t cuts) {
  return arena_block(sizeof(wavescan_cutter)) + Cutter::arena_size(cuts);
}

wavescan_status wavescan_cutter_create(const wavescan_options* options, wavescan_write_callback write, void* context,
                                       wavescan_cutter** cutter, wavescan_error* error) {
  return report_creation(cutter, error, [&]() -> Result<wavescan_cutter*> {
    if (write == nullptr) return fail(Cause::null_argument);
    return Handle::create<wavescan_cutter>(options, write, context);
  });
}

wavescan_status wavescan_cutter_resume(wavescan_cutter* cutter, const wavescan_scanner* scanner,
                                       wavescan_error* error) {
  return report(error, [&]() -> Result<> {
    TRY(Handle::check(cutter));
    TRY(Handle::check(scanner));
    if (scanner->failure) return std::unexpected(*scanner->failure);
    const Scanner& from = scanner->scanner();
    const bool lacks_clock =
        from.progress.has_header && from.header().traits().has_clock_resets && from.options().times == ScanTimes::none;
    if (cutter->used || lacks_clock) return fail(Cause::cannot_resume);
    if (!scan_alike(cutter->options, from.options().trace)) return fail(Cause::options_differ);
    const Result<> resumed = cutter->cutter.resume(from);
    // Half a copy must not be cut from.
    cutter->failure = resumed ? std::nullopt : std::optional(resumed.error());
    return resumed;
  });
}

wavescan_status wavescan_cutter_add(wavescan_cutter* cutter, uint64_t begin, uint64_t end, wavescan_error* error) {
  return report(error, [&]() -> Result<> {
    TRY(Handle::check(cutter));
    if (cutter->failure) return std::unexpected(*cutter->failure);
    if (end <= begin) return fail(Cause::empty_range, {begin});
    TRY(cutter->cutter.add({{begin}, end != WAVESCAN_NONE ? std::optional(ByteOffset{end}) : std::nullopt}));
    cutter->used = true;
    return {};
  });
}

wavescan_status wavescan_cutter_feed(wavescan_cutter* cutter, const void* data, size_t size, bool last,
                                     wavescan_error* error) {
  return Handle::feed(cutter, data, size, error, [&](Bytes chunk) {
    cutter->used = true;
    return cutter->cutter.feed(chunk, last, *cutter);
  });
}

bool wavescan_cutter_done(const wavescan_cutter* cutter) {
  return Handle::check(cutter) && !cutter->failure && cutter->cutter.done();
}

wavescan_status wavescan_cutter_destroy(wavescan_cutter* cutter) { return Handle::destroy(cutter); }
