// What places in the code and on the GPU are called, wherever they are shown.
#pragma once

#include <string>

#include "core/base/target.hpp"
#include "core/state/records.hpp"
#include "host/code/source_line.hpp"

namespace wavescan::host {

/// "file:line", or empty.
[[nodiscard]] std::string describe(const SourceLine& source);

/// "a.h:7 -> kernel.hip:23": a line, and then where it was inlined.
[[nodiscard]] std::string describe(SourceChain chain);

/// A line without the folders.
[[nodiscard]] std::string without_folder(std::string_view source_line);

/// "0x1900 of code object 1", or just a GPU address.
[[nodiscard]] std::string describe(Pc pc);

/// For a kernel without a name.
[[nodiscard]] std::string label_of_entry(Pc entry);

/// "CU 3" on gfx9, and later "SA 1 WGP 3". `cu` is numbered as Wave::cu is.
[[nodiscard]] std::string cu_name(unsigned cu, bool is_gfx9);

}  // namespace wavescan::host
