// The code objects in a file: one ELF, or those of Clang's offload bundles.
#pragma once

#include <string>
#include <vector>

#include "host/sys/byte_source.hpp"

namespace wavescan::host {

struct CodeBytes {
  std::string name;  ///< The file's, and for an entry of a bundle its target in brackets.
  std::vector<std::byte> bytes;
};

/// By a file's first bytes, whether it is compressed or not.
[[nodiscard]] bool is_any_bundle(Bytes head);

/// Throws if the file cannot be read or is too large, or if a bundle is damaged or has no code for AMD's GPUs.
[[nodiscard]] std::vector<CodeBytes> read_code_file(const Source& file);

}  // namespace wavescan::host
