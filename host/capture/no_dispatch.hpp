// Why a dispatch is not there, in words.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace wavescan::host {

/// Why a trace gave none at all.
[[nodiscard]] std::string explain_no_dispatch(std::string_view name, bool has_data);
/// That a trace or a folder, as `what` says, with `count` dispatches lacks some from `first` on.
[[nodiscard]] std::string explain_missing_dispatch(std::string_view name, std::string_view what, std::uint64_t first,
                                                   std::uint64_t count);

}  // namespace wavescan::host
