"""What a dump of AQL packets, a PM4 stream or a command buffer does."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, Literal

from ._calls import as_bytes, call, records_in, sized, text, unsigned
from ._errors import Error, InvalidArgumentError
from ._native import ffi, lib
from ._options import NativeOptions, Options
from ._records import keep_records
from ._rows import plain, row_of

if TYPE_CHECKING:
    from typing_extensions import Buffer, Unpack


@dataclass(frozen=True)
class Finding:
    """Something that is wrong. `severity` is "note", "warning" or "error"."""

    source: int
    byte_offset: int
    severity: str
    problem: str
    message: str


@dataclass(frozen=True)
class RegisterWrite:
    """`address` counts dwords, and `name` is None for a register that is not known."""

    address: int
    name: str | None
    value: int
    fields: dict[str, int]


@dataclass(frozen=True)
class Packet:
    """A row of `wavescan packets --json`. `meanings` has the name of each field's value that has one."""

    source: int
    byte_offset: int
    format: str
    kind: str
    text: str
    region: str | None
    dwords: int
    depth: int
    xcc_mask: int | None
    fields: dict[str, int]
    meanings: dict[str, str]
    writes: list[RegisterWrite]
    findings: list[Finding]


@dataclass(frozen=True)
class ThreadTrace:
    """A row of `wavescan packets --traces --json`. What the dump does not tell is None."""

    xcc: int
    shader_engine: int
    base: int | None
    size: int | None
    shader_array: int | None
    cu: int | None
    simd_mask: int | None
    token_mask: int | None
    register_classes: int | None
    instruction_tokens: bool | None
    compute_waves: bool | None
    start_source: int | None
    start_offset: int | None
    stop_source: int | None
    stop_offset: int | None
    status_address: int | None
    counter_address: int | None
    write_pointer_address: int | None


@dataclass(frozen=True)
class Dump:
    """A dump's format, and what the dump does. `findings` includes those that belong to no packet."""

    format: str
    generation: str | None
    packets: list[Packet]
    findings: list[Finding]
    thread_traces: list[ThreadTrace]

    def __repr__(self) -> str:
        counts = f"{len(self.packets)} packets, {len(self.findings)} findings, {len(self.thread_traces)} thread traces"
        return f"<wavescan.Dump: {self.format}, {counts}>"


_FORMATS = {
    "aql": lib.WAVESCAN_DUMP_AQL,
    "pm4": lib.WAVESCAN_DUMP_PM4,
    "cmdbuf": lib.WAVESCAN_DUMP_CMDBUF,
    "log": lib.WAVESCAN_DUMP_LOG,
}


class _Gatherer:
    """Nests the flat records, each of which belongs to the latest packet or register write."""

    def __init__(self) -> None:
        self.packets: list[Packet] = []
        self.findings: list[Finding] = []
        self.thread_traces: list[ThreadTrace] = []

    def add(self, batch: Any) -> None:
        struct, add = _KINDS[batch.kind]
        for record in records_in(batch, struct):
            add(self, record)

    def add_packet(self, record: Any) -> None:
        form = text(lib.wavescan_dump_format_name(record.format))
        mask = record.xcc_mask if record.has_xcc_mask else None
        packet = row_of(Packet, record, format=form, xcc_mask=mask, fields={}, meanings={}, writes=[], findings=[])
        self.packets.append(packet)

    def add_field(self, record: Any) -> None:
        packet, name = self.packets[-1], text(record.name)
        owner = packet if record.write == lib.WAVESCAN_NONE else packet.writes[-1]
        is_signed = record.notation == lib.WAVESCAN_NOTATION_SIGNED
        owner.fields[name] = int(ffi.cast("int64_t", record.value)) if is_signed else record.value
        if owner is packet and record.meaning != ffi.NULL:
            packet.meanings[name] = text(record.meaning)

    def add_write(self, record: Any) -> None:
        self.packets[-1].writes.append(RegisterWrite(record.address, plain(record.name), record.value, {}))

    def add_finding(self, record: Any) -> None:
        severity = text(lib.wavescan_severity_name(record.severity))
        finding = Finding(record.source, record.byte_offset, severity, text(record.problem), text(record.message))
        self.findings.append(finding)
        if record.packet != lib.WAVESCAN_NONE:
            self.packets[record.packet].findings.append(finding)

    def add_thread_trace(self, record: Any) -> None:
        def value_of(name: str) -> Any:
            # Each is known if this one is.
            witness = "stop_offset" if name.startswith("stop_") else "start_offset"
            if name in ("xcc", "shader_engine") or name.endswith("_address"):
                witness = name
            return None if getattr(record, witness) == lib.WAVESCAN_NONE else getattr(record, name)

        self.thread_traces.append(ThreadTrace(**{field.name: value_of(field.name) for field in fields(ThreadTrace)}))


_KINDS = {
    lib.WAVESCAN_PACKETS: ("wavescan_packet", _Gatherer.add_packet),
    lib.WAVESCAN_PACKET_FIELDS: ("wavescan_packet_field", _Gatherer.add_field),
    lib.WAVESCAN_REGISTER_WRITES: ("wavescan_register_write", _Gatherer.add_write),
    lib.WAVESCAN_FINDINGS: ("wavescan_finding", _Gatherer.add_finding),
    lib.WAVESCAN_THREAD_TRACES: ("wavescan_thread_trace", _Gatherer.add_thread_trace),
}


def _bytes_of(source: str | os.PathLike[str] | Buffer) -> Any:
    return ffi.from_buffer(as_bytes(Path(source).read_bytes() if isinstance(source, str | os.PathLike) else source))


def _count(value: int | None, what: str) -> int:
    if value is not None and not 0 < unsigned(value, what) < 2**32:
        raise InvalidArgumentError(f"{what} must be from 1 to 2**32 - 1, or None")
    return int(value or 0)


def explain_dump(
    source: str | os.PathLike[str] | Buffer,
    *,
    format: Literal["aql", "pm4", "cmdbuf", "log"] | None = None,
    mapped: Mapping[int, str | os.PathLike[str] | Buffer] | None = None,
    xccs: int | None = None,
    shader_engines: int | None = None,
    workgroup_limit: int | None = None,
    **options: Unpack[Options],
) -> Dump:
    """Explains a file or a buffer. Damage gives a finding, and the packets around it are still read.

    Indirect buffers are followed into `mapped`, copies of GPU memory by address; a `source` of n in the results is the
    nth of them, and 0 the dump. `xccs` and `shader_engines`, both or neither, tell which engines a broadcast reaches.
    """
    if format is not None and format not in _FORMATS:
        raise InvalidArgumentError(f"{format!r} is no format; the formats are {', '.join(_FORMATS)}")
    native, gatherer, info = NativeOptions(options), _Gatherer(), sized("wavescan_dump_info")
    context = ffi.new_handle(SimpleNamespace(kept={}, on_other=gatherer.add))
    with contextlib.ExitStack() as held:
        data = held.enter_context(_bytes_of(source))
        copies = [(unsigned(at, "an address"), held.enter_context(_bytes_of(it))) for at, it in (mapped or {}).items()]
        ranges = ffi.new("wavescan_mapped_memory[]", [(at, copy, len(copy)) for at, copy in copies])
        request = sized(
            "wavescan_dump_request",
            kinds=sum(_KINDS),
            on_records=keep_records,
            context=context,
            mapped=ranges,
            mapped_count=len(ranges),
            format=0 if format is None else _FORMATS[format],
            xccs=_count(xccs, "xccs"),
            shader_engines=_count(shader_engines, "shader_engines"),
            workgroup_limit=_count(workgroup_limit, "workgroup_limit"),
        )
        path = os.fsdecode(source) if isinstance(source, str | os.PathLike) else None
        try:
            call(lib.wavescan_explain_dump, native.pointer, request, data, len(data), info, path=path)
        except Error as error:
            error.records = vars(gatherer)
            raise
    generation = text(lib.wavescan_generation_name(info.generation)) if info.generation != 0 else None
    return Dump(text(lib.wavescan_dump_format_name(info.format)), generation, **vars(gatherer))


def format_aql(packet: Buffer) -> str:
    """The line that rocprofiler-sdk logs for the AQL packet in the first 64 bytes."""
    line = ffi.new("wavescan_aql_line*")
    with ffi.from_buffer(as_bytes(packet)) as data:
        call(lib.wavescan_format_aql, data, len(data), line)
    return text(line.text)
