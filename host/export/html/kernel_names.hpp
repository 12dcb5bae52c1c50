#pragma once

#include <map>

#include "host/code/kernel.hpp"
#include "host/export/html/budget.hpp"
#include "host/export/html/encoding.hpp"

namespace wavescan::host::html {

/// The names that the page's rows refer to, each short and in full.
class KernelNames {
 public:
  /// As JSON: the position of its names, or null if it has none or they do not fit.
  [[nodiscard]] std::string refer(const Kernel* kernel) {
    if (kernel == nullptr || kernel->name.empty()) return "null";
    const auto [known, is_new] = positions_.emplace(kernel->name, std::nullopt);
    if (is_new && !list.is_full()) {
      known->second =
          list.add('[' + json_text(short_kernel_name(kernel->name), 80) + ',' + json_text(kernel->name, 1000) + ']');
    }
    return json_number(known->second);
  }

  JsonList list{budget::kernels};

 private:
  std::map<std::string_view, std::optional<std::size_t>> positions_;
};

}  // namespace wavescan::host::html
