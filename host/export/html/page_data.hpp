#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "host/export/html/kernel_names.hpp"

namespace wavescan::host::html {

/// The JSON object that the page's script reads, as its parts fill it in.
struct PageData {
  void set(std::string_view key, std::string_view json) {
    members.append(members.empty() ? "\"" : ",\n\"").append(key).append("\":").append(json);
  }

  std::string members;
  KernelNames kernels;
  std::vector<std::string> omitted;  ///< What did not fit, in words.
};

}  // namespace wavescan::host::html
