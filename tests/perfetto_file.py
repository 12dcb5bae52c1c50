"""Reads a Perfetto file with Perfetto's own protobuf classes, and checks what its importer relies on."""

from collections import defaultdict
from dataclasses import dataclass, field

from perfetto.protos.perfetto.trace.perfetto_trace_pb2 import Trace, TracePacket, TrackEvent


@dataclass
class Slice:
    track: tuple
    name: str
    begin: int
    end: int
    args: dict
    children: list = field(default_factory=list)
    waits_for: list = field(default_factory=list)  # The slices from which an arrow leads here.


class PerfettoFile:
    """`slices` are the outermost ones. A track is the names on the way to it, such as (GPU, SE, CU, SIMD, slot)."""

    def __init__(self, data):
        trace = Trace.FromString(data)
        trace.DiscardUnknownFields()
        assert trace.ByteSize() == len(data)
        self.slices, self.counters, self._flows = [], defaultdict(list), set()
        tracks, events = {0: ()}, defaultdict(list)
        for packet in trace.packet:
            assert packet.trusted_packet_sequence_id == 1
            if packet.sequence_flags & TracePacket.SEQ_INCREMENTAL_STATE_CLEARED:
                interned = defaultdict(dict)
            for table, entries in packet.interned_data.ListFields():
                for entry in entries:
                    assert entry.iid not in (0, *interned[table.name])
                    interned[table.name][entry.iid] = entry.str.decode() if hasattr(entry, "str") else entry.name
            if packet.HasField("track_descriptor"):
                track = packet.track_descriptor
                assert track.uuid not in tracks
                tracks[track.uuid] = (*tracks[track.parent_uuid], track.name)
                if track.HasField("counter"):
                    self.counters[tracks[track.uuid]] = []
            elif packet.HasField("track_event"):
                event = packet.track_event
                assert event.track_uuid in tracks
                assert (event.type == TrackEvent.TYPE_COUNTER) == (tracks[event.track_uuid] in self.counters)
                name = interned["event_names"][event.name_iid] if event.name_iid else None
                arguments = dict(argument(each, interned) for each in event.debug_annotations)
                events[event.track_uuid].append((packet.timestamp, event, name, arguments))
        for uuid, listed in events.items():
            self._nest(tracks[uuid], listed)

    def _nest(self, track, events):
        # Perfetto sorts by time, and an end closes the latest begin. Slices nest if that changes nothing.
        times = [time for time, *_ in events]
        spans = [time for time, event, *_ in events if event.type != TrackEvent.TYPE_INSTANT]
        assert spans == sorted(spans), track
        assert max(times) < 2**63
        stack, flows = [], {}
        for time, event, name, arguments in events:
            if event.type == TrackEvent.TYPE_COUNTER:
                self.counters[track].append((time, event.counter_value))
            elif event.type == TrackEvent.TYPE_SLICE_END:
                stack[-1].end = time
                stack.pop().args.update(arguments)
            else:
                assert name
                made = Slice(track, name, time, time, arguments)
                made.waits_for = [flows.pop(flow) for flow in event.terminating_flow_ids]
                assert self._flows.isdisjoint(event.flow_ids)
                self._flows.update(event.flow_ids)
                flows |= dict.fromkeys(event.flow_ids, made)
                (stack[-1].children if stack else self.slices).append(made)
                if event.type == TrackEvent.TYPE_SLICE_BEGIN:
                    stack.append(made)
        assert stack == []

    def on(self, start):
        """The slices below a track whose name starts so."""
        return [each for each in self.slices if any(name.startswith(start) for name in each.track)]

    def waves(self):
        """As (engine, cu, simd, slot, first cycle, last cycle)."""
        found = []
        for wave in self.on("Slot"):
            *_, engine, cu, simd, slot = ([int(w) for w in name.split() if w.isdigit()] for name in wave.track)
            cu = cu[0] if len(cu) == 1 else 128 * cu[0] + cu[1]
            found.append(
                (*(engine or [0]), cu, *simd, *slot, wave.args["cycle"], wave.args["cycle"] + wave.args["cycles"])
            )
        return sorted(found)


def argument(annotation, interned):
    kind = annotation.WhichOneof("value")
    value = getattr(annotation, kind)
    if kind == "string_value_iid":
        value = interned["debug_annotation_string_values"][value]
    return interned["debug_annotation_names"][annotation.name_iid], value


def pair_up(records, engine=0):
    """Occupancy records, as (time, cu, simd, slot, start), in the form of `PerfettoFile.waves`."""
    running, waves = {}, []
    for time, cu, simd, slot, start in records:
        if start:
            running[cu, simd, slot] = time
        else:
            waves.append((engine, cu, simd, slot, running.pop((cu, simd, slot)), time))
    assert running == {}
    return sorted(waves)
