"""One thread trace, which is scanned, cut and decoded on demand."""

from __future__ import annotations

import errno
import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from ._calls import callback, sized
from ._errors import InvalidArgumentError, NoMatchError, OutputError
from ._host import PathLike, absolute, optional_string
from ._instruction_table import Columns, instruction_columns
from ._native import ffi, lib
from ._opened import Opened
from ._records import Kind, Records
from ._selectors import Dispatch, Dispatches, OtherSelectors, Selectors, index_in_trace
from ._summaries import Header, Info, Verdict, summary_of
from ._view import Answer, View

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack


@callback
def keep_piece(context: Any, cut: int, data: Any, size: int, _last: bool) -> int:
    ffi.from_handle(context).pieces[cut] += ffi.buffer(data, size)
    return 0


def part_of(whole: View, position: int, path: str | None, cut: bytearray | None = None) -> Trace:
    """One file of `whole`, or a cut of that file."""
    opened = Opened(whole._opened.settings, path, path or "<cut>")
    with whole._opened.pointer(whole._what) as pointer:
        opened.open(cut, (pointer, position))
    return Trace.__new__(Trace)._attach(opened)


class Trace(View):
    """The trace of one shader engine, from `wavescan.open`, a folder or a cut. Several threads may use one at once.

    Properties scan it when first read, and keep their result. Methods read it anew each time.
    """

    _what = "trace"

    def _attach(self, opened: Opened) -> Self:
        # Not cached_property, which before Python 3.12 makes the scans of all traces take turns.
        self._scanned: dict[str, Any] = {}
        header = sized("wavescan_header")
        try:
            super()._attach(opened)._ask(Answer(), lib.wavescan_trace_header, header)
        except BaseException:
            opened.close()
            raise
        self._header = summary_of(Header, header)
        return self

    @property
    def path(self) -> str | None:
        """Of the file that it was opened from."""
        return self._opened.path

    @property
    def size_bytes(self) -> int:
        return self._files[0].size_bytes

    @property
    def header(self) -> Header:
        return self._header

    @property
    def info(self) -> Info:
        """What was captured, in numbers."""
        return summary_of(Info, self._scan_once("info", [], lib.WAVESCAN_SCAN_COUNT_WAVES))

    @property
    def dispatches(self) -> Records:
        """One row for each dispatch, in order. Read-only."""
        return np.asarray(self._scan_once("dispatches", ["dispatches", "events"]))

    @property
    def events(self) -> Records:
        """Flushes, code-object loads and unloads, and lost packets. Read-only."""
        return np.asarray(self._scan_once("events", ["dispatches", "events"]))

    @property
    def extents(self) -> Records:
        """For each dispatch, in order: the bytes from its token to the end of its last wave. Read-only."""
        return np.asarray(self._scan_once("extents", ["extents"], lib.WAVESCAN_SCAN_NO_TIMES))

    def _scan_once(self, wanted: str, kinds: list[Kind], flags: int = 0) -> Any:
        if wanted not in self._scanned:
            answer, info = Answer(kinds), sized("wavescan_scan_info")
            request = sized("wavescan_scan_request", flags=flags, **answer.request_fields)
            found = self._ask(answer, lib.wavescan_trace_scan, request, info, answer.complete).take()
            if wanted == "extents":
                found[wanted] = found[wanted][np.argsort(found[wanted]["dispatch"], kind="stable")]
            for records in found.values():
                records.flags.writeable = False
            self._scanned.update(found or {"info": info})
        return self._scanned[wanted]

    def cut(self, dispatch: Dispatches | None = None, **selectors: Unpack[OtherSelectors]) -> Trace:
        """A part of the trace as a trace of its own, in memory, with the same code and options.

        `dispatch` is an index, "last", a row of `dispatches`, consecutive rows, or a range of indices; the cut runs
        until their last wave ends. A `kernel` without `nth` stands for its first dispatch.
        """
        selection = self._select({"dispatch": dispatch, **selectors})
        return self._cut_by(lib.wavescan_trace_cut, selection.pointer)[0]

    def cuts(self, dispatches: Iterable[Dispatch] | slice) -> list[Trace]:
        """A cut of each of these dispatches. However many they are, the trace is read at most twice."""
        if isinstance(dispatches, slice):
            dispatches = self.dispatches[dispatches]
        if isinstance(dispatches, tuple | np.void) or not isinstance(dispatches, Iterable):
            raise InvalidArgumentError(
                f"cuts() takes a list, a range, a slice or rows of dispatches, not a {type(dispatches).__name__}"
            )
        bounds = []
        for index in map(index_in_trace, dispatches):
            if index >= len(self.extents):
                raise NoMatchError(f"no dispatch {index}; the trace has {len(self.extents)}", path=self.path)
            bounds += [int(self.extents["begin"][index]), int(self.extents["end"][index])]
        return self._cut_by(lib.wavescan_trace_cut_extents, ffi.new("uint64_t[]", bounds), len(bounds) // 2)

    def _cut_by(self, function: Any, *selection: object) -> list[Trace]:
        answer = Answer()
        pieces = self._ask(answer, function, *selection, keep_piece, *answer.receiver).pieces
        return [part_of(self, 0, None, pieces[cut]) for cut in range(len(pieces))]

    def _decode(self, answer: Answer, selectors: Selectors, count_instructions: bool, pieces: bool) -> Any:
        selection, verdict = self._select(selectors), sized("wavescan_verdict")
        flags = lib.WAVESCAN_DECODE_COUNT_INSTRUCTIONS if count_instructions else 0
        flags |= lib.WAVESCAN_DECODE_PIECES if pieces else 0
        request = sized("wavescan_decode_request", flags=flags, **answer.request_fields)
        self._ask(answer, lib.wavescan_trace_decode, selection.pointer, request, verdict)
        return verdict

    def decode(self, *kinds: Kind, pieces: bool = False, **selectors: Unpack[Selectors]) -> dict[str, Records]:
        """Records of several kinds from one pass, such as `decode("waves", "timeline", dispatch="last")`.

        With `pieces` a long wave comes in several rows of one `index`, and the decoder does not hold it whole.
        """
        self._decode(answer := Answer(kinds), selectors, "waves" in kinds, pieces)
        return answer.take()

    def waves(self, **selectors: Unpack[Selectors]) -> Records:
        """The waves that were traced in detail, in the order of their ends."""
        return self.decode("waves", **selectors)["waves"]

    def instructions(self, **selectors: Unpack[Selectors]) -> Records:
        """One row for each instruction that those waves ran. They have addresses if the trace has its code."""
        return self.decode("instructions", **selectors)["instructions"]

    def instruction_table(self, **selectors: Unpack[Selectors]) -> Columns:
        """The same as columns for `pandas.DataFrame`, with each instruction's SIMD, kind, text and source line."""
        records = self.decode("instructions", "waves", **selectors)
        code = self.top(**selectors) if records["instructions"]["address"].any() else ()
        return instruction_columns(records["instructions"], records["waves"], code)

    def occupancy(self, **selectors: Unpack[Selectors]) -> Records:
        """The start and the end of every wave of the shader engine."""
        return self.decode("occupancy", **selectors)["occupancy"]

    def verdict(self) -> Verdict:
        """What the capture lacks, in numbers. It is true when `check()` is."""
        return summary_of(Verdict, self._decode(Answer(), {}, count_instructions=True, pieces=True))

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Writes an .att file, which appears only when it is whole. An existing one is replaced only with `force`."""
        target = absolute(path)
        try:
            self._ask(Answer(), lib.wavescan_trace_save, optional_string(target, "path"), bool(force), path=target)
        except OutputError as error:
            if not force and os.path.lexists(target):
                raise FileExistsError(errno.EEXIST, "it exists; pass force=True to replace it", str(path)) from None
            for number in (each for each in errno.errorcode if error.message.endswith(f": {os.strerror(each)}")):
                raise OSError(number, os.strerror(number), os.fsdecode(path)) from None
            raise

    def __bytes__(self) -> bytes:
        answer = Answer()
        return bytes(self._ask(answer, lib.wavescan_trace_read, keep_piece, answer.context).pieces[0])

    def __repr__(self) -> str:
        name = "" if self.path is None else f" {self.path!r}"
        return f"<wavescan.Trace{name}: {self.header.generation}, {self.size_bytes} bytes>"
