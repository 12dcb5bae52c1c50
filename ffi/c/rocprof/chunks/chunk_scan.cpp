#include "core/scan/head_start.hpp"
#include "ffi/c/rocprof/chunks/chunked_stream.hpp"

namespace wavescan::host {
namespace {

/// Passes on the records that a chunk's scan reports, with offsets that count from the chunk's start.
class ChunkRecords final : public ScanListener {
 public:
  ChunkRecords(ByteOffset start, StateListener& listener) : start_(first_nibble(start)), listener_(listener) {}

  Result<> on_dispatch(const Dispatch& dispatch) override { return listener_.on_dispatch(moved(dispatch)); }
  Result<> on_event(const Event& event) override {
    return is_pipeline_event(event.kind) ? listener_.on_event(moved(event)) : Result<>{};
  }

 private:
  template <class Record>
  [[nodiscard]] Record moved(Record record) const {
    record.offset.value = saturating_subtract(record.offset.value, start_.value);
    return record;
  }

  NibbleOffset start_;
  StateListener& listener_;
};

/// Keeps records for later, or none at all if there are too many.
class HeldRecords final : public StateListener {
 public:
  HeldRecords(Memory& memory, std::size_t chunk_size, std::size_t most_bytes)
      : room_(most_bytes), ample_bytes_(chunk_size / 8), dispatches_(memory), events_(memory) {}

  Result<> on_dispatch(const Dispatch& dispatch) override { return hold(dispatches_, {dispatch, events_.size()}); }
  Result<> on_event(const Event& event) override {
    return hold(events_, {event.offset, event.kind, event.queue, event.per_pipe, event.bottom_of_pipe});
  }

  [[nodiscard]] bool overflowed() const { return overflowed_; }

  [[nodiscard]] Result<> deliver(StateListener& listener) const {
    std::size_t next = 0;
    const auto deliver_events = [&](std::size_t until) -> Result<> {
      for (; next < until; ++next) {
        const HeldEvent& held = events_[next];
        TRY(listener.on_event({held.kind, held.offset, {}, held.queue, held.per_pipe, held.bottom_of_pipe}));
      }
      return {};
    };
    for (const HeldDispatch& held : dispatches_.span()) {
      TRY(deliver_events(held.events_before));
      TRY(listener.on_dispatch(held.dispatch));
    }
    return deliver_events(events_.size());
  }

 private:
  struct HeldDispatch {
    Dispatch dispatch;
    std::size_t events_before = 0;
  };
  /// A quarter of an Event's size, and events are by far the more numerous.
  struct HeldEvent {
    NibbleOffset offset;
    EventKind kind{};
    Queue queue;
    bool per_pipe = false;
    bool bottom_of_pipe = false;
  };

  template <class Held>
  [[nodiscard]] Result<> hold(Buffer<Held>& list, const Held& held) {
    if (sizeof(Held) <= room_) {
      room_ -= sizeof(Held);
      if (list.size() == many) TRY(list.reserve_more(std::min(ample_bytes_, room_ / 4) / sizeof(Held)));
      return list.push(held);
    }
    overflowed_ = true;
    room_ = 0;
    dispatches_.release();
    events_.release();
    return {};
  }

  /// A list that gets this long is given room at once for a chunk that is all set-up. Pages cost nothing until they are
  /// written, whereas growing by copies would take a tenth of such a chunk's time.
  static constexpr std::size_t many = 256;

  std::size_t room_;
  std::size_t ample_bytes_;
  bool overflowed_ = false;
  Buffer<HeldDispatch> dispatches_;
  Buffer<HeldEvent> events_;
};

/// Whether repeating the call may succeed. Any other error is a fault of the data, which every later chunk inherits.
bool is_temporary(const Error& error) { return error.kind() == ErrorKind::out_of_memory; }

/// Returns the chunk's snapshot. Until that comes, the time goes to `head_start`.
Result<std::shared_ptr<const Snapshot>> enter(SnapshotStore::Turn& turn, std::uint64_t index, Bytes data,
                                              HeadStart& head_start, std::size_t most_matches) {
  if (index == 0) {
    const Result<Header> header = detect_header(data);
    turn.begin_stream(header);
    TRY(header);
    return Snapshot::initial();
  }
  const Header header = TRY(turn.await_header());
  const Bytes tokens = data.subspan(is_restart(data, header) ? header_size : 0);
  TRY(head_start.run(header.generation, tokens, most_matches, [&] { return turn.is_early(); }));
  return turn.await_snapshot();
}

}  // namespace

Result<> ChunkedStream::scan(std::uint64_t index, Bytes data, StateListener& listener) {
  Memory memory(options_.allocator, default_memory_budget);
  HeldRecords held(memory, data.size(), options_.most_record_bytes);
  std::shared_ptr<const Snapshot> before;
  Result<> scanned;
  {
    SnapshotStore::Turn turn(snapshots_, index);
    HeadStart head_start(memory, scan_options());
    before = TRY(enter(turn, index, data, head_start, options_.most_matches_ahead));
    Scanner scanner(memory, scan_options());
    ChunkRecords records(before->start(), held);
    scanned = head_start.finish(scanner, TRY(before->restore(scanner, data)), false, records);
    if (scanned) {
      turn.publish(TRY(Snapshot::take(scanner, *before, turn.header(), options_.allocator)));
    } else if (is_temporary(scanned.error())) {
      return scanned;
    } else {
      turn.publish(std::unexpected(scanned.error()));
    }
  }

  if (held.overflowed()) {
    Scanner scanner(memory, {.trace = options_.trace, .times = ScanTimes::none, .backend = options_.backend});
    ChunkRecords records(before->start(), listener);
    return scanner.feed(TRY(before->restore(scanner, data)), false, records);
  }
  TRY(held.deliver(listener));
  return scanned;
}

}  // namespace wavescan::host
