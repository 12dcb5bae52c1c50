#pragma once

#include <bit>
#include <cstdint>

#include "core/base/buffer.hpp"

namespace wavescan {

inline constexpr std::size_t cache_line = 64;

/// `size` bytes of `room` that start on a cache line. `room` has a line more.
[[nodiscard]] inline gsl::span<std::byte> on_cache_line(gsl::span<std::byte> room, std::size_t size) {
  return room.subspan(cache_line - std::bit_cast<std::uintptr_t>(room.data()) % cache_line, size);
}

/// Owns one object, which is made when it is first needed and never moves. It starts on a cache line, which a Buffer
/// does not promise: a vector that straddles two lines takes twice as long to load or store.
template <class T>
class AlignedBox {
 public:
  explicit AlignedBox(Memory& memory) : bytes_(memory) {}
  AlignedBox(AlignedBox&& other) noexcept
      : bytes_(std::move(other.bytes_)), object_(std::exchange(other.object_, nullptr)) {}
  AlignedBox& operator=(AlignedBox&&) = delete;
  ~AlignedBox() = default;

  /// The object. The first call that succeeds value-initialises it.
  [[nodiscard]] Result<T*> make() { return object_ != nullptr ? object_ : allocate(); }

  /// After `make`.
  [[nodiscard]] T& operator*() { return *operator->(); }
  [[nodiscard]] const T& operator*() const { return *operator->(); }
  [[nodiscard]] T* operator->() {
    Expects(object_ != nullptr);
    return object_;
  }
  [[nodiscard]] const T* operator->() const {
    Expects(object_ != nullptr);
    return object_;
  }

 private:
  [[gnu::noinline]] Result<T*> allocate() {
    static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= cache_line);
    TRY(bytes_.resize_for_overwrite(sizeof(T) + cache_line));
    return object_ = ::new (on_cache_line(bytes_.span(), sizeof(T)).data()) T();
  }

  Buffer<std::byte> bytes_;
  T* object_ = nullptr;
};

}  // namespace wavescan
