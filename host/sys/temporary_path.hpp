// Output that is not yet whole, under a hidden name.
#pragma once

#include <mutex>
#include <string>

#include "core/base/function_ref.hpp"

namespace wavescan::host {

/// A file or a folder that is removed when this goes.
class TemporaryPath {
 public:
  TemporaryPath() = default;
  TemporaryPath(const TemporaryPath&) = delete;
  TemporaryPath& operator=(const TemporaryPath&) = delete;
  ~TemporaryPath();

  /// Calls `make` with hidden names beside `path` until one is free. False, with errno set, if it fails otherwise.
  [[nodiscard]] bool claim(const std::string& path, FunctionRef<bool(const std::string&)> make);
  /// For after it has been renamed.
  void release();

  /// Empty before `claim`.
  [[nodiscard]] const std::string& name() const { return name_; }

  /// While this is held, no signal removes anything.
  [[nodiscard]] static std::unique_lock<std::recursive_mutex> hold();

 private:
  std::string name_;
};

/// For a program, before it starts any thread: SIGINT, SIGTERM and SIGHUP then remove every TemporaryPath before they
/// end it.
void remove_temporary_paths_on_signals();

}  // namespace wavescan::host
