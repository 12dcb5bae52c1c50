#include "host/export/perfetto/packets.hpp"

#include <array>
#include <utility>

#include "host/export/varint.hpp"

namespace wavescan::host::perfetto {
namespace {

constexpr unsigned trace_packet = 1;

namespace packet_field {
constexpr unsigned timestamp = 8, sequence = 10, event = 11, interned = 12, flags = 13, track = 60;
}
namespace track_field {
constexpr unsigned uuid = 1, name = 2, parent = 5, counter = 8, child_ordering = 11, rank = 12;
}
namespace event_field {
constexpr unsigned argument = 4, type = 9, name_id = 10, track = 11, counter_value = 30;
}
namespace argument_field {
constexpr unsigned key_id = 1, number = 3, pointer = 7, text_id = 17;
}
namespace interned_field {
constexpr unsigned names = 2, keys = 3, texts = 29, id = 1, value = 2;
}

constexpr unsigned slice_begin = 1, slice_end = 2, instant_event = 3, counter_event = 4;
constexpr unsigned no_flags = 0, state_cleared = 1, needs_state = 2;
constexpr unsigned explicit_order = 3;

constexpr std::array<std::string_view, std::to_underlying(Key::findings) + 1> key_names{
    "dispatch",  "kernel",         "cycle",   "cycles",   "waves", "unfinished", "workgroup", "vgprs", "sgprs",
    "lds_bytes", "code_object_id", "address", "category", "stall", "source",     "file",      "clock", "findings"};

void put_number(std::string& out, unsigned field, std::uint64_t value) {
  append_varint(out, std::uint64_t{field} * 8);
  append_varint(out, value);
}

/// A string, or a message.
void put_bytes(std::string& out, unsigned field, std::string_view bytes) {
  append_varint(out, std::uint64_t{field} * 8 + 2);
  append_varint(out, bytes.size());
  out.append(bytes);
}

void put_interned(std::string& out, unsigned field, std::uint64_t id, std::string_view value) {
  std::string entry;
  put_number(entry, interned_field::id, id);
  put_bytes(entry, interned_field::value, value);
  put_bytes(out, field, entry);
}

}  // namespace

PacketWriter::PacketWriter(Output& output) : output_(output) { forget_text(); }

/// Adds `body_` to `packet_` as that field, and writes the packet out.
void PacketWriter::send(unsigned field, unsigned flags) {
  put_number(packet_, packet_field::sequence, 1);
  if (flags != no_flags) put_number(packet_, packet_field::flags, flags);
  put_bytes(packet_, field, body_);
  body_.clear();
  put_bytes(body_, trace_packet, packet_);
  output_.write(body_);
  packet_.clear();
  body_.clear();
}

TrackId PacketWriter::add_track(TrackId parent, std::string_view name, std::uint32_t rank, bool is_counter) {
  put_number(body_, track_field::uuid, ++tracks_);
  put_bytes(body_, track_field::name, name);
  if (parent != 0) put_number(body_, track_field::parent, parent);
  is_counter ? put_bytes(body_, track_field::counter, "")
             : put_number(body_, track_field::child_ordering, explicit_order);
  put_number(body_, track_field::rank, rank);
  send(packet_field::track, no_flags);
  return tracks_;
}

void PacketWriter::forget_text() {
  names_.clear();
  texts_.clear();
  for (std::size_t index = 0; index < key_names.size(); ++index) {
    put_interned(body_, interned_field::keys, index + 1, key_names[index]);
  }
  send(packet_field::interned, state_cleared);
}

std::uint64_t PacketWriter::intern(Table& table, unsigned field, std::string_view value) {
  if (const auto known = table.find(value); known != table.end()) return known->second;
  const std::uint64_t id = table.size() + 1;
  table.emplace(value, id);
  put_interned(body_, field, id, value);
  send(packet_field::interned, needs_state);
  return id;
}

Name PacketWriter::name(std::string_view value) { return {intern(names_, interned_field::names, value)}; }

Text PacketWriter::text(std::string_view value) {
  return {value.empty() ? 0 : intern(texts_, interned_field::texts, value)};
}

void PacketWriter::start_event(unsigned type, TrackId track, Arguments arguments) {
  put_number(body_, event_field::type, type);
  put_number(body_, event_field::track, track);
  for (const Argument& argument : arguments) {
    part_.clear();
    put_number(part_, argument_field::key_id, std::to_underlying(argument.key) + 1U);
    if (const auto* const number = std::get_if<std::uint64_t>(&argument.value)) {
      put_number(part_, argument_field::number, *number);
    } else if (const auto* const pointer = std::get_if<Pointer>(&argument.value)) {
      put_number(part_, argument_field::pointer, pointer->value);
    } else if (const std::uint64_t id = std::get<Text>(argument.value).id; id != 0) {
      put_number(part_, argument_field::text_id, id);
    } else {
      continue;
    }
    put_bytes(body_, event_field::argument, part_);
  }
}

void PacketWriter::send_event(Nanoseconds time) {
  put_number(packet_, packet_field::timestamp, time);
  send(packet_field::event, needs_state);
}

void PacketWriter::begin(TrackId track, Nanoseconds time, Name label, Arguments arguments) {
  start_event(slice_begin, track, arguments);
  put_number(body_, event_field::name_id, label.id);
  send_event(time);
}

void PacketWriter::end(TrackId track, Nanoseconds time, Arguments arguments) {
  start_event(slice_end, track, arguments);
  send_event(time);
}

void PacketWriter::instant(TrackId track, Nanoseconds time, Name label, Arguments arguments) {
  start_event(instant_event, track, arguments);
  put_number(body_, event_field::name_id, label.id);
  send_event(time);
}

void PacketWriter::count(TrackId track, Nanoseconds time, std::uint64_t value) {
  start_event(counter_event, track, {});
  put_number(body_, event_field::counter_value, value);
  send_event(time);
}

}  // namespace wavescan::host::perfetto
