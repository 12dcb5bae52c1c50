#include "core/wave/instruction_store.hpp"

namespace wavescan {
namespace {

/// `to` does not lie behind `from` in the same column.
template <class T>
void copy(gsl::span<const T> from, gsl::span<T> to) {
  // SAFETY: the pointers and the count are those of checked spans.
  std::copy_n(from.data(), from.size(), to.first(from.size()).data());
}

void copy(const InstructionList& from, const InstructionStore::Columns& to) {
  copy(from.sites, to.sites);
  copy(from.times, to.times);
  copy(from.stalls, to.stalls);
  copy(from.durations, to.durations);
}

}  // namespace

// The buffers double. They are lengthened only a little ahead of the need, since growing copies all their length.
Result<> InstructionStore::grow(std::size_t count) {
  const std::size_t size = TRY(checked_add(size_ + std::min<std::size_t>(size_, 1024), count));
  TRY(sites_.resize_for_overwrite(std::max(size, sites_.size())));
  TRY(times_.resize_for_overwrite(std::max(size, times_.size())));
  TRY(stalls_.resize_for_overwrite(std::max(size, stalls_.size())));
  return durations_.resize_for_overwrite(size);
}

Result<> InstructionStore::append(const InstructionList& more) {
  copy(more, TRY(room(more.size())));
  add(more.size());
  return {};
}

void InstructionStore::erase(std::size_t first, std::size_t count) {
  if (count == 0) return;
  copy(list().subspan(first).subspan(count), part(first, size_ - first));
  size_ -= count;
}

}  // namespace wavescan
