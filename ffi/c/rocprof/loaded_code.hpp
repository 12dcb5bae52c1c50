// The code objects that a client has given to a handle.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "core/base/bytes.hpp"
#include "core/code/instruction_source.hpp"

namespace wavescan::rocprof {

struct LoadedObject {
  // These place the object for PCs whose id is 0.
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  std::vector<std::byte> file;
};

/// By id. A `parse` works on a copy of the map, so loading and unloading do not disturb it.
using LoadedCode = std::map<std::uint64_t, std::shared_ptr<const LoadedObject>>;

/// Whether `file` has the header of a 64-bit ELF file for an AMD GPU.
[[nodiscard]] bool is_code_object(Bytes file);

/// The source for one `parse` that has no ISA callback; null if the library cannot disassemble.
[[nodiscard]] std::shared_ptr<InstructionSource> built_in_source(const LoadedCode& code);

}  // namespace wavescan::rocprof
