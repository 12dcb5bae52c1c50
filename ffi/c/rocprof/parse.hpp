// The work of `parse` and `parse_data`.
#pragma once

#include "ffi/c/rocprof/handle.hpp"

namespace wavescan::rocprof {

/// Decodes each trace that the settings' data callback lends or, without one, `only`. Instructions come from their ISA
/// callback or, without one, from `built_in`.
[[nodiscard]] Status parse(const TraceOptions& options, ScanBackend backend, const Settings& settings, Bytes only,
                           InstructionSource* built_in, TraceCallback receiver);

/// What a client has passed as a pointer and a length. None if they cannot be real.
[[nodiscard]] std::optional<Bytes> bytes_at(const void* data, std::uint64_t size);

}  // namespace wavescan::rocprof
