// Clang offload bundles, in which `hipcc --genco` and fat binaries keep one code object for each GPU.
#pragma once

#include <optional>
#include <string_view>

#include "core/base/buffer.hpp"
#include "core/base/bytes.hpp"

namespace wavescan {

/// It points into the bundle.
struct BundleEntry {
  std::string_view id;  ///< Such as "hipv4-amdgcn-amd-amdhsa--gfx942:xnack-". Not checked to be printable.
  Bytes content;        ///< The host's entry is mostly empty.

  /// Whether the id names AMD's GPUs. The code object's own header says which.
  [[nodiscard]] bool is_for_amd_gpu() const { return id.contains("-amdgcn-"); }
};

struct Bundle {
  Buffer<BundleEntry> entries;
  /// Up to the end of its table or its last content. In a fat binary, zeros and then the next bundle follow.
  std::size_t size = 0;
};

/// It points into the file. Unpacked, the payload is a plain bundle.
struct CompressedBundle {
  enum class Method : std::uint8_t { zlib, zstd };

  Method method{};
  Bytes payload;
  /// What the header claims. Hold it against a limit before allocating, and against what comes out.
  std::uint64_t unpacked_size = 0;
  /// Of header and payload. Version 1 does not give it, and reaches to the end of the file.
  std::size_t size = 0;
};

/// By their first bytes.
[[nodiscard]] bool is_bundle(Bytes file);
[[nodiscard]] bool is_compressed_bundle(Bytes file);

/// These read the bundle that `file` starts with.
[[nodiscard]] Result<Bundle> read_bundle(Memory& memory, Bytes file);
[[nodiscard]] Result<CompressedBundle> read_compressed_bundle(Bytes file);

}  // namespace wavescan
