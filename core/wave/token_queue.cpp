#include "core/wave/token_queue.hpp"

namespace wavescan {

std::size_t TokenQueue::start_of_cycle(Cycles time) const {
  return wavescan::start_of_cycle(size_, time, [&](std::size_t index) { return entries_[index].time; });
}

void TokenQueue::add(const Token& token) {
  if (passes_only_time(token.kind)) return;
  if (token.kind == Kind::misc) {
    const gsl::span<const FieldFormat> flags = token.table->format(Kind::misc)->fields.span();
    if (std::none_of(flags.begin(), flags.end(), [&](const FieldFormat& flag) { return token.flag(flag.field); }))
      return;
  }
  QueuedToken entry{token.word, token.time, token.offset, token.kind};
  if (token.traits().has_recency_codes && (token.kind == Kind::inst || token.kind == Kind::valu_inst)) {
    entry.recent_slot = recent_.follow(token.kind, token.word);
  }
  std::size_t place = size_;
  if (token.kind == Kind::wave_ready && ready_is_late_) {
    const std::size_t first = start_of_cycle(token.time);
    if (size_ - first == most_overtaken) ++crowded_cycles_;
    for (; place > first; --place) entries_[place] = entries_[place - 1];
    entry.time = token.time - 1;
  }
  entries_[place] = entry;
  ++size_;
}

gsl::span<const QueuedToken> TokenQueue::next(TokenReader& reader, const Window& window) {
  for (std::size_t i = returned_; i < size_; ++i) entries_[i - returned_] = entries_[i];
  size_ -= returned_;
  bool ended = false;
  while (size_ < entries_.size()) {
    const std::optional<Token> token = reader.next(window);
    if (!token) {
      ended = window.last;
      break;
    }
    add(*token);
  }
  returned_ = ready_is_late_ && !ended ? start_of_cycle(reader.time()) : size_;
  return gsl::span(entries_).first(returned_);
}

}  // namespace wavescan
