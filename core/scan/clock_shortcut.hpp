// Keeps gfx9's clock without timing most of a chunk.
#pragma once

#include "core/scan/scanner.hpp"

namespace wavescan {

/// Does what Scanner::advance does up to the end of the window, and faster with ScanTimes::clock_only.
///
/// Summing deltas makes a scan half as long again, and only the clock at the chunk's end is wanted. An answered
/// TIME_RESET sets the clock whatever it was. So if the last sixteenth of the window has one, the rest goes untimed.
/// The search begins with far less, since a capture mostly ends with one.
[[nodiscard]] Result<> advance_to_end(Scanner& scanner, MatchFinder& finder, const Window& window,
                                      ScanListener& listener);

}  // namespace wavescan
