"""Scanning and decoding a stream as its chunks arrive, in memory that does not grow with it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from ._calls import Handle, as_bytes, sized
from ._errors import Error
from ._listing import Listing, ListingLike, request_fields
from ._native import ffi, lib
from ._options import NativeOptions, Options
from ._records import Collector, Kind, Records
from ._summaries import Info, Verdict, summary_of

if TYPE_CHECKING:
    from typing_extensions import Buffer, Unpack


class _Stream:
    def __init__(self, handle: str, request: str, kinds: Iterable[str], options: Options, **fields: Any) -> None:
        self._collector, self._fields = Collector(kinds), fields
        native = NativeOptions(options)
        self._handle = Handle(handle, native.pointer, sized(request, **fields, **self._collector.request_fields))

    def feed(self, chunk: Buffer = b"", *, last: bool = False) -> dict[str, Records]:
        """Takes the next bytes, and gives by kind the records that are ready. The rest come with the `last` chunk."""
        with self._handle.lock, ffi.from_buffer(as_bytes(chunk)) as data:
            try:
                self._handle.call("feed", data, len(data), bool(last))
            except Error as error:
                error.records = error.records or self._collector.take()
                raise
            return self._collector.take()


class Scanner(_Stream):
    """Scans one stream for records of the given kinds: "dispatches", "events" or "extents".

    Without `times` every time is 0, which is faster. `count_waves` fills in the wave counts of `info`, which is slower.
    """

    def __init__(self, *kinds: Kind, times: bool = True, count_waves: bool = False, **options: Unpack[Options]) -> None:
        flags = (0 if times else lib.WAVESCAN_SCAN_NO_TIMES) | (lib.WAVESCAN_SCAN_COUNT_WAVES if count_waves else 0)
        super().__init__("scanner", "wavescan_scan_request", kinds, options, flags=flags)

    @property
    def info(self) -> Info:
        """What has been seen so far."""
        self._handle.call("info", info := sized("wavescan_scan_info"))
        return summary_of(Info, info)


class Decoder(_Stream):
    """Decodes one stream into records of the given kinds, which may be any but "extents".

    `count_instructions` counts them for the waves and the verdict even if neither they nor the timeline are asked for.
    With `pieces` a long wave comes in several rows of one `index`, so that memory does not follow its length.
    """

    def __init__(
        self,
        *kinds: Kind,
        listing: ListingLike | None = None,
        count_instructions: bool = False,
        pieces: bool = False,
        **options: Unpack[Options],
    ) -> None:
        find = listing if listing is None or callable(listing) else Listing(listing, **options)
        flags = lib.WAVESCAN_DECODE_COUNT_INSTRUCTIONS if count_instructions else 0
        flags |= lib.WAVESCAN_DECODE_PIECES if pieces else 0
        super().__init__("decoder", "wavescan_decode_request", kinds, options, flags=flags, **request_fields(find))

    def verdict(self) -> Verdict:
        """Final once the last chunk has been fed."""
        self._handle.call("verdict", verdict := sized("wavescan_verdict"))
        return summary_of(Verdict, verdict)
