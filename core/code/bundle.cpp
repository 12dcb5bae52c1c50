#include "core/code/bundle.hpp"

#include "core/base/text.hpp"

namespace wavescan {
namespace {

constexpr std::string_view bundle_magic = "__CLANG_OFFLOAD_BUNDLE__";
constexpr std::string_view compressed_bundle_magic = "CCOB";

/// Reads fields one after another. An error gives the place of the field that is not all there.
class FieldReader {
 public:
  FieldReader(Bytes file, std::size_t start) : file_(file), at_(start) {}

  [[nodiscard]] std::size_t at() const { return at_; }

  Result<Bytes> bytes(std::uint64_t count) {
    if (count > file_.size() - at_) return fail(Cause::bundle_past_end, {at_});
    at_ += count;
    return file_.subspan(at_ - count, count);
  }
  Result<std::uint64_t> number(std::size_t size) { return load_padded(TRY(bytes(size)), 0); }

 private:
  Bytes file_;
  std::size_t at_;
};

}  // namespace

bool is_bundle(Bytes file) { return as_text(file).starts_with(bundle_magic); }
bool is_compressed_bundle(Bytes file) { return as_text(file).starts_with(compressed_bundle_magic); }

// The magic, a count, and for each entry its content's offset and size, its id's length and its id.
Result<Bundle> read_bundle(Memory& memory, Bytes file) {
  if (!is_bundle(file)) return fail(Cause::not_a_bundle);
  FieldReader reader(file, bundle_magic.size());
  Bundle bundle{Buffer<BundleEntry>(memory)};
  for (std::uint64_t left = TRY(reader.number(8)); left > 0; --left) {
    const ByteOffset place{reader.at()};
    const std::uint64_t offset = TRY(reader.number(8));
    const std::uint64_t size = TRY(reader.number(8));
    const std::uint64_t id_length = TRY(reader.number(8));
    const Bytes id = TRY(reader.bytes(id_length));
    if (offset > file.size() || size > file.size() - offset) return fail(Cause::bundle_past_end, place);
    TRY(at_offset(bundle.entries.push({as_text(id), file.subspan(offset, size)}), place));
    bundle.size = std::max(bundle.size, offset + size);
  }
  bundle.size = std::max(bundle.size, reader.at());
  return bundle;
}

// The magic, a version and a method of 16 bits each, the whole size (from version 2 on), the unpacked size, and a hash
// of 64 bits. The sizes have 32 bits, and 64 in version 3.
Result<CompressedBundle> read_compressed_bundle(Bytes file) {
  if (!is_compressed_bundle(file)) return fail(Cause::not_a_bundle);
  FieldReader reader(file, compressed_bundle_magic.size());
  const std::uint64_t version = TRY(reader.number(2));
  const std::uint64_t method = TRY(reader.number(2));
  if (version < 1 || version > 3 || method > 1)
    return fail(Cause::unknown_bundle_compression, {compressed_bundle_magic.size()});

  const std::size_t width = version == 3 ? 8 : 4;
  const ByteOffset size_at{reader.at()};
  const std::uint64_t size = version == 1 ? file.size() : TRY(reader.number(width));
  const std::uint64_t unpacked_size = TRY(reader.number(width));
  TRY(reader.number(8));
  if (size < reader.at() || size > file.size()) return fail(Cause::bundle_past_end, size_at);
  return CompressedBundle{static_cast<CompressedBundle::Method>(method), file.first(size).subspan(reader.at()),
                          unpacked_size, size};
}

}  // namespace wavescan
