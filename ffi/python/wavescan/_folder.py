"""A profiler's output folder, through libwavescan-host."""

from __future__ import annotations

import functools
import itertools
import operator
import os
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Literal, SupportsIndex

from ._calls import callback, records_in, sized, text
from ._errors import InvalidArgumentError, NoMatchError
from ._folder_code import FolderCode
from ._host import CodeFiles, CodeRequest, call_host, optional_string, warn
from ._native import ffi, lib
from ._options import NativeOptions, Options
from ._paths import PathLike, absolute, program_path
from ._rows import Change, Changes, Check, FolderDispatch, Hotspot, Hotspots, TraceCheck, TraceFile, plain, row_of
from ._selectors import Choice, FolderDispatches, Range
from ._sources import open_source
from ._trace import Trace

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

_STRUCTS = {
    lib.WAVESCAN_FOLDER_FILES: "wavescan_folder_file",
    lib.WAVESCAN_FOLDER_DISPATCHES: "wavescan_folder_dispatch",
    lib.WAVESCAN_FOLDER_CHECKS: "wavescan_folder_check",
    lib.WAVESCAN_FOLDER_HOTSPOTS: "wavescan_folder_hotspot",
    lib.WAVESCAN_FOLDER_CHANGES: "wavescan_folder_change",
    lib.WAVESCAN_MESSAGES: "wavescan_message",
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
    for record in records_in(records, _STRUCTS[records.kind]):
        if records.kind == lib.WAVESCAN_MESSAGES:
            answer.messages.append(text(record.text))
        else:
            answer.rows.append(answer.convert(record))
    return 0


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
        self._path = absolute(path)
        files = {key: absolute(file) for key, file in (code or {}).items()}
        listing = None if listing is None else absolute(listing)
        objdump = program_path(objdump)
        self._options = options
        self._settings: dict[str, Any] = {"objdump": objdump, "threads": threads, **options}
        self._given_code: dict[str, Any] = {"code": files, "listing": listing}
        self._dispatches: tuple[FolderDispatch, ...] | None = None

        request = CodeRequest(files, listing, objdump, threads)
        native, created = NativeOptions(options), ffi.new("wavescan_folder**")
        name = optional_string(self._path, "path")
        os.stat(path)  # For the usual OSError.
        paths = [self._path, *files.values(), *filter(None, [listing])]
        call_host(lib.wavescan_folder_open, name, native.pointer, request.pointer, created, paths=paths)
        self._handle: Any = ffi.gc(created[0], lib.wavescan_folder_destroy)

        answer = _Answer(functools.partial(row_of, TraceFile))
        call_host(lib.wavescan_folder_files, self._handle, keep_rows, ffi.new_handle(answer), paths=paths)
        warn(answer.messages)
        self._files: tuple[TraceFile, ...] = tuple(answer.rows)
        self._positions = {file.file: position for position, file in enumerate(self._files)}

    @property
    def _pointer(self) -> Any:
        handle = self._handle
        if handle is None:
            raise InvalidArgumentError("the folder is closed", path=self._path)
        return handle

    def _ask(
        self,
        function: Any,
        *arguments: object,
        convert: Callable[[Any], Any] = plain,
        warns: bool = True,
        other_paths: Iterable[str] = (),
    ) -> _Answer:
        answer = _Answer(convert)
        paths = itertools.chain([self._path], self._positions, other_paths)
        try:
            call_host(
                function, self._pointer, *arguments, keep_rows, ffi.new_handle(answer), answer.complete, paths=paths
            )
        finally:
            if warns:
                warn(answer.messages)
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
            file = None if record.file_index == lib.WAVESCAN_NONE else self._files[record.file_index]
            return row_of(
                TraceCheck,
                record,
                busy_cus=tuple(record.busy_cus[index] for index in range(record.busy_cu_count)),
                findings=tuple(text(record.findings[index]) for index in range(record.finding_count)),
                **{key: getattr(file, key, None) for key in ("process", "agent", "dispatch_id", "shader_engine")},
            )

        answer = self._ask(lib.wavescan_folder_checks, convert=convert, warns=False)
        return Check(tuple(answer.rows), answer.complete[0], tuple(answer.messages))

    def top(
        self,
        by: Literal["instruction", "source", "kernel", "category"] = "instruction",
        *,
        sort: Literal["latency", "stall", "idle", "exposed", "hits", "address"] = "latency",
        dispatch: FolderDispatches | None = None,
        kernel: str | None = None,
        nth: int | None = None,
        time: Range | None = None,
        bytes: Range | None = None,
    ) -> Hotspots:
        """Where the waves spent their time: all of them, or those of the chosen part."""

        def convert(record: Any) -> tuple[str, Hotspot]:
            share = record.exposed / record.cycles if record.cycles else None
            return text(record.by), row_of(Hotspot, record, exposed_share=share)

        choice = Choice(dispatch, kernel, nth, time, bytes)
        arguments = choice.pointer, optional_string(by, "by"), optional_string(sort, "sort")
        answer = self._ask(lib.wavescan_folder_hotspots, *arguments, convert=convert)
        grouping = answer.rows[0][0] if answer.rows else by
        return Hotspots(tuple(row for _, row in answer.rows), answer.complete[0], tuple(answer.messages), grouping)

    def cut(
        self,
        path: PathLike,
        *,
        dispatch: FolderDispatches | None = None,
        kernel: str | None = None,
        nth: int | None = None,
        time: Range | None = None,
        bytes: Range | None = None,
        force: bool = False,
    ) -> Folder:
        """Writes that part from every shader engine, with the code that it runs, as the folder `path`, and opens it.

        If some of that part was lost, a `FolderWarning` says so.
        """
        choice, path = Choice(dispatch, kernel, nth, time, bytes), absolute(path)
        arguments = choice.pointer, optional_string(path, "path"), sized("wavescan_output_request", force=bool(force))
        if not self._ask(lib.wavescan_folder_cut, *arguments, other_paths=[path]).complete[0]:
            warn([f"the cut {path!r} is not whole: some of the chosen part was lost"])
        return Folder(path, listing=self._given_code["listing"], **self._settings)

    def export(
        self,
        path: PathLike,
        *,
        to: Literal["perfetto", "viewer", "csv", "html"],
        dispatch: FolderDispatches | None = None,
        kernel: str | None = None,
        nth: int | None = None,
        time: Range | None = None,
        bytes: Range | None = None,
        sources: bool = False,
        cycles: bool = False,
        force: bool = False,
    ) -> bool:
        """Writes all of it, or that part, as `wavescan export` does. Returns False if some of that part was lost."""
        choice = Choice(dispatch, kernel, nth, time, bytes)
        path = absolute(path)
        request = sized("wavescan_output_request", force=bool(force), sources=bool(sources), cycles=bool(cycles))
        arguments = choice.pointer, optional_string(to, "to"), optional_string(path, "path"), request
        return bool(self._ask(lib.wavescan_folder_export, *arguments, other_paths=[path]).complete[0])

    def diff(
        self,
        after: Folder | PathLike,
        *,
        dispatch: FolderDispatches | None = None,
        kernel: str | None = None,
        nth: int | None = None,
        time: Range | None = None,
        bytes: Range | None = None,
    ) -> Changes:
        """What changed from this run to `after`, kernel by kernel. The selectors hold for both.

        A path is opened with this folder's settings, `code` and `listing`.
        """

        def convert(record: Any) -> Change:
            return row_of(Change, record, change=plain(record.after - record.before))

        other = after if isinstance(after, Folder) else Folder(after, **self._given_code, **self._settings)
        choice = Choice(dispatch, kernel, nth, time, bytes)
        answer = self._ask(
            lib.wavescan_folder_diff, other._pointer, choice.pointer, convert=convert, other_paths=[other.path]
        )
        return Changes(tuple(answer.rows), answer.complete[0], tuple(answer.messages))

    def trace(self, file: SupportsIndex | PathLike | TraceFile | FolderDispatch | TraceCheck) -> Trace:
        """One of `files`, by its position, its path or a row about it, for its single waves and instructions.

        It has the folder's code and GPU, and its addresses are those of the folder's rows.
        """
        position = self._position_of(file)
        found = self._files[position]
        code = FolderCode(self._pointer, position, found.file)
        options = self._options.copy()
        options["target"] = found.target
        return Trace(open_source(found.file), code, options)

    def _position_of(self, file: SupportsIndex | PathLike | TraceFile | FolderDispatch | TraceCheck) -> int:
        if isinstance(file, TraceFile | FolderDispatch | TraceCheck):
            file = file.file
        if isinstance(file, str | os.PathLike):
            name = os.fsdecode(file)
            for path in (absolute(name), os.path.join(self._path, name)):
                if path in self._positions:
                    return self._positions[path]
            real = os.path.realpath(name)
            for path, position in self._positions.items():
                if os.path.realpath(path) == real:
                    return position
            raise NoMatchError(f"no trace {name!r} in this folder", path=self._path)
        try:
            return range(len(self._files))[operator.index(file)]
        except IndexError:
            raise NoMatchError(f"no trace {file}; the folder has {len(self._files)}", path=self._path) from None
        except TypeError:
            kind = type(file).__name__
            raise InvalidArgumentError(
                f"file must be a position, a path or a row of the folder's, not {kind}"
            ) from None

    def close(self) -> None:
        """Lets go of its code and indexes, once no call or trace uses them. Results, cuts and traces stay valid."""
        self._handle = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial(Folder, **self._given_code, **self._settings), (self._path,)

    def __repr__(self) -> str:
        return f"<wavescan.Folder {self._path!r}: {len(self._files)} traces>"
