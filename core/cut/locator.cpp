#include "core/cut/locator.hpp"

#include <algorithm>

namespace wavescan {

using enum Selection::Unit;

Locator::Locator(Memory& memory, const Selection& selection, const TraceOptions& options, ScanBackend backend)
    : selection_(selection),
      scanner_(memory, {.trace = options,
                        .times = selection.unit == cycles ? ScanTimes::exact : ScanTimes::none,
                        .interest = selection.unit == dispatches ? Interest::state_and_waves : Interest::state,
                        .backend = backend}),
      extents_(memory) {}

Result<> Locator::feed(Bytes chunk, bool last) {
  if (selection_.end && *selection_.end <= selection_.begin) return fail(Cause::empty_range);
  if (selection_.unit == bytes) {
    begin_ = ByteOffset{selection_.begin};
    if (selection_.end) end_ = ByteOffset{*selection_.end};
    done_ = true;
  }
  if (done_) return {};
  TRY(scanner_.feed(chunk, last, [&](const Window& window) { return drive(window); }));
  if (!last || done_) return {};
  TRY(extents_.finish([&](const DispatchExtent& extent) { return on_extent(extent); }));
  if ((selection_.unit == dispatches && selection_.end && !done_) || !scanner_.progress.has_data) begin_.reset();
  done_ = true;
  return {};
}

std::optional<ByteRange> Locator::range() const {
  if (!begin_ || (end_ && *end_ <= *begin_)) return std::nullopt;
  return ByteRange{*begin_, runs_to_end_ ? std::nullopt : end_};
}

// The scan goes in slices, so that it can stop soon after the answer is known, and so that only one slice has to be
// read again, token by token, to find the first token of a given time.
Result<> Locator::drive(const Window& window) {
  constexpr std::uint64_t slice_nibbles = std::uint64_t{1} << 21U;
  while (!done_) {
    const TokenReader before = scanner_.progress.reader;
    const NibbleOffset stop{(before.cursor.position.value / slice_nibbles + 1) * slice_nibbles};
    const Result<> advanced = scanner_.advance(window, stop, *this);
    const TokenReader& after = scanner_.progress.reader;
    const std::optional<std::uint64_t> sought = begin_ ? selection_.end : selection_.begin;
    const bool may_have_passed = !advanced || after.clock.steps_back() != before.clock.steps_back();
    if (selection_.unit == cycles && sought && (may_have_passed || after.time().value >= *sought)) {
      find_times(before, window, advanced ? after.cursor.position : first_nibble(advanced.error().offset));
    }
    if (!done_) TRY(advanced);  // A fault that lies after the answer is none of our business.
    if (!done_ && after.cursor.position == before.cursor.position) return {};
  }
  scanner_.abandon(window);
  return {};
}

void Locator::find_times(TokenReader reader, const Window& window, NibbleOffset until) {
  while (reader.cursor.position < until && !done_) {
    const std::optional<Token> token = reader.next(window);
    if (!token) return;
    if (!begin_ && token->time.value >= selection_.begin) begin_ = token->offset.byte();
    if (begin_ && selection_.end && token->time.value >= *selection_.end) end_ = token->offset.byte();
    done_ = end_ || (begin_ && !selection_.end && scanner_.progress.has_data);
  }
}

Result<> Locator::on_dispatch(const Dispatch& dispatch) {
  if (selection_.unit != dispatches) return {};
  if (dispatch.index == selection_.begin) begin_ = dispatch.offset.byte();
  return extents_.on_dispatch(dispatch, [&](const DispatchExtent& extent) { return on_extent(extent); });
}

Result<> Locator::on_wave_token(const Token& token) {
  return extents_.on_wave_token(token, scanner_.header(),
                                [&](const DispatchExtent& extent) { return on_extent(extent); });
}

Result<> Locator::on_extent(const DispatchExtent& extent) {
  if (extent.dispatch < selection_.begin || extent.dispatch >= selection_.end.value_or(no_dispatch)) return {};
  runs_to_end_ = runs_to_end_ || !extent.range.end;
  end_ = std::max(end_, extent.range.end);
  ++dispatches_found_;
  done_ = selection_.end && dispatches_found_ == *selection_.end - selection_.begin;
  return {};
}

}  // namespace wavescan
