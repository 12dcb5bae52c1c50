"""From the ways in which a caller can name a part to ranges of numbers."""

from __future__ import annotations

import reprlib
from collections.abc import Sequence
from typing import Any, Literal, SupportsIndex, TypeAlias, TypedDict

import numpy as np

from ._calls import sized, unsigned
from ._errors import InvalidArgumentError
from ._host import optional_string
from ._native import lib
from ._records import DTYPES, NONE, Records
from ._rows import FolderDispatch

Range: TypeAlias = tuple[SupportsIndex | None, SupportsIndex | None] | range | slice
Dispatch: TypeAlias = SupportsIndex | np.void
Dispatches: TypeAlias = Dispatch | Records | FolderDispatch | Sequence[FolderDispatch] | Range | Literal["last"]


class OtherSelectors(TypedDict, total=False):
    kernel: str | None
    nth: int | None
    time: Range | None
    bytes: Range | None


class Selectors(OtherSelectors, total=False):
    """Which part is meant. At most one is given, but `nth` goes with `kernel`."""

    dispatch: Dispatches | None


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


def index_in_trace(dispatch: Any) -> int:
    if isinstance(dispatch, FolderDispatch):
        raise InvalidArgumentError("a folder's dispatch is numbered through the folder; give a row of this trace's")
    return _number(_indices(dispatch) if _are_records(dispatch) else dispatch, "a dispatch's index")


def _dispatch_range(selected: Any) -> tuple[int, int]:
    if isinstance(selected, tuple | range | slice):
        return range_of(selected, "dispatch")
    index = index_in_trace(selected)
    return index, min(index + 1, NONE)


def _range_in_trace(selected: Any) -> tuple[int, int]:
    if isinstance(selected, np.ndarray) and _are_records(selected):
        return _span_of(_indices(selected).ravel())
    return _dispatch_range(selected)


def _range_in_folder(selected: Any) -> tuple[int, int]:
    rows = selected if isinstance(selected, tuple | list) else [selected]
    if any(map(_are_records, rows)):
        raise InvalidArgumentError("a trace's records are numbered within that trace; give rows of Folder.dispatches")
    indices: list[Any] = [row.index for row in rows if isinstance(row, FolderDispatch)]
    if None in indices:
        raise InvalidArgumentError("that dispatch has no index: nothing shows which one of its capture it is")
    # Each shader engine has a row of its own for a dispatch.
    return _span_of(np.unique(indices)) if len(indices) == len(rows) else _dispatch_range(selected)


class Selection:
    """A wavescan_choice, and the string that it points to."""

    def __init__(
        self,
        in_trace: bool,
        /,
        dispatch: Dispatches | None = None,
        kernel: str | None = None,
        nth: int | None = None,
        time: Range | None = None,
        bytes: Range | None = None,
    ) -> None:
        if sum(each is not None for each in (dispatch, kernel, time, bytes)) > 1:
            raise InvalidArgumentError("give only one of dispatch, kernel, time and bytes")
        self._kernel = optional_string(kernel, "kernel")
        self.pointer = sized(
            "wavescan_choice", kernel=self._kernel, has_nth=nth is not None, nth=_number(nth or 0, "nth")
        )
        if isinstance(dispatch, str) and dispatch == "last":
            self.pointer.last_dispatch = True
        elif dispatch is not None:
            self.pointer.unit = lib.WAVESCAN_UNIT_DISPATCHES
            self.pointer.begin, self.pointer.end = (_range_in_trace if in_trace else _range_in_folder)(dispatch)
        elif time is not None:
            self.pointer.unit = lib.WAVESCAN_UNIT_CYCLES
            self.pointer.begin, self.pointer.end = range_of(time, "time")
        elif bytes is not None:
            self.pointer.unit = lib.WAVESCAN_UNIT_BYTES
            self.pointer.begin, self.pointer.end = range_of(bytes, "bytes")
