"""The way in."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ._listing import ListingLike, as_function
from ._options import Options
from ._sources import SourceLike, open_source
from ._streams import scan_reader
from ._trace import Trace

if TYPE_CHECKING:
    from typing_extensions import Unpack


def open(source: SourceLike, *, listing: ListingLike | None = None, **options: Unpack[Options]) -> Trace:
    """Opens a thread trace, and checks its header.

    `source` is a path, a buffer such as `bytes` or an `mmap`, which is borrowed, or a binary file or an iterable of
    chunks, which is copied to a temporary file. `listing` gives instructions their addresses: a `Listing`, what one is
    made from, or a function from a code-object id and an address to `(text, size)` or None.
    """
    scan_reader([], options)  # A bad option is refused here, before a stream has been used up.
    find = as_function(listing, options)
    opened = open_source(source)
    try:
        return Trace(opened, find, options)
    except BaseException:
        opened.close()
        raise
