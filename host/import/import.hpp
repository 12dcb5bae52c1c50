// The way in: recognises an input, and lists what it holds. docs/inputs.md has the rules.
#pragma once

#include "host/import/manifest.hpp"

namespace wavescan::host {

/// `path` is a folder, which is searched to any depth, a file of any kind in docs/inputs.md, or "-" for the standard
/// input. A trace with a name of rocprofv3's is given the code and the results beside it. Throws if there is no trace.
[[nodiscard]] Manifest import_path(const std::string& path);

/// One file, with nothing beside it.
[[nodiscard]] Manifest import_source(const Source& source);

/// As `import_path`, but it throws unless there is just one trace.
[[nodiscard]] Source import_one_trace(const std::string& path, Diagnostics& found);

/// A file that the user names beside the input, such as a code object. It is opened now, needed or not, and can be read
/// any number of times. It may be compressed, or the only file of an archive.
[[nodiscard]] Source import_given_file(const std::string& path);

/// Throws, with what the source is instead, if its first bytes are those of an archive, a database or the like.
void refuse_foreign(const ByteSource& source);

}  // namespace wavescan::host
