#include "core/packet/aql.hpp"

#include "core/packet/pm4_format.hpp"

namespace wavescan {
namespace {

/// Bytes that are reserved and zero.
struct ReservedBytes {
  std::uint8_t first = 0;
  std::uint8_t end = 0;
};

struct AqlFormat {
  std::string_view name;
  std::optional<std::uint8_t> type;
  std::optional<std::uint8_t> vendor_format;
  gsl::span<const FieldLayout> fields;
  bool has_completion_signal = false;
  std::array<ReservedBytes, 2> reserved{};
};

constexpr std::array indirect_buffer_fields{aql::vendor_format, aql::remaining_dwords};

/// By AqlKind. The first that matches a packet is its format.
constexpr std::array aql_formats{
    AqlFormat{"INVALID", 1},
    AqlFormat{"KERNEL_DISPATCH", 2, {}, aql::kernel_dispatch_fields, true, {{{10, 12}, {48, 56}}}},
    AqlFormat{"BARRIER_AND", 3, {}, aql::dep_signal, true, {{{2, 8}, {48, 56}}}},
    AqlFormat{"AGENT_DISPATCH", 4, {}, aql::agent_dispatch_fields, true, {{{4, 8}, {48, 56}}}},
    AqlFormat{"BARRIER_OR", 5, {}, aql::dep_signal, true, {{{2, 8}, {48, 56}}}},
    AqlFormat{"PM4_INDIRECT_BUFFER", 0, 1, indirect_buffer_fields, true, {{{3, 4}, {24, 56}}}},
    AqlFormat{"BARRIER_VALUE", 0, 2, aql::barrier_value_fields, true, {{{3, 8}, {36, 56}}}},
    AqlFormat{"EXTENDED_DISPATCH", 0, 3, aql::extended_dispatch_fields, true, {{{10, 12}, {}}}},
    AqlFormat{"INTERCEPT_MARKER", 0, 0xFE, aql::intercept_marker_fields, false, {{{3, 8}, {}}}},
    AqlFormat{"VENDOR_SPECIFIC", 0, {}, aql::opaque_fields},
    AqlFormat{"UNKNOWN", {}, {}, aql::opaque_fields},
};

const AqlFormat& format_of(AqlKind kind) { return aql_formats[static_cast<std::size_t>(kind)]; }

class AqlChecker {
 public:
  AqlChecker(const AqlPacket& packet, const AqlQueue& queue, FindingSink sink)
      : packet_(packet), queue_(queue), sink_(sink) {}

  Result<> check() const {
    const AqlKind kind = packet_.kind(queue_);
    if (kind == AqlKind::invalid) return {};
    TRY(report(kind == AqlKind::unknown, Problem::unknown_packet_type, aql::type));
    TRY(report(get(aql::acquire_scope) == 3 || get(aql::release_scope) == 3, Problem::invalid_fence_scope,
               aql::header));
    TRY(report(get(aql::reserved_header) != 0, Problem::reserved_header_bits, aql::header));
    TRY(check_body(kind));
    for (const auto [first, end] : format_of(kind).reserved) {
      std::size_t at = first;
      while (at < end && packet_.bytes[at] == std::byte{}) ++at;
      if (at < end) TRY(sink_({Problem::reserved_not_zero, packet_.place.plus(at)}));
    }
    return {};
  }

 private:
  [[nodiscard]] std::uint64_t get(const FieldLayout& field) const { return packet_.get(field); }

  Result<> report(bool found, Problem problem, const FieldLayout& field) const {
    return found ? sink_({problem, packet_.place.plus(field.place.byte)}) : Result<>{};
  }

  Result<> check_body(AqlKind kind) const {
    switch (kind) {
      case AqlKind::kernel_dispatch: TRY(check_grid()); return check_kernel();
      case AqlKind::extended_dispatch:
        for (const FieldLayout& size : aql::workgroup_size) TRY(report(get(size) == 0, Problem::zero_size, size));
        return check_kernel();
      case AqlKind::barrier_or: {
        std::uint64_t any = 0;
        for (const FieldLayout& signal : aql::dep_signal) any |= get(signal);
        return report(any == 0, Problem::barrier_never_completes, aql::dep_signal[0]);
      }
      case AqlKind::pm4_indirect_buffer: {
        const Pm4Packet inner = packet_.inner_pm4();
        TRY(inner.is(Opcode::indirect_buffer) && pm4::count.get(inner.bytes) == 2
                ? check_pm4(inner, {}, sink_)
                : sink_({Problem::not_an_indirect_buffer, inner.place}));
        return report(get(aql::remaining_dwords) != aql::dwords_after_pm4, Problem::wrong_remaining_dwords,
                      aql::remaining_dwords);
      }
      case AqlKind::barrier_value: return report(get(aql::condition) > 3, Problem::invalid_condition, aql::condition);
      case AqlKind::unknown_vendor: return report(true, Problem::unknown_vendor_format, aql::vendor_format);
      default: return {};
    }
  }

  Result<> check_grid() const {
    const std::uint64_t dimensions = get(aql::dimensions);
    TRY(report(dimensions == 0, Problem::no_dimensions, aql::setup));
    TRY(report(get(aql::setup) != dimensions, Problem::reserved_setup_bits, aql::setup));
    for (std::size_t axis = 0; axis < 3; ++axis) {
      for (const FieldLayout* const size : {&aql::workgroup_size[axis], &aql::grid_size[axis]}) {
        TRY(report(get(*size) == 0, Problem::zero_size, *size));
        TRY(report(dimensions != 0 && axis >= dimensions && get(*size) > 1, Problem::size_on_unused_axis, *size));
      }
      const FieldLayout& grid = aql::grid_size[axis];
      TRY(report(get(grid) != 0 && get(grid) < get(aql::workgroup_size[axis]), Problem::grid_below_workgroup, grid));
    }
    return {};
  }

  Result<> check_kernel() const {
    const std::uint64_t volume =
        get(aql::workgroup_size[0]) * get(aql::workgroup_size[1]) * get(aql::workgroup_size[2]);
    TRY(report(volume > queue_.workgroup_limit, Problem::workgroup_too_large, aql::workgroup_size[0]));
    TRY(report(get(aql::kernel_object) == 0, Problem::null_kernel_object, aql::kernel_object));
    TRY(report(get(aql::kernel_object) % 64 != 0, Problem::unaligned_kernel_object, aql::kernel_object));
    return report(get(aql::kernarg_address) % 16 != 0, Problem::unaligned_kernarg, aql::kernarg_address);
  }

  const AqlPacket& packet_;
  AqlQueue queue_;
  FindingSink sink_;
};

}  // namespace

std::string_view name(AqlKind kind) { return format_of(kind).name; }

AqlKind AqlPacket::kind(const AqlQueue& queue) const {
  for (std::size_t index = 0; index < aql_formats.size(); ++index) {
    const AqlFormat& format = aql_formats[index];
    const auto found = static_cast<AqlKind>(index);
    if (format.type != get(aql::type) || (found == AqlKind::extended_dispatch && !queue.on_gpu)) continue;
    if (!format.vendor_format || format.vendor_format == get(aql::vendor_format)) return found;
  }
  return AqlKind::unknown;
}

Pm4Packet AqlPacket::inner_pm4() const {
  return {.bytes = Bytes(bytes).subspan(aql::pm4_offset, aql::pm4_size), .place = place.plus(aql::pm4_offset)};
}

Result<AqlPacket> read_aql(Bytes data, ByteOffset at) {
  if (at.value > data.size() || data.size() - at.value < aql::packet_size) return fail(Cause::truncated_packet, at);
  AqlPacket packet{.place = {at}};
  for (std::size_t index = 0; index < aql::packet_size; ++index) packet.bytes[index] = data[at.value + index];
  return packet;
}

Result<> read_fields(const AqlPacket& packet, const AqlQueue& queue, FieldSink sink) {
  const AqlKind kind = packet.kind(queue);
  TRY(read_fields(aql::header_fields, packet.bytes, sink));
  TRY(read_fields(format_of(kind).fields, packet.bytes, sink));
  if (kind == AqlKind::pm4_indirect_buffer)
    TRY(read_fields(pm4::indirect_buffer_fields, packet.inner_pm4().bytes, sink));
  if (!format_of(kind).has_completion_signal) return {};
  return read_fields(std::array{aql::completion_signal}, packet.bytes, sink);
}

Result<> check_aql(const AqlPacket& packet, const AqlQueue& queue, FindingSink sink) {
  return AqlChecker(packet, queue, sink).check();
}

}  // namespace wavescan
