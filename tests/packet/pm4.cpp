#include <doctest/doctest.h>

#include "tests/packet/helpers.hpp"
#include "tests/support/failing_allocator.hpp"

using namespace wavescan;
using namespace wavescan::support;

namespace {

using Dwords = std::initializer_list<std::uint32_t>;

std::string shown(Dwords dwords, std::optional<Generation> generation = Generation::gfx9) {
  const ByteVector bytes = Pm4Stream().raw(dwords).bytes;
  std::string text;
  for (const Pm4Packet& packet : Explained(bytes, DumpKind::pm4).pm4)
    text += (text.empty() ? "" : "; ") + text_of(packet, {generation});
  return text;
}

Explained run(const Pm4Stream& stream, Generation generation = Generation::gfx9) {
  return {stream.bytes, DumpKind::pm4, {.registers = {generation}}};
}

std::string faults(Dwords dwords, Generation generation = Generation::gfx9) {
  return run(Pm4Stream().raw(dwords), generation).problems();
}

Pm4Stream gfx9_start(std::uint32_t base_page, std::uint32_t pages) {
  return Pm4Stream().set(0xC330, base_page).set(0xC331, pages).set(0xC336, 0x02240000);
}

std::string engines_of(const Explained& seen) {
  std::string text;
  for (const ThreadTrace& trace : seen.traces)
    text += std::to_string(trace.where.xcc) + "." + std::to_string(trace.where.engine) + " ";
  return text;
}

}  // namespace

TEST_CASE("a PM4 stream is framed by its headers") {
  CHECK(shown({0x80000000, 0xFFFF1000, 0xC0011000, 1, 0xFF, 0x00011234, 7, 0, 0, 0, 0}) ==
        "FILLER; NOP; NOP 00000001 000000ff; TYPE_0 0x1234=0x00000007 0x1235=0x00000000; PADDING 12 zero bytes");
  CHECK(shown({0xC000EE00, 5, 0xC0002800, 6}) == "UNKNOWN opcode=0xee 00000005; CONTEXT_CONTROL 00000006");
  CHECK(faults({0xC000EE00, 5, 0xC0002800, 6}) == "unknown_opcode@0");
  CHECK(shown({0xC0014000, 5, 6}) == "COPY_DATA 00000005 00000006");
  CHECK(faults({0x80000000, 0xC0014000, 5, 6}) == "body_too_short@4");
  CHECK(shown({0x80000000, 0x40000000, 0x80000000}) == "FILLER");
  CHECK(faults({0x80000000, 0x40000000, 0x80000000}) == "reserved_pm4_type@4");
  CHECK(faults({0x80000000, 0xFFFF7900, 1}) == "truncated_packet@4");

  const ByteVector whole = Pm4Stream().broadcast().broadcast().bytes;
  for (std::size_t size = 0; size <= whole.size(); ++size) {
    const Explained seen(Bytes(whole).first(size), DumpKind::pm4);
    CHECK(seen.pm4.size() == size / 12);
    CHECK(seen.problems() == (size % 12 == 0 ? "" : "truncated_packet@" + std::to_string(size / 12 * 12)));
  }
}

TEST_CASE("padding may begin right behind the last byte that is not zero") {
  CHECK(shown({0x80000000, 0, 0, 0}) == "FILLER; PADDING 12 zero bytes");
}

TEST_CASE("every decoded PM4 command shows its fields") {
  CHECK(shown({0xC0031502, 1, 2, 3, 0x8005}) ==
        "DISPATCH_DIRECT compute_shader=1 groups_x=1 groups_y=2 groups_z=3 initiator=0x8005");
  CHECK(shown({0xC0071E00, 0x108, 1, 2, 3, 4, 5, 6, 7}) ==
        "ATOMIC_MEM operation=compare_swap_32 command=loop_until_equal address=0x200000001 source=0x400000003 "
        "comparand=0x600000005 interval=7");
  CHECK(shown({0xC0002300, 0x81000000}) == "PRED_EXEC xcc_mask=0x81 dwords=0");
  CHECK(shown({0xC0033700, 0x100500, 8, 1, 0xAB}) ==
        "WRITE_DATA destination=memory address=0x100000008 no_increment=0 confirm=1 000000ab");
  CHECK(shown({0xC0043700, 0x10000, 0xC342, 0, 1, 2}) ==
        "WRITE_DATA SQ_THREAD_TRACE_USERDATA_2=0x00000001 SQ_THREAD_TRACE_USERDATA_2=0x00000002 destination=register "
        "no_increment=1 confirm=0");
  CHECK(shown({0xC0053C00, 0x15, 8, 1, 6, 0xFF, 4}) ==
        "WAIT_REG_MEM operation=wait space=memory address=0x100000008 mask=0xff function=ge reference=0x6 interval=4");
  CHECK(shown({0xC0053C00, 0x43, 0xE26, 0x33A, 1, 1, 4}) ==
        "WAIT_REG_MEM operation=write_then_wait space=register register=0x0e26 then_register=SQ_THREAD_TRACE_STATUS "
        "mask=0x1 function=eq reference=0x1 interval=4");
  CHECK(shown({0xC0023F00, 4, 1, 0xB5900002}) ==
        "INDIRECT_BUFFER address=0x100000004 dwords=2 chain=1 valid=1 vmid=5 cache_policy=3 privileged=1");
  CHECK(shown({0xC0044000, 0x4112504, 0xC339, 0, 8, 1}) ==
        "COPY_DATA source=privileged_register from_register=SQ_THREAD_TRACE_WPTR destination=memory "
        "to_address=0x100000008 wide=1 confirm=1 source_policy=1 destination_policy=2");
  CHECK(shown({0xC0044000, 0x10005, 1, 2, 0xC340, 0})
            .starts_with("COPY_DATA SQ_THREAD_TRACE_USERDATA_0=0x00000001 SQ_THREAD_TRACE_USERDATA_1=0x00000002 "
                         "source=immediate"));
  CHECK(shown({0xC0004600, 0x407, 0xC0024600, 0x36, 8, 1}) ==
        "EVENT_WRITE event=CS_PARTIAL_FLUSH index=4; EVENT_WRITE event=THREAD_TRACE_FLUSH index=0 address=0x100000008");
  CHECK(shown({0xC0004600, 0x36}, Generation::gfx11) == "EVENT_WRITE event=THREAD_TRACE_DRAW index=0");
  CHECK(shown({0xC0064900, 0x70F514, 0x62010000, 8, 1, 7, 2, 9}) ==
        "RELEASE_MEM event=CACHE_FLUSH_AND_INV_TS index=5 cache_actions=0x70f destination=1 interrupt=2 "
        "data_kind=gpu_clock address=0x100000008 data=0x200000007 interrupt_context=0x9");
  CHECK(shown({0xC0055000, 0x60100000, 1, 2, 3, 4, 0xFC000010}) ==
        "DMA_DATA source=memory_through_l2 from_address=0x200000001 destination=1 to_address=0x400000003 bytes=16");
  CHECK(shown({0xC0055800, 0x20440000, 4, 0, 5, 0, 16}) ==
        "ACQUIRE_MEM base_256=0x5 size_256=0x4 interval=16 coher_cntl=0x20440000 l2_write_back=1 l1=1 l2=0 scalar=0 "
        "instruction=1");
  CHECK(shown({0xC0065800, 0, 4, 0, 5, 0, 16, 0x8281})
            .ends_with("coher_cntl=0x0 gcr_cntl=0x8281 instruction_invalidate=1 scalar_invalidate=1 "
                       "vector_invalidate=0 gl1_invalidate=1 gl2_invalidate=0 gl2_write_back=1"));
  CHECK(shown({0xC0016800, 1, 9, 0xC0016900, 1, 9, 0xC0019B00, 0x24F, 9, 0xC0017A00, 0x10001043, 9}) ==
        "SET_CONFIG_REG 0x2001=0x00000009; SET_CONTEXT_REG 0xa001=0x00000009; SET_SH_REG_INDEX "
        "COMPUTE_USER_DATA_15=0x00000009; SET_UCONFIG_REG_INDEX GRBM_PERFCOUNTER1_LO=0x00000009");
}

TEST_CASE("every field of a PM4 packet reaches its highest bit") {
  constexpr std::uint32_t ones = 0xFFFFFFFF;
  CHECK(shown({0x0000FFFF, 1}) == "TYPE_0 0xffff=0x00000001");
  CHECK(shown({0xC0016800, 0x8001, 1}) == "SET_CONFIG_REG 0xa001=0x00000001");
  CHECK(shown({0xC0031501, ones, 0, 0, ones}) ==
        "DISPATCH_DIRECT predicate=1 groups_x=4294967295 groups_y=0 groups_z=0 initiator=0xffffffff");
  CHECK(shown({0xC0071E00, ones, 0, 0, 0, 0, 0, 0, ones}) ==
        "ATOMIC_MEM operation=127 command=15 address=0x0 source=0x0 comparand=0x0 interval=8191");
  CHECK(shown({0xC0002300, ones}) == "PRED_EXEC xcc_mask=0xff dwords=16383");
  CHECK(shown({0xC0023700, ones, 0, 0}) == "WRITE_DATA destination=15 no_increment=1 confirm=1");
  CHECK(shown({0xC0053C00, ones, 0, 0, 0, 0, ones}) ==
        "WAIT_REG_MEM operation=3 space=3 address=0x0 mask=0x0 function=7 reference=0x0 interval=65535");
  // Only operation 1 has a second register.
  CHECK(shown({0xC0053C00, 0xC3, ones, ones, 0, 0, 0}) ==
        "WAIT_REG_MEM operation=3 space=register register=0x3ffff mask=0x0 function=eq reference=0x0 interval=0");
  CHECK(shown({0xC0023F00, 0, 0, ones}) ==
        "INDIRECT_BUFFER address=0x0 dwords=1048575 chain=1 valid=1 vmid=15 cache_policy=3 privileged=1");
  CHECK(shown({0xC0044000, ones, 0, 0, 0, 0}) ==
        "COPY_DATA source=15 destination=15 wide=1 confirm=1 source_policy=3 destination_policy=3");
  CHECK(shown({0xC0004600, ones}) == "EVENT_WRITE event=0x3f index=15");
  CHECK(shown({0xC0064900, ones, ones, 0, 0, 0, 0, 0}) ==
        "RELEASE_MEM event=0x3f index=15 cache_actions=0xfffff destination=3 interrupt=7 data_kind=7 address=0x0 "
        "data=0x0 interrupt_context=0x0");
  CHECK(shown({0xC0055000, ones, 0, 0, 0, 0, ones}) ==
        "DMA_DATA source=memory_through_l2 from_address=0x0 destination=memory_through_l2 to_address=0x0 "
        "bytes=67108863");
  CHECK(shown({0xC0065800, 0, 0, 0, 0, 0, 0, 0x4102})
            .ends_with("instruction_invalidate=2 scalar_invalidate=0 vector_invalidate=1 gl1_invalidate=0 "
                       "gl2_invalidate=1 gl2_write_back=0"));
}

TEST_CASE("each known opcode has its name, and its least length") {
  std::string text;
  for (std::uint32_t opcode = 0; opcode < 256; ++opcode) {
    const ByteVector bytes = Pm4Stream().raw({0xC0000000 | opcode << 8U, 0, 0, 0, 0, 0, 0, 0, 0}).bytes;
    if (!Pm4Packet{bytes}.has_known_opcode()) continue;
    std::size_t dwords = 2;
    while (!Pm4Packet{Bytes(bytes).first(4 * dwords)}.is(static_cast<Opcode>(opcode))) ++dwords;
    text.append({"0123456789abcdef"[opcode / 16], "0123456789abcdef"[opcode % 16], ':'});
    text.append(Pm4Packet{bytes}.name()).append(dwords > 2 ? "/" + std::to_string(dwords) : "").append(" ");
  }
  CHECK(text ==
        "10:NOP 11:SET_BASE 12:CLEAR_STATE 15:DISPATCH_DIRECT/5 16:DISPATCH_INDIRECT 1e:ATOMIC_MEM/9 "
        "20:SET_PREDICATION 21:REG_RMW 22:COND_EXEC 23:PRED_EXEC 27:DRAW_INDEX_2 28:CONTEXT_CONTROL 2d:DRAW_INDEX_AUTO "
        "37:WRITE_DATA/4 3c:WAIT_REG_MEM/7 3f:INDIRECT_BUFFER/4 40:COPY_DATA/6 42:PFP_SYNC_ME 45:COND_WRITE "
        "46:EVENT_WRITE 47:EVENT_WRITE_EOP 49:RELEASE_MEM/8 50:DMA_DATA/7 58:ACQUIRE_MEM/7 59:REWIND 5d:PRIME_UTCL2 "
        "68:SET_CONFIG_REG 69:SET_CONTEXT_REG 76:SET_SH_REG 79:SET_UCONFIG_REG 7a:SET_UCONFIG_REG_INDEX "
        "93:WAIT_REG_MEM64 9b:SET_SH_REG_INDEX ");
}

TEST_CASE("the values of a field have their names") {
  static constexpr std::pair<const FieldLayout*, const char*> fields[]{
      {&pm4::event,
       "7:CS_PARTIAL_FLUSH 15:VS_PARTIAL_FLUSH 16:PS_PARTIAL_FLUSH 20:CACHE_FLUSH_AND_INV_TS 23:PERFCOUNTER_START "
       "24:PERFCOUNTER_STOP 27:PERFCOUNTER_SAMPLE 40:BOTTOM_OF_PIPE_TS 47:CS_DONE 51:THREAD_TRACE_START "
       "52:THREAD_TRACE_STOP 53:THREAD_TRACE_MARKER 55:THREAD_TRACE_FINISH "},
      {&pm4::copy_source,
       "0:register 1:memory 2:memory 4:privileged_register 5:immediate 6:atomic_result 9:gpu_clock 10:system_clock "},
      {&pm4::destination, "0:register 2:memory 4:privileged_register 5:memory "},
      {&pm4::wait_function, "0:always 1:lt 2:le 3:eq 4:ne 5:ge 6:gt "},
      {&pm4::atomic_mem_fields[0], "7:swap_32 8:compare_swap_32 39:swap_64 "},
      {&pm4::atomic_mem_fields[1], "0:once 1:loop_until_equal "},
      {&pm4::release_mem_fields[5], "0:none 1:u32 2:u64 3:gpu_clock 4:system_clock "},
      {&aql::acquire_scope, "0:none 1:agent 2:system "},
      {&aql::condition, "0:eq 1:ne 2:lt 3:ge "},
  };
  for (const auto& field : fields) {
    std::string text;
    for (const ValueName& known : field.first->value_names)
      text.append(std::to_string(known.value)).append(":").append(known.name).append(" ");
    CHECK(text == field.second);
  }
}

TEST_CASE("a command shows the operands that it selects, and raw what is left") {
  const std::pair<std::string, const char*> parts[]{
      {shown({0xC0044000, 0x201, 8, 1, 4, 2}), "from_address=0x100000008 destination=memory to_address=0x200000004"},
      {shown({0xC0044000, 0x002, 8, 1, 0x100, 0}), "from_address=0x100000008 destination=register to_register=0x0100"},
      {shown({0xC0044000, 0x505, 8, 1, 4, 2}), "COPY_DATA source=immediate value=0x100000008 destination=memory"},
      {shown({0xC0044000, 5, 8, 1, 0x100, 0}), "COPY_DATA 0x0100=0x00000008 source=immediate destination=register w"},
      {shown({0xC0054000, 5, 8, 1, 0x100, 0, 7}), "destination_policy=0 00000007"},
      {shown({0xC0023700, 0x200, 8, 1}), "destination=memory address=0x100000008"},
      {shown({0xC0043700, 0, 0x100, 0, 1, 2}), "0x0100=0x00000001 0x0101=0x00000002"},
      {shown({0xC0017600, 0x240, 9}), "COMPUTE_USER_DATA_0=0x00000009"},
      {shown({0xC0014600, 0x36, 8}, std::nullopt), "event=0x36 index=0 00000008"},
      {shown({0xC0002300, 0x36}), "dwords=54"},
      {shown({0xC0055800, 0x8840000, 0, 0, 0, 0, 0}), "l2_write_back=1 l1=0 l2=1 scalar=1 instruction=0"},
  };
  for (const auto& part : parts) CHECK_MESSAGE(part.first.contains(part.second), part.first);
}

TEST_CASE("each flag of a PM4 header is shown on its own") {
  CHECK(shown({0xC0002301, 0}) == "PRED_EXEC predicate=1 xcc_mask=0x0 dwords=0");
  CHECK(shown({0xC0002302, 0}) == "PRED_EXEC compute_shader=1 xcc_mask=0x0 dwords=0");
}

TEST_CASE("a register's field is shown in hex from 10 on") {
  CHECK(shown({0xC0017900, 0x200, 0xA0009}) ==
        "SET_UCONFIG_REG GRBM_GFX_INDEX=0x000a0009 (INSTANCE_INDEX=9 SE_INDEX=0xa)");
}

TEST_CASE("a register's name and fields depend on the generation") {
  const Dwords write{0xC0017900, 0x19E9, 0x107};
  CHECK(shown(write, Generation::gfx11) == "SET_UCONFIG_REG SQ_THREAD_TRACE_BUF0_SIZE=0x00000107 (BASE_HI=7 SIZE=1)");
  CHECK(shown(write, Generation::gfx12) == "SET_UCONFIG_REG SQ_THREAD_TRACE_BUF1_SIZE=0x00000107");
  CHECK(shown(write, Generation::gfx1250) == "SET_UCONFIG_REG 0xd9e9=0x00000107");
  CHECK(shown(write, std::nullopt) == "SET_UCONFIG_REG 0xd9e9=0x00000107");
  CHECK(shown({0xC0017900, 0x200, 0x40030000}, std::nullopt) ==
        "SET_UCONFIG_REG GRBM_GFX_INDEX=0x40030000 (INSTANCE_BROADCAST_WRITES=1)");
  CHECK(shown({0xC0017900, 0x200, 0x30000}) == "SET_UCONFIG_REG GRBM_GFX_INDEX=0x00030000 (SE_INDEX=3)");
}

TEST_CASE("a wait is flagged exactly when no value can change its outcome") {
  for (std::uint32_t function = 1; function <= 6; ++function) {
    for (std::uint32_t both = 0; both < 64; ++both) {
      const std::uint32_t mask = both / 8;
      const std::uint32_t reference = both % 8;
      int met = 0;
      for (std::uint32_t value = 0; value < 8; ++value) {
        const std::uint32_t seen = value & mask;
        met += std::array{seen < reference,  seen <= reference, seen == reference,
                          seen != reference, seen >= reference, seen > reference}[function - 1];
      }
      CHECK(faults({0xC0053C00, function, 0x100, 0, reference, mask, 4}) == (met == 8   ? "wait_always_true@0"
                                                                             : met == 0 ? "wait_never_true@0"
                                                                                        : ""));
    }
  }
  CHECK(faults({0xC0053C00, 7, 0x100, 0, 0, 1, 4}) == "invalid_condition@0");
}

TEST_CASE("aqlprofile's faulty waits are flagged, and right ones are not") {
  CHECK(faults({0xC0053C00, 4, 0x338, 0, 1, 0x40000000, 4}) == "wait_always_true@0 wait_on_wrong_register@0");
  CHECK(faults({0xC0053C00, 3, 0x33A, 0, 0, 0x40000000, 4}) == "");
  CHECK(faults({0xC0053C00, 3, 0xD9F4, 0, 0, 0x3FC, 4}, Generation::gfx12) == "partial_finish_mask@0");
  CHECK(faults({0xC0053C00, 3, 0xD9F4, 0, 0, 0xFFF, 4}, Generation::gfx12) == "");
  CHECK(faults({0xC0053C00, 3, 0x33A, 0, 0, 0x3FC, 4}) == "partial_finish_mask@0");
  // A wait that writes one register and then reads another.
  CHECK(faults({0xC0053C00, 0x43, 0x100, 0xD9F4, 0, 0x3FC, 4}, Generation::gfx12) == "partial_finish_mask@0");
  CHECK(faults({0xC0053C00, 0x43, 0xD9F4, 0x100, 0, 0x3FC, 4}, Generation::gfx12) == "");
  // "Always", a wait for not busy, another register, memory, and a generation without the faulty wait.
  constexpr std::uint32_t sound[][3]{
      {0, 0x100, 0}, {3, 0xD9F4, 1U << 25U}, {3, 0xD9F5, 1}, {0x13, 0xD9F4, 1}, {3, 0x338, 1}};
  for (const auto& one : sound) CHECK(faults({0xC0053C00, one[0], one[1], 0, 0, one[2], 4}, Generation::gfx12) == "");
}

TEST_CASE("a trace is described from each generation's registers") {
  struct Case {
    Generation generation;
    Pm4Stream stream;
    std::uint32_t mode_register, write_pointer, token_mask;
  };
  const std::array cases{
      Case{Generation::gfx9,
           Pm4Stream()
               .select(2)
               .set(0xC332, 0xC8A5)
               .set(0xC333, 0xFBC6F)
               .set(0xC330, 0xE0010000)
               .set(0xC337, 7)
               .set(0xC331, 0x1FE1)
               .set(0xC336, 0x02240000),
           0xC336, 0xC339, 0xBC6F},
      Case{Generation::gfx10,
           Pm4Stream()
               .select(2)
               .set(0x2341, 0x1FE107)
               .set(0x2340, 0xE0010000)
               .set(0x2345, 0x10253)
               .set(0x2346, 0xF0683)
               .set(0x2347, 0xA0423F41),
           0x2347, 0x2344, 0x683},
      Case{Generation::gfx11,
           Pm4Stream()
               .select(2)
               .set(0xD9E9, 0x1FE107)
               .set(0xD9E8, 0xE0010000)
               .set(0xD9ED, 0x30253)
               .set(0xD9EE, 0xF0E83)
               .set(0xD9EC, 0xA0423941),
           0xD9EC, 0xD9EF, 0x683},
      Case{Generation::gfx12,
           Pm4Stream()
               .select(2)
               .set(0xD9E6, 0x1FE1)
               .set(0xD9E7, 0xE0010000)
               .set(0xD9E8, 7)
               .set(0xD9ED, 0x30253)
               .set(0xD9EE, 0xF4803)
               .set(0xD9EC, 0xA0405941),
           0xD9EC, 0xD9EF, 0x803},
  };
  for (Case one : cases) {
    const std::size_t stop_at = one.stream.bytes.size();
    one.stream.set(one.mode_register, 0).copy_out(one.write_pointer, 0x5000).broadcast();
    const Explained seen = run(one.stream, one.generation);
    CHECK(seen.problems() == "");
    REQUIRE(engines_of(seen) == "0.2 ");
    const ThreadTrace& trace = seen.traces[0];
    CHECK(trace.base == 0x7E0010000000);
    CHECK(trace.size == 33427456);
    CHECK((trace.unit == 5 && trace.array == 1 && trace.simd_mask == 8 && trace.register_classes == 0xF));
    CHECK(trace.token_mask == one.token_mask);
    CHECK((trace.instruction_tokens && trace.compute_waves && !trace.status_address));
    CHECK((trace.stop == PacketPlace{{stop_at}} && trace.write_pointer_address == 0x5000U));
    TestMemory memory;
    CHECK(infer_generation(one.stream.bytes, DumpKind::pm4, {}, memory) == one.generation);
    CHECK(run(one.stream, Generation::gfx1250).traces.empty());
  }
  for (const Explained& seen :
       {run(Pm4Stream().set(0xC333, 0xFBFF).set(0xC336, 0x02200000)),
        run(Pm4Stream().set(0xD9EE, 0x100).set(0xD9ED, 0xFC00).set(0xD9EC, 1), Generation::gfx11)})
    CHECK_FALSE((seen.traces.at(0).instruction_tokens || seen.traces.at(0).compute_waves));
  TestMemory memory;
  CHECK(infer_generation(Pm4Stream().set(0xD9E6, 1).set(0xD9E9, 1).bytes, DumpKind::pm4, {}, memory) ==
        Generation::gfx12);
  CHECK_FALSE(infer_generation(Pm4Stream().set(0xD9EC, 0).bytes, DumpKind::pm4, {}, memory));
  CHECK_FALSE(infer_generation(gfx9_start(1, 1).set(0xD9E6, 1).bytes, DumpKind::pm4, {}, memory));
}

TEST_CASE("a read of the trace's counter is enough to tell the generation") {
  TestMemory memory;
  CHECK(infer_generation(Pm4Stream().copy_out(0xC33C, 8).bytes, DumpKind::pm4, {}, memory) == Generation::gfx9);
  CHECK(infer_generation(Pm4Stream().copy_out(0x2349, 8).bytes, DumpKind::pm4, {}, memory) == Generation::gfx10);
}

TEST_CASE("where the trace registers are not known, no write is taken for one of them") {
  CHECK(faults({0, 1}, Generation::gfx1250) == "");  // A write to register 0.
}

TEST_CASE("the highest count is not written, since it stands for a packet without a body") {
  ByteVector packet(std::size_t{4} * (0x3FFE + 2));
  CHECK(encode_pm4(Opcode::nop, {}, packet));
  packet.resize(packet.size() + 4);
  CHECK(fails_with(encode_pm4(Opcode::nop, {}, packet), Cause::number_out_of_range));
}

TEST_CASE("state is kept for each XCC and engine, and broadcasts reach all") {
  Pm4Stream stream;
  stream.broadcast().set(0xC332, 0xF03).select(40).on_xccs(1, gfx9_start(0x10, 1)).on_xccs(0x80, gfx9_start(0x20, 2));
  stream.broadcast().on_xccs(0x80, Pm4Stream().set(0xC336, 0));
  const Explained seen = run(stream);
  REQUIRE(engines_of(seen) == "0.40 7.40 ");
  CHECK((seen.traces[0].unit == 3 && seen.traces[0].base == 0x10000 && !seen.traces[0].stop));
  CHECK((seen.traces[1].unit == 3 && seen.traces[1].size == 0x2000 && seen.traces[1].stop));
  CHECK(seen.problems() == "trace_not_stopped@68");

  const DumpOptions known{.registers = {Generation::gfx9}, .agent = must(Agent::create("gfx942", {2, 4, 8, 1}))};
  CHECK(engines_of(run(gfx9_start(1, 1))) == "0.0 ");
  CHECK(engines_of(Explained(gfx9_start(1, 1).bytes, DumpKind::pm4, known)) == "0.0 0.1 1.0 1.1 ");
  CHECK(Explained(Pm4Stream().select(2).on_xccs(4, {}).broadcast().bytes, DumpKind::pm4, known).problems() ==
        "no_such_engine@0 no_such_engine@12");
  CHECK(run(Pm4Stream().select(63).select(64).broadcast()).problems() == "no_such_engine@12");
  CHECK(run(Pm4Stream().select(255).set(0xC336, 0x02240000).copy_out(0xC339, 8).broadcast()).problems() ==
        "no_such_engine@0");
}

TEST_CASE("the index in a broadcast names no engine") {
  const Explained seen = run(Pm4Stream().set(0xC200, 0xE0050000).on_xccs(1, gfx9_start(1, 1)).set(0xC336, 0));
  CHECK(engines_of(seen) == "0.0 ");
  CHECK(run(Pm4Stream().set(0xC200, 0xE0FF0000)).problems() == "");
}

TEST_CASE("what is amiss with a trace is a finding") {
  CHECK(run(gfx9_start(1, 0).set(0xC336, 0)).problems() == "trace_without_buffer@24");
  const auto pair = [](std::uint32_t second_page, std::uint32_t mode_between) {
    Pm4Stream stream = Pm4Stream().select(0).on_xccs(1, gfx9_start(0x10, 2)).set(0xC336, mode_between).select(1);
    return run(stream.on_xccs(1, gfx9_start(second_page, 2)).broadcast().set(0xC336, 0)).problems();
  };
  CHECK(pair(0x11, 0x02240000) == "overlapping_buffers@112");
  CHECK(pair(0x12, 0x02240000) == "");
  CHECK(pair(0x11, 0) == "");
  CHECK(run(Pm4Stream().broadcast().set(0xC200, 0x60010000)).problems() == "ends_without_broadcast@12");
  CHECK(faults({0xC0002300, 0x01000002, 0xC0017900, 0x342, 1}) == "predicate_splits_packet@0");
  CHECK(faults({0xC0002300, 0x01000004, 0xC0017900, 0x342, 1}) == "predicate_past_end@0");
}

TEST_CASE("a stop stream alone tells where the results land") {
  CHECK(run(Pm4Stream().set(0xC336, 0)).traces.empty());
  const Explained seen = run(Pm4Stream().set(0xC336, 0).select(3).copy_out(0xC33A, 24).copy_out(0xC33C, 28));
  REQUIRE(engines_of(seen) == "0.3 ");
  CHECK((!seen.traces[0].start && seen.traces[0].stop == PacketPlace{}));
  CHECK((seen.traces[0].status_address == 24U && seen.traces[0].counter_address == 28U));
}

TEST_CASE("a trace runs between the writes that change its own engine's mode") {
  const Pm4Stream off = Pm4Stream().set(0xC336, 0);
  const Pm4Stream collect = Pm4Stream().copy_out(0xC339, 8);
  const auto on_engine = [](std::uint32_t engine, std::uint32_t page, std::uint32_t pages) {
    return Pm4Stream().select(engine).then(gfx9_start(page, pages));
  };
  // "xcc.engine start-stop>write pointer's address; " for each trace, and then the findings.
  const std::pair<Pm4Stream, const char*> cases[]{
      {Pm4Stream(off).copy_out(0xD040, 8), ""},
      {Pm4Stream().set(0xC331, 0).then(collect), ""},
      {Pm4Stream(off).then(off).set(0xC331, 0).then(collect), "0.0 -12>8; "},
      {gfx9_start(1, 1).set(0xC336, 0x02240000).then(off).then(off).then(collect), "0.0 24-48>8; "},
      {gfx9_start(0, 1).then(off), "0.0 24-36; trace_without_buffer@24"},
      {on_engine(1, 2, 1).then(on_engine(0, 1, 1)).then(off).broadcast(), "0.1 36-; 0.0 84-96; trace_not_stopped@36"},
      {on_engine(0, 1, 1).then(on_engine(1, 2, 1)).then(on_engine(2, 1, 2)).broadcast().then(off),
       "0.0 36-156; 0.1 84-156; 0.2 132-156; overlapping_buffers@132"},
      {Pm4Stream().on_xccs(1, Pm4Stream().select(1)).on_xccs(2, Pm4Stream().select(2)).then(off).on_xccs(1, collect),
       "0.1 -40>8; ends_without_broadcast@8 ends_without_broadcast@28"},
      {Pm4Stream().set(0xC200, 0xA0000000), "ends_without_broadcast@0"},
      {Pm4Stream().set(0xC200, 0xC0000000), "ends_without_broadcast@0"},
  };
  for (const auto& one : cases) {
    const Explained seen = run(one.first);
    std::string text;
    for (const ThreadTrace& trace : seen.traces) {
      text.append(std::to_string(trace.where.xcc)).append(".").append(std::to_string(trace.where.engine)).append(" ");
      if (trace.start) text += std::to_string(trace.start->offset.value);
      text.append("-").append(trace.stop ? std::to_string(trace.stop->offset.value) : "");
      if (trace.write_pointer_address) text.append(">").append(std::to_string(*trace.write_pointer_address));
      text += "; ";
    }
    CHECK(text + seen.problems() == one.second);
  }
}

TEST_CASE("a packet runs on the XCCs that every predicate selects, and that no chain has taken") {
  const Pm4Stream filler = Pm4Stream().raw({0x80000000});
  const Pm4Stream inner = Pm4Stream().on_xccs(6, filler);
  const Pm4Stream chain = Pm4Stream().call(0x1000, 12, true);
  const std::array mapped{MappedMemory{0x1000, inner.bytes}};
  const std::pair<Pm4Stream, const char*> cases[]{
      {Pm4Stream().on_xccs(3, Pm4Stream().call(0x1000, 12)).then(filler), "all 3 3 2 all "},
      {Pm4Stream().on_xccs(1, chain).on_xccs(3, chain).then(filler), "all 1 1 0 254 2 2 2 252 "},
      {Pm4Stream().call(0x2000, 12, true).then(filler), "all all indirect_buffer_not_mapped@0"},
      {Pm4Stream().call(0x1002, 4, true).then(filler), "all all unaligned_indirect_buffer@4"},
      {Pm4Stream().raw({0xC0023F00, 0x1000, 0, 3}), "all indirect_buffer_not_valid@12"},
      {Pm4Stream().raw({0xC0002300, 0x01000001, 0, 0}), "all 1 "},  // Padding has no packets to split.
  };
  for (const auto& one : cases) {
    const Explained seen(one.first.bytes, DumpKind::pm4, {.mapped = mapped});
    std::string text;
    for (const Pm4Context& context : seen.contexts)
      text.append(context.xccs ? std::to_string(*context.xccs) : "all").append(" ");
    CHECK(text + seen.problems() == one.second);
  }
}

TEST_CASE("indirect buffers are followed only into mapped memory") {
  const Pm4Stream inner = gfx9_start(1, 1);
  const std::array mapped{MappedMemory{~0ULL - 7, inner.bytes}, MappedMemory{0x1000, inner.bytes}};
  const DumpOptions options{.registers = {Generation::gfx9}, .mapped = mapped};
  const Explained seen(Pm4Stream().on_xccs(2, Pm4Stream().call(0x1000, 36)).set(0xC336, 0).bytes, DumpKind::pm4,
                       options);
  REQUIRE(engines_of(seen) == "1.0 ");
  CHECK((seen.traces[0].start == PacketPlace{{24}, 2} && seen.traces[0].stop == PacketPlace{{24}, 0}));
  CHECK((seen.contexts[2].depth == 1 && seen.contexts[2].xccs == 2 && !seen.contexts[5].xccs));

  for (const std::uint64_t address : {0ULL, 0xFFCULL, 0x1004ULL})
    CHECK(Explained(Pm4Stream().call(address, 36).bytes, DumpKind::pm4, options).problems() ==
          "indirect_buffer_not_mapped@0");
  CHECK(run(Pm4Stream().call(0x1000, 36)).pm4.size() == 1);
  CHECK(Explained(must(make_aql_for_pm4(0x1000, 36, Generation::gfx9)).bytes, DumpKind::aql, options).traces.size() ==
        1);
  // Nothing runs after a chain.
  CHECK_FALSE(
      Explained(Pm4Stream().call(0x1000, 36, true).set(0xC336, 0).bytes, DumpKind::pm4, options).traces.at(0).stop);
}

TEST_CASE("an empty indirect buffer at the end of mapped memory is still mapped") {
  const ByteVector gpu_memory(16);
  const std::array mapped{MappedMemory{0x1000, gpu_memory}};
  const auto problems_at = [&](std::uint64_t address) {
    return Explained(Pm4Stream().call(address, 0).bytes, DumpKind::pm4, {.mapped = mapped}).problems();
  };
  CHECK(problems_at(0x1010) == "empty_indirect_buffer@12");
  CHECK(problems_at(0x1014) == "empty_indirect_buffer@12 indirect_buffer_not_mapped@0");
}

TEST_CASE("loops and floods end at a limit, and failed allocations are reported") {
  const Pm4Stream loop = Pm4Stream().call(0x1000, 32).call(0x1000, 32);
  const std::array mapped{MappedMemory{0x1000, loop.bytes}};
  const Explained deep(loop.bytes, DumpKind::pm4, {.mapped = mapped, .limits = {.indirect_depth = 3}});
  CHECK((fails_with(deep.result, Cause::indirect_limit_reached) && deep.pm4.size() == 4));
  const Explained long_run(loop.bytes, DumpKind::pm4, {.mapped = mapped, .limits = {.indirect_dwords = 16}});
  CHECK((fails_with(long_run.result, Cause::indirect_limit_reached) && long_run.pm4.size() == 3));
  CHECK(Explained(loop.bytes, DumpKind::pm4, {.mapped = mapped, .limits = {.indirect_depth = 99}}).pm4.size() == 65);

  const Pm4Stream twice = gfx9_start(1, 1).set(0xC336, 0).set(0xC336, 0x02240000);
  DumpOptions options{.registers = {Generation::gfx9}};
  CHECK(fail_each_allocation([&](Memory& memory) {
          struct Deaf final : DumpListener {
          } listener;
          return explain_dump(twice.bytes, DumpKind::pm4, options, memory, listener);
        }) >= 3);
  options.limits.explained_traces = 1;
  CHECK(fails_with(Explained(twice.bytes, DumpKind::pm4, options).result, Cause::too_many_traces, 48));
}

TEST_CASE("PM4 is told from other things") {
  CHECK(must(detect_dump(Pm4Stream().raw({0xC0021000}).bytes)) == DumpKind::pm4);
  CHECK(must(detect_dump(Pm4Stream().raw({0x80000000}).broadcast().bytes)) == DumpKind::pm4);
  ByteVector like_a_slot = Pm4Stream().raw({0xC0021000, 0, 0, 0}).bytes;
  like_a_slot.resize(64);
  CHECK(must(detect_dump(like_a_slot)) == DumpKind::pm4);
  CHECK(fails_with(detect_dump({}), Cause::empty_input));
  CHECK(fails_with(detect_dump(ByteVector(4096)), Cause::not_a_packet_dump));
  CHECK(fails_with(detect_dump(ByteVector(4096, std::byte{'a'})), Cause::not_a_packet_dump));
  CHECK(fails_with(detect_dump(Pm4Stream().raw({0xC000EE00, 5}).bytes), Cause::not_a_packet_dump));
}

TEST_CASE("less than a dword is no dump") {
  for (std::size_t size = 1; size < 4; ++size)
    CHECK(fails_with(detect_dump(ByteVector(size, std::byte{0x10})), Cause::not_a_packet_dump));
}

TEST_CASE("an operand exists for the values of its selector that the manual lists") {
  // Bit n of the result stands for the value n, put into the first dword of the body from bit `low` on.
  const auto selecting = [](const FieldLayout& operand, unsigned low) {
    unsigned values = 0;
    for (unsigned value = 0; value < 16; ++value) {
      if (operand.exists_in(Pm4Stream().raw({0, value << low, 0, 0, 0, 0}).bytes)) values |= 1U << value;
    }
    return values;
  };
  CHECK((selecting(pm4::write_register, 8) == 1 && selecting(pm4::write_address, 8) == 0b111110));
  CHECK((selecting(pm4::wait_register, 4) == 0x1111 && selecting(pm4::wait_address, 4) == 0xEEEE));
  CHECK((selecting(pm4::wait_second_register, 4) == 0b10000 && selecting(pm4::copy_value, 0) == 0b100000));
  CHECK((selecting(pm4::copy_from_register, 0) == 0b10001 && selecting(pm4::copy_from_address, 0) == 0b110));
  CHECK((selecting(pm4::copy_to_register, 8) == 0b10001 && selecting(pm4::copy_to_address, 8) == 0b100110));
  CHECK(faults({0xC0053C00, 3, 0x33A, 0, 0, 0x3FC, 4}, Generation::gfx12) == "");
  CHECK(faults({0xC0053C00, 3, 0xC33A, 0, 0, 1, 4}) == "partial_finish_mask@0");
}

TEST_CASE("a field is set without its neighbours, and only inside its packet") {
  ByteVector packet = from_hex("FF FF FF FF");
  must(FieldPlace{1, 4, 5}.set(packet, 0b01010));
  CHECK(fails_with(FieldPlace{1, 4, 5}.set(packet, 32), Cause::number_out_of_range));
  CHECK(fails_with(FieldPlace{3, 4, 5}.set(packet, 0), Cause::number_out_of_range));
  CHECK(packet == from_hex("FF AF FE FF"));
}
