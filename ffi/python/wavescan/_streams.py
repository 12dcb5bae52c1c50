"""Scanning and decoding a stream as its chunks arrive, in memory that does not grow with it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from . import _listing
from ._calls import Handle, sized
from ._errors import Error
from ._native import lib
from ._options import NativeOptions, Options
from ._records import Collector, Kind, Records
from ._summaries import Info, Verdict, info_of, verdict_of

if TYPE_CHECKING:
    from typing_extensions import Buffer, Unpack


class Reader:
    """A scanner or a decoder, with all that its callbacks need."""

    def __init__(
        self,
        handle: str,
        request: str,
        kinds: Iterable[str],
        fields: dict[str, Any],
        options: Options,
        path: str | None,
    ) -> None:
        self._collector = Collector(kinds)
        self._fields = fields | self._collector.request_fields
        native = NativeOptions(options)
        self.handle = Handle(handle, native.pointer, sized(request, **self._fields), path=path)

    def read(self, chunks: Iterable[tuple[Buffer, bool]]) -> dict[str, Records]:
        with self.handle.lock:
            try:
                for chunk, last in chunks:
                    self.handle.feed(chunk, last)
            except Error as error:
                error.records = error.records or self._collector.take()
                raise
            return self._collector.take()


def scan_reader(
    kinds: Iterable[str], options: Options, path: str | None = None, *, times: bool = True, count_waves: bool = False
) -> Reader:
    flags = (0 if times else lib.WAVESCAN_SCAN_NO_TIMES) | (lib.WAVESCAN_SCAN_COUNT_WAVES if count_waves else 0)
    return Reader("scanner", "wavescan_scan_request", kinds, {"flags": flags}, options, path)


def decode_reader(
    kinds: Iterable[str],
    options: Options,
    path: str | None = None,
    *,
    listing: _listing.FindCode | None,
    count_instructions: bool,
) -> Reader:
    flags = lib.WAVESCAN_DECODE_COUNT_INSTRUCTIONS if count_instructions else 0
    fields = {"flags": flags, **_listing.request_fields(listing)}
    return Reader("decoder", "wavescan_decode_request", kinds, fields, options, path)


class Scanner:
    """Scans one stream for records of the given kinds: "dispatches", "events" or "extents".

    Without `times` every time is 0, which is faster. `count_waves` fills in the wave counts of `info`, which is slower.
    """

    def __init__(self, *kinds: Kind, times: bool = True, count_waves: bool = False, **options: Unpack[Options]) -> None:
        self._reader = scan_reader(kinds, options, times=times, count_waves=count_waves)

    def feed(self, chunk: Buffer = b"", *, last: bool = False) -> dict[str, Records]:
        """Takes the next bytes, and gives by kind the records that they complete. `last` marks the end."""
        return self._reader.read([(chunk, last)])

    @property
    def info(self) -> Info:
        """What has been seen so far."""
        return info_of(self._reader.handle)


class Decoder:
    """Decodes one stream into records of the given kinds, which may be any but "extents".

    `count_instructions` counts them for the waves and the verdict even if neither they nor the timeline are asked for.
    """

    def __init__(
        self,
        *kinds: Kind,
        listing: _listing.ListingLike | None = None,
        count_instructions: bool = False,
        **options: Unpack[Options],
    ) -> None:
        find = _listing.as_function(listing, options)
        self._reader = decode_reader(kinds, options, listing=find, count_instructions=count_instructions)

    def feed(self, chunk: Buffer = b"", *, last: bool = False) -> dict[str, Records]:
        """Takes the next bytes, and gives by kind the records that are ready. The rest come with the `last` chunk."""
        return self._reader.read([(chunk, last)])

    def verdict(self) -> Verdict:
        """Final once the last chunk has been fed."""
        return verdict_of(self._reader.handle)
