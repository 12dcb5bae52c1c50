#pragma once

#include <concepts>
#include <type_traits>
#include <utility>

namespace wavescan {

template <class Signature>
class FunctionRef;

/// A borrowed callable, for parameters: it allocates nothing, and must not outlive what it was made from.
template <class Return, class... Args>
class FunctionRef<Return(Args...)> {
 public:
  template <std::invocable<Args...> Callable>
    requires(!std::same_as<Callable, FunctionRef>)
  FunctionRef(const Callable& callable)
      : callable_(&callable), call_([](const void* erased, Args... args) -> Return {
          // SAFETY: `erased` is the pointer stored beside this function, which was a Callable.
          return (*static_cast<const Callable*>(erased))(std::forward<Args>(args)...);
        }) {}

#ifdef WAVESCAN_FREESTANDING
  // So that the call graph shows the type of each such call, from which scripts/stack_bound.py knows its targets.
  [[gnu::noinline]]
#endif
  Return operator()(Args... args) const {
    return call_(callable_, std::forward<Args>(args)...);
  }

 private:
  const void* callable_;
  Return (*call_)(const void*, Args...);
};

}  // namespace wavescan
