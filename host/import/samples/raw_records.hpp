// Raw records have no magic number, so only their fields tell them from another binary file.
#pragma once

#include "core/base/units.hpp"
#include "core/sample/record.hpp"

namespace wavescan::host {

/// The offset of the first 64 bytes of `start` that no trap handler can have written, or none if it may be records.
[[nodiscard]] std::optional<ByteOffset> find_implausible_record(Bytes start, const RecordFormat& format);

}  // namespace wavescan::host
