#include <doctest/doctest.h>

#include "core/base/text.hpp"
#include "core/code/bundle.hpp"
#include "tests/support/must.hpp"

using namespace wavescan;
using namespace wavescan::support;

namespace {

/// What clang-offload-bundler 19 wrote for an empty host file and the three bytes "hi\n" for gfx942.
const std::string_view plain_bundle =
    "5f5f434c414e475f4f46464c4f41445f42554e444c455f5f 0200000000000000"
    "9400000000000000 0000000000000000 1e00000000000000 686f73742d7838365f36342d756e6b6e6f776e2d6c696e75782d676e752d"
    "9400000000000000 0300000000000000 2600000000000000"
    "68697076342d616d6467636e2d616d642d616d646873612d2d6766783934323a786e61636b2d 68690a";

}  // namespace

TEST_CASE("a bundle lists its entries, and says where the next one may begin") {
  ByteVector file = from_hex(plain_bundle);
  file.resize(4096);
  TestMemory memory;
  const Bundle bundle = must(read_bundle(memory, file));
  REQUIRE(bundle.entries.size() == 2);
  CHECK((!bundle.entries[0].is_for_amd_gpu() && bundle.entries[0].content.empty()));
  CHECK(bundle.entries[1].is_for_amd_gpu());
  CHECK(bundle.entries[1].id == "hipv4-amdgcn-amd-amdhsa--gfx942:xnack-");
  CHECK(as_text(bundle.entries[1].content) == "hi\n");
  CHECK(bundle.size == 0x97);
}

TEST_CASE("a bundle that is cut short, or claims too much, is refused with the place") {
  ByteVector file = from_hex(plain_bundle);
  TestMemory memory;
  for (std::size_t size = 0; size < file.size(); ++size) {
    const Cause cause = size < 24 ? Cause::not_a_bundle : Cause::bundle_past_end;
    CHECK(read_bundle(memory, Bytes(file).first(size)).error().cause == cause);
  }
  CHECK(read_bundle(memory, Bytes(file).first(0x96)).error().offset.value == 0x56);
  file[31] = std::byte{0xFF};
  CHECK(read_bundle(memory, file).error() == Error{Cause::bundle_past_end, {0x94}});
}

TEST_CASE("a bundle may end with its table, and an empty entry may lie at its end") {
  ByteVector file = from_hex(plain_bundle);
  file[24] = std::byte{1};     // Only the host's entry is left,
  file[32] = std::byte{0x56};  // and its content starts where its id ends.
  file.resize(0x56);
  TestMemory memory;
  const Bundle bundle = must(read_bundle(memory, file));
  REQUIRE(bundle.entries.size() == 1);
  CHECK((bundle.entries[0].content.empty() && bundle.size == 0x56));
}

TEST_CASE("the three headers of a compressed bundle") {
  const auto read = [](std::string_view hex) -> std::string {
    const ByteVector file = from_hex(hex);
    const Result<CompressedBundle> packed = read_compressed_bundle(file);
    if (!packed) return "error at " + std::to_string(packed.error().offset.value);
    return (packed->method == CompressedBundle::Method::zstd ? "zstd " : "zlib ") +
           std::string(as_text(packed->payload)) + " " + std::to_string(packed->unpacked_size) + " " +
           std::to_string(packed->size);
  };
  CHECK(read("43434f42 0100 0000 97000000 1111111111111111 616263") == "zlib abc 151 23");
  CHECK(read("43434f42 0200 0100 1a000000 97000000 1111111111111111 616263") == "zstd ab 151 26");
  CHECK(read("43434f42 0300 0100 2200000000000000 0000000001000000 1111111111111111 616263") ==
        "zstd ab 4294967296 34");
  CHECK(read("43434f42 0000 0100 1a000000 97000000 1111111111111111 616263") == "error at 4");
  CHECK(read("43434f42 0400 0100 1a000000 97000000 1111111111111111 616263") == "error at 4");
  CHECK(read("43434f42 0200 0200 1a000000 97000000 1111111111111111 616263") == "error at 4");
  CHECK(read("43434f42 0200 0100 17000000 97000000 1111111111111111 616263") == "error at 8");
  CHECK(read("43434f42 0200 0100 1c000000 97000000 1111111111111111 616263") == "error at 8");
  CHECK(read("43434f42 0200 0100 1a000000 97000000 1111") == "error at 16");
}

TEST_CASE("a compressed bundle needs its magic, but no payload") {
  const ByteVector plain = from_hex(plain_bundle);
  CHECK(read_compressed_bundle(plain).error() == Error{Cause::not_a_bundle});
  const ByteVector header = from_hex("43434f42 0200 0100 18000000 97000000 1111111111111111");
  const CompressedBundle packed = must(read_compressed_bundle(header));
  CHECK((packed.payload.empty() && packed.size == 24));
}

TEST_CASE("a bundle reaches to the end of its table or of its furthest content") {
  ByteVector file = from_hex(plain_bundle);
  file.resize(0x100);
  TestMemory memory;
  file[32] = std::byte{0xF0};
  CHECK(must(read_bundle(memory, file)).size == 0xF0);
  file[32] = file[0x56] = std::byte{};
  CHECK(must(read_bundle(memory, file)).size == 0x94);
  CHECK((!BundleEntry{"hip-spirv64-amdgcnspirv"}.is_for_amd_gpu() && !BundleEntry{"hip-xamdgcn-"}.is_for_amd_gpu()));
}
