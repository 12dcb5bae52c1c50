#include "proofs/harness.hpp"  // First, since it replaces load_padded.

#include "core/cut/cutter.hpp"

#include "core/base/memory.cpp"
#include "core/token/table.cpp"
#include "ffi/c/freestanding/no_simd.cpp"

#define load_at_nibble proofs::Induction::load
#include "core/cut/cutter.cpp"
#undef load_at_nibble

using namespace wavescan;
using namespace wavescan::proofs;

namespace {

/// A cutter in an arena, which is never destroyed.
struct Bench {
  static void* allocate(void* self, std::size_t size) {
    Bench& bench = *static_cast<Bench*>(self);
    return gsl::span(bench.arena).subspan(std::exchange(bench.used, bench.used + arena_block(size)), size).data();
  }

  alignas(std::max_align_t) std::array<std::byte, 1024> arena{};
  std::size_t used = 0;
  Memory memory{{allocate, [](void* /*self*/, void* /*block*/, std::size_t /*size*/) {}, this}, arena.size()};
  Cutter cutter{memory, {}, ScanBackend::scalar};
};

Cutter& new_cutter() {
  alignas(Bench) static std::array<std::byte, sizeof(Bench)> room;
  return (::new (room.data()) Bench)->cutter;
}

/// Adds up the pieces. One that lies in the window must begin where the last piece ended.
struct FollowingSink final : CutSink {
  Result<> write(std::size_t /*range*/, Bytes piece) override {
    const std::size_t at = std::bit_cast<std::uintptr_t>(piece.data()) - std::bit_cast<std::uintptr_t>(window.data());
    const bool is_half_byte = at > max_stream_size.value && piece.size() == 1;
    Ensures(is_half_byte || (at == next && piece.size() <= window.size() - at));
    next += piece.size();
    return {};
  }

  Bytes window;
  std::size_t next = 0;
};

}  // namespace

/// Any range, at any point of a stream, is refused or gets a start and an end in that order, after the header.
extern "C" void cut_boundaries() {
  Cutter& cutter = new_cutter();
  const NibbleOffset position{any_up_to(first_nibble(max_stream_size).value)};
  cutter.scanner_.progress.reader.cursor.position = position;
  const ByteRange range{{any_number()}, any_bool() ? std::optional(ByteOffset{any_number()}) : std::nullopt};
  const bool is_good = range.begin >= position.byte() && (!range.end || range.begin < *range.end);
  const Result<> added = cutter.add(range);
  Ensures(added.has_value() == is_good);
  if (!added) return;

  const auto nibble_of = [](ByteOffset at) { return 2 * std::clamp(at.value, header_size, max_stream_size.value); };
  const Cutter::Boundary first = cutter.boundaries_.first()->key;
  Ensures(cutter.boundaries_.size() == 2 && !first.is_end && first.at.value == nibble_of(range.begin));
  const Cutter::Boundary last = cutter.boundaries_.at_or_before({Scanner::no_stop})->key;
  Ensures(last.is_end && last.at.value == nibble_of(range.end.value_or(max_stream_size)));
}

/// Between any two places of any window, the pieces are the bytes that those nibbles touch: all, once, and in order.
extern "C" void cut_pieces() {
  Cutter& cutter = new_cutter();
  const Window window = any_window();
  const NibbleOffset from = any_place_in(window);
  const NibbleOffset until = any_place_in(window);
  Ensures(cutter.cuts_.push({.next = from}).has_value());
  FollowingSink sink;
  sink.window = window.bytes;
  sink.next = window.index_of(from) / 2;

  Ensures(cutter.copy(0, window, until, sink).has_value());
  Ensures(cutter.cuts_[0].next == std::max(from, until));
  Ensures(sink.next == (from < until ? (window.index_of(until) + 1) / 2 : window.index_of(from) / 2));
}

/// A cut that begins among extension bytes passes over them, and never moves back. `cut_pieces` covers the rest.
extern "C" void cut_after_extension(Generation generation) {
  struct DeafSink final : CutSink {
    Result<> write(std::size_t /*range*/, Bytes /*piece*/) override { return {}; }
  } sink;
  Cutter& cutter = new_cutter();
  const Window window = any_window();
  const NibbleOffset from = any_place_in(window);
  cutter.scanner_.state.latched.header.generation = generation;
  cutter.scanner_.progress.reader.cursor.position = any_place_in(window);
  Ensures(cutter.cuts_.push({.next = from, .extension_open = true}).has_value());

  Ensures(cutter.copy(0, window, first_nibble(window.start), sink).has_value());
  Ensures(cutter.cuts_[0].next >= from);
}
