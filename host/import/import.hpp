// The way in: recognises an input, and lists what it holds. docs/folders.md has the rules.
#pragma once

#include "host/import/manifest.hpp"

namespace wavescan::host {

/// `path` is a folder, which is searched to any depth, a trace, or "-" for the standard input. A trace with a name of
/// rocprofv3's is given the code and the results beside it. Throws if there is no trace.
[[nodiscard]] Manifest import_path(const std::string& path);

/// One trace, with nothing beside it.
[[nodiscard]] Manifest import_source(const Source& trace);

/// A file that the user names beside the input, such as a code object. It is opened now, needed or not, and can be read
/// any number of times.
[[nodiscard]] Source import_given_file(const std::string& path);

/// rocprofv3's kernel_trace.csv beside a CSV of PC samples, or null.
[[nodiscard]] Source import_kernel_trace_beside(const std::string& samples_path);

/// Throws, with what the source is instead, if its first bytes are those of an archive, a database or the like.
void refuse_foreign(const ByteSource& source);

}  // namespace wavescan::host
