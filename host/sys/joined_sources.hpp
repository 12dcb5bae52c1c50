// Sources that are made of others, for what containers hold.
#pragma once

#include "host/sys/byte_source.hpp"
#include "host/sys/descriptor.hpp"

namespace wavescan::host {

/// `prefix`, and then `size` bytes of `whole` from `offset` on.
[[nodiscard]] Source part_of(Source whole, std::string name, std::uint64_t offset, std::uint64_t size,
                             Bytes prefix = {});

/// A source that has a size and can be read in any order. For a stream, that is a copy in a temporary file.
[[nodiscard]] Source with_random_access(const Source& source);

/// A temporary file without a name, which only grows. Long runs of zeros take no room in it.
class Spool final : public ByteSource {
 public:
  Spool() : ByteSource("the temporary copy of the input (set TMPDIR)") {}

  /// Not while another thread reads.
  void append(Bytes bytes);

  [[nodiscard]] std::optional<std::uint64_t> size() const override { return size_; }
  [[nodiscard]] Bytes read_at(std::uint64_t offset, MutableBytes into) const override;

 private:
  Descriptor file_ = Descriptor::temporary();
  std::uint64_t size_ = 0;
};

}  // namespace wavescan::host
