"""What a folder answers with. All of it is plain data, which can be pickled; the fields are the command's JSON keys."""

from __future__ import annotations

import functools
import json
import math
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields, make_dataclass
from typing import TYPE_CHECKING, Any, TypeVar, overload

from ._errors import Message
from ._native import ffi, lib

if TYPE_CHECKING:
    from _typeshed import DataclassInstance


Row = TypeVar("Row", bound="DataclassInstance")


@dataclass(frozen=True, repr=False)
class _Rows(Sequence[Row]):
    _rows: tuple[Row, ...]
    complete: bool
    messages: tuple[Message, ...]

    @overload
    def __getitem__(self, index: int) -> Row: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Row, ...]: ...
    def __getitem__(self, index: int | slice) -> Row | tuple[Row, ...]:
        return self._rows[index]

    def __iter__(self) -> Iterator[Row]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    def __repr__(self) -> str:
        state = "complete" if self.complete else "incomplete"
        return f"<wavescan.{type(self).__name__}: {len(self)} rows, {state}, {len(self.messages)} messages>"


@dataclass(frozen=True)
class TraceFile:
    """One shader engine's trace. What its name does not say is None."""

    file: str
    process: str
    capture: int
    agent: int | None
    dispatch_id: int | None
    shader_engine: int | None
    size_bytes: int
    target: str | None


@dataclass(frozen=True)
class FolderDispatch:
    """One shader engine's view of a dispatch. The engines of a capture share its `index`. What is unknown is None."""

    file: str
    process: str
    agent: int | None
    dispatch_id: int | None
    shader_engine: int | None
    index: int | None
    kernel: str | None
    byte_offset: int
    time: int
    code_object_id: int
    entry_address: int
    workgroup_x: int
    workgroup_y: int
    workgroup_z: int
    vgprs: int | None
    sgprs: int
    lds_bytes: int | None
    user_sgprs: int
    wave_size: int
    me: int
    pipe: int
    grid_x: int | None
    grid_y: int | None
    grid_z: int | None
    pipeline: str | None
    labels: str | None


@dataclass(frozen=True)
class Diagnostic:
    """A note, a guess or a loss, as data."""

    code: str
    severity: str
    file: str | None
    byte_offset: int | None
    count: int


@dataclass(frozen=True)
class TraceCheck:
    """Whether one trace is whole."""

    file: str
    process: str | None
    agent: int | None
    dispatch_id: int | None
    shader_engine: int | None
    verdict: str
    size_bytes: int
    dispatches: int
    waves: int
    waves_without_start: int
    waves_without_end: int
    traced_waves: int
    incomplete_traced_waves: int
    instructions: int
    instructions_without_pc: int
    packet_losses: int
    unknown_tokens: int
    traced_cu: int | None
    busy_cus: tuple[int, ...]
    findings: tuple[str, ...]
    diagnostics: tuple[Diagnostic, ...]


@dataclass(frozen=True, repr=False)
class Check(_Rows[TraceCheck]):
    """A sequence with a row for each trace. It is true if something was captured, and nothing is known to be lost."""

    def __bool__(self) -> bool:
        return self.complete


@dataclass(frozen=True)
class Hotspot:
    """The time of an instruction, a source line, a kernel, a marker or a category.

    What its grouping does not tell is None.
    """

    process: str | None
    code_object_id: int | None
    address: int | None
    instruction: str | None
    source: str | None
    kernel: str | None
    category: str | None
    hits: int
    latency: int
    stall: int
    idle: int
    cycles: int
    exposed: int
    time_percent: float | None
    exposed_percent: float | None
    exposed_share: float | None
    waves: int | None
    vgprs: int | None
    accumulator_vgprs: int | None
    sgprs: int | None
    lds_bytes: int | None
    scratch_bytes: int | None
    source_chain: str | None
    kind: str | None
    marker: str | None
    marker_kind: str | None
    spans: int | None
    span_cycles: int | None
    span_mean: float | None


@dataclass(frozen=True, repr=False)
class Hotspots(_Rows[Hotspot]):
    """A sequence of rows, the highest first. `by` is "category" if what was asked for needs code that is lacking."""

    by: str


@dataclass(frozen=True)
class Change:
    """One measure of one kernel in two runs. What is unknown, or what a run lacks, is None."""

    kernel: str | None
    kernel_before: str | None
    measure: str
    category: str | None
    source: str | None
    before: float | None
    after: float | None
    change: float | None
    kind: str | None


@dataclass(frozen=True, repr=False)
class Changes(_Rows[Change]):
    """A sequence of rows. Those of a kernel stand together, and the kernel that changed most comes first."""


@dataclass(frozen=True)
class Explanation:
    """Why one kernel takes its time. Its lists and objects are as in the JSON, so addresses in them are strings."""

    kernel: str
    code_object_id: int
    findings: list[dict[str, Any]]
    remarks: list[str]
    dispatches: int
    total_duration: int
    duration_least: int | None
    duration: int | None
    duration_most: int | None
    tail: int | None
    engines: list[dict[str, Any]]
    occupancy_limit: str | None
    occupancy: dict[str, Any] | None
    waves: int
    traced_waves: int
    typicality: float | None
    cycles: int
    kinds: dict[str, int]
    matrix_instructions: int | None
    matrix_use: float | None
    loops: list[dict[str, Any]]
    cycles_before_loop: int | None
    cycles_after_loop: int | None
    waits: list[dict[str, Any]]
    barriers: list[dict[str, Any]]
    instructions: list[dict[str, Any]]


@dataclass(frozen=True, repr=False)
class Explanations(_Rows[Explanation]):
    """A sequence with a row for each kernel. The one with the most time comes first."""


def plain(value: Any) -> Any:
    """A field of a C record as Python has it."""
    if isinstance(value, int):
        return None if value == lib.WAVESCAN_NONE else value
    if isinstance(value, float):
        return None if math.isnan(value) else value
    return None if value == ffi.NULL else os.fsdecode(ffi.string(value))


def row_of(kind: type[Row], record: Any, **known: Any) -> Row:
    """Takes each field from `known` or else from the C record."""
    return kind(
        *(known[each.name] if each.name in known else plain(getattr(record, each.name)) for each in fields(kind))
    )


@functools.cache
def _with_fields(kind: Any, keys: tuple[str, ...]) -> Any:
    """`kind` or, if the host library has columns that it does not declare, a subclass that has them too."""
    extra = [key for key in keys if key not in kind.__annotations__]
    namespace = {"__module__": __name__, "__reduce__": lambda row: (make_row, (kind, vars(row)))}
    return make_dataclass(kind.__name__, extra, bases=(kind,), namespace=namespace, frozen=True) if extra else kind


def make_row(kind: Any, values: dict[str, Any]) -> Any:
    return _with_fields(kind, tuple(values))(**values)


def _frozen(value: Any) -> Any:
    """From JSON. Its only objects are diagnostics."""
    if isinstance(value, dict):
        return make_row(Diagnostic, value)
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


_CELLS: dict[int, Callable[[Any], Any]] = {
    lib.WAVESCAN_CELL_NULL: lambda _cell: None,
    lib.WAVESCAN_CELL_BOOL: lambda cell: bool(cell.integer),
    lib.WAVESCAN_CELL_UNSIGNED: lambda cell: cell.integer,
    lib.WAVESCAN_CELL_REAL: lambda cell: cell.real,
    lib.WAVESCAN_CELL_TEXT: lambda cell: plain(cell.text),
    lib.WAVESCAN_CELL_JSON: lambda cell: _frozen(json.loads(plain(cell.text))),
}


def row_of_cells(kind: Any, record: Any) -> Any:
    """It has a field for each of the record's cells."""
    cells = record.cells[0 : record.cell_count]
    return make_row(kind, {ffi.string(cell.key).decode(): _CELLS[cell.type](cell) for cell in cells})
