// One file of a viewer folder, written as it is made.
#pragma once

#include <string>
#include <string_view>

#include "host/sys/descriptor.hpp"
#include "host/text/json_writer.hpp"

namespace wavescan::host::viewer {

/// A folder that is being filled under a temporary name.
struct Destination {
  std::string path;
  std::string final_path;   ///< For messages.
  std::uint64_t bytes = 0;  ///< Written so far.

  /// Makes the file `name`, which has no slash and is not there yet.
  [[nodiscard]] Descriptor create(const std::string& name) const;
  void write(const Descriptor& file, std::string_view text);
  /// Throws what a file system reports only when a file is closed.
  void close(Descriptor file) const;
};

/// The file is whole only after `finish`.
class JsonFile final : public JsonWriter {
 public:
  JsonFile(Destination& folder, const std::string& name) : folder_(folder), file_(folder.create(name)) {}

  /// Closes the outermost object, and the file.
  void finish();

 private:
  void on_full() override { folder_.write(file_, take()); }

  Destination& folder_;
  Descriptor file_;
};

/// What rocprofv3 calls this layout of the files.
inline constexpr std::string_view format_version = "3.0.0";

}  // namespace wavescan::host::viewer
