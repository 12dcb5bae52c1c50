// The code objects that a client has given to a handle.
#pragma once

#include <map>
#include <memory>

#include "core/code/elf_source.hpp"

namespace wavescan::rocprof {

/// It never changes, so parses on any number of threads share it.
struct LoadedObject;

/// By id. A `parse` works on a copy of the map, so loading and unloading do not disturb it.
using LoadedCode = std::map<std::uint64_t, std::shared_ptr<const LoadedObject>>;

/// Copies `file`. `address` resolves the PCs whose id is 0. Null if it is no code object, or cannot lie at that
/// address.
[[nodiscard]] std::shared_ptr<const LoadedObject> load_object(std::uint64_t address, Bytes file);

/// `source` then points into the objects of `code`.
[[nodiscard]] Result<> add_all(const LoadedCode& code, ElfSource& source);

}  // namespace wavescan::rocprof
