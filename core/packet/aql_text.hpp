// AQL packets as text. All that writes here appends one line, without its end.
#pragma once

#include "core/packet/aql.hpp"

namespace wavescan {

/// The line that rocprofiler-sdk logs. It calls every vendor packet PM4, and says nothing of an agent dispatch.
[[nodiscard]] Result<> write_aql_text(const AqlPacket& packet, Buffer<char>& out);

/// Every field, as `name=value`.
[[nodiscard]] Result<> write_aql_fields(const AqlPacket& packet, const AqlQueue& queue, Buffer<char>& out);

/// Where the text of the next packet begins in a log. Unprintable packets have none.
[[nodiscard]] std::optional<std::size_t> find_aql_text(std::string_view log, std::size_t from = 0);

/// Rebuilds the packet whose text is at the start of `text`; reserved fields, which the text lacks, are zero.
/// Takes a vendor packet's bytes both unsigned and, as logs written with {fmt} 9 have them, signed.
[[nodiscard]] Result<AqlPacket> parse_aql_text(std::string_view text);

}  // namespace wavescan
