#include "host/import/rgp/joined_traces.hpp"

#include "core/base/heap.hpp"
#include "core/scan/scanner.hpp"
#include "host/sys/input.hpp"

namespace wavescan::host {
namespace {

struct NibbleRange {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
};

class MendedSource final : public ByteSource {
 public:
  MendedSource(Source whole, std::vector<NibbleRange> blanks)
      : ByteSource(whole->name()), whole_(std::move(whole)), blanks_(std::move(blanks)) {}

  [[nodiscard]] std::optional<std::uint64_t> size() const override { return whole_->size(); }
  [[nodiscard]] std::shared_ptr<const void> hold_open() const override { return whole_->hold_open(); }

  [[nodiscard]] Bytes read_at(std::uint64_t offset, MutableBytes into) const override {
    const Bytes bytes = whole_->read_at(offset, into);
    const NibbleRange got{2 * offset, 2 * (offset + bytes.size())};
    for (auto blank = std::ranges::upper_bound(blanks_, got.begin, {}, &NibbleRange::end);
         blank != blanks_.end() && blank->begin < got.end; ++blank) {
      for (std::uint64_t at = std::max(blank->begin, got.begin); at < std::min(blank->end, got.end); ++at)
        into[at / 2 - offset] &= at % 2 == 0 ? std::byte{0xF0} : std::byte{0x0F};
    }
    return bytes;
  }

 private:
  Source whole_;
  std::vector<NibbleRange> blanks_;
};

}  // namespace

Source with_mended_joints(const Source& trace) {
  const Result<Header> header = detect_header(trace->head(header_size));
  if (!header) return trace;
  // The GPU writes 32 bytes at a time, and gfx9's prefix comes on top of that.
  const std::size_t step = header->is_prefix() ? header_size : 32;
  Memory memory(heap, default_memory_budget);
  std::optional<Scanner> scanner(std::in_place, memory, ScanOptions{.times = ScanTimes::none});
  IdleScanListener idle;
  std::vector<NibbleRange> blanks;
  std::uint64_t offset = 0;
  Input(trace).for_each_chunk([&](Bytes chunk, bool /*last*/) {
    // What is wrong with the tokens is reported when they are decoded.
    std::size_t fed = 0;
    for (std::size_t at = offset == 0 ? step : 0; at + header_size <= chunk.size(); at += step) {
      if (load<std::uint64_t>(chunk, at) != header->word) continue;
      const std::uint64_t joint = 2 * (offset + at);
      if (scanner->feed(chunk.first(at).subspan(fed), true, idle))
        blanks.push_back({joint - scanner->leftover_bits() / 4, joint + (header->is_prefix() ? 2 * header_size : 0)});
      scanner.emplace(memory, ScanOptions{.times = ScanTimes::none});
      fed = at;
    }
    static_cast<void>(scanner->feed(chunk.subspan(fed), false, idle));
    offset += chunk.size();
  });
  return blanks.empty() ? trace : std::make_shared<MendedSource>(trace, std::move(blanks));
}

}  // namespace wavescan::host
