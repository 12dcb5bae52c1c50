// What must hold of any dump, whatever it is taken for.
#pragma once

#include "core/packet/aql_text.hpp"
#include "core/packet/dump.hpp"
#include "fuzz/support/input.hpp"

namespace wavescan::support {

/// Shows every packet, and makes sure that all places lie in the input, which is also the one mapped range.
class DumpChecker final : public DumpListener {
 public:
  DumpChecker(Bytes input, DumpKind kind) : input_(input), mapped_{MappedMemory{0, input}} {
    options_.limits = {.indirect_dwords = 4096, .explained_traces = 1024};
    if (random_.one_in(2)) options_.mapped = mapped_;
    if (random_.one_in(4)) options_.agent = must(Agent::create("gfx942", {8, 32, 304, 1}));
    options_.queue.on_gpu = !random_.one_in(8);
    options_.registers = {infer_generation(input, kind, options_, memory_)};
    if (!options_.registers.generation && !random_.one_in(4)) options_.registers = {random_.pick(all_generations)};
    static_cast<void>(detect_dump(input));
    result = explain_dump(input, kind, options_, memory_, *this);
    ensure(result || !result.error().message().empty());
    ensure(result || result.error().kind() == ErrorKind::limit_exceeded ||
           result.error() == read_info_block(input).error());
  }

  Result<> on_aql(const AqlPacket& packet) override {
    ++aql_packets;
    text_.clear();
    TRY(write_aql_text(packet, text_));
    if (find_aql_text(as_text(text_))) {
      Buffer<char> again(memory_);
      TRY(write_aql_text(must(parse_aql_text(as_text(text_))), again));
      ensure(as_text(again) == as_text(text_));
    }
    return write_aql_fields(packet, options_.queue, text_);
  }

  Result<> on_pm4(const Pm4Packet& packet, Pm4Context context) override {
    ensure(packet.dwords() > 0 && packet.bytes.data() == input_.subspan(packet.place.offset.value).data());
    ensure((context.depth == 0) == (packet.place.source == 0));
    if (context.depth == 0) pm4_bytes += packet.bytes.size();
    text_.clear();
    return write_pm4_text(packet, options_.registers, text_);
  }

  Result<> on_finding(const Finding& finding) override {
    ensure(finding.place.offset.value <= input_.size() && finding.name() != "unknown");
    const bool ends_stream =
        finding.problem == Problem::truncated_packet || finding.problem == Problem::reserved_pm4_type;
    if (ends_stream && finding.place.source == 0) broke_at = finding.place.offset.value;
    return {};
  }

  Result<> on_trace(const ThreadTrace& trace) override {
    ensure((trace.start || trace.stop) && trace.base % 4096 == 0);
    ensure(!options_.agent || trace.where.engine < options_.agent->engines_per_xcc());
    return {};
  }

  Result<> result;
  std::size_t aql_packets = 0;
  std::size_t pm4_bytes = 0;
  std::optional<std::uint64_t> broke_at;

 private:
  Bytes input_;
  std::array<MappedMemory, 1> mapped_;
  DumpOptions options_;
  Random random_ = choices_for(input_);
  TestMemory memory_{budget_for(random_, 60'000)};
  Buffer<char> text_{memory_};
};

}  // namespace wavescan::support
