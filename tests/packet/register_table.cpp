#include "core/packet/register_table.hpp"

#include <doctest/doctest.h>

#include <cstdio>
#include <set>
#include <string>

#include "tests/support/must.hpp"

using namespace wavescan;

TEST_CASE("each register's fields have the names and the bits that AMD's headers give them") {
  using namespace register_table;
  struct Row {
    unsigned generations;
    std::uint32_t address;
    std::string_view text;  ///< A name that starts with '_' follows SQ_THREAD_TRACE.
  };
  static constexpr Row rows[]{
      {g9, 0xC200,
       "GRBM_GFX_INDEX INSTANCE_INDEX:7:0 SH_INDEX:15:8 SE_INDEX:23:16 SH_BROADCAST_WRITES:29 "
       "INSTANCE_BROADCAST_WRITES:30 SE_BROADCAST_WRITES:31"},
      {g10 | g11, 0xC200,
       "GRBM_GFX_INDEX INSTANCE_INDEX:7:0 SA_INDEX:15:8 SE_INDEX:23:16 SA_BROADCAST_WRITES:29 "
       "INSTANCE_BROADCAST_WRITES:30 SE_BROADCAST_WRITES:31"},
      {g12, 0xC200,
       "GRBM_GFX_INDEX INSTANCE_INDEX:6:0 SA_INDEX:9:8 SE_INDEX:19:16 SA_BROADCAST_WRITES:29 "
       "INSTANCE_BROADCAST_WRITES:30 SE_BROADCAST_WRITES:31"},
      {g11 | g12, 0xC440, "SPI_CONFIG_CNTL ENABLE_SQG_TOP_EVENTS:24 ENABLE_SQG_BOP_EVENTS:25"},
      {g12, 0xC448, "SPI_SQG_EVENT_CTL ENABLE_SQG_TOP_EVENTS:0 ENABLE_SQG_BOP_EVENTS:1"},
      {g9, 0xC330, "_BASE ADDR:31:0"},
      {g9, 0xC331, "_SIZE SIZE:21:0"},
      {g9, 0xC332,
       "_MASK CU_SEL:4:0 SH_SEL:5 REG_STALL_EN:7 SIMD_EN:11:8 VM_ID_MASK:13:12 SPI_STALL_EN:14 SQ_STALL_EN:15"},
      {g9, 0xC333, "_TOKEN_MASK TOKEN_MASK:15:0 REG_MASK:23:16 REG_DROP_ON_STALL:24"},
      {g9, 0xC335, "_CTRL RESET_BUFFER:31"},
      {g9, 0xC336,
       "_MODE MASK_CS:20:18 MODE:22:21 CAPTURE_MODE:24:23 AUTOFLUSH_EN:25 TC_PERF_EN:26 INTERRUPT_EN:30 WRAP:31"},
      {g9, 0xC337, "_BASE2 ADDR_HI:3:0"},
      {g9, 0xC339, "_WPTR WPTR:29:0"},
      {g9, 0xC33A, "_STATUS FINISH_PENDING:9:0 FINISH_DONE:25:16 UTC_ERROR:28 BUSY:30 FULL:31"},
      {g9, 0x33A, "_STATUS FINISH_PENDING:9:0 FINISH_DONE:25:16 UTC_ERROR:28 BUSY:30 FULL:31"},
      {g9, 0xC33C, "_CNTR CNTR:31:0"},
      {g10, 0x2340, "_BUF0_BASE BASE_LO:31:0"},
      {g10, 0x2341, "_BUF0_SIZE BASE_HI:3:0 SIZE:29:8"},
      {g10, 0x2344, "_WPTR OFFSET:28:0 BUFFER_ID:31"},
      {g10, 0x2345, "_MASK SIMD_SEL:1:0 WGP_SEL:7:4 SA_SEL:9 WTYPE_INCLUDE:16:10"},
      {g10, 0x2346,
       "_TOKEN_MASK TOKEN_EXCLUDE:10:0 BOP_EVENTS_TOKEN_INCLUDE:12 REG_INCLUDE:23:16 INST_EXCLUDE:25:24 "
       "REG_EXCLUDE:28:26 REG_DETAIL_ALL:31"},
      {g10, 0x2347,
       "_CTRL MODE:1:0 INTERRUPT_EN:4 DOUBLE_BUFFER:5 HIWATER:8:6 REG_STALL_EN:9 SPI_STALL_EN:10 SQ_STALL_EN:11 "
       "UTIL_TIMER:13 RT_FREQ:17:16 LOWATER_OFFSET:22:20 AUTO_FLUSH_MODE:29 DRAW_EVENT_EN:31"},
      {g10, 0x2348, "_STATUS FINISH_PENDING:11:0 FINISH_DONE:23:12 UTC_ERR:24 BUSY:25"},
      {g10, 0x2349, "_DROPPED_CNTR CNTR:31:0"},
      {g10, 0x234F, "_STATUS2 BUF0_FULL:0 BUF1_FULL:1"},
      {g11, 0xD9E8, "_BUF0_BASE BASE_LO:31:0"},
      {g11, 0xD9E9, "_BUF0_SIZE BASE_HI:3:0 SIZE:29:8"},
      {g12, 0xD9E6, "_BUF0_SIZE SIZE:21:0"},
      {g12, 0xD9E7, "_BUF0_BASE_LO BASE_LO:31:0"},
      {g12, 0xD9E8, "_BUF0_BASE_HI BASE_HI:12:0"},
      {g11, 0xD9EC,
       "_CTRL MODE:1:0 INTERRUPT_EN:4 DOUBLE_BUFFER:5 HIWATER:8:6 REG_AT_HWM:10:9 SPI_STALL_EN:11 SQ_STALL_EN:12 "
       "UTIL_TIMER:13 RT_FREQ:17:16 LOWATER_OFFSET:22:20 AUTO_FLUSH_MODE:29 DRAW_EVENT_EN:31"},
      {g12, 0xD9EC,
       "_CTRL MODE:1:0 INTERRUPT_EN:4 DOUBLE_BUFFER:5 HIWATER:8:6 REG_AT_HWM:10:9 SPI_STALL_EN:11 SQ_STALL_EN:12 "
       "UTIL_TIMER:14 LOWATER_OFFSET:22:20 AUTO_FLUSH_MODE:29 DRAW_EVENT_EN:31"},
      {g11 | g12, 0xD9ED,
       "_MASK SIMD_SEL:1:0 WGP_SEL:7:4 SA_SEL:9 WTYPE_INCLUDE:16:10 EXCLUDE_NONDETAIL_SHADERDATA:17"},
      {g11, 0xD9EE,
       "_TOKEN_MASK TOKEN_EXCLUDE:10:0 TTRACE_EXEC:11 BOP_EVENTS_TOKEN_INCLUDE:12 REG_INCLUDE:23:16 INST_EXCLUDE:25:24 "
       "REG_EXCLUDE:28:26 REG_DETAIL_ALL:31"},
      {g12, 0xD9EE,
       "_TOKEN_MASK TOKEN_EXCLUDE:11:0 TTRACE_EXEC:12 BOP_EVENTS_TOKEN_INCLUDE:13 EXCLUDE_BARRIER_WAIT:14 "
       "REG_INCLUDE:23:16 INST_EXCLUDE:25:24 REG_EXCLUDE:28:26 REG_DETAIL_ALL:31"},
      {g11 | g12, 0xD9EF, "_WPTR OFFSET:28:0 BUFFER_ID:31"},
      {g11 | g12, 0xD9F4, "_STATUS FINISH_PENDING:11:0 FINISH_DONE:23:12 WRITE_ERROR:24 BUSY:25"},
      {g11 | g12, 0xD9F5, "_STATUS2 BUF0_FULL:0 BUF1_FULL:1"},
      {g11 | g12, 0xD9FA, "_DROPPED_CNTR CNTR:31:0"},
      {every, 0xD808, "CP_PERFMON_CNTL PERFMON_STATE:3:0 PERFMON_SAMPLE_ENABLE:10"},
      {every, 0xD840, "GRBM_PERFCOUNTER0_SELECT PERF_SEL:5:0"},
      {g9, 0xD9C0, "SQ_PERFCOUNTER0_SELECT PERF_SEL:8:0 SIMD_MASK:27:24"},
      {rdna, 0xD9C0, "SQ_PERFCOUNTER0_SELECT PERF_SEL:8:0"},
      {every, 0xD9E0, "SQ_PERFCOUNTER_CTRL CS_EN:6"},
      {g9, 0x2E00, "COMPUTE_DISPATCH_INITIATOR COMPUTE_SHADER_EN:0"},
      {rdna, 0x2E00, "COMPUTE_DISPATCH_INITIATOR COMPUTE_SHADER_EN:0 CS_W32_EN:15"},
      {g9, 0x2E12, "COMPUTE_PGM_RSRC1 VGPRS:5:0 SGPRS:9:6"},
      {rdna, 0x2E12, "COMPUTE_PGM_RSRC1 VGPRS:5:0 SGPRS:9:6 WGP_MODE:29"},
      {every, 0x2E13, "COMPUTE_PGM_RSRC2 SCRATCH_EN:0 USER_SGPR:5:1 LDS_SIZE:23:15"},
  };
  support::TestMemory memory;
  for (const Generation generation : all_generations) {
    const unsigned flag = 1U << static_cast<unsigned>(generation);
    std::set<std::pair<std::uint32_t, std::string>> stated;
    for (const NamedRegister& row : registers) {
      if ((row.generations & flag) == 0) continue;
      Buffer<char> written(memory);
      TextWriter text(written);
      RegisterMap{generation}.write_name(row.address, text);
      for (const NamedBits& field : row.fields) {
        if ((field.generations & flag) == 0) continue;
        text.put(" ").put(field.name).put(":").decimal(field.bits.low + field.bits.width - 1U);
        if (field.bits.width > 1) text.put(":").decimal(field.bits.low);
      }
      if (as_text(written).contains(' ')) stated.emplace(row.address, as_text(written));
    }
    for (const Row& row : rows) {
      const std::string whole = std::string(row.text.starts_with('_') ? "SQ_THREAD_TRACE" : "").append(row.text);
      if ((row.generations & flag) != 0) CHECK_MESSAGE(stated.erase({row.address, whole}) == 1, whole);
    }
    CHECK(stated.empty());
  }
}

TEST_CASE("the fields that tell a trace's state are found by their roles") {
  // The address and the mask of: write pointer, finish pending, error, busy, full, counter, engine, three broadcasts.
  const auto places = [](Generation generation) {
    std::string text;
    for (std::size_t role = setting_roles; role < static_cast<std::size_t>(Role::none); ++role) {
      const RegisterField field = RegisterMap{generation}.locate(static_cast<Role>(role));
      std::array<char, 32> entry{};
      std::snprintf(entry.data(), entry.size(), "%x:%x ", field.address, static_cast<unsigned>(field.bits.mask()));
      text += entry.data();
    }
    return text;
  };
  const std::string all = " c200:80000000 c200:20000000 c200:40000000 ";
  const std::string later = "d9ef:1fffffff d9f4:fff d9f4:1000000 d9f4:2000000 d9f5:1 d9fa:ffffffff c200:";
  CHECK(places(Generation::gfx9) ==
        "c339:3fffffff c33a:3ff c33a:10000000 c33a:40000000 c33a:80000000 c33c:ffffffff c200:ff0000" + all);
  CHECK(places(Generation::gfx10) ==
        "2344:1fffffff 2348:fff 2348:1000000 2348:2000000 234f:1 2349:ffffffff c200:ff0000" + all);
  CHECK(places(Generation::gfx11) == later + "ff0000" + all);
  CHECK(places(Generation::gfx12) == later + "f0000" + all);
  CHECK((RegisterMap{Generation::gfx9}.knows(0xC330) && !RegisterMap{}.knows(0xC330)));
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
      {g11 | g12, "COMPUTE_", "2e04:START_X 2e05:START_Y 2e06:START_Z 2e1b:RESTART_X 2e1c:RESTART_Y 2e1d:RESTART_Z"},
      {g11 | g12, "COMPUTE_", "2e0a:PIPELINESTAT_ENABLE 2e15:RESOURCE_LIMITS 2e18:TMPRING_SIZE"},
      {g11 | g12, "COMPUTE_DISPATCH_SCRATCH_BASE_", "2e10:LO 2e11:HI"},
      {g12, "", "d9e9:SQ_THREAD_TRACE_BUF1_SIZE"},
      {g9 | g11 | g12, "", "c440:SPI_CONFIG_CNTL"},
      {every, "GRBM_PERFCOUNTER", "d040:0_LO d043:1_LO d841:1_SELECT"},
      {every, "COMPUTE_USER_DATA_", "2e40:0 2e4f:15"},
      {0, "GRBM_PERFCOUNTER", "d042:0_LO d046:2_LO d047:2_HI d842:2_SELECT"},
      {0, "SQ_PERFCOUNTER", "d1e1:16_HI d9d0:16_SELECT"},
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
