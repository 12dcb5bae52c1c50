// The core's one owner of memory.
#pragma once

#include <gsl/span>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <limits>
#include <new>
#include <type_traits>
#include <utility>

#include "core/base/check.hpp"
#include "core/base/memory.hpp"

namespace wavescan {

/// A growing array whose growth can fail. After a failure it holds what it held before. Every access is checked.
template <class T>
class Buffer {
 public:
  explicit Buffer(Memory& memory) : memory_(&memory) {}
  Buffer(Buffer&& other) noexcept
      : memory_(other.memory_), storage_(std::exchange(other.storage_, {})), size_(std::exchange(other.size_, 0)) {}
  Buffer& operator=(Buffer&& other) noexcept {
    std::swap(memory_, other.memory_);
    std::swap(storage_, other.storage_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~Buffer() { release(); }

  [[nodiscard]] Memory& memory() const { return *memory_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t capacity() const { return storage_.size(); }
  [[nodiscard]] bool empty() const { return size_ == 0; }

  /// Valid until the buffer grows.
  [[nodiscard]] gsl::span<T> span() { return storage_.first(size_); }
  [[nodiscard]] gsl::span<const T> span() const { return storage_.first(size_); }

  [[nodiscard]] T& operator[](std::size_t index) {
    Expects(index < size_);
    return slot(index);
  }
  [[nodiscard]] const T& operator[](std::size_t index) const {
    Expects(index < size_);
    return slot(index);
  }
  [[nodiscard]] T& back() { return (*this)[size_ - 1]; }
  [[nodiscard]] const T& back() const { return (*this)[size_ - 1]; }

  /// Makes room for `extra` more elements.
  [[nodiscard]] Result<> reserve_more(std::size_t extra) {
    if (extra <= capacity() - size_) [[likely]] {
      return {};
    }
    return grow(extra);
  }

  [[nodiscard, gnu::always_inline]] Result<> push(T value) {
    if (size_ == capacity()) [[unlikely]] {
      TRY(grow(1));
    }
    ::new (&slot(size_)) T(std::move(value));
    ++size_;
    return {};
  }

  /// Adds a value-initialised element, to be filled in place. It is valid until the buffer grows.
  [[nodiscard]] Result<T*> add() {
    TRY(reserve_more(1));
    return ::new (&slot(size_++)) T();
  }

  /// `values` must not lie in this buffer.
  [[nodiscard]] Result<> append(gsl::span<const T> values)
    requires std::is_trivially_copyable_v<T>
  {
    if (values.empty()) return {};
    TRY(reserve_more(values.size()));
    copy(storage_.subspan(size_, values.size()), values);
    size_ += values.size();
    return {};
  }

  [[nodiscard]] Result<> assign(gsl::span<const T> values)
    requires std::is_trivially_copyable_v<T>
  {
    if (values.size() > size_) TRY(reserve_more(values.size() - size_));
    clear();
    return append(values);
  }

  /// New elements are value-initialised.
  [[nodiscard]] Result<> resize(std::size_t size) {
    if (size > size_) TRY(reserve_more(size - size_));
    const gsl::span<T> added = storage_.subspan(size_, size - std::min(size, size_));
    if constexpr (std::is_trivially_copyable_v<T>) {
      // SAFETY: the pointer and the count are those of a checked span.
      std::fill_n(added.data(), added.size(), T());
    } else {
      for (T& element : added) ::new (&element) T();
    }
    truncate(size);
    size_ = size;
    return {};
  }

  /// New elements hold whatever the memory held, so each must be written before it is read.
  [[nodiscard]] Result<> resize_for_overwrite(std::size_t size)
    requires std::is_trivially_copyable_v<T>
  {
    if (size > size_) TRY(reserve_more(size - size_));
    size_ = size;
    return {};
  }

  void truncate(std::size_t size) {
    if constexpr (!std::is_trivially_destructible_v<T>) {
      for (std::size_t i = size; i < size_; ++i) slot(i).~T();
    }
    size_ = std::min(size_, size);
  }

  void pop() {
    Expects(!empty());
    truncate(size_ - 1);
  }

  /// Removes `count` elements from `first` on, in time proportional to those behind them.
  void erase(std::size_t first, std::size_t count)
    requires std::is_trivially_copyable_v<T>
  {
    const gsl::span<T> rest = span().subspan(first);
    if (count == 0) return;
    const gsl::span<T> kept = rest.subspan(count);
    copy(rest.first(kept.size()), kept);
    size_ -= count;
  }

  /// Empties the buffer and keeps its memory.
  void clear() { truncate(0); }

  /// Empties the buffer and gives its memory back.
  void release() {
    clear();
    if (!storage_.empty()) memory_->release(storage_.data(), storage_.size_bytes());
    storage_ = {};
  }

  /// The most that a buffer draws from an arena, if it grows by one element at a time to `most` and is never released.
  [[nodiscard]] static constexpr std::size_t arena_to_push(std::size_t most) {
    std::size_t total = 0;
    for (std::size_t room = 0; room < most; total += arena_block(room * sizeof(T)))
      room = std::max({room + 1, 2 * room, least_capacity()});
    return total;
  }
  /// The same, if it grows by any steps. Its last block but one is smaller than `most`, and each is at least twice the
  /// one before.
  [[nodiscard]] static constexpr std::size_t arena_to_append(std::size_t most) {
    std::size_t total = 0;
    for (std::size_t room = std::max(2 * most, least_capacity()); room != 0; room /= 2)
      total += arena_block(room * sizeof(T));
    return total;
  }

 private:
  [[nodiscard]] static constexpr std::size_t least_capacity() { return 64 / sizeof(T); }

  [[nodiscard]] T& slot(std::size_t index) const {
    // SAFETY: every caller has compared `index` with size_ or the capacity, and size_ never exceeds the capacity.
    return WAVESCAN_UNCHECKED(storage_.data()[index]);  // NOLINT(cppcoreguidelines-pro-bounds-pointer-arithmetic)
  }

  static void copy(gsl::span<T> to, gsl::span<const T> from) {
    Expects(to.size() == from.size());
    // SAFETY: both spans have the same length, and T is trivially copyable.
    if (!from.empty()) WAVESCAN_UNCHECKED(std::memmove(to.data(), from.data(), from.size_bytes()));
  }

  /// Doubles; where the budget is too tight for that, takes all that is left of it, so that growth stays linear.
  [[gnu::noinline]] Result<> grow(std::size_t extra) {
    static_assert(alignof(T) <= alignof(std::max_align_t));
    const std::size_t affordable =
        std::min<std::size_t>(memory_->available(), std::numeric_limits<std::ptrdiff_t>::max()) / sizeof(T);
    if (size_ > affordable || extra > affordable - size_) return fail(Cause::budget_exceeded);
    const std::size_t wanted = std::min(std::max({size_ + extra, 2 * capacity(), least_capacity()}), affordable);
    // SAFETY: the allocator has returned room for `wanted` elements, aligned for any type.
    const gsl::span<T> larger(static_cast<T*>(TRY(memory_->allocate(wanted * sizeof(T)))), wanted);
    const std::size_t size = size_;
    if constexpr (std::is_trivially_copyable_v<T>) {
      copy(larger.first(size), span());
    } else {
      for (std::size_t i = 0; i < size; ++i) ::new (&larger[i]) T(std::move(slot(i)));
    }
    release();
    storage_ = larger;
    size_ = size;
    return {};
  }

  Memory* memory_;
  gsl::span<T> storage_;
  std::size_t size_ = 0;
};

}  // namespace wavescan
