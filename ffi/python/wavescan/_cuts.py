"""From what a caller selects to ranges of bytes, and from those to standalone traces."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, SupportsIndex, TypeAlias

import numpy as np

from ._calls import Handle, callback, unsigned
from ._errors import InvalidArgumentError
from ._native import ffi
from ._options import NativeOptions, Options
from ._records import DTYPES, NONE, Records
from ._sources import Source

Range: TypeAlias = tuple[SupportsIndex, SupportsIndex | None]
Dispatch: TypeAlias = SupportsIndex | np.void


def range_of(selected: Range, what: str) -> tuple[int, int]:
    begin, end = selected
    return unsigned(begin, what), NONE if end is None else unsigned(end, what)


def _indices(records: Any) -> Any:
    # Waves have an `index` too, which would select the wrong dispatch without a word.
    if records.dtype.names != DTYPES["dispatches"].names:
        raise TypeError("these records are not dispatches; give a dispatch's index")
    return records["index"]


def index_of(dispatch: Dispatch) -> int:
    return unsigned(_indices(dispatch) if isinstance(dispatch, np.void) else dispatch, "a dispatch's index")


def dispatch_range(selected: Dispatch | Records | Range) -> tuple[int, int]:
    if isinstance(selected, tuple):
        return range_of(selected, "a dispatch's index")
    if isinstance(selected, np.ndarray) and selected.ndim == 1:
        indices = _indices(selected)
        if len(indices) == 0 or (np.diff(indices) != 1).any():
            raise InvalidArgumentError("one cut takes one or more consecutive dispatches; for others use cuts()")
        return int(indices[0]), int(indices[-1]) + 1
    index = index_of(selected)
    return index, min(index + 1, NONE)


def _feed_until_done(handle: Handle, source: Source) -> None:
    for chunk, last in source.chunks():
        handle.feed(chunk, last)
        if handle.done():
            return


def locate(source: Source, options: Options, unit: int, selected: tuple[int, int]) -> tuple[int, int]:
    native = NativeOptions(options)
    locator = Handle("locator", native.pointer, unit, *selected, path=source.path)
    _feed_until_done(locator, source)
    found = ffi.new("uint64_t[2]")
    locator.call("range", found, found + 1)
    return found[0], found[1]


@callback
def keep_piece(context: Any, cut: int, data: Any, size: int, _last: bool) -> int:
    ffi.from_handle(context)[cut] += ffi.buffer(data, size)
    return 0


def cut_ranges(source: Source, options: Options, ranges: Sequence[tuple[int, int]]) -> list[bytearray]:
    """All in one pass, which stops at the end of the last."""
    cuts = [bytearray() for _ in ranges]
    if cuts:
        native, context = NativeOptions(options), ffi.new_handle(cuts)
        cutter = Handle("cutter", native.pointer, keep_piece, context, path=source.path)
        for begin, end in ranges:
            cutter.call("add", begin, end)
        _feed_until_done(cutter, source)
    return cuts
