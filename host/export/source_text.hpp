#pragma once

#include <expected>
#include <string>
#include <string_view>

namespace wavescan::host {

/// The file's text, or why it is not to be copied. The path comes from a code object, and so from anyone: only what
/// looks like source code is read, up to 16 MiB. Either way, what was read is added to `bytes_read`.
[[nodiscard]] std::expected<std::string, std::string> read_source_text(std::string_view path,
                                                                       std::size_t* bytes_read = nullptr);

}  // namespace wavescan::host
