"""The records of the C interface as NumPy structured arrays, and the values of their fields."""

from __future__ import annotations

import enum
from collections.abc import Iterable
from types import SimpleNamespace
from typing import Any, Literal

import numpy as np
import numpy.typing as npt

from ._calls import callback
from ._errors import InvalidArgumentError
from ._native import ffi, lib

Records = npt.NDArray[np.void]
Kind = Literal[
    "dispatches",
    "events",
    "extents",
    "waves",
    "instructions",
    "timeline",
    "occupancy",
    "realtime",
    "shader_data",
    "other_simd",
    "perf_samples",
]

NONE: int = lib.WAVESCAN_NONE
"""In a record: no dispatch, or as the end of an extent, the end of the trace."""
UNKNOWN_SIZE: int = lib.WAVESCAN_UNKNOWN_SIZE
"""A dispatch's `vgprs` or `lds_bytes` that depends on the GPU, if nothing names the GPU."""


def enum_of(base: Any, name: str, prefix: str, doc: str) -> Any:
    """Its members are the C constants WAVESCAN_`prefix`_MEMBER."""
    start = f"WAVESCAN_{prefix}_"
    members = sorted((getattr(lib, key), key.removeprefix(start)) for key in dir(lib) if key.startswith(start))
    made = base(name, [(key, value) for value, key in members], module="wavescan")
    made.__doc__ = doc
    return made


DispatchFlag = enum_of(enum.IntFlag, "DispatchFlag", "DISPATCH", "The bits of a dispatch's `flags`.")
EventKind = enum_of(enum.IntEnum, "EventKind", "EVENT", "An event's `kind`.")
Category = enum_of(enum.IntEnum, "Category", "CATEGORY", "An instruction's `category`.")
WaveState = enum_of(enum.IntEnum, "WaveState", "STATE", "A timeline entry's `state`.")


def dtype_of(struct: str) -> np.dtype[np.void]:
    """The layout of a flat C struct, as the compiler gave it, without its reserved fields."""
    fields = {name: field for name, field in ffi.typeof(struct).fields if not name.startswith("reserved")}
    types = {name: field.type.cname.strip("_").removesuffix("_t").lower() for name, field in fields.items()}
    # Durations are signed, and NumPy makes a float of uint64 + int64.
    formats = ["int64" if name in ("time", "begin_time", "end_time") else each for name, each in types.items()]
    offsets = [field.offset for field in fields.values()]
    return np.dtype({"names": list(fields), "formats": formats, "offsets": offsets, "itemsize": ffi.sizeof(struct)})


DTYPES = {
    "dispatches": dtype_of("wavescan_dispatch"),
    "events": dtype_of("wavescan_event"),
    "extents": dtype_of("wavescan_extent"),
    "waves": dtype_of("wavescan_wave"),
    "instructions": dtype_of("wavescan_instruction"),
    "timeline": dtype_of("wavescan_timeline_entry"),
    "occupancy": dtype_of("wavescan_occupancy"),
    "realtime": dtype_of("wavescan_realtime"),
    "shader_data": dtype_of("wavescan_shader_data"),
    "other_simd": dtype_of("wavescan_other_simd"),
    "perf_samples": dtype_of("wavescan_perf_sample"),
}


@callback
def keep_records(context: Any, records: Any) -> int:
    """The context has a bytearray for each kind that is `kept`, and a function for any other batch."""
    inbox = ffi.from_handle(context)
    if records.kind in inbox.kept:
        inbox.kept[records.kind] += ffi.buffer(records.data, records.count * records.stride)
    else:
        inbox.on_other(records)
    return 0


class Collector:
    """Receives batches of records as bytes, and hands them on as arrays with no further copy."""

    def __init__(self, kinds: Iterable[str]) -> None:
        self._bits: dict[str, int] = {}
        for kind in kinds:
            if kind not in DTYPES:
                raise InvalidArgumentError(f"{kind!r} is no kind of record; the kinds are {', '.join(DTYPES)}")
            self._bits[kind] = getattr(lib, f"WAVESCAN_{kind.upper()}")
        self._kept = {bit: bytearray() for bit in self._bits.values()}
        # Not `self`: a handle to that would be a cycle, and keep the records until the next collection.
        self.inbox = SimpleNamespace(kept=self._kept)
        self.context = ffi.new_handle(self.inbox)
        self.request_fields = {"kinds": sum(self._kept), "on_records": keep_records, "context": self.context}

    def take(self) -> dict[str, Records]:
        """What has come since the last call."""
        taken = {kind: np.frombuffer(self._kept[bit], DTYPES[kind]) for kind, bit in self._bits.items()}
        self._kept.update({bit: bytearray() for bit in self._kept})
        return taken
