#pragma once

#include <string_view>

namespace wavescan::host::html {

/// The files of page/ as one document, with "@DATA@" where its JSON goes. cmake/EmbedPage.cmake defines it.
[[nodiscard]] std::string_view page_template();

}  // namespace wavescan::host::html
