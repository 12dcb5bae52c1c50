"""What a folder and a trace both answer, through libwavescan-host."""

from __future__ import annotations

import itertools
import json
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal

from ._calls import records_in, sized, text, unsigned
from ._errors import Error, InvalidArgumentError, Message
from ._host import PathLike, absolute, call_host, messages_in, optional_string, warn
from ._native import ffi, lib
from ._opened import Opened, Settings, Source
from ._records import Collector, keep_records
from ._rows import (
    Change,
    Changes,
    Check,
    Explanation,
    Explanations,
    Hotspot,
    Hotspots,
    TraceCheck,
    TraceFile,
    make_row,
    plain,
    row_of,
    row_of_cells,
)
from ._selectors import Selection, Selectors

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack


class Answer(Collector):
    """What one call delivers: arrays of `kinds` or rows made from a `struct`, the pieces of cuts, and messages."""

    def __init__(self, kinds: Iterable[str] = (), struct: str = "", convert: Callable[[Any], Any] = id) -> None:
        super().__init__(kinds)
        rows: list[Any] = []
        messages: list[Message] = []
        self.rows, self.messages, self.complete = rows, messages, ffi.new("bool*")
        self.pieces = self.inbox.pieces = defaultdict(bytearray)
        self.inbox.on_other = lambda batch: (
            messages.extend(messages_in(batch))
            if batch.kind == lib.WAVESCAN_MESSAGES
            else rows.extend(map(convert, records_in(batch, struct)))
        )
        self.receiver = keep_records, self.context, self.complete

    def outcome(self) -> tuple[bool, tuple[Message, ...]]:
        return self.complete[0], tuple(self.messages)


def _shorten(error: Error, opened: Opened) -> None:
    """An error about a trace has the path as it was given, and a message that is only the cause."""
    if error.path == opened.name and error._names_its_place:
        error.path, error._names_its_place = opened.path, False
        if found := re.match(r".*?: byte (\d+): ", error.message):
            error.offset, error.message = int(found[1]), error.message[found.end() :]
        error.message = error.message.removeprefix(f"{opened.name}: ")


def open_source(source: Source, settings: Settings) -> Opened:
    path = os.fsdecode(source) if isinstance(source, str | os.PathLike) else None
    opened = Opened(settings, path, "<trace>" if path is None else absolute(path))
    try:
        opened.open(source)
    except Error as error:
        if not os.path.isdir(opened.name):
            _shorten(error, opened)
        raise
    return opened


class View:
    _what = "folder"

    def _attach(self, opened: Opened) -> Self:
        self._opened, self._positions = opened, dict[str, int]()
        answer = Answer(struct="wavescan_folder_file", convert=lambda record: row_of(TraceFile, record))
        self._ask(answer, lib.wavescan_folder_files, keep_records, answer.context, warns=self._what == "folder")
        self._files: tuple[TraceFile, ...] = tuple(answer.rows)
        self._positions = {file.file: position for position, file in enumerate(self._files)}
        return self

    def _ask(self, answer: Answer, function: Any, *given: object, warns: bool = True, path: str = "") -> Answer:
        """`path` is another that an error may be about."""
        paths = itertools.chain([self._opened.name], self._positions, filter(None, [path]))
        try:
            with self._opened.pointer(self._what) as pointer:
                call_host(function, pointer, *given, paths=paths)
        except Error as error:
            error.records = error.records or answer.take()
            if self._what == "trace":
                _shorten(error, self._opened)
            raise
        finally:
            if warns:
                warn(answer.messages)
        return answer

    def _select(self, selectors: Selectors) -> Selection:
        return Selection(self._what == "trace", **selectors)

    def check(self) -> Check:
        """Decodes every trace, and says whether the capture is whole."""
        answer = Answer(struct="wavescan_folder_check", convert=lambda record: row_of_cells(TraceCheck, record))
        self._ask(answer, lib.wavescan_folder_checks, *answer.receiver, warns=False)
        return Check(tuple(answer.rows), *answer.outcome())

    def top(
        self,
        by: Literal["instruction", "source", "outer-source", "kernel", "category", "kind", "marker"] = "instruction",
        *,
        sort: str | None = None,
        **selectors: Unpack[Selectors],
    ) -> Hotspots:
        """Where the waves spent their time. `sort` is "cycles" (the default), another measure or "address"."""
        selection = self._select(selectors)
        answer = Answer(struct="wavescan_folder_hotspot", convert=lambda it: (text(it.by), row_of_cells(Hotspot, it)))
        names = optional_string(by, "by"), optional_string(sort, "sort")
        self._ask(answer, lib.wavescan_folder_hotspots, selection.pointer, *names, *answer.receiver)
        grouping = answer.rows[0][0] if answer.rows else by
        return Hotspots(tuple(row for _, row in answer.rows), *answer.outcome(), grouping)

    def explain(self, *, limit: int = 5, **selectors: Unpack[Selectors]) -> Explanations:
        """Why each kernel is slow, and what to try. Each of its lists has at most `limit` rows, or all if that is 0."""
        if not isinstance(limit, int) or not 0 <= limit < 2**64:
            raise InvalidArgumentError(f"limit must be a whole number of rows, not {limit!r}")
        selection = self._select(selectors)
        answer = Answer(
            struct="wavescan_folder_explanation", convert=lambda it: make_row(Explanation, json.loads(plain(it.json)))
        )
        self._ask(answer, lib.wavescan_folder_explain, selection.pointer, limit, *answer.receiver)
        return Explanations(tuple(answer.rows), *answer.outcome())

    def export(
        self,
        path: PathLike,
        *,
        to: Literal["perfetto", "viewer", "csv", "html"],
        sources: bool = False,
        source_map: Mapping[PathLike, PathLike] | None = None,
        cycles: bool = False,
        max_size: int | None = None,
        force: bool = False,
        **selectors: Unpack[Selectors],
    ) -> bool:
        """Writes all of it, or that part, as `wavescan export` does. Returns False if some of that part was lost."""
        selection, path, answer = self._select(selectors), absolute(path), Answer()
        pairs = [
            [optional_string(each, "a path of source_map") for each in pair] for pair in (source_map or {}).items()
        ]
        mappings = ffi.new("wavescan_path_mapping[]", pairs)
        request = sized(
            "wavescan_output_request",
            force=bool(force),
            sources=bool(sources),
            cycles=bool(cycles),
            source_map=mappings,
            source_map_count=len(pairs),
            max_size=unsigned(max_size or 0, "max_size"),
        )
        arguments = selection.pointer, optional_string(to, "to"), optional_string(path, "path"), request
        return bool(self._ask(answer, lib.wavescan_folder_export, *arguments, *answer.receiver, path=path).complete[0])

    def diff(self, after: View | Source, **selectors: Unpack[Selectors]) -> Changes:
        """What changed from this run to `after`, kernel by kernel. The selectors hold for both.

        Unless `after` is open already, it is opened with this one's settings, `code` and `listing`.
        """
        other = after._opened if isinstance(after, View) else open_source(after, self._opened.settings)
        selection = self._select(selectors)
        answer = Answer(struct="wavescan_folder_change", convert=lambda record: row_of_cells(Change, record))
        with other.pointer("other run") as pointer:
            self._ask(answer, lib.wavescan_folder_diff, pointer, selection.pointer, *answer.receiver, path=other.name)
        return Changes(tuple(answer.rows), *answer.outcome())

    def close(self) -> None:
        """Lets go of the files or the buffer now, and not when it is collected. Results, cuts and traces stay valid."""
        self._opened.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()
