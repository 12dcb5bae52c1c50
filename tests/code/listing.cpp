#include "core/code/listing.hpp"

#include <doctest/doctest.h>

#include "tests/support/decoded.hpp"
#include "tests/support/failing_allocator.hpp"

using namespace wavescan;
using namespace wavescan::support;
using namespace std::string_view_literals;

namespace {

Result<> parse_listing(Memory& memory, std::string_view text) {
  TRY(Listing::parse(memory, gsl::as_bytes(gsl::span(text.data(), text.size()))));
  return {};
}

}  // namespace

TEST_CASE("a listing reads the same however it was saved") {
  for (const std::string_view text :
       {"0x1a0\t0\t8\ts_load_b64 s[0:1], 0x0\n0x10\t3\t4\ts_branch -2\n",
        "\uFEFF0x1a0\t0\t8\ts_load_b64 s[0:1], 0x0\r\n0x10\t3\t4\ts_branch -2\r\n\r\n",
        "\"0x1a0\"\t\"0\"\t8\t\"s_load_b64 s[0:1], 0x0\"\t\n0x10\t3\t4\t\"s_branch -2 ; up\"",
        "0x10\t3\t4\ts_branch -2\r0X1A0\t0\t8\ts_load_b64 s[0:1], 0x0",
        "# address\n 1a0 \t 0\t8 \t\ts_load_b64 s[0:1], 0x0\t\n\t\t\t\n10\t3\t4\ts_branch -2 // 0010: BFA0FFFE\n",
        "10\t3\t4\ts_branch -2 ; again below\n1a0\t0\t8\ts_load_b64 s[0:1], 0x0\n10\t3\t4\ts_branch -2\n"}) {
    CAPTURE(text);
    TestMemory memory;
    const Listing listing = listing_of(memory, text);
    REQUIRE(listing.size() == 2);
    CHECK(listing.find({0x1A0, 0}) == InstructionText{"s_load_b64 s[0:1], 0x0", 8});
    CHECK(listing.find({0x10, 3}) == InstructionText{"s_branch -2", 4});
    CHECK((listing.pc(1) == Pc{0x10, 3} && listing.instruction(1).size == 4));
    for (const Pc absent : {Pc{0x10, 0}, Pc{0x1A4, 0}, Pc{0x1A0, 3}, Pc{}}) CHECK(!listing.find(absent));
  }
}

TEST_CASE("a listing may be empty, and its numbers may be as large as their fields") {
  TestMemory memory;
  CHECK(listing_of(memory, "").size() == 0);
  const Listing listing = listing_of(memory, "ffffffffffffffff\t18446744073709551615\t4294967295\tx");
  CHECK(listing.find({UINT64_MAX, UINT64_MAX}) == InstructionText{"x", UINT32_MAX});
}

TEST_CASE("a bad listing is refused with the offset and the cause") {
  using enum Cause;
  for (const auto& [text, error] : std::initializer_list<std::pair<std::string_view, Error>>{
           {"10\t0\t4\tx\n14 0 4 y\n", {listing_missing_column, {17}}},
           {"10\t0\t4\t \n", {listing_missing_column, {8}}},
           {"10\t0\t4\tx\naddress\tid\tsize\ttext\n", {listing_bad_address, {9}}},
           {"10000000000000000\t0\t4\tx", {listing_bad_address, {0}}},
           {"0x\t0\t4\tx", {listing_bad_address, {0}}},
           {"10\t-1\t4\tx", {listing_bad_number, {3}}},
           {"10\t0\t4294967296\tx", {listing_bad_number, {5}}},
           {"10\t0\t0x4\tx", {listing_bad_number, {5}}},
           {"10\t0\t4\tx\n10\t0\t8\tx\n", {listing_conflict, {9}}},
           {"10\t0\t4\ty\n14\t0\t4\tx\n10\t0\t4\tx", {listing_conflict, {18}}},
           {"\n10\t0\t4\t ; x", {listing_missing_column, {9}}},
           {"\n10\ta\t4\tx", {listing_bad_number, {4}}},
           {"\uFEFFx\t0\t4\tx", {listing_bad_address, {3}}},
           {"\xFF\xFE"
            "1\0"sv,
            {listing_not_utf8, {3}}}}) {
    TestMemory memory;
    CHECK(parse_listing(memory, text).error() == error);
  }
}

TEST_CASE("every allocation of a listing may fail") {
  CHECK(fail_each_allocation([](Memory& memory) { return parse_listing(memory, "10\t0\t4\tx\n14\t0\t4\ty\n"); }) >= 2);
}
