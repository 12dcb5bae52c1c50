#include "core/cut/locator.hpp"

#include "ffi/c/lib/arena.hpp"
#include "ffi/c/lib/handle.hpp"
#include "ffi/c/lib/records.hpp"
#include "ffi/c/lib/unit.hpp"

using namespace wavescan;
using namespace wavescan::ffi;

struct wavescan_locator final : Handle {
  wavescan_locator(const Settings& settings, const Selection& selection)
      : Handle(settings), locator(memory, selection, settings.trace, settings.backend) {}

  Locator locator;
};

std::size_t ffi::locator_arena_size() { return arena_block(sizeof(wavescan_locator)) + ExtentTracker::arena_size(); }

wavescan_status wavescan_locator_create(const wavescan_options* options, uint32_t unit, uint64_t begin, uint64_t end,
                                        wavescan_locator** locator, wavescan_error* error) {
  return report_creation(locator, error, [&]() -> Result<wavescan_locator*> {
    Selection selection{TRY(unit_of(unit)), begin};
    if (end <= begin) return fail(Cause::empty_range);
    if (end != WAVESCAN_NONE) selection.end = end;
    return Handle::create<wavescan_locator>(options, selection);
  });
}

wavescan_status wavescan_locator_feed(wavescan_locator* locator, const void* data, size_t size, bool last,
                                      wavescan_error* error) {
  return Handle::feed(locator, data, size, error, [&](Bytes chunk) { return locator->locator.feed(chunk, last); });
}

bool wavescan_locator_done(const wavescan_locator* locator) {
  return Handle::check(locator) && !locator->failure && locator->locator.done();
}

wavescan_status wavescan_locator_range(const wavescan_locator* locator, uint64_t* begin, uint64_t* end,
                                       wavescan_error* error) {
  return report(error, [&]() -> Result<> {
    TRY(Handle::check(locator));
    TRY(require(begin));
    TRY(require(end));
    if (locator->failure) return std::unexpected(*locator->failure);
    if (!locator->locator.done()) return fail(Cause::not_located_yet);
    const std::optional<ByteRange> range = locator->locator.range();
    if (!range) return fail(Cause::nothing_located);
    *begin = range->begin.value;
    *end = end_of(*range);
    return {};
  });
}

wavescan_status wavescan_locator_destroy(wavescan_locator* locator) { return Handle::destroy(locator); }
