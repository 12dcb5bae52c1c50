#include "core/packet/dump.hpp"

#include "core/packet/aql_text.hpp"
#include "ffi/c/lib/batch.hpp"
#include "ffi/c/lib/settings.hpp"

using namespace wavescan;
using namespace wavescan::ffi;

namespace {

constexpr std::uint64_t dump_record_kinds =
    WAVESCAN_PACKETS | WAVESCAN_PACKET_FIELDS | WAVESCAN_REGISTER_WRITES | WAVESCAN_FINDINGS | WAVESCAN_THREAD_TRACES;

std::uint8_t notation_for_c(Notation notation) {
  if (notation == Notation::decimal) return WAVESCAN_NOTATION_DECIMAL;
  return notation == Notation::signed_decimal ? WAVESCAN_NOTATION_SIGNED : WAVESCAN_NOTATION_HEX;
}

/// Hands each record over on its own, which keeps the kinds in order and lets their texts share one buffer.
class DumpTranslator final : public DumpListener {
 public:
  DumpTranslator(Memory& memory, const Receiver& receiver, const DumpOptions& options, wavescan_dump_info& info)
      : receiver_(receiver), options_(options), info_(info), text_(memory) {}

 private:
  Result<> on_region(std::string_view name, Region /*region*/) override {
    region_ = name.data();
    return {};
  }

  Result<> on_aql(const AqlPacket& packet) override {
    wavescan_packet record = begin_packet(packet.place, packet.bytes.size());
    if (wants(WAVESCAN_PACKETS)) {
      TRY(write_aql_text(packet, text_));
      record.format = WAVESCAN_DUMP_AQL;
      record.kind = name(packet.kind(options_.queue)).data();
      record.text = TRY(end_text());
      TRY(deliver(WAVESCAN_PACKETS, record));
    }
    return read_fields(packet, options_.queue, [&](const PacketField& field) { return deliver_field(field); });
  }

  Result<> on_pm4(const Pm4Packet& packet, Pm4Context context) override {
    wavescan_packet record = begin_packet(packet.place, packet.bytes.size());
    if (wants(WAVESCAN_PACKETS)) {
      TRY(write_pm4_text(packet, options_.registers, text_));
      record.format = WAVESCAN_DUMP_PM4;
      record.kind = packet.name().data();
      record.text = TRY(end_text());
      record.region = region_;
      record.depth = context.depth;
      record.xcc_mask = context.xccs.value_or(0);
      record.has_xcc_mask = context.xccs.has_value();
      TRY(deliver(WAVESCAN_PACKETS, record));
    }
    TRY(read_fields(packet, options_.registers, [&](const PacketField& field) { return deliver_field(field); }));
    return read_register_writes(packet, [&](RegisterWrite write) { return deliver_write(write); });
  }

  Result<> on_finding(const Finding& finding) override {
    const Severity severity = finding.severity();
    if (severity == Severity::error) ++info_.errors;
    if (severity == Severity::warning) ++info_.warnings;
    if (severity == Severity::note) ++info_.notes;
    const std::uint64_t at = finding.place.offset.value;
    const bool in_latest = finding.place.source == latest_.source && at >= latest_.byte_offset &&
                           (at - latest_.byte_offset) / 4 < latest_.dwords;
    return deliver(WAVESCAN_FINDINGS,
                   wavescan_finding{.packet = in_latest ? latest_.index : WAVESCAN_NONE,
                                    .byte_offset = at,
                                    .problem = finding.name().data(),
                                    .message = finding.message().data(),
                                    .source = finding.place.source,
                                    .severity = static_cast<std::uint8_t>(std::to_underlying(severity) + 1U)});
  }

  Result<> on_trace(const ThreadTrace& trace) override {
    ++info_.thread_traces;
    const PacketPlace start = trace.start.value_or(PacketPlace{{WAVESCAN_NONE}});
    const PacketPlace stop = trace.stop.value_or(PacketPlace{{WAVESCAN_NONE}});
    return deliver(WAVESCAN_THREAD_TRACES,
                   wavescan_thread_trace{.start_offset = start.offset.value,
                                         .stop_offset = stop.offset.value,
                                         .status_address = trace.status_address.value_or(WAVESCAN_NONE),
                                         .counter_address = trace.counter_address.value_or(WAVESCAN_NONE),
                                         .write_pointer_address = trace.write_pointer_address.value_or(WAVESCAN_NONE),
                                         .start_source = start.source,
                                         .stop_source = stop.source,
                                         .xcc = trace.where.xcc,
                                         .shader_engine = trace.where.engine,
                                         .base = trace.base,
                                         .size = trace.size,
                                         .shader_array = trace.array,
                                         .cu = trace.unit,
                                         .simd_mask = trace.simd_mask,
                                         .token_mask = trace.token_mask,
                                         .register_classes = trace.register_classes,
                                         .instruction_tokens = trace.instruction_tokens,
                                         .compute_waves = trace.compute_waves});
  }

  [[nodiscard]] bool wants(std::uint64_t kind) const { return (receiver_.kinds & kind) != 0; }

  template <class Record>
    requires std::has_unique_object_representations_v<Record>
  Result<> deliver(wavescan_record_kind kind, const Record& record) const {
    const wavescan_records one{kind, &record, 1, sizeof record};
    return wants(kind) ? go_on_if_zero(receiver_.on_records(receiver_.context, &one)) : Result<>{};
  }

  wavescan_packet begin_packet(PacketPlace place, std::size_t size) {
    text_.clear();
    // Padding is one packet, however long the dump is.
    const auto dwords = static_cast<std::uint32_t>(std::min<std::size_t>(size / 4, UINT32_MAX));
    latest_ = {.index = info_.packets++, .byte_offset = place.offset.value, .source = place.source, .dwords = dwords};
    return latest_;
  }

  Result<const char*> end_text() {
    TRY(text_.push('\0'));
    return text_.span().data();
  }

  Result<> deliver_field(const PacketField& field, std::uint64_t write = WAVESCAN_NONE) const {
    return deliver(WAVESCAN_PACKET_FIELDS,
                   wavescan_packet_field{.packet = latest_.index,
                                         .write = write,
                                         .name = field.name.data(),
                                         .meaning = field.meaning.empty() ? nullptr : field.meaning.data(),
                                         .value = field.value,
                                         .notation = notation_for_c(field.notation)});
  }

  Result<> deliver_write(RegisterWrite write) {
    wavescan_register_write record{writes_++, latest_.index, nullptr, write.address, write.value};
    if (wants(WAVESCAN_REGISTER_WRITES) && options_.registers.knows(write.address)) {
      text_.clear();
      TextWriter text(text_);
      options_.registers.write_name(write.address, text);
      TRY(text.status());
      record.name = TRY(end_text());
    }
    TRY(deliver(WAVESCAN_REGISTER_WRITES, record));
    return options_.registers.read_fields(write.address, write.value,
                                          [&](const PacketField& field) { return deliver_field(field, record.index); });
  }

  Receiver receiver_;
  const DumpOptions& options_;
  wavescan_dump_info& info_;
  Buffer<char> text_;
  const char* region_ = nullptr;
  wavescan_packet latest_{};
  std::uint64_t writes_ = 0;
};

Result<Buffer<MappedMemory>> mapped_memory_of(const wavescan_dump_request& request, Memory& memory) {
  Buffer<MappedMemory> mapped(memory);
  if (request.mapped_count == 0) return mapped;
  TRY(require(request.mapped));
  TRY(mapped.reserve_more(request.mapped_count));
  // SAFETY: the C caller promises `mapped_count` elements at `mapped`.
  for (const wavescan_mapped_memory& range : gsl::span(request.mapped, request.mapped_count)) {
    const Bytes bytes = TRY(borrow(range.data, range.size));
    TRY(mapped.push({range.address, bytes}));
  }
  return mapped;
}

Result<> explain_for_c(const Settings& settings, const wavescan_dump_request& request, Bytes dump,
                       wavescan_dump_info& info) {
  const Receiver receiver{request.kinds, request.on_records, request.context};
  TRY(receiver.check(dump_record_kinds));
  if (request.format > WAVESCAN_DUMP_LOG) return fail(Cause::unknown_request);

  Memory memory(settings.allocator, settings.memory_budget);
  const Buffer<MappedMemory> mapped = TRY(mapped_memory_of(request, memory));
  DumpOptions options{.mapped = mapped.span(), .limits = settings.trace.limits};
  if (request.workgroup_limit != 0) options.queue.workgroup_limit = request.workgroup_limit;
  // Packets depend on no more of an agent than these two counts.
  if (request.xccs != 0 || request.shader_engines != 0)
    options.agent = TRY(Agent::create("GPU", {request.xccs, request.shader_engines, 1, 1}));

  const DumpKind kind = request.format != 0 ? static_cast<DumpKind>(request.format - 1) : TRY(detect_dump(dump));
  const std::optional<GpuTarget> target = settings.trace.target;
  const std::optional<Generation> generation =
      target ? std::optional(target->generation()) : infer_generation(dump, kind, options, memory);
  options.registers = {generation};
  info.format = std::to_underlying(kind) + 1U;
  info.generation = generation ? std::to_underlying(*generation) + 1U : 0;

  DumpTranslator translator(memory, receiver, options, info);
  return explain_dump(dump, kind, options, memory, translator);
}

}  // namespace

wavescan_status wavescan_explain_dump(const wavescan_options* options, const wavescan_dump_request* request,
                                      const void* data, size_t size, wavescan_dump_info* info, wavescan_error* error) {
  return report(error, [&]() -> Result<> {
    wavescan_dump_info seen{};
    if (info != nullptr) TRY(write_sized(seen, info));
    const Settings settings = TRY(read_settings(options));
    const wavescan_dump_request asked = TRY(read_sized(request));
    const Result<> outcome = explain_for_c(settings, asked, TRY(borrow(data, size)), seen);
    if (info != nullptr) TRY(write_sized(seen, info));
    return outcome;
  });
}
