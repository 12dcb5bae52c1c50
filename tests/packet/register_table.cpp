#include "core/packet/register_table.hpp"

#include <doctest/doctest.h>

#include <cstdio>
#include <string>

#include "tests/support/must.hpp"

using namespace wavescan;

// The test on real data compares each field with AMD's headers. This one holds their extents where those are not at
// hand.
TEST_CASE("the fields of each register do not overlap, and cover the bits that they should") {
  // "address:mask ", in hex.
  const auto covered_bits = [](unsigned generation) {
    std::string text;
    for (const register_table::NamedRegister& row : register_table::registers) {
      if ((row.generations & generation) == 0 || row.fields.empty()) continue;
      std::uint64_t covered = 0;
      for (const register_table::NamedBits& field : row.fields) {
        if ((field.generations & generation) == 0) continue;
        CHECK((covered & field.bits.mask()) == 0);
        covered |= field.bits.mask();
      }
      std::array<char, 32> entry{};
      std::snprintf(entry.data(), entry.size(), "%x:%x ", row.address, static_cast<unsigned>(covered));
      text += entry.data();
    }
    return text;
  };
  CHECK(covered_bits(register_table::g9) ==
        "c200:e0ffffff c440:0 c330:ffffffff c331:3fffff c332:ffbf c333:1ffffff c335:80000000 c336:c7fc0000 c337:f "
        "c339:3fffffff c33a:d3ff03ff 33a:d3ff03ff c33c:ffffffff d808:40f d840:3f d9c0:f0001ff d9e0:40 2e00:1 "
        "2e12:3ff 2e13:ff803f ");
  CHECK(covered_bits(register_table::g10) ==
        "c200:e0ffffff 2340:ffffffff 2341:3fffff0f 2344:9fffffff 2345:1fef3 2346:9fff17ff 2347:a0732ff3 "
        "2348:3ffffff 2349:ffffffff 234f:3 d808:40f d840:3f d9c0:1ff d9e0:40 2e00:8001 2e12:200003ff 2e13:ff803f ");
  CHECK(covered_bits(register_table::g11) ==
        "c200:e0ffffff c440:3000000 d9e8:ffffffff d9e9:3fffff0f d9ec:a0733ff3 d9ed:3fef3 d9ee:9fff1fff "
        "d9ef:9fffffff d9f4:3ffffff d9f5:3 d9fa:ffffffff d808:40f d840:3f d9c0:1ff d9e0:40 2e00:8001 2e12:200003ff"
        " 2e13:ff803f ");
  CHECK(covered_bits(register_table::g12) ==
        "c200:e00f037f c440:3000000 c448:3 d9e6:3fffff d9e7:ffffffff d9e8:1fff d9ec:a0705ff3 d9ed:3fef3 "
        "d9ee:9fff7fff d9ef:9fffffff d9f4:3ffffff d9f5:3 d9fa:ffffffff d808:40f d840:3f d9c0:1ff d9e0:40 2e00:8001"
        " 2e12:200003ff 2e13:ff803f ");
}

TEST_CASE("a register without fields has its name at its address, in the generations that have it there") {
  using namespace register_table;
  struct Group {
    unsigned generations;
    std::string_view prefix, entries;
  };
  static constexpr Group groups[]{
      {g9, "SQ_", "c334:THREAD_TRACE_PERF_MASK c338:THREAD_TRACE_TOKEN_MASK2 c33b:THREAD_TRACE_HIWATER"},
      {g10, "SQ_THREAD_TRACE_BUF1_", "2342:BASE 2343:SIZE"},
      {g11, "SQ_THREAD_TRACE_BUF1_", "d9ea:BASE d9eb:SIZE"},
      {g12, "SQ_THREAD_TRACE_BUF1_", "d9ea:BASE_LO d9eb:BASE_HI"},
      {g9, "", "dcbf:RLC_PERFMON_CLK_CNTL d9e1:SQ_PERFCOUNTER_MASK 2e2d:COMPUTE_PGM_RSRC3"},
      {g10, "", "dce4:RLC_PERFMON_CLK_CNTL 244c:SPI_CONFIG_CNTL"},
      {rdna, "", "2e28:COMPUTE_PGM_RSRC3"},
      {every, "", "c343:SQ_THREAD_TRACE_USERDATA_3 d044:GRBM_PERFCOUNTER1_HI 2e1e:COMPUTE_THREAD_TRACE_ENABLE"},
      {every, "SQ_PERFCOUNTER", "d1ce:7_LO d9cf:15_SELECT d9e2:_CTRL2"},
      {g9 | g10, "SQ_PERFCOUNTER", "d1d0:8_LO d1de:15_LO d1df:15_HI"},
      {0, "", "c344:SQ_THREAD_TRACE_USERDATA_4 d1e0:SQ_PERFCOUNTER16_LO 2e50:COMPUTE_USER_DATA_16"},
      {every, "COMPUTE_", "2e07:NUM_THREAD_X 2e08:NUM_THREAD_Y 2e09:NUM_THREAD_Z"},
      {every, "COMPUTE_", "2e0b:PERFCOUNT_ENABLE 2e0c:PGM_LO 2e0d:PGM_HI"},
  };
  support::TestMemory memory;
  for (Group group : groups) {
    while (!group.entries.empty()) {
      std::string_view entry = take_until(group.entries, ' ');
      const auto address = static_cast<std::uint32_t>(take_number(entry, 16).value());
      const std::string expected = std::string(group.prefix).append(entry.substr(1));
      unsigned named_in = 0;
      for (const Generation generation : all_generations) {
        Buffer<char> written(memory);
        TextWriter text(written);
        RegisterMap{generation}.write_name(address, text);
        if (as_text(written) == expected) named_in |= 1U << static_cast<unsigned>(generation);
      }
      CHECK_MESSAGE(named_in == group.generations, expected);
    }
  }
}
