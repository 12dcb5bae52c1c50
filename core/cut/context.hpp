// The made-up tokens that let a piece of a trace be decoded on its own.
#pragma once

#include "core/state/stream_state.hpp"
#include "core/token/reader.hpp"
#include "core/token/writer.hpp"

namespace wavescan {

/// Writes a header, and tokens that take no time and bring a reader of them to `state`: the registers, the code
/// objects, a marker or realtime packet that is half read, and on gfx9 the clock of `reader`, which has been settled.
[[nodiscard]] Result<> write_context(const StreamState& state, const TokenReader& reader, TokenWriter& out);

/// Recognises a cut by its first bytes: no profiler begins a trace with all the registers that a context has, in their
/// order and at no time. From the offset on, the cut's bytes are those of its original, but for the last 25 at most,
/// where the cutter closes it. None for any other file, for a cut from before the first register write, which has no
/// context, and if `start` ends before the context does: that takes 112 bytes for each loaded code object.
[[nodiscard]] std::optional<ByteOffset> end_of_context(Bytes start);

}  // namespace wavescan
