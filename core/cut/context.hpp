// The made-up tokens that let a piece of a trace be decoded on its own.
#pragma once

#include "core/state/stream_state.hpp"
#include "core/token/reader.hpp"
#include "core/token/writer.hpp"

namespace wavescan {

/// Writes a header, and tokens that take no time and bring a reader of them to `state`: the registers, the code
/// objects, a marker or realtime packet that is half read, and on gfx9 the clock of `reader`, which has been settled.
[[nodiscard]] Result<> write_context(const StreamState& state, const TokenReader& reader, TokenWriter& out);

}  // namespace wavescan
