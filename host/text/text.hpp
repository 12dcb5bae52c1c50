// Names from the input stay text, wherever they are shown.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace wavescan::host {

/// Safe for a terminal: control characters, marks that reorder text, and bytes that are not UTF-8 become \xNN.
[[nodiscard]] std::string printable(std::string_view text);

/// The width of printable text on a terminal: a CJK character takes 2 columns, and a combining mark none.
[[nodiscard]] std::size_t columns_of(std::string_view text);

/// Printable text in at most `columns` columns, with "..." in place of its middle if need be.
[[nodiscard]] std::string shortened(std::string_view text, std::size_t columns);

/// "1 wave", "2 waves". `plural` is needed where it is not the singular and an s.
[[nodiscard]] std::string counted(std::uint64_t count, std::string_view singular, std::string_view plural = {});

/// "0x1f00".
[[nodiscard]] std::string hexadecimal(std::uint64_t value);

/// Decimal, or hexadecimal after "0x". None for anything else, and past 2^64 - 1.
[[nodiscard]] std::optional<std::uint64_t> parse_number(std::string_view text);

[[nodiscard]] bool starts_in_any_case(std::string_view text, std::string_view start);

/// Whether its first letter opens an object or an array, in UTF-8 or UTF-16, after any byte-order mark and white space.
[[nodiscard]] bool looks_like_json(std::string_view text);
[[nodiscard]] std::string_view without_byte_order_mark(std::string_view text);

}  // namespace wavescan::host
