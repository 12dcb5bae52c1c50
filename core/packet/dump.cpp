#include "core/packet/dump.hpp"

#include "core/packet/aql_text.hpp"
#include "core/packet/pm4_format.hpp"

namespace wavescan {
namespace {

/// The PRED_EXEC in force in one stream.
struct Predicate {
  PacketPlace place;
  std::uint64_t end = 0;  ///< The offset at which it no longer is.
  std::uint8_t xccs = 0;

  [[nodiscard]] bool in_force() const { return end != 0; }
};

class DumpWalker {
 public:
  DumpWalker(const DumpOptions& options, Memory& memory, DumpListener& listener)
      : options_(options),
        listener_(listener),
        tracker_(memory, options.registers, options.agent, options.limits),
        dwords_left_(options.limits.indirect_dwords) {}

  Result<> walk(Bytes dump, DumpKind kind) {
    switch (kind) {
      case DumpKind::aql: TRY(walk_queue(dump)); break;
      case DumpKind::pm4: TRY(run_stream(dump, {})); break;
      case DumpKind::command_buffer: TRY(walk_command_buffer(dump)); break;
      case DumpKind::aql_log: TRY(walk_log(as_text(dump))); break;
    }
    for (const ThreadTrace& trace : tracker_.traces()) TRY(listener_.on_trace(trace));
    return tracker_.finish(report_);
  }

 private:
  Result<> walk_queue(Bytes dump) {
    for (ByteOffset at; at.value < dump.size(); at.value += aql::packet_size) {
      const Result<AqlPacket> packet = read_aql(dump, at);
      TRY(packet ? take_aql(*packet) : report_({Problem::truncated_packet, {at}}));
    }
    return {};
  }

  Result<> walk_log(std::string_view log) {
    for (std::optional at = find_aql_text(log); at; at = find_aql_text(log, *at + 1)) {
      const PacketPlace place{{*at}};
      Result<AqlPacket> packet = parse_aql_text(after(log, *at));
      if (!packet) {
        TRY(report_({Problem::malformed_text, place.plus(packet.error().offset.value)}));
        continue;
      }
      packet->place = place;
      // A field has no offset of its own in the text.
      TRY(take_aql(*packet, packet->place));
    }
    return {};
  }

  Result<> take_aql(const AqlPacket& packet, std::optional<PacketPlace> findings_at = {}) {
    TRY(listener_.on_aql(packet));
    const auto report = [&](const Finding& finding) {
      return report_({finding.problem, findings_at.value_or(finding.place)});
    };
    TRY(check_aql(packet, options_.queue, report));
    Pm4Packet inner = packet.inner_pm4();
    if (packet.kind(options_.queue) != AqlKind::pm4_indirect_buffer || !inner.is(Opcode::indirect_buffer)) return {};
    inner.place = findings_at.value_or(inner.place);
    TRY(follow(inner, {}));
    return tracker_.end_stream(report_);
  }

  Result<> walk_command_buffer(Bytes dump) {
    const CommandLayout layout = TRY(read_info_block(dump));
    TRY(listener_.on_layout(layout));
    const auto walk_region = [&](std::string_view name, Region region) -> Result<> {
      if (region.size == 0 || region.offset >= dump.size()) return {};
      TRY(listener_.on_region(name, region));
      return run_stream(dump.subspan(region.offset, std::min(region.size, dump.size() - region.offset)),
                        {{region.offset}});
    };
    TRY(walk_region("read", layout.read()));
    TRY(walk_region("second_read", layout.second_read()));
    TRY(walk_region("start", layout.start()));
    TRY(walk_region("stop", layout.stop()));
    if (dump.size() < layout.total()) return report_({Problem::truncated_command_buffer, {{dump.size()}}});
    return {};
  }

  Result<> run_stream(Bytes stream, PacketPlace origin) {
    TRY(walk_stream(stream, origin, {}));
    return tracker_.end_stream(report_);
  }

  /// Recurses through follow(), to the limit on depth.
  Result<> walk_stream(Bytes stream, PacketPlace origin, Pm4Context outer) {
    Predicate predicate;
    for (Pm4Reader reader(stream, origin); !reader.done();) {
      const Result<Pm4Packet> packet = reader.next();
      if (!packet) {
        const bool truncated = packet.error().cause == Cause::truncated_packet;
        return report_({truncated ? Problem::truncated_packet : Problem::reserved_pm4_type,
                        {packet.error().offset, origin.source}});
      }
      Pm4Context context = outer;
      if (predicate.in_force()) context.xccs = static_cast<std::uint8_t>(predicate.xccs & outer.xccs.value_or(0xFF));
      TRY(listener_.on_pm4(*packet, context));
      TRY(check_pm4(*packet, options_.registers, report_));
      TRY(tracker_.apply(*packet, context.xccs, report_));
      if (packet->is(Opcode::indirect_buffer)) {
        const bool followed = TRY(follow(*packet, context));
        // A chain does not come back: the XCCs that took it run nothing more of this stream.
        if (followed && packet->get(pm4::indirect_chain) != 0)
          outer.xccs = static_cast<std::uint8_t>(outer.xccs.value_or(0xFF) & (context.xccs.value_or(0xFF) ^ 0xFFU));
      }

      const std::uint64_t end = packet->place.offset.value + packet->bytes.size();
      if (predicate.in_force() && end >= predicate.end) {
        if (end > predicate.end && !packet->is_padding)
          TRY(report_({Problem::predicate_splits_packet, predicate.place}));
        predicate = {};
      }
      if (packet->is(Opcode::pred_exec) && packet->get(pm4::predicated_dwords) != 0) {
        predicate = {packet->place, end + 4 * packet->get(pm4::predicated_dwords),
                     static_cast<std::uint8_t>(packet->get(pm4::predicated_xccs))};
      }
    }
    return predicate.in_force() ? report_({Problem::predicate_past_end, predicate.place}) : Result<>{};
  }

  /// Returns whether the buffer was there to be followed.
  Result<bool> follow(const Pm4Packet& packet, Pm4Context context) {
    const std::uint64_t address = packet.get(pm4::indirect_address);
    const std::uint64_t dwords = packet.get(pm4::indirect_dwords);
    if (options_.mapped.empty() || packet.get(pm4::indirect_valid) == 0 || address % 4 != 0) return false;
    std::uint32_t source = 0;
    for (const auto& [first, bytes] : options_.mapped) {
      ++source;
      if (address < first || address - first > bytes.size() || 4 * dwords > bytes.size() - (address - first)) continue;
      if (context.depth >= std::min(options_.limits.indirect_depth, deepest_recursion) || dwords > dwords_left_)
        return fail(Cause::indirect_limit_reached, packet.place.offset);
      dwords_left_ -= dwords;
      TRY(walk_stream(bytes.subspan(address - first, 4 * dwords), {{address - first}, source},
                      {context.xccs, context.depth + 1}));
      return true;
    }
    TRY(report_({Problem::indirect_buffer_not_mapped, packet.place}));
    return false;
  }

  /// Whatever the caller's limit is, so that the stack is safe.
  static constexpr std::size_t deepest_recursion = 64;

  struct Reporter {
    DumpListener& listener;
    Result<> operator()(const Finding& finding) const { return listener.on_finding(finding); }
  };

  const DumpOptions& options_;
  DumpListener& listener_;
  Reporter report_{listener_};
  TraceTracker tracker_;
  std::size_t dwords_left_;
};

}  // namespace

Result<> explain_dump(Bytes dump, DumpKind kind, const DumpOptions& options, Memory& memory, DumpListener& listener) {
  return DumpWalker(options, memory, listener).walk(dump, kind);
}

}  // namespace wavescan
