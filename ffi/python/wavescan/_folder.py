"""A profiler's output folder, through libwavescan-host."""

from __future__ import annotations

import functools
import os
import warnings
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Literal, SupportsIndex, TypeAlias

from . import _cuts
from ._calls import call, callback, sized, text, unsigned
from ._errors import Error, FolderWarning, InvalidArgumentError
from ._native import ffi, lib
from ._options import NativeOptions, Options
from ._rows import Change, Changes, Check, FolderDispatch, Hotspot, Hotspots, TraceCheck, TraceFile, plain, row_of
from ._sources import open_source
from ._trace import Trace

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

PathLike: TypeAlias = str | os.PathLike[str]
CodeFiles: TypeAlias = Mapping[int | tuple[int, int], PathLike]
Dispatches: TypeAlias = SupportsIndex | FolderDispatch | _cuts.Range

_STRUCTS = {
    lib.WAVESCAN_FOLDER_FILES: "wavescan_folder_file*",
    lib.WAVESCAN_FOLDER_DISPATCHES: "wavescan_folder_dispatch*",
    lib.WAVESCAN_FOLDER_CHECKS: "wavescan_folder_check*",
    lib.WAVESCAN_FOLDER_HOTSPOTS: "wavescan_folder_hotspot*",
    lib.WAVESCAN_FOLDER_CHANGES: "wavescan_folder_change*",
    lib.WAVESCAN_MESSAGES: "wavescan_message*",
}


class _Answer:
    """What one call delivers: rows of one kind, and messages."""

    def __init__(self, convert: Callable[[Any], Any]) -> None:
        self.convert = convert
        self.rows: list[Any] = []
        self.messages: list[str] = []
        self.complete = ffi.new("bool*")


@callback
def keep_rows(context: Any, records: Any) -> int:
    answer = ffi.from_handle(context)
    for index in range(records.count):
        record = ffi.cast(_STRUCTS[records.kind], ffi.cast("char*", records.data) + index * records.stride)
        if records.kind == lib.WAVESCAN_MESSAGES:
            answer.messages.append(text(record.text))
        else:
            answer.rows.append(answer.convert(record))
    return 0


def _call(function: Any, *arguments: object) -> None:
    try:
        call(function, *arguments)
    except Error as error:
        error._names_its_place = True
        raise


def _c_string(value: PathLike | None) -> Any:
    if value is None:
        return ffi.NULL
    if b"\0" in os.fsencode(value):
        raise InvalidArgumentError(f"{value!r} holds a zero byte")
    return ffi.new("char[]", os.fsencode(value))


class CodeRequest:
    """A wavescan_folder_request, and what it points to."""

    def __init__(
        self, files: CodeFiles, listing: PathLike | None, objdump: PathLike | None, threads: int | None
    ) -> None:
        self._entries = [
            (
                *(
                    unsigned(number, "a key of code")
                    for number in (key if isinstance(key, tuple) else (key, lib.WAVESCAN_NONE))
                ),
                _c_string(file),
            )
            for key, file in files.items()
        ]
        self._pointers = {
            "code": ffi.new("wavescan_code_file[]", self._entries),
            "listing": _c_string(listing),
            "objdump": _c_string(objdump),
        }
        self.pointer = sized(
            "wavescan_folder_request",
            code_count=len(self._entries),
            threads=unsigned(threads or 0, "threads"),
            **self._pointers,
        )


class _Choice:
    """A wavescan_choice, and the string that it points to."""

    def __init__(
        self,
        dispatch: Dispatches | None,
        kernel: str | None,
        nth: int | None,
        time: _cuts.Range | None,
        offsets: _cuts.Range | None = None,
    ) -> None:
        self._kernel = _c_string(kernel)
        self.pointer = sized(
            "wavescan_choice", kernel=self._kernel, has_nth=nth is not None, nth=unsigned(nth or 0, "nth")
        )
        if sum(each is not None for each in (dispatch, time, offsets)) > 1:
            raise InvalidArgumentError("give only one of dispatch, kernel, time and bytes")
        if dispatch is not None:
            chosen = dispatch.index if isinstance(dispatch, FolderDispatch) else dispatch
            self.pointer.unit = lib.WAVESCAN_UNIT_DISPATCHES
            self.pointer.begin, self.pointer.end = _cuts.dispatch_range(chosen)
        if time is not None:
            self.pointer.unit = lib.WAVESCAN_UNIT_CYCLES
            self.pointer.begin, self.pointer.end = _cuts.range_of(time, "a time")
        if offsets is not None:
            self.pointer.unit = lib.WAVESCAN_UNIT_BYTES
            self.pointer.begin, self.pointer.end = _cuts.range_of(offsets, "an offset")


class Folder:
    """What `rocprofv3 --att` wrote, or one trace file with the code that it ran. Several threads may use one at once.

    `code` adds code objects, by id or by `(id, load_address)`, and `listing` is the path of a listing. A pickled folder
    is only its path and settings: it opens again wherever that path leads to it.
    """

    def __init__(
        self,
        path: PathLike,
        *,
        code: CodeFiles | None = None,
        listing: PathLike | None = None,
        objdump: PathLike | None = None,
        threads: int | None = None,
        **options: Unpack[Options],
    ) -> None:
        # Files are opened as they are needed, by when the working directory may have changed.
        self._path = os.path.abspath(path)
        files = {key: os.path.abspath(file) for key, file in (code or {}).items()}
        listing = None if listing is None else os.path.abspath(listing)
        self._options = options
        self._settings: dict[str, Any] = {"objdump": objdump, "threads": threads, **options}
        self._given_code: dict[str, Any] = {"code": files, "listing": listing}
        self._said: set[str] = set()
        self._dispatches: tuple[FolderDispatch, ...] | None = None

        request = CodeRequest(files, listing, objdump, threads)
        native, created = NativeOptions(options), ffi.new("wavescan_folder**")
        _call(lib.wavescan_folder_open, _c_string(self._path), native.pointer, request.pointer, created)
        self._pointer = ffi.gc(created[0], lib.wavescan_folder_destroy)

        answer = _Answer(functools.partial(row_of, TraceFile))
        _call(lib.wavescan_folder_files, self._pointer, keep_rows, ffi.new_handle(answer))
        self._warn(answer.messages)
        self._files: tuple[TraceFile, ...] = tuple(answer.rows)

    def _warn(self, messages: list[str]) -> None:
        for message in messages:
            if message not in self._said:
                self._said.add(message)
                warnings.warn(message, FolderWarning, stacklevel=4)

    def _ask(self, function: Any, *arguments: object, convert: Callable[[Any], Any], warn: bool = True) -> _Answer:
        answer = _Answer(convert)
        try:
            _call(function, self._pointer, *arguments, keep_rows, ffi.new_handle(answer), answer.complete)
        finally:
            if warn:
                self._warn(answer.messages)
        return answer

    @property
    def path(self) -> str:
        return self._path

    @property
    def files(self) -> tuple[TraceFile, ...]:
        """Its traces, by process, dispatch id, agent and shader engine."""
        return self._files

    @property
    def dispatches(self) -> tuple[FolderDispatch, ...]:
        """The rows of `wavescan ls`, from a scan that is made once."""

        def convert(record: Any) -> FolderDispatch:
            return row_of(
                FolderDispatch, record.dispatch, kernel=plain(record.kernel), **vars(self._files[record.file_index])
            )

        if self._dispatches is None:
            self._dispatches = tuple(self._ask(lib.wavescan_folder_dispatches, convert=convert).rows)
        return self._dispatches

    def check(self) -> Check:
        """Decodes every trace, and says whether the capture is whole."""

        def convert(record: Any) -> TraceCheck:
            return row_of(
                TraceCheck, record, busy_cus=tuple(record.busy_cus[index] for index in range(record.busy_cu_count))
            )

        answer = self._ask(lib.wavescan_folder_checks, convert=convert, warn=False)
        return Check(answer.complete[0], tuple(answer.rows), tuple(answer.messages))

    def top(
        self,
        by: Literal["instruction", "source", "kernel", "category"] = "instruction",
        *,
        sort: Literal["latency", "stall", "idle", "exposed", "hits", "address"] = "latency",
        dispatch: Dispatches | None = None,
        kernel: str | None = None,
        nth: int | None = None,
    ) -> Hotspots:
        """Where the waves spent their time: all, those of a dispatch or of `(begin, end)`, or those of a kernel."""
        choice = _Choice(dispatch, kernel, nth, None)
        arguments = choice.pointer, _c_string(by), _c_string(sort)
        answer = self._ask(
            lib.wavescan_folder_hotspots, *arguments, convert=lambda record: (text(record.by), row_of(Hotspot, record))
        )
        grouping = answer.rows[0][0] if answer.rows else by
        return Hotspots(grouping, tuple(row for _, row in answer.rows), answer.complete[0], tuple(answer.messages))

    def cut(
        self,
        path: PathLike,
        *,
        dispatch: Dispatches | None = None,
        kernel: str | None = None,
        nth: int | None = None,
        time: _cuts.Range | None = None,
        force: bool = False,
    ) -> Folder:
        """Writes that part from every shader engine, with the code that it runs, as the folder `path`, and opens it."""
        choice = _Choice(dispatch, kernel, nth, time)
        self._ask(
            lib.wavescan_folder_cut,
            choice.pointer,
            _c_string(path),
            sized("wavescan_output_request", replace=bool(force)),
            convert=plain,
        )
        return Folder(path, listing=self._given_code["listing"], **self._settings)

    def export(
        self,
        path: PathLike,
        *,
        to: Literal["perfetto", "viewer", "csv", "html"],
        dispatch: Dispatches | None = None,
        kernel: str | None = None,
        nth: int | None = None,
        time: _cuts.Range | None = None,
        bytes: _cuts.Range | None = None,
        sources: bool = False,
        cycles: bool = False,
        force: bool = False,
    ) -> bool:
        """Writes all of it, or that part, as `wavescan export` does. Returns False if some of that part was lost."""
        choice = _Choice(dispatch, kernel, nth, time, bytes)
        request = sized(
            "wavescan_output_request", replace=bool(force), with_sources=bool(sources), as_cycles=bool(cycles)
        )
        arguments = choice.pointer, _c_string(to), _c_string(os.path.abspath(path)), request
        return bool(self._ask(lib.wavescan_folder_export, *arguments, convert=plain).complete[0])

    def diff(
        self,
        after: Folder | PathLike,
        *,
        dispatch: Dispatches | None = None,
        kernel: str | None = None,
        nth: int | None = None,
        time: _cuts.Range | None = None,
        bytes: _cuts.Range | None = None,
    ) -> Changes:
        """What changed from this run to `after`, kernel by kernel. The selectors hold for both."""

        def convert(record: Any) -> Change:
            return row_of(Change, record, change=plain(record.after - record.before))

        other = after if isinstance(after, Folder) else Folder(after, **self._settings)
        choice = _Choice(dispatch, kernel, nth, time, bytes)
        answer = self._ask(lib.wavescan_folder_diff, other._pointer, choice.pointer, convert=convert)
        return Changes(tuple(answer.rows), answer.complete[0], tuple(answer.messages))

    def trace(self, file: int | TraceFile) -> Trace:
        """One of `files`, for its single waves and instructions. These get their addresses from the folder's code."""
        position = self._files.index(file) if isinstance(file, TraceFile) else range(len(self._files))[file]

        def find(code_object_id: int, address: int) -> tuple[str, int] | None:
            found = ffi.new("wavescan_instruction_text*")
            _call(lib.wavescan_folder_find_code, self._pointer, position, code_object_id, address, found)
            if found.text == ffi.NULL:
                return None
            return str(ffi.unpack(found.text, found.text_size), "utf-8", "replace"), found.size_bytes

        return Trace(open_source(self._files[position].file), find, self._options)

    # It keeps no file open. These let `with wavescan.open(path)` work whatever the path names.
    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        pass

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial(Folder, **self._given_code, **self._settings), (self._path,)

    def __repr__(self) -> str:
        return f"<wavescan.Folder {self._path!r}: {len(self._files)} traces>"
