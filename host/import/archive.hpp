// Archives and compressed files. What they hold goes into one temporary file that has no name, so a member's name never
// reaches the file system.
#pragma once

#include <functional>

#include "host/import/folder_search.hpp"
#include "host/sys/joined_sources.hpp"

namespace wavescan::host {

/// For all that one input holds, however deeply it is packed.
struct UnpackLimits {
  std::uint64_t free_bytes = std::uint64_t{1} << 30U;  ///< An input may unpack to this many bytes,
  std::uint64_t ratio = 200;                           ///< plus this many for each packed byte.
  std::uint64_t members = 1'000'000;
};

/// Damage costs what lies behind it, and a diagnostic. If nothing precedes it, or a limit is reached, these throw.
class Unpacker {
 public:
  using Wanted = std::function<bool(std::string_view name)>;

  struct Contents {
    Source file;           ///< If it was one compressed file. It keeps the name.
    FolderSearch archive;  ///< Otherwise. Its folders' paths begin with the archive's.
  };

  explicit Unpacker(std::vector<Diagnostic>& diagnostics, UnpackLimits limits = {})
      : diagnostics_(diagnostics), limits_(limits) {}

  /// Of an archive, only the `wanted` members are kept.
  [[nodiscard]] Contents unpack(const Source& packed, const Wanted& wanted);
  /// One compressed file, whatever it holds.
  [[nodiscard]] Source decompress(const Source& packed);
  /// Decompresses the `wanted` files whose names say that they are compressed.
  void decompress_files(FoundFolder& folder, const Wanted& wanted);

 private:
  class Reader;
  class Members;

  std::vector<Diagnostic>& diagnostics_;
  UnpackLimits limits_;
  std::shared_ptr<Spool> spool_;
  std::uint64_t packed_bytes_ = 0;
  std::uint64_t unpacked_bytes_ = 0;
  bool has_unpacked_container_ = false;
};

}  // namespace wavescan::host
