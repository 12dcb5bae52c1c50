"""From ranges of dispatches or cycles to ranges of bytes, and from those to standalone traces."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing
from typing import Any

from ._calls import Handle, callback
from ._native import ffi
from ._options import NativeOptions, Options
from ._sources import Source


def _feed_until_done(handle: Handle, source: Source) -> None:
    with closing(source.chunks()) as chunks:
        for chunk, last in chunks:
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
