// Output that appears whole or not at all.
#pragma once

#include <optional>
#include <string>

#include "host/sys/descriptor.hpp"
#include "host/sys/temporary_path.hpp"

namespace wavescan::host {

/// Writes under a temporary name, which `commit` changes to the real one. Without that, nothing is left and an existing
/// file is unharmed. "-", devices and named pipes are written directly.
class Output {
 public:
  /// The standard output, for a report. If its reader leaves, the rest is dropped, so that the work still comes to its
  /// verdict.
  Output() : Output("-") { is_report_ = true; }
  /// Half a result is useless, so a closed pipe is an error here.
  /// Unless `replace`, an existing file is an error, both now and at the commit.
  explicit Output(std::string path, bool replace = false);
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output() = default;

  void write(Bytes data);
  void write(std::string_view text) { write(gsl::as_bytes(gsl::span(text.data(), text.size()))); }
  void flush();
  void commit();

  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] bool has_reader() const { return has_reader_; }
  [[nodiscard]] bool is_terminal() const;

 private:
  void send(Bytes data);

  std::string path_;
  std::optional<TemporaryPath> temporary_;  ///< None if we write directly.
  bool is_report_ = false;
  bool has_reader_ = true;
  Descriptor file_;
  std::string pending_;
  std::uint64_t size_ = 0;
};

}  // namespace wavescan::host
