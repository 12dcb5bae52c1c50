// What one chunk of a capture hands to the next.
#pragma once

#include <memory>
#include <vector>

#include "core/scan/scanner.hpp"

namespace wavescan::host {

/// Where a scan with ScanTimes::clock_only stood between two chunks. It never changes, so threads may share it.
class Snapshot {
 public:
  /// Before chunk 0.
  [[nodiscard]] static std::shared_ptr<const Snapshot> initial();

  /// `scanner` has been restored from `before`, and has read one chunk since.
  [[nodiscard]] static Result<std::shared_ptr<const Snapshot>> take(const Scanner& scanner, const Snapshot& before,
                                                                    const Header& stream_header, Allocator allocator);

  // For `initial` and `take`.
  Snapshot() = default;
  Snapshot(const Scanner& scanner, const Header& stream_header);

  /// Brings a new scanner to the start of `chunk`. Returns the bytes that it is to be fed: all, or all but a header
  /// with which the profiler has restarted the trace.
  [[nodiscard]] Result<Bytes> restore(Scanner& scanner, Bytes chunk) const;

  /// Of the chunk that follows, in the stream.
  [[nodiscard]] ByteOffset start() const { return start_; }
  /// Bytes of code objects that it does not share with the snapshot before it.
  [[nodiscard]] std::size_t own_size() const { return own_size_; }

 private:
  struct CodeObjects {
    explicit CodeObjects(Allocator allocator) : memory(allocator, default_memory_budget), map(memory) {}
    Memory memory;
    CodeObjectMap map;
  };

  Header stream_header_;
  ScanProgress progress_;
  Latched latched_;
  std::shared_ptr<const CodeObjects> code_objects_;  ///< Null if the map is blank.
  std::size_t own_size_ = 0;
  ByteOffset start_;
  std::vector<std::byte> unfinished_token_;
};

/// Whether a chunk after the first begins with the stream's header.
[[nodiscard]] bool is_restart(Bytes chunk, const Header& stream_header);

}  // namespace wavescan::host
