// What scans and cuts are checked against.
#pragma once

#include "tests/support/scan_log.hpp"

namespace wavescan::support {

/// What a scan must say, worked out the slow way: every token from the TokenStream is given to a StreamState.
Result<> scan_by_reading(Bytes trace, const ScanOptions& options, ScanLog& log);

/// Every kind of scan that a backend can be asked for.
std::vector<const ScanPlan*> all_plans(Generation generation);

/// Whether each backend that this CPU has gives the matches and the end state of the scalar walk, up to `stop`.
bool backends_agree(Bytes data, const ScanPlan& plan, const Cursor& start = {}, NibbleOffset stop = Scanner::no_stop);

/// On gfx9: the first token is a reset, each timestamp answers one, has no delta, and neither wraps nor turns time
/// back.
bool has_regular_clock(const std::vector<Token>& tokens);

/// Whether `piece`, the cut of `range`, has the selected tokens of `trace` with all times shifted by one constant, and
/// yields their dispatches and events. Times are compared only if `trace` has a clock as hardware's is.
bool is_faithful_cut(Bytes trace, const ByteRange& range, Bytes piece);

}  // namespace wavescan::support
