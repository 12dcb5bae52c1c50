"""The results that are one struct: a trace's header, a scan's counts and a decode's verdict."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, TypeVar

from ._calls import as_bytes, call, sized, text
from ._native import ffi, lib

if TYPE_CHECKING:
    from typing_extensions import Buffer


@dataclass(frozen=True)
class Header:
    """The first 8 bytes of a trace."""

    generation: str
    header_version: int
    traced_cu: int
    traced_simd_mask: int
    double_buffered: bool


@dataclass(frozen=True)
class Info:
    """What a scan saw. The fields are those of `wavescan info --json`."""

    size_bytes: int
    cycles: int
    dispatches: int
    queues: int
    wave_starts: int
    wave_ends: int
    pipeline_events: int
    code_object_loads: int
    realtime_hz: int | None
    counter_interval: int | None
    packet_losses: int
    unknown_tokens: int
    leftover_bits: int
    unknown_clock_gaps: int
    ignored_code_objects: int


@dataclass(frozen=True)
class Verdict:
    """How much of what the GPU did a trace shows. It is true if nothing is known to be missing."""

    complete: bool
    instructions_counted: bool
    stitched: bool
    size_bytes: int
    cycles: int
    dispatches: int
    realtime_hz: int | None
    leftover_bits: int
    packet_losses: int
    first_packet_loss_offset: int | None
    unknown_tokens: int
    first_unknown_token_offset: int | None
    waves: int
    waves_without_start: int
    waves_without_end: int
    traced_waves: int
    incomplete_traced_waves: int
    instructions_with_pc: int
    instructions_without_pc: int
    stitch_problem: str | None
    stitch_code_object_id: int
    stitch_address: int
    stitch_time: int
    unknown_clock_gaps: int
    bounds_reached: int
    ignored_code_objects: int
    unlisted_instructions: int
    dropped_lines: int
    unknown_lines: int
    guessed_barrier_waits: int

    def __bool__(self) -> bool:
        return self.complete


# What C gives where Python gives None.
_ABSENT = {
    "realtime_hz": 0,
    "counter_interval": 0,
    "first_packet_loss_offset": lib.WAVESCAN_NONE,
    "first_unknown_token_offset": lib.WAVESCAN_NONE,
    "stitch_problem": lib.WAVESCAN_STITCH_NONE,
}
_NAMED = {"generation": lib.wavescan_generation_name, "stitch_problem": lib.wavescan_stitch_problem_name}


Summary = TypeVar("Summary", Header, Info, Verdict)


def summary_of(summary: type[Summary], struct: Any) -> Summary:
    def value_of(name: str) -> Any:
        value = getattr(struct, name)
        if value == _ABSENT.get(name):
            return None
        return text(_NAMED[name](value)) if name in _NAMED else value

    return summary(*(value_of(field.name) for field in fields(summary)))


def detect(data: Buffer) -> Header:
    """Reads the first 8 bytes of a trace. If they are no header, the exception says what the data is instead."""
    with ffi.from_buffer(as_bytes(data)) as first:
        call(lib.wavescan_detect, first, len(first), header := sized("wavescan_header"))
    return summary_of(Header, header)
