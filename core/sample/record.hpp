// The records that a trap handler writes.
#pragma once

#include <optional>

#include "core/base/function_ref.hpp"
#include "core/base/target.hpp"
#include "core/base/units.hpp"
#include "core/sample/record_format.hpp"

namespace wavescan {

/// The values are those of the C API.
enum class SamplingMethod : std::uint8_t { host_trap = 1, stochastic = 2 };

/// A record states neither its GPU nor its method.
class RecordFormat {
 public:
  /// Fails for a GPU that cannot sample in that way.
  [[nodiscard]] static Result<RecordFormat> of(GpuTarget target, SamplingMethod method);

  /// `record` has 64 bytes. None if the hardware marked its snapshot as invalid.
  [[nodiscard]] std::optional<Sample> decode(Bytes record) const;

 private:
  RecordFormat(GpuTarget target, SamplingMethod method) : target_(target), method_(method) {}

  GpuTarget target_;
  SamplingMethod method_;
};

/// Buffers start as zeros, and only a stochastic sample writes its snapshot.
[[nodiscard]] SamplingMethod guess_method(GpuTarget target, Bytes records);

/// Records have no magic number, so only their fields tell them from another binary file. Returns the offset of the
/// first 64 bytes of `start` that no trap handler can have written, or none if all may be records.
[[nodiscard]] std::optional<ByteOffset> find_implausible_record(Bytes start, const RecordFormat& format);

struct RecordCounts {
  std::uint64_t valid = 0;
  std::uint64_t invalid = 0;
  std::uint64_t blank = 0;  ///< All zero: a slot that no wave has written.
  constexpr bool operator==(const RecordCounts&) const = default;
};

/// Takes an array of records in chunks of any size.
class RecordReader {
 public:
  using Sink = FunctionRef<Result<>(const Sample&)>;

  explicit RecordReader(RecordFormat format) : format_(format) {}

  /// Only the sink can fail.
  [[nodiscard]] Result<> feed(Bytes chunk, Sink sink);

  [[nodiscard]] const RecordCounts& counts() const { return counts_; }
  /// The bytes of a record that has begun. At the end of the data, they are a partial last record.
  [[nodiscard]] std::size_t partial_bytes() const { return held_size_; }

 private:
  [[nodiscard]] Result<> take(Bytes record, Sink sink);

  RecordFormat format_;
  RecordCounts counts_;
  std::array<std::byte, sample_record::bytes> held_{};
  std::size_t held_size_ = 0;
};

}  // namespace wavescan
