// Synthetic PM4 streams, and a record of all that a dump is said to do.
#pragma once

#include <string>

#include "core/packet/aql_text.hpp"
#include "core/packet/dump.hpp"
#include "core/packet/pm4_format.hpp"
#include "tests/support/must.hpp"
#include "tests/support/packet_writers.hpp"

namespace wavescan::support {

struct Pm4Stream {
  ByteVector bytes;

  Pm4Stream& raw(std::initializer_list<std::uint32_t> dwords) {
    for (const std::uint32_t dword : dwords) append(bytes, to_bytes(dword));
    return *this;
  }
  Pm4Stream& put(Opcode opcode, std::size_t dwords, std::initializer_list<FieldSetting> fields) {
    ByteVector packet(4 * dwords);
    must(encode_pm4(opcode, fields, packet));
    append(bytes, packet);
    return *this;
  }
  /// By SET_UCONFIG_REG where that reaches, and otherwise by COPY_DATA.
  Pm4Stream& set(std::uint32_t address, std::uint32_t value) {
    if (address >= 0xC000) return raw({0xC0017900, address - 0xC000, value});
    return raw({0xC0044000, 0x405, value, 0, address, 0});
  }
  Pm4Stream& select(std::uint32_t engine) { return set(0xC200, 0x40000000 | engine << 16U); }
  Pm4Stream& broadcast() { return set(0xC200, 0xE0000000); }
  Pm4Stream& on_xccs(std::uint8_t mask, const Pm4Stream& inner) {
    put(Opcode::pred_exec, 2, {{pm4::predicated_xccs, mask}, {pm4::predicated_dwords, inner.bytes.size() / 4}});
    return then(inner);
  }
  Pm4Stream& then(const Pm4Stream& next) {
    append(bytes, next.bytes);
    return *this;
  }
  Pm4Stream& copy_out(std::uint32_t address, std::uint64_t to) {
    return put(Opcode::copy_data, 6,
               {{pm4::copy_from_register, address}, {pm4::destination, 2}, {pm4::copy_to_address, to}});
  }
  Pm4Stream& call(std::uint64_t address, std::uint64_t size, bool chain = false) {
    return put(Opcode::indirect_buffer, 4,
               {{pm4::indirect_address, address},
                {pm4::indirect_dwords, size / 4},
                {pm4::indirect_valid, 1},
                {pm4::indirect_chain, chain ? 1U : 0U}});
  }
};

inline std::string text_of(const Pm4Packet& packet, RegisterMap registers) {
  TestMemory memory;
  Buffer<char> text(memory);
  must(write_pm4_text(packet, registers, text));
  return std::string(packet.name()) + (text.empty() ? "" : " ") + std::string(as_text(text));
}

inline std::string text_of(const AqlPacket& packet) {
  TestMemory memory;
  Buffer<char> text(memory);
  must(write_aql_text(packet, text));
  return std::string(as_text(text));
}

/// The PM4 packets point into the dump.
struct Explained final : DumpListener {
  Explained(Bytes dump, DumpKind kind, const DumpOptions& options = {}) {
    TestMemory memory;
    result = explain_dump(dump, kind, options, memory, *this);
  }

  Result<> on_region(std::string_view name, Region region) override {
    regions.emplace_back(name, region);
    return {};
  }
  Result<> on_aql(const AqlPacket& packet) override {
    aql.push_back(packet);
    return {};
  }
  Result<> on_pm4(const Pm4Packet& packet, Pm4Context context) override {
    pm4.push_back(packet);
    contexts.push_back(context);
    return {};
  }
  Result<> on_finding(const Finding& finding) override {
    findings.push_back(finding);
    return {};
  }
  Result<> on_trace(const ThreadTrace& trace) override {
    traces.push_back(trace);
    return {};
  }

  /// Such as "zero_size@4 null_kernel_object@32".
  [[nodiscard]] std::string problems() const {
    std::string text;
    for (const Finding& finding : findings) {
      text.append(text.empty() ? "" : " ").append(finding.name()).append("@");
      text.append(std::to_string(finding.place.offset.value));
    }
    return text;
  }

  Result<> result;
  std::vector<std::pair<std::string_view, Region>> regions;
  std::vector<AqlPacket> aql;
  std::vector<Pm4Packet> pm4;
  std::vector<Pm4Context> contexts;
  std::vector<Finding> findings;
  std::vector<ThreadTrace> traces;
};

template <class T>
bool fails_with(const Result<T>& result, Cause cause, std::uint64_t offset = 0) {
  return !result && result.error() == Error{cause, {offset}};
}

}  // namespace wavescan::support
