// Settings whose value is one of a few words.
#pragma once

#include <gsl/span>
#include <optional>
#include <string>
#include <string_view>

namespace wavescan::host {

/// The position of a setting's value among `names`, of which the first is the default. Throws if it is none of them.
[[nodiscard]] std::size_t pick(std::string_view setting, const std::optional<std::string>& value,
                               gsl::span<const std::string_view> names);

}  // namespace wavescan::host
