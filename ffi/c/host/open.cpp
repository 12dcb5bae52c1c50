// The ways to open a folder.
#include "core/base/text.hpp"
#include "ffi/c/host/folder.hpp"
#include "ffi/c/lib/settings.hpp"
#include "host/import/import.hpp"

using namespace wavescan;
using namespace wavescan::ffi;
using host::Failure;

namespace {

/// A callback's text lasts until its next call, and a folder's as long as the folder.
class CalledListing {
 public:
  CalledListing(wavescan_code_callback callback, void* context) : callback_(callback), context_(context) {}

  std::optional<InstructionText> find(Pc pc) {
    std::unique_lock lock(mutex_);
    auto line = lines_.find(pc);
    if (line == lines_.end()) {
      lock.unlock();  // The callback may use the folder.
      wavescan_instruction_text found{};
      argument(go_on_if_zero(callback_(context_, pc.code_object_id, pc.address, &found)));
      if (found.text == nullptr) return std::nullopt;
      const std::string_view text = as_text(argument(borrow(found.text, found.text_size)));
      lock.lock();
      line = lines_.try_emplace(pc, std::string(text), found.size_bytes).first;
    }
    return InstructionText{line->second.first, line->second.second};
  }

 private:
  wavescan_code_callback callback_;
  void* context_;
  std::mutex mutex_;
  std::map<Pc, std::pair<std::string, std::uint64_t>> lines_;
};

host::Source source_of(const wavescan_source* given) {
  const wavescan_source source = argument(read_sized(given));
  const std::string name = text_of(source.name).value_or("<trace>");
  if (source.read == nullptr) return host::memory_source(name, argument(borrow(source.data, source.size)));
  std::vector<std::byte> head;
  return host::spooled_source(name, [&] {
    const void* data = nullptr;
    std::size_t size = 0;
    argument(go_on_if_zero(source.read(source.context, &data, &size)));
    const Bytes chunk = argument(borrow(data, size));
    // An endless stream of something else must not fill the disk.
    if (head.size() < host::ByteSource::head_size) {
      std::ranges::copy(chunk.first(std::min(size, host::ByteSource::head_size)), std::back_inserter(head));
      if (head.size() >= host::ByteSource::head_size) host::check(detect_header(head), name);
    }
    return chunk;
  });
}

}  // namespace

host::FolderOptions ffi::folder_options(const wavescan_options* options, const wavescan_folder_request* given) {
  const Settings settings = argument(read_settings(options));
  if (options != nullptr && argument(read_sized(options)).allocate != nullptr) {
    throw Failure(Failure::Kind::usage, "a folder cannot use an allocator; replace operator new");
  }
  const wavescan_folder_request request = given != nullptr ? argument(read_sized(given)) : wavescan_folder_request{};
  host::FolderOptions made{settings.trace,        {}, text_of(request.objdump), request.threads, settings.backend,
                           settings.memory_budget};
  if (text_of(request.listing)) made.code.listing = host::import_given_file(request.listing);
  if (request.find_code != nullptr) {
    if (made.code.listing) throw Failure(Failure::Kind::usage, "give `listing` or `find_code`, not both");
    const auto listing = std::make_shared<CalledListing>(request.find_code, request.code_context);
    made.code.find_listed = [listing](Pc pc) { return listing->find(pc); };
  }
  if (request.code_count == 0) return made;
  // SAFETY: the C caller promises `code_count` elements.
  for (const wavescan_code_file& file : gsl::span(&required(request.code), request.code_count)) {
    made.code.files.push_back(
        {file.code_object_id, host::import_given_file(&required(file.path)), unless_none(file.load_address)});
  }
  return made;
}

wavescan_status wavescan_folder_open(const char* path, const wavescan_options* options,
                                     const wavescan_folder_request* request, wavescan_folder** folder,
                                     wavescan_error* error) {
  return report_thrown(error, [&] {
    required(folder) = nullptr;
    host::FolderOptions settings = folder_options(options, request);
    auto made = std::make_unique<wavescan_folder>(host::import_path(&required(path)), std::move(settings));
    // A caller may ask any number of questions, and a pipe delivers its bytes once.
    for (const host::TraceFile* const trace : made->files) trace->source->keep({});
    *folder = made.release();
  });
}

wavescan_status wavescan_folder_open_source(const wavescan_source* source, const wavescan_options* options,
                                            const wavescan_folder_request* request, wavescan_folder** folder,
                                            wavescan_error* error) {
  return report_thrown(error, [&] {
    required(folder) = nullptr;
    host::FolderOptions settings = folder_options(options, request);
    *folder = new wavescan_folder(host::import_source(source_of(source)), std::move(settings));
  });
}

wavescan_status wavescan_folder_open_trace(wavescan_folder* folder, uint64_t file_index, const wavescan_source* cut,
                                           wavescan_folder** trace, wavescan_error* error) {
  return report_thrown(error, [&] {
    required(trace) = nullptr;
    const host::TraceFile& file = required(folder).file_at(file_index);
    *trace = new wavescan_folder(*folder, file, cut != nullptr ? source_of(cut) : nullptr);
  });
}

bool wavescan_folder_is_trace(const wavescan_folder* folder) {
  return folder != nullptr && !folder->manifest().is_folder && folder->manifest().traces.size() == 1;
}

wavescan_status wavescan_folder_destroy(wavescan_folder* folder) {
  delete folder;
  return WAVESCAN_OK;
}
