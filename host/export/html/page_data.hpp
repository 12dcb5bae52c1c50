// The JSON object that the page's script reads, as its parts fill it in.
#pragma once

#include <map>
#include <vector>

#include "host/code/kernel.hpp"
#include "host/export/html/budget.hpp"
#include "host/export/html/encoding.hpp"
#include "host/import/source_text.hpp"

namespace wavescan::host::html {

struct PageData {
  /// The position of its names in `kernels`; none if it has no name, or its names do not fit.
  [[nodiscard]] std::optional<std::size_t> refer(const Kernel* kernel) {
    if (kernel == nullptr || kernel->name().empty()) return std::nullopt;
    const auto [known, is_new] = kernel_positions.emplace(kernel->name(), std::nullopt);
    if (is_new && !kernels.is_full()) {
      const std::string brief = fitted(short_kernel_name(kernel->name()), 80);
      known->second = kernels.add(JsonWriter().open('[').text(brief).text(fitted(kernel->name(), 1000)).close(']'));
    }
    return known->second;
  }

  JsonWriter json;
  JsonList kernels{budget::kernels};  ///< Each name, short and in full.
  std::map<std::string_view, std::optional<std::size_t>> kernel_positions;
  std::vector<std::string> omitted;  ///< What did not fit, in words.
  SourceReader sources;
};

}  // namespace wavescan::host::html
