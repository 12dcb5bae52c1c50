#include "ffi/c/rocprof/chunks/snapshot_store.hpp"

namespace wavescan::host {

SnapshotStore::Turn::Turn(SnapshotStore& store, std::uint64_t chunk) : store_(store), chunk_(chunk) {
  if (chunk != 0) deadline_ = std::chrono::steady_clock::now() + store.limits_.patience;
  const std::lock_guard lock(store_.mutex_);
  entry_ = store_.at_work_.insert(chunk);
}

SnapshotStore::Turn::~Turn() {
  const std::lock_guard lock(store_.mutex_);
  store_.at_work_.erase(entry_);
  store_.changed_.notify_all();
}

void SnapshotStore::Turn::begin_stream(const Result<Header>& header) {
  const std::lock_guard lock(store_.mutex_);
  stream_ = ++store_.stream_;
  store_.held_.clear();
  store_.oldest_ = 1;
  store_.held_bytes_ = 0;
  store_.header_.reset();
  store_.failure_.reset();
  if (header) {
    store_.header_ = header_ = *header;
  } else {
    store_.failure_ = header.error();
  }
  store_.changed_.notify_all();
}

Result<> SnapshotStore::Turn::await(std::unique_lock<std::mutex>& lock, bool header_is_enough) {
  while (!store_.holds(chunk_)) {
    if (const std::optional<Error> reason = store_.why_never(chunk_)) return std::unexpected(*reason);
    if (header_is_enough && store_.header_) break;
    if (store_.at_work_.contains(chunk_ - 1)) {
      store_.changed_.wait(lock);
    } else if (std::chrono::steady_clock::now() < deadline_) {
      store_.changed_.wait_until(lock, deadline_);
    } else {
      return fail(Cause::earlier_chunk_missing);
    }
  }
  // A chunk that has come ahead of its chunk 0 belongs to the stream that began while it waited.
  stream_ = store_.stream_;
  header_ = *store_.header_;
  return {};
}

Result<Header> SnapshotStore::Turn::await_header() {
  std::unique_lock lock(store_.mutex_);
  TRY(await(lock, true));
  return header_;
}

Result<std::shared_ptr<const Snapshot>> SnapshotStore::Turn::await_snapshot() {
  std::unique_lock lock(store_.mutex_);
  TRY(await(lock, false));
  return store_.held_[chunk_ - store_.oldest_];
}

bool SnapshotStore::Turn::is_early() const {
  const std::lock_guard lock(store_.mutex_);
  return !store_.holds(chunk_) && !store_.why_never(chunk_);
}

void SnapshotStore::Turn::publish(const Result<std::shared_ptr<const Snapshot>>& next) {
  const std::lock_guard lock(store_.mutex_);
  if (stream_ != store_.stream_ || chunk_ + 1 < store_.oldest_) return;
  if (next) {
    store_.keep(chunk_ + 1, *next);
  } else if (!store_.holds(chunk_ + 1)) {
    store_.failure_ = next.error();
  }
  store_.changed_.notify_all();
}

Result<std::shared_ptr<const Snapshot>> SnapshotStore::find(std::uint64_t chunk) const {
  const std::lock_guard lock(mutex_);
  if (!holds(chunk)) return fail(Cause::snapshot_not_held);
  return held_[chunk - oldest_];
}

void SnapshotStore::close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  changed_.notify_all();
}

std::optional<Error> SnapshotStore::why_never(std::uint64_t chunk) const {
  if (closed_) return Error{Cause::stream_closed};
  if (chunk < oldest_) return Error{Cause::snapshot_not_held};
  return failure_;
}

void SnapshotStore::keep(std::uint64_t chunk, const std::shared_ptr<const Snapshot>& snapshot) {
  if (holds(chunk)) {
    held_bytes_ -= std::exchange(held_[chunk - oldest_], snapshot)->own_size();
  } else {
    held_.push_back(snapshot);
    failure_.reset();
  }
  held_bytes_ += snapshot->own_size();
  while (held_.size() > 1 && (held_.size() > limits_.count || held_bytes_ > limits_.bytes)) {
    held_bytes_ -= held_.front()->own_size();
    held_.erase(held_.begin());
    ++oldest_;
  }
}

}  // namespace wavescan::host
