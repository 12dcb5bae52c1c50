// A kernel's names.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "core/code/kernel_descriptor.hpp"

namespace wavescan::host {

/// Or a device function, which has no resources.
struct Kernel {
  std::string known_name;
  std::string symbol;
  std::optional<KernelResources> resources;
  std::uint64_t size = 0;  ///< Of its code, if that is at hand.
  /// If it is set, it outranks `known_name`. It may start a program, so it is called only for a name that is used.
  std::function<const std::string&()> demangle;

  /// Demangled, if that can be done.
  [[nodiscard]] const std::string& name() const { return demangle ? demangle() : known_name; }
  /// Whether the shell-style pattern fits its name, its symbol, or its name without return type and parameters, with or
  /// without namespaces and template arguments. A name also matches itself, whatever characters it has.
  [[nodiscard]] bool matches(const std::string& pattern) const;
};

/// Without return type, template arguments and parameters.
[[nodiscard]] std::string plain_kernel_name(std::string_view name);

/// For tables, and printable. A long name loses its return type and what stands in its brackets, the innermost first.
[[nodiscard]] std::string short_kernel_name(std::string_view name);

}  // namespace wavescan::host
