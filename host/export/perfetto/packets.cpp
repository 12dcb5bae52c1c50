#include "host/export/perfetto/packets.hpp"

#include <protozero/pbf_writer.hpp>

namespace wavescan::host::perfetto {
namespace {

using protozero::pbf_writer;

constexpr unsigned trace_packet = 1;

namespace packet_field {
constexpr unsigned timestamp = 8, sequence = 10, event = 11, interned = 12, flags = 13, track = 60;
}
namespace track_field {
constexpr unsigned uuid = 1, name = 2, parent = 5, counter = 8, child_ordering = 11, rank = 12;
}
namespace event_field {
constexpr unsigned argument = 4, type = 9, name_id = 10, track = 11, counter_value = 30, flow = 47, ended_flow = 48;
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

void put_interned(pbf_writer& interned, unsigned field, std::uint64_t id, std::string_view value) {
  pbf_writer entry(interned, field);
  entry.add_uint64(interned_field::id, id);
  entry.add_string(interned_field::value, value.data(), value.size());
}

void put_argument(pbf_writer& event, const Argument& argument) {
  const auto* const text = std::get_if<Text>(&argument.value);
  if (text != nullptr && text->id == 0) return;
  pbf_writer entry(event, event_field::argument);
  entry.add_uint64(argument_field::key_id, argument.key.id);
  if (text != nullptr) {
    entry.add_uint64(argument_field::text_id, text->id);
  } else if (const auto* const pointer = std::get_if<Pointer>(&argument.value)) {
    entry.add_uint64(argument_field::pointer, pointer->value);
  } else {
    entry.add_uint64(argument_field::number, std::get<std::uint64_t>(argument.value));
  }
}

}  // namespace

void PacketWriter::send(unsigned field, unsigned flags, std::optional<Nanoseconds> time, const auto& fill) {
  packet_.clear();
  {  // A message gets its length when its writer goes.
    pbf_writer file(packet_);
    pbf_writer packet(file, trace_packet);
    if (time) packet.add_uint64(packet_field::timestamp, *time);
    packet.add_uint64(packet_field::sequence, 1);
    if (flags != no_flags) packet.add_uint64(packet_field::flags, flags);
    pbf_writer message(packet, field);
    fill(message);
  }
  output_.write(packet_);
}

PacketWriter::PacketWriter(Output& output) : output_(output) { forget_text(); }

TrackId PacketWriter::add_track(TrackId parent, std::string_view name, std::uint32_t rank, bool is_counter) {
  send(packet_field::track, no_flags, {}, [&](pbf_writer& track) {
    track.add_uint64(track_field::uuid, ++tracks_);
    track.add_string(track_field::name, name.data(), name.size());
    if (parent != 0) track.add_uint64(track_field::parent, parent);
    is_counter ? track.add_string(track_field::counter, "")
               : track.add_uint64(track_field::child_ordering, explicit_order);
    track.add_uint64(track_field::rank, rank);
  });
  return tracks_;
}

void PacketWriter::forget_text() {
  names_.clear();
  texts_.clear();
  send(packet_field::interned, state_cleared, {}, [](pbf_writer& interned) {
    for (std::size_t index = 0; index < key_names.size(); ++index) {
      put_interned(interned, interned_field::keys, index + 1, key_names[index]);
    }
  });
}

std::uint64_t PacketWriter::intern(Table& table, unsigned field, std::string_view value) {
  if (const auto known = table.find(value); known != table.end()) return known->second;
  const std::uint64_t id = table.size() + 1;
  table.emplace(value, id);
  send(packet_field::interned, needs_state, {}, [&](pbf_writer& out) { put_interned(out, field, id, value); });
  return id;
}

Name PacketWriter::name(std::string_view value) { return {intern(names_, interned_field::names, value)}; }

Text PacketWriter::text(std::string_view value) {
  return {value.empty() ? 0 : intern(texts_, interned_field::texts, value)};
}

void PacketWriter::send_event(unsigned type, TrackId track, Nanoseconds time, Arguments arguments, unsigned field,
                              std::uint64_t value, const Flows* flows) {
  send(packet_field::event, needs_state, time, [&](pbf_writer& event) {
    event.add_uint64(event_field::type, type);
    event.add_uint64(event_field::track, track);
    for (const Argument& argument : arguments) put_argument(event, argument);
    if (flows != nullptr) {
      for (const std::uint64_t flow : flows->begun) event.add_fixed64(event_field::flow, flow);
      for (const std::uint64_t flow : flows->ended) event.add_fixed64(event_field::ended_flow, flow);
    }
    if (field != 0) event.add_uint64(field, value);
  });
}

void PacketWriter::begin(TrackId track, Nanoseconds time, Name label, Arguments arguments, const Flows* flows) {
  send_event(slice_begin, track, time, arguments, event_field::name_id, label.id, flows);
}

void PacketWriter::end(TrackId track, Nanoseconds time, Arguments arguments) {
  send_event(slice_end, track, time, arguments);
}

void PacketWriter::instant(TrackId track, Nanoseconds time, Name label, Arguments arguments) {
  send_event(instant_event, track, time, arguments, event_field::name_id, label.id);
}

void PacketWriter::count(TrackId track, Nanoseconds time, std::uint64_t value) {
  send_event(counter_event, track, time, {}, event_field::counter_value, value);
}

}  // namespace wavescan::host::perfetto
