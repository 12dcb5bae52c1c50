// What all handles share: their own memory, and the refusal to be used from their own callbacks.
#pragma once

#include <new>
#include <optional>

#include "ffi/c/lib/settings.hpp"

namespace wavescan::ffi {

class Handle {
 public:
  explicit Handle(const Settings& settings)
      : memory(settings.allocator, settings.memory_budget), allocator_(settings.allocator) {}

  /// `Derived` is constructed from the settings and the arguments, in memory that counts against its own budget.
  template <class Derived, class... Arguments>
  [[nodiscard]] static Result<Derived*> create(const wavescan_options* options, const Arguments&... arguments) {
    static_assert(alignof(Derived) <= alignof(std::max_align_t));
    Settings settings = TRY(read_settings(options));
    if (settings.allocator.allocate == nullptr) return fail(Cause::no_allocator);
    void* const block = TRY(Memory(settings.allocator, settings.memory_budget).allocate(sizeof(Derived)));
    settings.memory_budget -= sizeof(Derived);
    // SAFETY: the allocator has returned room for one Derived, aligned for any type.
    return ::new (block) Derived(settings, arguments...);
  }

  template <class Derived>
  static wavescan_status destroy(Derived* handle) {
    if (handle == nullptr) return WAVESCAN_OK;
    if (handle->busy_) return WAVESCAN_INVALID_ARGUMENT;
    const Allocator allocator = handle->allocator_;
    handle->~Derived();
    allocator.release(allocator.context, handle, sizeof(Derived));
    return WAVESCAN_OK;
  }

  /// Fails for null, and for a handle that is in the middle of a call.
  [[nodiscard]] static Result<> check(const Handle* handle);

  /// The body of a `feed` function. The first error of `consume` is also the answer to every later chunk.
  static wavescan_status feed(Handle* handle, const void* data, std::size_t size, wavescan_error* error,
                              FunctionRef<Result<>(Bytes)> consume);

  Memory memory;
  std::optional<Error> failure;

 private:
  Allocator allocator_;
  bool busy_ = false;
};

/// The body of a `create` function: `*out` is null unless `make` succeeds.
template <class Derived, class Make>
wavescan_status report_creation(Derived** out, wavescan_error* error, const Make& make) {
  return report(error, [&]() -> Result<> {
    TRY(require(out));
    *out = nullptr;
    *out = TRY(make());
    return {};
  });
}

}  // namespace wavescan::ffi
