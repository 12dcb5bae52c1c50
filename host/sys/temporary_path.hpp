// The one way in which output appears whole or not at all.
#pragma once

#include <filesystem>
#include <mutex>

namespace wavescan::host {

/// Where a file or a folder is made before it gets its real name: in a hidden folder beside that name, which only its
/// owner can enter, and which is removed when this goes.
class TemporaryPath {
 public:
  /// Unless `replace`, anything at `target` is an error, both now and at the commit.
  TemporaryPath(std::filesystem::path target, bool replace);
  TemporaryPath(const TemporaryPath&) = delete;
  TemporaryPath& operator=(const TemporaryPath&) = delete;
  ~TemporaryPath();

  /// Nothing is there until the caller makes it.
  [[nodiscard]] std::filesystem::path path() const { return hidden_ + "/new"; }
  /// Moves it to the target. It takes the mode of what it replaces.
  void commit() const;

  /// While this is held, no signal removes anything.
  [[nodiscard]] static std::unique_lock<std::recursive_mutex> hold();
  /// For a program that is about to end. No other is made or committed while the result is held.
  [[nodiscard]] static std::unique_lock<std::recursive_mutex> remove_all();

 private:
  std::filesystem::path target_;
  bool replace_;
  std::string hidden_;
};

}  // namespace wavescan::host
