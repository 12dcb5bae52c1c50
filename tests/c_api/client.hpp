// What a C program brings to libwavescan: an allocator and callbacks. The fuzzer uses these too.
#pragma once

#include <wavescan.h>

#include <algorithm>
#include <cstring>
#include <functional>
#include <map>

#include "tests/support/must.hpp"

namespace wavescan::support {

/// Checks every release against its allocation and, when it goes, that nothing is left.
struct Ledger {
  std::map<void*, std::size_t> blocks;
  std::size_t held = 0;
  std::size_t peak = 0;
  std::size_t requests = 0;
  std::size_t doomed = SIZE_MAX;  ///< The request that fails.

  ~Ledger() { ensure(blocks.empty()); }

  [[nodiscard]] wavescan_options options() {
    return {
        .struct_size = sizeof(wavescan_options), .allocate = allocate, .release = release, .allocator_context = this};
  }

  static void* allocate(void* context, std::size_t size) {
    auto& self = *static_cast<Ledger*>(context);
    if (self.requests++ == self.doomed) return nullptr;
    void* const block = std::malloc(size);
    self.blocks[block] = size;
    self.peak = std::max(self.peak, self.held += size);
    return block;
  }

  static void release(void* context, void* block, std::size_t size) {
    auto& self = *static_cast<Ledger*>(context);
    ensure(self.blocks.contains(block) && self.blocks[block] == size);
    self.blocks.erase(block);
    self.held -= size;
    std::free(block);
  }
};

inline constexpr std::uint64_t scan_kinds = WAVESCAN_DISPATCHES | WAVESCAN_EVENTS | WAVESCAN_EXTENTS;
inline constexpr std::uint64_t decode_kinds = (2 * WAVESCAN_PERF_SAMPLES - 1) ^ WAVESCAN_EXTENTS;
inline constexpr std::uint64_t dump_kinds = 2 * std::uint64_t{WAVESCAN_THREAD_TRACES} - WAVESCAN_PACKETS;

/// Keeps all that callbacks are given.
struct Inbox {
  std::map<std::uint64_t, ByteVector> records;
  std::map<std::size_t, ByteVector> cuts;
  std::vector<std::size_t> closed;
  /// Runs in every callback, and gives its answer.
  std::function<int()> answer = [] { return 0; };

  [[nodiscard]] wavescan_scan_request scan_request(std::uint64_t kinds = scan_kinds, std::uint64_t flags = 0) {
    return {sizeof(wavescan_scan_request), kinds, flags, on_records, this};
  }

  [[nodiscard]] wavescan_decode_request decode_request(std::uint64_t kinds = decode_kinds,
                                                       wavescan_listing* listing = nullptr) {
    return {sizeof(wavescan_decode_request),
            kinds,
            0,
            on_records,
            this,
            listing != nullptr ? wavescan_listing_find : nullptr,
            listing};
  }

  /// The texts that last only during the callback are not kept.
  [[nodiscard]] wavescan_dump_request dump_request() {
    return {sizeof(wavescan_dump_request), dump_kinds, on_records, this};
  }

  template <class Record>
  [[nodiscard]] std::vector<Record> all(wavescan_record_kind kind) {
    const ByteVector& bytes = records[kind];
    ensure(bytes.size() % sizeof(Record) == 0);
    std::vector<Record> list(bytes.size() / sizeof(Record));
    if (!bytes.empty()) std::memcpy(list.data(), bytes.data(), bytes.size());
    return list;
  }

  static int on_records(void* context, const wavescan_records* batch) {
    auto& self = *static_cast<Inbox*>(context);
    ensure(batch->count != 0);
    append(self.records[batch->kind], {static_cast<const std::byte*>(batch->data), batch->count * batch->stride});
    return self.answer();
  }

  static int write(void* context, std::size_t cut, const void* data, std::size_t size, bool last) {
    auto& self = *static_cast<Inbox*>(context);
    ensure(data != nullptr && std::ranges::find(self.closed, cut) == self.closed.end());
    append(self.cuts[cut], {static_cast<const std::byte*>(data), size});
    if (last) self.closed.push_back(cut);
    return self.answer();
  }
};

/// Destroys its handle when it goes.
template <class Handle, wavescan_status (*destroy)(Handle*)>
struct Owned {
  Handle* handle = nullptr;

  Owned() = default;
  Owned(const Owned&) = delete;
  ~Owned() { reset(); }
  operator Handle*() const { return handle; }

  /// Returns the place for a new one.
  Handle** reset() {
    ensure(destroy(std::exchange(handle, nullptr)) == WAVESCAN_OK);
    return &handle;
  }
};

using OwnedScanner = Owned<wavescan_scanner, wavescan_scanner_destroy>;
using OwnedLocator = Owned<wavescan_locator, wavescan_locator_destroy>;
using OwnedCutter = Owned<wavescan_cutter, wavescan_cutter_destroy>;
using OwnedCode = Owned<wavescan_code, wavescan_code_destroy>;
using OwnedListing = Owned<wavescan_listing, wavescan_listing_destroy>;
using OwnedDecoder = Owned<wavescan_decoder, wavescan_decoder_destroy>;
using OwnedBuilder = Owned<wavescan_command_builder, wavescan_command_builder_destroy>;

/// Each chunk is a copy that is freed straight after, so that ASan sees a pointer kept into it.
template <class Owner, class Feed>
wavescan_status feed_all(const Owner& owner, Feed feed, Bytes trace, std::size_t chunk_size = SIZE_MAX,
                         wavescan_error* error = nullptr) {
  while (true) {
    const ByteVector chunk = copy_of(trace.first(std::min(chunk_size, trace.size())));
    trace = trace.subspan(chunk.size());
    const wavescan_status status = feed(owner, chunk.data(), chunk.size(), trace.empty(), error);
    if (status != WAVESCAN_OK || trace.empty()) return status;
  }
}

}  // namespace wavescan::support
