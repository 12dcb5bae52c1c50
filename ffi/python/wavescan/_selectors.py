"""From the ways in which a caller can name a part to ranges of numbers."""

from __future__ import annotations

import reprlib
from collections.abc import Sequence
from typing import Any, SupportsIndex, TypeAlias

import numpy as np

from ._calls import sized, unsigned
from ._errors import InvalidArgumentError
from ._host import optional_string
from ._native import lib
from ._records import DTYPES, NONE, Records
from ._rows import FolderDispatch

Range: TypeAlias = tuple[SupportsIndex | None, SupportsIndex | None] | range | slice
Dispatch: TypeAlias = SupportsIndex | np.void
TraceDispatches: TypeAlias = Dispatch | Records | Range
FolderDispatches: TypeAlias = SupportsIndex | FolderDispatch | Sequence[FolderDispatch] | Range


def _number(value: Any, what: str) -> int:
    try:
        return unsigned(value, what)
    except TypeError:
        raise InvalidArgumentError(f"{what} must be a whole number, not {reprlib.repr(value)}") from None


def range_of(selected: Any, what: str) -> tuple[int, int]:
    if isinstance(selected, range | slice) and selected.step in (None, 1):
        selected = selected.start, selected.stop
    if not isinstance(selected, tuple) or len(selected) != 2:
        raise InvalidArgumentError(
            f"{what} takes (begin, end), or a range or slice without a step, not {reprlib.repr(selected)}"
        )
    begin, end = selected
    return (
        0 if begin is None else _number(begin, f"the begin of {what}"),
        NONE if end is None else _number(end, f"the end of {what}"),
    )


def _are_records(value: object) -> bool:
    return isinstance(value, np.void | np.ndarray) and value.dtype.names is not None


def _indices(records: Any) -> Any:
    # Waves have an `index` too, which would select the wrong dispatch without a word.
    if records.dtype.names != DTYPES["dispatches"].names:
        raise InvalidArgumentError("these records are not dispatches; give a dispatch's index")
    return records["index"]


def _span_of(indices: Any) -> tuple[int, int]:
    if len(indices) == 0 or (np.diff(indices) != 1).any():
        raise InvalidArgumentError("dispatch takes one or more consecutive dispatches; Trace.cuts() takes others")
    return int(indices[0]), int(indices[-1]) + 1


def index_of(dispatch: Any) -> int:
    """In a trace."""
    if isinstance(dispatch, FolderDispatch):
        raise InvalidArgumentError("a folder's dispatch is numbered through the folder; give a row of this trace's")
    return _number(_indices(dispatch) if _are_records(dispatch) else dispatch, "a dispatch's index")


def _dispatch_range(selected: Any) -> tuple[int, int]:
    if isinstance(selected, tuple | range | slice):
        return range_of(selected, "dispatch")
    index = index_of(selected)
    return index, min(index + 1, NONE)


def range_in_trace(selected: TraceDispatches) -> tuple[int, int]:
    if isinstance(selected, np.ndarray) and _are_records(selected):
        return _span_of(_indices(selected).ravel())
    return _dispatch_range(selected)


def _range_in_folder(selected: FolderDispatches) -> tuple[int, int]:
    rows = selected if isinstance(selected, tuple | list) else [selected]
    if any(map(_are_records, rows)):
        raise InvalidArgumentError("a trace's records are numbered within that trace; give rows of Folder.dispatches")
    indices = [row.index for row in rows if isinstance(row, FolderDispatch)]
    # Each shader engine has a row of its own for a dispatch.
    return _span_of(np.unique(indices)) if len(indices) == len(rows) else _dispatch_range(selected)


class Choice:
    """A wavescan_choice, and the string that it points to."""

    def __init__(
        self,
        dispatch: FolderDispatches | None,
        kernel: str | None,
        nth: int | None,
        time: Range | None,
        offsets: Range | None,
    ) -> None:
        if sum(each is not None for each in (dispatch, kernel, time, offsets)) > 1:
            raise InvalidArgumentError("give only one of dispatch, kernel, time and bytes")
        self._kernel = optional_string(kernel, "kernel")
        self.pointer = sized(
            "wavescan_choice", kernel=self._kernel, has_nth=nth is not None, nth=_number(nth or 0, "nth")
        )
        if dispatch is not None:
            self.pointer.unit = lib.WAVESCAN_UNIT_DISPATCHES
            self.pointer.begin, self.pointer.end = _range_in_folder(dispatch)
        if time is not None:
            self.pointer.unit = lib.WAVESCAN_UNIT_CYCLES
            self.pointer.begin, self.pointer.end = range_of(time, "time")
        if offsets is not None:
            self.pointer.unit = lib.WAVESCAN_UNIT_BYTES
            self.pointer.begin, self.pointer.end = range_of(offsets, "bytes")
