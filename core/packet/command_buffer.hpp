// aqlprofile's command buffer: one allocation that holds a profile's three PM4 streams and describes itself.
//
//   info block, caller's areas | read (or two copies of it) | start | stop        each aligned to 256 bytes
#pragma once

#include <array>
#include <optional>

#include "core/base/bytes.hpp"
#include "core/base/result.hpp"

namespace wavescan {

/// Bytes from the start of the buffer. Its GPU address is no concern of the layout.
struct Region {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;

  [[nodiscard]] constexpr std::uint64_t end() const { return offset + size; }
  constexpr bool operator==(const Region&) const = default;
};

/// The info block, in its stored order, and the regions that follow from it. They are worked out in 64 bits.
struct CommandLayout {
  static constexpr std::uint32_t info_size = 24;

  std::uint32_t prefix_size = info_size;  ///< With the info block.
  std::uint32_t read_size = 0;            ///< Of a double read: both copies, with their padding.
  std::uint32_t read2_size = 0;           ///< One copy of a double read, or 0.
  std::uint32_t read2_fetched = 0;
  std::uint32_t start_size = 0;
  std::uint32_t stop_size = 0;

  /// The caller's areas.
  [[nodiscard]] Region prefix() const { return {info_size, prefix_size - info_size}; }
  /// The read stream, or its first copy.
  [[nodiscard]] Region read() const;
  /// Empty without a double read.
  [[nodiscard]] Region second_read() const;
  [[nodiscard]] Region start() const;
  [[nodiscard]] Region stop() const;
  [[nodiscard]] std::uint64_t total() const;

  constexpr bool operator==(const CommandLayout&) const = default;
};

/// Lays out a buffer, in this order: any prefixes, a read or a double read, start, finalize. Each step says where its
/// bytes go, and the caller puts them there. A step that fails changes nothing, and only finalize writes.
class CommandBufferBuilder {
 public:
  /// A sizing pass: the same steps give the same layout, and nothing is stored.
  CommandBufferBuilder() = default;
  /// The buffer outlives the builder.
  explicit CommandBufferBuilder(MutableBytes buffer) : buffer_(buffer) {}

  /// Areas are packed without alignment.
  [[nodiscard]] Result<Region> add_prefix(std::uint64_t size);
  [[nodiscard]] Result<Region> set_read(std::uint64_t size);
  /// Two copies, for the counters before and after a kernel that shares them.
  [[nodiscard]] Result<std::array<Region, 2>> set_double_read(std::uint64_t size);
  [[nodiscard]] Result<Region> set_start(std::uint64_t size);
  /// Takes the size of start and stop together, since they are generated as one stream. Stores the info block, and
  /// zeroes the padding between the regions.
  [[nodiscard]] Result<CommandLayout> finalize(std::uint64_t start_and_stop_size);

 private:
  enum class Step : std::uint8_t { prefix, read, start, finalize, finished };

  [[nodiscard]] Result<> admit(Step step, std::uint64_t stream_size) const;
  [[nodiscard]] Result<> commit(const CommandLayout& grown, Step next);

  std::optional<MutableBytes> buffer_;
  CommandLayout layout_;
  Step next_ = Step::prefix;
};

/// The layout that an info block describes, if that is a possible one. The rest of the buffer need not be there.
[[nodiscard]] Result<CommandLayout> read_info_block(Bytes buffer);

/// The layout of a finalized buffer. Every region of it lies within `buffer`.
[[nodiscard]] Result<CommandLayout> import_command_buffer(Bytes buffer);

/// The first copy of a double read on the first call, and the second ever after. The buffer remembers which.
[[nodiscard]] Result<Region> fetch_read(MutableBytes buffer);

}  // namespace wavescan
