// --dispatch, --time and --bytes.
#pragma once

#include "cli/command.hpp"
#include "core/cut/locator.hpp"

namespace wavescan::cli {

class SelectionFlags {
 public:
  void declare(std::vector<Flag>& flags);

  /// None if no selector was given. Throws if several were, or one is malformed.
  [[nodiscard]] std::optional<Selection> selection() const;

 private:
  std::optional<std::string> dispatch_;
  std::optional<std::string> time_;
  std::optional<std::string> bytes_;
};

}  // namespace wavescan::cli
