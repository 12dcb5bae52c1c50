"""A profiler's output folder, and the way in."""

from __future__ import annotations

import functools
import operator
import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, BinaryIO, SupportsIndex, overload

from ._calls import sized
from ._errors import InvalidArgumentError, Message, NoMatchError
from ._host import CodeFiles, PathLike, absolute, optional_string, warn
from ._listing import ListingLike
from ._native import lib
from ._opened import Opened, Settings, Source
from ._options import Options
from ._records import UNKNOWN_SIZE
from ._rows import FolderDispatch, TraceCheck, TraceFile, plain, row_of
from ._selectors import Selectors
from ._trace import Trace, part_of
from ._view import Answer, View, open_source

if TYPE_CHECKING:
    from typing_extensions import Buffer, Self, Unpack


class OpenOptions(Options, total=False):
    """`code` adds code objects: a path or a list of them, to be used where they fit the waves, or a dict by id or by
    `(id, load_address)`. `listing` is a `Listing`, what one is made from, or a
    function from a code-object id and an address to `(text, size)` or None."""

    code: CodeFiles | None
    listing: ListingLike | None
    objdump: PathLike | None
    threads: int | None


class Folder(View):
    """What `rocprofv3 --att` wrote. Several threads may use one at once.

    A pickled folder is only its path and settings: it opens again wherever that path leads to it.
    """

    def __init__(self, path: PathLike, **options: Unpack[OpenOptions]) -> None:
        self._attach(open_source(os.fsdecode(path), Settings(**options)))

    def _attach(self, opened: Opened) -> Self:
        self._dispatches: tuple[FolderDispatch, ...] | None = None
        return super()._attach(opened)

    @property
    def path(self) -> str:
        return self._opened.name

    @property
    def files(self) -> tuple[TraceFile, ...]:
        """Its traces, by process, dispatch id, agent and shader engine."""
        return self._files

    @property
    def dispatches(self) -> tuple[FolderDispatch, ...]:
        """The rows of `wavescan ls`, from a scan that is made once."""

        def convert(record: Any) -> FolderDispatch:
            unknown = {key: None for key in ("vgprs", "lds_bytes") if getattr(record.dispatch, key) == UNKNOWN_SIZE}
            file = vars(self._files[record.file_index])
            own_keys = ("kernel", "grid_x", "grid_y", "grid_z", "pipeline", "labels")
            own = {key: plain(getattr(record, key)) for key in own_keys}
            return row_of(FolderDispatch, record.dispatch, **own, **file, **unknown)

        if self._dispatches is None:
            answer = Answer(struct="wavescan_folder_dispatch", convert=convert)
            self._dispatches = tuple(self._ask(answer, lib.wavescan_folder_dispatches, *answer.receiver).rows)
        return self._dispatches

    def cut(self, path: PathLike, *, force: bool = False, **selectors: Unpack[Selectors]) -> Folder:
        """Writes that part from every shader engine, with the code that it runs, as the folder `path`, and opens it.

        If some of that part was lost, a `FolderWarning` says so.
        """
        selection, path, answer = self._select(selectors), absolute(path), Answer()
        arguments = (
            selection.pointer,
            optional_string(path, "path"),
            sized("wavescan_output_request", force=bool(force)),
        )
        self._ask(answer, lib.wavescan_folder_cut, *arguments, *answer.receiver, path=path)
        # Python shows equal warnings once, so this one names the cut.
        for loss in [each for each in answer.messages if each.severity == "loss"][:1]:
            warn([Message(f"the cut {path!r} is not whole: some of the selected part was lost", loss.code, "loss")])
        return Folder(path, **self._opened.settings.keywords | {"code": None})

    def trace(self, file: SupportsIndex | PathLike | TraceFile | FolderDispatch | TraceCheck) -> Trace:
        """One of `files`, by its position, its path or a row about it, for its single waves and instructions.

        It has the folder's code and GPU, and its addresses are those of the folder's rows.
        """
        position = self._position_of(file)
        return part_of(self, position, self._files[position].file)

    def _position_of(self, file: SupportsIndex | PathLike | TraceFile | FolderDispatch | TraceCheck) -> int:
        if isinstance(file, TraceFile | FolderDispatch | TraceCheck):
            file = file.file
        if isinstance(file, str | os.PathLike):
            name = os.fsdecode(file)
            for path in (absolute(name), os.path.join(self.path, name)):
                if path in self._positions:
                    return self._positions[path]
            real = os.path.realpath(name)
            for path, position in self._positions.items():
                if os.path.realpath(path) == real:
                    return position
            raise NoMatchError(f"no trace {name!r} in this folder", path=self.path)
        try:
            return range(len(self._files))[operator.index(file)]
        except IndexError:
            raise NoMatchError(f"no trace {file}; the folder has {len(self._files)}", path=self.path) from None
        except TypeError:
            kinds = "a position, a path or a row of the folder's"
            raise InvalidArgumentError(f"file must be {kinds}, not {type(file).__name__}") from None

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial(Folder, **self._opened.settings.keywords), (self.path,)

    def __repr__(self) -> str:
        return f"<wavescan.Folder {self.path!r}: {len(self._files)} traces>"


@overload
def open(source: Buffer | BinaryIO | Iterable[Buffer], **options: Unpack[OpenOptions]) -> Trace: ...
@overload
def open(source: PathLike, **options: Unpack[OpenOptions]) -> Trace | Folder: ...
def open(source: Source, **options: Unpack[OpenOptions]) -> Trace | Folder:
    """Opens a thread trace as a `Trace`, and checks its header; or opens a profiler's output folder as a `Folder`.

    `source` is a path, a buffer such as `bytes` or an `mmap`, which is borrowed, or a binary file or an iterable of
    chunks, which is copied to a temporary file. The options never change which of the two it gives.
    """
    opened = open_source(source, Settings(**options))
    return (Trace.__new__(Trace) if opened.is_trace else Folder.__new__(Folder))._attach(opened)
