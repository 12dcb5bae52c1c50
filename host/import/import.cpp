#include "host/import/import.hpp"

#include <filesystem>

#include "core/token/header.hpp"
#include "host/import/archive.hpp"
#include "host/import/folder_search.hpp"
#include "host/import/formats.hpp"
#include "host/import/profiler_folder.hpp"

namespace wavescan::host {
namespace {

/// If an engine is missing, a trace that forms a capture by itself may really be that engine under another name.
void suspect_lone_traces(Manifest& manifest) {
  if (std::ranges::all_of(manifest.traces, [](const TraceFile& trace) { return trace.source != nullptr; })) return;
  for (TraceFile& trace : manifest.traces) {
    if (trace.listed_in.empty() && manifest.traces_of(trace.capture).size() == 1) {
      trace.suspicion = {Code::numbering_doubtful, trace.name};
    }
  }
}

/// Code, or what describes a run.
bool is_side_file(std::string_view name) {
  using enum SideFileName::Kind;
  const SideFileName read = read_side_file_name(name);
  return read.kind == code || read.kind == loose_code || (read.format != nullptr && read.format->describe != nullptr);
}

/// Null unless the name is that of a file which holds traces.
const Format* container_named(std::string_view name) {
  const Format* const format = read_side_file_name(name).format;
  return format != nullptr && format->read_capture != nullptr ? format : nullptr;
}

bool is_of_capture(std::string_view name) {
  return is_trace_name(name) || is_side_file(name) || container_named(name) != nullptr;
}

FoundFolder folder_beside(const std::string& path) {
  return list_folder(std::filesystem::path(path).remove_filename());
}

class Import {
 public:
  explicit Import(const std::string& name) : manifest_{.name = name} {}

  Manifest from_folders(FolderSearch search) {
    manifest_.is_folder = true;
    for (const Source& file : search.packed_viewer_files)
      manifest_.packed_viewer_files[std::filesystem::path(file->name()).lexically_normal()] = file;
    std::vector<ProfilerFolder> folders;
    for (FoundFolder& found : search.folders) {
      unpacker_.decompress_files(found, is_of_capture);
      folders.push_back(read_profiler_folder(found, manifest_));
      for (const FoundFile& file : found.files) {
        try {
          if (const Format* const format = container_named(file.name))
            folders.push_back(format->read_capture(file.source, found.relative, unpacker_, diagnostics()));
        } catch (const Failure& failure) {
          if (failure.kind != Failure::Kind::input) throw;
          diagnostics().push_back(Diagnostic::of(Code::container_damaged, file.source->name(), failure));
        }
      }
    }
    drop_repeats(folders, diagnostics());
    for (ProfilerFolder& folder : folders) add_to_manifest(std::move(folder), manifest_);
    suspect_lone_traces(manifest_);
    if (std::ranges::any_of(manifest_.traces, [](const TraceFile& trace) { return trace.source != nullptr; })) {
      return std::move(manifest_);
    }

    std::string message = manifest_.name + ": no .att file in this folder or below it; ";
    const std::vector<Message> skipped = messages_of(diagnostics());
    if (!skipped.empty()) throw Failure(Failure::Kind::input, message + skipped[0].text);
    message += search.has_viewer_output ? "it has only the decoded ui_output, and the raw traces are needed"
                                        : "give the folder that rocprofv3 --att wrote";
    throw Failure(Failure::Kind::input, message);
  }

  /// If the file `has_neighbours`, its name is its path.
  Manifest from_file(Source file, bool has_neighbours) {
    manifest_.paths.push_back(file->name());
    if (is_packed(*file)) {
      const auto is_wanted = [](std::string_view name) { return is_of_capture(name) || is_log_name(name); };
      Unpacker::Contents contents = unpacker_.unpack(file, is_wanted);
      if (!contents.file) return from_folders(std::move(contents.archive));
      file = contents.file;
    }
    const Format* const format = recognise_format(*file);
    if (format != nullptr && format->read_capture != nullptr) return from_container(*format, file);
    if (format != nullptr && format->describe != nullptr && has_neighbours) return from_description(*format, file);
    return from_trace(file, has_neighbours);
  }

  std::vector<Diagnostic>& diagnostics() { return manifest_.diagnostics; }

 private:
  Manifest from_container(const Format& format, const Source& file) {
    manifest_.is_folder = true;
    add_to_manifest(format.read_capture(file, "", unpacker_, diagnostics()), manifest_);
    return std::move(manifest_);
  }

  /// The file stands for its process: the files beside it that have its prefix.
  Manifest from_description(const Format& format, const Source& file) {
    const SideFileName own = read_side_file_name(std::filesystem::path(file->name()).filename().native());
    FoundFolder found = folder_beside(file->name());
    std::erase_if(found.files, [&](const FoundFile& other) {
      const std::string prefix =
          is_trace_name(other.name) ? read_trace_name(other.name).stem : read_side_file_name(other.name).prefix;
      return !is_log_name(other.name) && (prefix != own.prefix || container_named(other.name) != nullptr);
    });
    if (own.format != &format || std::ranges::none_of(found.files, is_trace_name, &FoundFile::name)) {
      throw Failure(Failure::Kind::input,
                    file->name() + ": " + std::string(format.name) +
                        " holds no thread trace, and no .att file of its run is beside it" +
                        (format.read_samples != nullptr ? "; `wavescan samples` reads its PC samples" : ""));
    }
    if (found.path.empty()) found = renamed(std::move(found));
    manifest_.name = found.path;
    return from_folders({{std::move(found)}});
  }

  /// The current folder has an empty path. This calls it "./", since the names of its files must begin with a folder.
  static FoundFolder renamed(FoundFolder found) {
    found.path = "./";
    for (FoundFile& file : found.files) file.source = file_source("./" + file.name, *file.source->size());
    return found;
  }

  Manifest from_trace(const Source& trace, bool has_neighbours) {
    refuse_foreign(*trace);
    const TraceName name = read_trace_name(std::filesystem::path(trace->name()).filename().native());
    FoundFolder beside = has_neighbours && name.shader_engine ? folder_beside(trace->name()) : FoundFolder{};
    if (name.is_rocprofv3) unpacker_.decompress_files(beside, is_side_file);
    add_to_manifest(read_trace_in_folder(trace, beside, manifest_), manifest_);
    return std::move(manifest_);
  }

  Manifest manifest_;
  Unpacker unpacker_{manifest_.diagnostics};
};

/// For a path such as frame.rgp/se0.att, which the other subcommands show. Empty for any other.
std::filesystem::path container_in(const std::filesystem::path& path) {
  std::error_code ignored;
  std::filesystem::path above = path;
  while (above.has_relative_path() && !std::filesystem::exists(above, ignored)) above = above.parent_path();
  return above != path && std::filesystem::is_regular_file(above, ignored) ? above : "";
}

Manifest import_member(const std::string& container, const std::string& path) {
  Manifest manifest = import_path(container);
  const auto found = std::ranges::find(manifest.traces, path, &TraceFile::name);
  if (found == manifest.traces.end() || !found->source)
    throw Failure(Failure::Kind::input, path + ": " + container + " holds no such trace; `wavescan info` lists them");
  Capture capture = manifest.captures[found->capture];
  capture.first_trace = found->capture = 0;
  capture.end_trace = 1;
  manifest.captures = {capture};
  manifest.traces = {*found};
  manifest.name = path;
  manifest.is_folder = false;
  return manifest;
}

}  // namespace

Manifest import_path(const std::string& path) {
  std::error_code reported_by_the_open;
  Import import(path);
  if (path != "-" && std::filesystem::is_directory(path, reported_by_the_open))
    return import.from_folders(search_folder(path, import.diagnostics()));
  if (const std::filesystem::path container = container_in(path); !container.empty())
    return import_member(container, path);
  return import.from_file(open_source(path), path != "-");
}

Manifest import_source(const Source& source) { return Import(source->name()).from_file(source, false); }

Source import_one_trace(const std::string& path, Diagnostics& found) {
  const Manifest manifest = import_path(path);
  if (manifest.traces.size() != 1) {
    throw Failure(Failure::Kind::usage, path + ": holds " + std::to_string(manifest.traces.size()) +
                                            " traces; give one of them, such as " + manifest.traces[0].name);
  }
  for (const Diagnostic& diagnostic : manifest.diagnostics) {
    if (diagnostic.code == Code::container_damaged) found.add(diagnostic);
  }
  return manifest.traces[0].source;
}

Source import_given_file(const std::string& path) {
  const Source source = open_source(path);
  source->keep({});
  if (!is_packed(*source)) return source;
  std::vector<Diagnostic> damage;
  Unpacker::Contents contents = Unpacker(damage).unpack(source, [](std::string_view /*name*/) { return true; });
  for (const Message& message : messages_of(damage)) throw Failure(Failure::Kind::input, message.text);
  const std::vector<FoundFolder>& folders = contents.archive.folders;
  if (folders.size() == 1 && folders[0].files.size() == 1) {
    const Source& member = folders[0].files[0].source;
    return part_of(member, path, 0, *member->size());
  }
  if (!contents.file)
    throw Failure(Failure::Kind::input, path + ": an archive that stands for one file must hold exactly one");
  return contents.file;
}

void refuse_foreign(const ByteSource& source) {
  const std::vector<std::byte> head = source.head();
  if (const std::optional<Cause> format = foreign_format(head)) throw Failure(Error{*format}, source.name());
}

}  // namespace wavescan::host
