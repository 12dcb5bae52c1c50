#include "host/code/code_file.hpp"

#include <fmt/format.h>
#include <zlib.h>
#include <zstd.h>

#include "core/base/heap.hpp"
#include "core/base/limits.hpp"
#include "core/base/text.hpp"
#include "core/code/bundle.hpp"
#include "host/sys/failure.hpp"
#include "host/sys/input.hpp"

namespace wavescan::host {
namespace {

class BundleReader {
 public:
  explicit BundleReader(const std::string& name) : name_(name) {}

  /// A fat binary has one bundle for each source file, with zeros between them.
  std::vector<CodeBytes> read(Bytes file) {
    for (Bytes rest = file; !rest.empty();) {
      start_ = {file.size() - rest.size()};
      rest = rest.subspan(is_compressed_bundle(rest) ? add_compressed(rest) : add_plain(rest));
      rest = rest.subspan(std::min(rest.size(), as_text(rest).find_first_not_of('\0')));
    }
    if (found_.empty()) refuse("the bundle has no code for an AMD GPU");
    return std::move(found_);
  }

 private:
  [[noreturn]] void refuse(std::string_view cause) const {
    throw Failure(Failure::Kind::input, located(name_, start_, cause));
  }

  void take(std::size_t& room, std::uint64_t bytes) const {
    if (bytes > room) refuse("the bundle holds more than the limit of 1 GiB");
    room -= bytes;
  }

  // These two return the size of the bundle.
  std::size_t add_plain(Bytes bytes) {
    const Bundle bundle = check(read_bundle(memory_, bytes), name_);
    for (const BundleEntry& entry : bundle.entries.span()) {
      if (!entry.is_for_amd_gpu() || entry.content.empty()) continue;
      take(room_for_entries_, entry.content.size());
      found_.push_back({fmt::format("{}[{}]", name_, first_of(after(entry.id, entry.id.rfind("gfx")), 40)),
                        {entry.content.begin(), entry.content.end()}});
    }
    return bundle.size;
  }

  std::size_t add_compressed(Bytes bytes) {
    const CompressedBundle bundle = check(read_compressed_bundle(bytes), name_);
    take(room_to_unpack_, bundle.unpacked_size);
    std::vector<std::byte> plain(bundle.unpacked_size);
    const Bytes packed = bundle.payload;
    uLongf size = plain.size();
    if (bundle.method == CompressedBundle::Method::zstd) {
      size = ZSTD_decompress(plain.data(), plain.size(), packed.data(), packed.size());
    } else if (uncompress(reinterpret_cast<Bytef*>(plain.data()), &size, reinterpret_cast<const Bytef*>(packed.data()),
                          packed.size()) != Z_OK) {
      refuse("the compressed bundle is damaged");
    }
    if (size != plain.size()) refuse("the compressed bundle is damaged");
    add_plain(plain);
    return bundle.size;
  }

  const std::string& name_;
  Memory memory_{heap, default_memory_budget};
  ByteOffset start_;
  std::size_t room_to_unpack_ = Input::largest_whole_file;
  std::size_t room_for_entries_ = Input::largest_whole_file;
  std::vector<CodeBytes> found_;
};

}  // namespace

bool is_any_bundle(Bytes head) { return is_bundle(head) || is_compressed_bundle(head); }

std::vector<CodeBytes> read_code_file(const Source& file) {
  std::vector<std::byte> bytes = Input(file).read_all();
  if (is_any_bundle(bytes)) return BundleReader(file->name()).read(bytes);
  std::vector<CodeBytes> one;
  one.push_back({file->name(), std::move(bytes)});
  return one;
}

}  // namespace wavescan::host
