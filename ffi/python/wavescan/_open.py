"""The way in."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, BinaryIO, overload

from ._folder import Folder
from ._host import CodeFiles
from ._listing import ListingLike, as_function
from ._options import Options
from ._paths import PathLike
from ._sources import SourceLike, open_source
from ._streams import scan_reader
from ._trace import Trace

if TYPE_CHECKING:
    from typing_extensions import Buffer, Unpack


@overload
def open(
    source: PathLike,
    *,
    listing: PathLike | None = None,
    code: CodeFiles,
    objdump: PathLike | None = None,
    threads: int | None = None,
    **options: Unpack[Options],
) -> Folder: ...
@overload
def open(
    source: Buffer | BinaryIO | Iterable[Buffer], *, listing: ListingLike | None = None, **options: Unpack[Options]
) -> Trace: ...
@overload
def open(
    source: PathLike,
    *,
    listing: ListingLike | None = None,
    code: CodeFiles | None = None,
    objdump: PathLike | None = None,
    threads: int | None = None,
    **options: Unpack[Options],
) -> Trace | Folder: ...
def open(
    source: SourceLike,
    *,
    listing: ListingLike | None = None,
    code: CodeFiles | None = None,
    objdump: PathLike | None = None,
    threads: int | None = None,
    **options: Unpack[Options],
) -> Trace | Folder:
    """Opens a thread trace as a `Trace`, and checks its header; or opens a profiler's output folder as a `Folder`.

    `source` is a path, a buffer such as `bytes` or an `mmap`, which is borrowed, or a binary file or an iterable of
    chunks, which is copied to a temporary file. `listing` gives instructions their addresses: a `Listing`, what one is
    made from, or a function from a code-object id and an address to `(text, size)` or None.

    `code`, `objdump` and `threads` are those of `Folder`. With any of them, a trace file too is opened as one.
    """
    is_folder = isinstance(source, str | os.PathLike) and os.path.isdir(source)
    if is_folder or any(value is not None for value in (code, objdump, threads)):
        if not isinstance(source, str | os.PathLike) or not isinstance(listing, str | os.PathLike | None):
            raise TypeError("a folder and its listing are given by their paths")
        return Folder(source, code=code, listing=listing, objdump=objdump, threads=threads, **options)
    scan_reader([], options)  # A bad option is refused here, before a stream has been used up.
    find = as_function(listing, options)
    opened = open_source(source)
    try:
        return Trace(opened, find, options)
    except BaseException:
        opened.close()
        raise
