"""One thread trace, which is scanned, cut and decoded on demand."""

from __future__ import annotations

import dataclasses
import errno
import os
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from . import _cuts
from ._errors import InvalidArgumentError, NoMatchError
from ._folder_code import FolderCode
from ._listing import FindCode
from ._native import lib
from ._options import Options
from ._records import Kind, Records
from ._selectors import Dispatch, Range, TraceDispatches, index_of, range_in_trace, range_of
from ._sources import HEADER_SIZE, MemorySource, Source
from ._streams import Reader, decode_reader, scan_reader
from ._summaries import Header, Info, Verdict, header_of, info_of, verdict_of

if TYPE_CHECKING:
    from typing_extensions import Self


class Trace:
    """The trace of one shader engine, from `wavescan.open` or a cut. Several threads may use one at once.

    Properties scan it when first read, and keep their result. Methods read it anew each time.
    """

    def __init__(self, source: Source, listing: FindCode | None, options: Options) -> None:
        self._source = source
        self._listing = listing
        self._options = options
        with closing(source.chunks()) as chunks:
            first = next(chunks)[0][:HEADER_SIZE].tobytes()
        self._header = header_of(first, source.path)
        # Not cached_property, which before Python 3.12 makes the scans of all traces take turns.
        self._scanned: dict[str, Records] = {}
        self._info: Info | None = None

    @property
    def path(self) -> str | None:
        """Of the file that it was opened from."""
        return self._source.path

    @property
    def size_bytes(self) -> int:
        return self._source.size

    @property
    def header(self) -> Header:
        return self._header

    @property
    def info(self) -> Info:
        """What was captured, in numbers."""
        if self._info is None:
            reader = scan_reader([], self._options, self.path, count_waves=True)
            self._read(reader)
            self._info = info_of(reader.handle)
        return self._info

    @property
    def dispatches(self) -> Records:
        """One row for each dispatch, in order. Read-only."""
        return self._scan_once("dispatches", "events")

    @property
    def events(self) -> Records:
        """Flushes, code-object loads and unloads, and lost packets. Read-only."""
        return self._scan_once("events", "dispatches")

    @property
    def extents(self) -> Records:
        """For each dispatch, in order: the bytes from its token to the end of its last wave. Read-only."""
        return self._scan_once("extents")

    def _read(self, reader: Reader) -> dict[str, Records]:
        with closing(self._source.chunks()) as chunks:
            found = reader.read(chunks)
        if isinstance(self._listing, FolderCode):
            for records in found.values():
                self._listing.place_all(records)
            self._listing.warn()
        return found

    def _scan_once(self, kind: Kind, *others: Kind) -> Records:
        if kind not in self._scanned:
            reader = scan_reader([kind, *others], self._options, self.path, times=kind != "extents")
            found = self._read(reader)
            if kind == "extents":
                found[kind] = found[kind][np.argsort(found[kind]["dispatch"], kind="stable")]
            for records in found.values():
                records.flags.writeable = False
            self._scanned.update(found)
        return self._scanned[kind]

    def cut(
        self,
        dispatch: TraceDispatches | None = None,
        *,
        time: Range | None = None,
        bytes: Range | None = None,
    ) -> Trace:
        """A part of the trace as a trace of its own, in memory, with the same listing and options.

        `dispatch` is an index, a row of `dispatches`, consecutive rows, or a range of indices; the cut runs until their
        last wave ends. A range is a `range`, a `slice` or `(begin, end)`; `end` is excluded, and either may be None.
        """
        if dispatch is not None and time is None and bytes is None:
            selected = self._locate(lib.WAVESCAN_UNIT_DISPATCHES, range_in_trace(dispatch))
        elif time is not None and dispatch is None and bytes is None:
            selected = self._locate(lib.WAVESCAN_UNIT_CYCLES, range_of(time, "time"))
        elif bytes is not None and dispatch is None and time is None:
            selected = range_of(bytes, "bytes")
        else:
            raise InvalidArgumentError("give exactly one of dispatch, time and bytes")
        return self._cut_ranges([selected])[0]

    def cuts(self, dispatches: Iterable[Dispatch] | slice) -> list[Trace]:
        """A cut of each of these dispatches. However many they are, the trace is read at most twice."""
        if isinstance(dispatches, slice):
            dispatches = self.dispatches[dispatches]
        if isinstance(dispatches, tuple | np.void) or not isinstance(dispatches, Iterable):
            raise InvalidArgumentError(
                f"cuts() takes a list, a range, a slice or rows of dispatches, not a {type(dispatches).__name__}"
            )
        ranges = []
        for index in map(index_of, dispatches):
            if index >= len(self.extents):
                raise NoMatchError(f"no dispatch {index}; the trace has {len(self.extents)}", path=self.path)
            ranges.append((int(self.extents["begin"][index]), int(self.extents["end"][index])))
        return self._cut_ranges(ranges)

    def _locate(self, unit: int, selected: tuple[int, int]) -> tuple[int, int]:
        return _cuts.locate(self._source, self._options, unit, selected)

    def _cut_ranges(self, ranges: list[tuple[int, int]]) -> list[Trace]:
        cuts = _cuts.cut_ranges(self._source, self._options, ranges)
        return [Trace(MemorySource(data), self._listing, self._options) for data in cuts]

    def decode(self, *kinds: Kind) -> dict[str, Records]:
        """Records of several kinds from one pass, such as `decode("waves", "timeline")`."""
        return self._read(self._decoder(kinds, count_instructions="waves" in kinds))

    def waves(self) -> Records:
        """The waves that were traced in detail, in the order of their ends."""
        return self.decode("waves")["waves"]

    def instructions(self) -> Records:
        """One row for each instruction that those waves ran. They have addresses if the trace has a listing."""
        return self.decode("instructions")["instructions"]

    def occupancy(self) -> Records:
        """The start and the end of every wave of the shader engine."""
        return self.decode("occupancy")["occupancy"]

    def verdict(self) -> Verdict:
        """Whether the capture is whole and, if not, what it lacks. With a listing, that includes addresses."""
        reader = self._decoder(["realtime"], count_instructions=True)
        with closing(self._source.chunks()) as chunks:
            for chunk in chunks:
                reader.read([chunk])
        verdict = verdict_of(reader.handle)
        if not isinstance(self._listing, FolderCode):
            return verdict
        self._listing.warn()
        code_object_id, address = self._listing.place(verdict.stitch_code_object_id, verdict.stitch_address)
        return dataclasses.replace(verdict, stitch_code_object_id=code_object_id, stitch_address=address)

    def _decoder(self, kinds: Iterable[Kind], count_instructions: bool) -> Reader:
        return decode_reader(
            kinds, self._options, self.path, listing=self._listing, count_instructions=count_instructions
        )

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Writes an .att file, which appears only when it is whole. An existing one is replaced only with `force`."""
        target = Path(path)
        if not force and os.path.lexists(target):
            raise FileExistsError(errno.EEXIST, "the file exists; pass force=True to replace it", str(target))
        partial = target.with_name(f".wavescan-{os.urandom(8).hex()}")
        try:
            with partial.open("xb") as file, closing(self._source.chunks()) as chunks:
                file.writelines(chunk for chunk, _ in chunks)
            if not force:
                target.touch(exist_ok=False)  # Fails if the name has been taken meanwhile.
            partial.replace(target)
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(target)) from None  # Not the temporary's name.
        finally:
            if os.path.lexists(partial):
                partial.unlink()

    def __bytes__(self) -> bytes:
        return b"".join(chunk.tobytes() for chunk, _ in self._source.chunks())

    def close(self) -> None:
        """Lets go of the file or the buffer now, and not when the trace is collected. Results and cuts stay valid."""
        self._source.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        name = "" if self.path is None else f" {self.path!r}"
        return f"<wavescan.Trace{name}: {self.header.generation}, {self.size_bytes} bytes>"
