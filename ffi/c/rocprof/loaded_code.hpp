// The code objects that a client has given to a handle.
#pragma once

#include <map>
#include <memory>

#include "core/base/bytes.hpp"
#include "core/code/instruction_source.hpp"

namespace wavescan::rocprof {

/// It keeps the text of the functions that have been disassembled, from one `parse` to the next.
class LoadedObject;

/// By id. A `parse` works on a copy of the map, so loading and unloading do not disturb it.
using LoadedCode = std::map<std::uint64_t, std::shared_ptr<LoadedObject>>;

/// Copies `file`. `address` and `size` place it for PCs whose id is 0. Null if it is no code object.
[[nodiscard]] std::shared_ptr<LoadedObject> load_object(std::uint64_t id, std::uint64_t address, std::uint64_t size,
                                                        Bytes file);

/// The source for one `parse` that has no ISA callback. It runs llvm-objdump; if that fails, it says why on the
/// standard error, once for each object, and has no instructions.
[[nodiscard]] std::shared_ptr<InstructionSource> built_in_source(LoadedCode code);

}  // namespace wavescan::rocprof
