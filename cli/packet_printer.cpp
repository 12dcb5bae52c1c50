#include "cli/packet_printer.hpp"

#include "cli/messages.hpp"
#include "core/packet/aql_text.hpp"
#include "host/text/text.hpp"

namespace wavescan::cli {
namespace {

using host::Cell;

constexpr std::size_t most_messages = 20;

/// The object of the fields that `read(sink)` hands over.
template <class Read>
std::string fields_as_json(const Read& read, bool all_numbers = false) {
  host::JsonWriter json;
  json.open('{');
  const auto add = [&](const PacketField& field) {
    json.key(field.name);
    if (field.notation == Notation::signed_decimal) {
      json.number(static_cast<std::int64_t>(field.value));
    } else if (field.notation == Notation::decimal || all_numbers) {
      json.number(field.value);
    } else {
      json.text(host::hexadecimal(field.value));
    }
  };
  host::ExceptionBridge bridge;
  bridge.check(read([&](const PacketField& field) { return bridge.guard([&] { add(field); }); }), "");
  return json.close('}').take();
}

std::vector<host::Column> packet_columns(bool json) {
  if (!json) return {{"", "BYTE"}, {"", "KIND"}, {"", "DETAILS"}};
  return {{"file"},   {"byte_offset"}, {"format"},   {"kind"},   {"text"},   {"region"},
          {"dwords"}, {"depth"},       {"xcc_mask"}, {"fields"}, {"writes"}, {"findings"}};
}

}  // namespace

PacketPrinter::PacketPrinter(host::Output& output, Style style, std::vector<std::string> files,
                             const DumpOptions& options, Memory& memory)
    : output_(output),
      style_(style),
      files_(std::move(files)),
      options_(options),
      text_(memory),
      rows_(output, style.json, packet_columns(style.json)),
      // The other two columns take up to 34.
      details_width_(screen_width() == 0 ? 1000 : std::max<std::size_t>(screen_width(), 64) - 34) {}

bool PacketPrinter::print(Bytes dump, DumpKind kind) {
  const Result<> result = explain_dump(dump, kind, options_, text_.memory(), *this);
  print_pending();
  rows_.flush();
  if (prints_table() || style_.traces_only) print_traces();
  for (const Finding& finding : messages_) {
    const std::string text = std::string(name(finding.severity())).append(": ").append(finding.message());
    say(host::located(files_[finding.place.source], finding.place.offset, text));
  }
  if (message_count_ > messages_.size()) say("and " + host::counted(message_count_ - messages_.size(), "more finding"));
  bridge_.check(result, files_[result || result.error().cause == Cause::bad_info_block ? 0 : shown_source_]);
  if (style_.traces_only && traces_.empty())
    throw host::Failure(host::Failure::Kind::no_match, files_[0] + ": no thread trace is seen to start or stop");
  return !has_error_;
}

std::string PacketPrinter::take_text(Result<> written) {
  host::check(written, files_[0]);
  std::string text(as_text(text_));
  text_.clear();
  return text;
}

void PacketPrinter::print_line(PacketPlace place, std::string_view kind, std::string_view details) {
  if (std::exchange(shown_source_, place.source) != place.source)
    rows_.add({host::Absent{}, std::string_view("(in file)"), files_[place.source]});
  Cell offset = place.offset.value;
  do {
    std::size_t length = details.size();
    if (length > details_width_)
      length = std::min(details.rfind(' ', details_width_), details.find(' ', details_width_));
    rows_.add({std::exchange(offset, host::Absent{}), std::exchange(kind, ""), first_of(details, length)});
    details = trimmed(after(details, length));
  } while (!details.empty());
}

void PacketPrinter::hold(PendingPacket packet) {
  print_pending();
  pending_ = std::move(packet);
  findings_.open('[');
}

void PacketPrinter::print_pending() {
  const std::optional<PendingPacket> packet = std::exchange(pending_, std::nullopt);
  if (!packet) return;
  const Pm4Context context = packet->pm4.value_or(Pm4Context{});
  const auto of_pm4 = [&](const Cell& cell) { return packet->pm4 ? cell : host::Absent{}; };
  rows_.add({files_[packet->place.source], packet->place.offset.value, std::string_view(packet->pm4 ? "pm4" : "aql"),
             packet->kind, packet->text, of_pm4(region_.empty() ? Cell(nullptr) : region_), of_pm4(packet->size / 4),
             of_pm4(host::number(context.depth)), of_pm4(context.xccs ? Cell(host::Address{*context.xccs}) : nullptr),
             host::RawJson{packet->fields}, of_pm4(host::RawJson{packet->writes}),
             host::RawJson{findings_.close(']').take()}});
}

Result<> PacketPrinter::on_layout(const CommandLayout& layout) {
  return bridge_.guard([&] {
    if (!prints_table()) return;
    TextWriter text(text_);
    text.put("prefix_size=").decimal(layout.prefix_size).put(" read_size=").decimal(layout.read_size);
    text.put(" read2_size=").decimal(layout.read2_size).put(" read2_fetched=").decimal(layout.read2_fetched);
    text.put(" start_size=").decimal(layout.start_size).put(" stop_size=").decimal(layout.stop_size);
    print_line({}, "(info block)", take_text(text.status()));
  });
}

Result<> PacketPrinter::on_region(std::string_view name, Region region) {
  return bridge_.guard([&] {
    print_pending();
    region_ = name;
    if (prints_table())
      print_line({{region.offset}}, "(" + std::string(name) + " stream)", host::counted(region.size, "byte"));
  });
}

Result<> PacketPrinter::on_aql(const AqlPacket& packet) {
  return bridge_.guard([&] {
    const std::string_view kind = name(packet.kind(options_.queue));
    if (prints_table())
      return print_line(packet.place, kind, take_text(write_aql_fields(packet, options_.queue, text_)));
    if (style_.traces_only) return;
    std::string text = take_text(write_aql_text(packet, text_));
    if (style_.one_line) return output_.write(text + "\n");
    const auto read = [&](FieldSink sink) { return read_fields(packet, options_.queue, sink); };
    hold({packet.place, packet.bytes.size(), kind, {}, std::move(text), fields_as_json(read)});
  });
}

std::string PacketPrinter::writes_as_json(const Pm4Packet& packet) {
  host::JsonWriter json;
  json.open('[');
  const auto add = [&](RegisterWrite write) {
    json.open('{').key("address").text(host::hexadecimal(write.address)).key("name");
    if (options_.registers.knows(write.address)) {
      TextWriter name(text_);
      options_.registers.write_name(write.address, name);
      json.text(take_text(name.status()));
    } else {
      json.null();
    }
    const auto read = [&](FieldSink sink) { return options_.registers.read_fields(write.address, write.value, sink); };
    json.key("value").text(host::hexadecimal(write.value)).key("fields").raw(fields_as_json(read, true)).close('}');
  };
  bridge_.check(read_register_writes(packet, [&](RegisterWrite write) { return bridge_.guard([&] { add(write); }); }),
                "");
  return json.close(']').take();
}

Result<> PacketPrinter::on_pm4(const Pm4Packet& packet, Pm4Context context) {
  return bridge_.guard([&] {
    if (!prints_table()) shown_source_ = packet.place.source;
    if (style_.traces_only || style_.one_line) return;
    std::string text = take_text(write_pm4_text(packet, options_.registers, text_));
    if (prints_table()) {
      if (context.xccs) text.insert(0, "[xccs " + host::hexadecimal(*context.xccs) + "] ");
      return print_line(packet.place, packet.name(), text);
    }
    const auto read = [&](FieldSink sink) { return read_fields(packet, options_.registers, sink); };
    hold({packet.place, packet.bytes.size(), packet.name(), context, std::move(text), fields_as_json(read),
          writes_as_json(packet)});
  });
}

Result<> PacketPrinter::on_finding(const Finding& finding) {
  return bridge_.guard([&] {
    const std::uint64_t at = finding.place.offset.value;
    const std::string severity(name(finding.severity()));
    const bool in_pending = pending_ && pending_->place.source == finding.place.source &&
                            at >= pending_->place.offset.value && at - pending_->place.offset.value < pending_->size;
    if (in_pending) {
      findings_.open('{').key("byte_offset").number(at).key("severity").text(severity);
      findings_.key("problem").text(finding.name()).key("message").text(finding.message()).close('}');
    }
    if (prints_table()) print_line(finding.place, "(" + severity + ")", finding.message());
    const bool is_error = finding.severity() == Severity::error;
    has_error_ = has_error_ || is_error;
    if ((is_error || (!in_pending && !prints_table())) && message_count_++ < most_messages)
      messages_.push_back(finding);
  });
}

Result<> PacketPrinter::on_trace(const ThreadTrace& trace) {
  return bridge_.guard([&] { traces_.push_back(trace); });
}

void PacketPrinter::print_traces() {
  if (traces_.empty()) return;
  if (prints_table()) output_.write("\nThread traces:\n");
  constexpr auto drop = host::Column::Fit::drop;
  const bool is_gfx9 = options_.registers.generation == Generation::gfx9;
  RowWriter rows(output_, style_.json,
                 {{"xcc", "XCC"},
                  {"shader_engine", "SE"},
                  {"base", "BUFFER"},
                  {"size", "BYTES"},
                  {"shader_array"},
                  {"cu", is_gfx9 ? "CU" : "WGP"},
                  {"simd_mask", "SIMDS"},
                  {"token_mask", is_gfx9 ? "INCLUDES" : "EXCLUDES"},
                  {"register_classes"},
                  {"instruction_tokens", "INSTRUCTIONS"},
                  {"compute_waves"},
                  {"start_offset", "START", drop},
                  {"stop_offset", "STOP", drop},
                  {"status_address"},
                  {"counter_address"},
                  {"write_pointer_address", "WPTR TO", drop}});
  const auto offset = [](std::optional<PacketPlace> place) { return place ? Cell(place->offset.value) : nullptr; };
  const auto address = [](std::optional<std::uint64_t> value) { return value ? Cell(host::Address{*value}) : nullptr; };
  for (const ThreadTrace& trace : traces_) {
    const auto setting = [&](const Cell& cell) { return trace.start ? cell : nullptr; };
    rows.add({host::number(trace.where.xcc), host::number(trace.where.engine), setting(address(trace.base)),
              setting(trace.size), setting(host::number(trace.array)), setting(host::number(trace.unit)),
              setting(address(trace.simd_mask)), setting(address(trace.token_mask)),
              setting(address(trace.register_classes)), setting(trace.instruction_tokens), setting(trace.compute_waves),
              offset(trace.start), offset(trace.stop), address(trace.status_address), address(trace.counter_address),
              address(trace.write_pointer_address)});
  }
  rows.flush();
  if (!options_.agent) say("a broadcast may reach more XCCs and shader engines than these; --agents shows them all");
}

}  // namespace wavescan::cli
