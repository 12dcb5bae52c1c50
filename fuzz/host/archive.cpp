// An archive gives members that can be read whole and lie below it, within the limit, or a Failure.
#include "host/import/archive.hpp"

#include "core/base/text.hpp"
#include "fuzz/support/input.hpp"
#include "host/sys/input.hpp"

using namespace wavescan;
using namespace wavescan::host;
using namespace wavescan::support;

WAVESCAN_FUZZ(input) {
  // An xz stream may reserve 4 GiB that it never touches, which the fuzzer takes for a fault.
  if (as_text(input).contains("7zXZ")) return;
  constexpr UnpackLimits limits{.free_bytes = 1U << 18U, .ratio = 2, .members = 50};
  std::vector<Diagnostic> diagnostics;
  Unpacker::Contents contents;
  try {
    contents = Unpacker(diagnostics, limits).unpack(memory_source("input", input), [](std::string_view name) {
      return name.size() % 4 != 0;
    });
  } catch (const Failure& failure) {
    ensure(std::string_view(failure.what()).starts_with("input: byte "));
  }
  const auto read = [&](const Source& file) {
    ensure(Input(file).read_all(limits.free_bytes + limits.ratio * input.size()).size() == file->size());
  };
  if (contents.file) read(contents.file);
  for (const FoundFolder& folder : contents.archive.folders) {
    ensure(folder.path.starts_with("input/") && folder.path.ends_with(folder.relative));
    ensure(!folder.relative.starts_with('/') && !folder.path.contains("/../"));
    for (const FoundFile& file : folder.files) {
      ensure(!file.name.contains('/') && file.source->name() == folder.path + file.name);
      read(file.source);
    }
  }
}
