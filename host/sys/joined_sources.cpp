#include "host/sys/joined_sources.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "core/base/arithmetic.hpp"
#include "host/sys/failure.hpp"
#include "host/sys/input.hpp"

namespace wavescan::host {
namespace {

class PartSource final : public ByteSource {
 public:
  PartSource(Source whole, std::string name, std::uint64_t offset, std::uint64_t size, Bytes prefix)
      : ByteSource(std::move(name)),
        whole_(std::move(whole)),
        offset_(offset),
        size_(size),
        prefix_(prefix.begin(), prefix.end()) {}

  [[nodiscard]] std::optional<std::uint64_t> size() const override { return prefix_.size() + size_; }
  [[nodiscard]] std::shared_ptr<const void> hold_open() const override { return whole_->hold_open(); }

  [[nodiscard]] Bytes read_at(std::uint64_t offset, MutableBytes into) const override {
    const std::size_t done = std::min(into.size(), saturating_subtract(prefix_.size(), offset));
    if (done != 0) std::copy_n(&prefix_[offset], done, into.data());
    const std::uint64_t start = saturating_subtract(offset, prefix_.size());
    const std::size_t rest = std::min(into.size() - done, saturating_subtract(size_, start));
    return into.first(done + (rest == 0 ? 0 : whole_->read_at(offset_ + start, into.subspan(done, rest)).size()));
  }

 private:
  Source whole_;
  std::uint64_t offset_;
  std::uint64_t size_;
  std::vector<std::byte> prefix_;
};

}  // namespace

Source part_of(Source whole, std::string name, std::uint64_t offset, std::uint64_t size, Bytes prefix) {
  return std::make_shared<PartSource>(std::move(whole), std::move(name), offset, size, prefix);
}

Source with_random_access(const Source& source) {
  if (source->size()) return source;
  const auto copy = std::make_shared<Spool>();
  Input(source).for_each_chunk([&](Bytes chunk, bool /*last*/) { copy->append(chunk); });
  return part_of(copy, source->name(), 0, *copy->size());
}

void Spool::append(Bytes bytes) {
  constexpr std::size_t shortest_hole = 4096;
  size_ += bytes.size();
  const bool is_hole = bytes.size() >= shortest_hole && bytes[0] == std::byte{} &&
                       std::memcmp(bytes.data(), &bytes[1], bytes.size() - 1) == 0;
  if (!is_hole) return file_.write(bytes, name());
  if (lseek(file_.number(), static_cast<off_t>(size_), SEEK_SET) < 0)
    throw_errno(Failure::Kind::output, name(), "cannot write");
}

Bytes Spool::read_at(std::uint64_t offset, MutableBytes into) const {
  const MutableBytes wanted = into.first(std::min(into.size(), saturating_subtract(size_, offset)));
  // The file itself ends before a last hole.
  std::ranges::fill(wanted.subspan(file_.read_at(offset, wanted, name())), std::byte{});
  return wanted;
}

}  // namespace wavescan::host
