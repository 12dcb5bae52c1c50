"""An open wavescan_folder, with the Python objects that it borrows."""

from __future__ import annotations

import contextlib
import io
import os
import stat
import threading
import weakref
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, BinaryIO, TypeAlias

from ._calls import as_bytes, callback, sized
from ._errors import InvalidArgumentError
from ._host import CodeFiles, CodeRequest, PathLike, absolute, call_host, code_entries, optional_string
from ._listing import Listing, ListingLike
from ._native import ffi, lib
from ._options import NativeOptions, Options

if TYPE_CHECKING:
    from typing_extensions import Buffer, Unpack

Source: TypeAlias = "PathLike | Buffer | BinaryIO | Iterable[Buffer]"


class Settings:
    """The keywords of `open`. Files are opened as they are needed, by when the working directory may have changed."""

    def __init__(
        self,
        code: CodeFiles | None = None,
        listing: ListingLike | None = None,
        objdump: PathLike | None = None,
        threads: int | None = None,
        **options: Unpack[Options],
    ) -> None:
        entries = [(key, absolute(file)) for key, file in code_entries(code)]
        self.paths = [path for _, path in entries]
        files = dict(entries) if isinstance(code, Mapping) else list(self.paths)
        if objdump is not None and os.sep in os.fsdecode(objdump):  # A bare name is left for the search along PATH.
            objdump = absolute(objdump)
        if isinstance(listing, str | os.PathLike):
            self.paths.append(listing := absolute(listing))
        for path in self.paths:
            os.stat(path)  # For the usual OSError.
        self.keywords: dict[str, Any] = dict(code=files, listing=listing, objdump=objdump, threads=threads, **options)
        if callable(listing) and type(listing) is not Listing:
            threads = 1  # Only then can its exceptions reach the caller.
        find = listing if listing is None or isinstance(listing, str) or callable(listing) else Listing(listing)
        self.options, self.request = NativeOptions(options), CodeRequest(files, find, objdump, threads)


@callback
def give_chunk(context: Any, data: Any, size: Any) -> int:
    data[0], size[0] = next(ffi.from_handle(context), (ffi.NULL, 0))
    return 0


def _lend(chunks: Iterable[Buffer]) -> Iterator[tuple[Any, int]]:
    for chunk in chunks:
        with ffi.from_buffer(as_bytes(chunk)) as data:
            if len(data) != 0:
                yield data, len(data)


def _describe(source: Any, name: str, held: contextlib.ExitStack) -> dict[str, Any]:
    """The fields of a wavescan_source. A buffer that they borrow goes into `held`."""
    fields = {"name": optional_string(name, "path")}
    try:
        data = held.enter_context(ffi.from_buffer(held.enter_context(as_bytes(source))))
        fields.update(data=data, size=len(data))
    except TypeError:
        if isinstance(source, io.TextIOBase):
            raise TypeError("a trace is binary; open its file with mode 'rb'") from None
        chunks = iter(lambda: source.read(1 << 19), b"") if hasattr(source, "read") else source
        if not isinstance(chunks, Iterable):
            kinds = "a path, a buffer, a binary file or an iterable of chunks"
            raise TypeError(f"expected {kinds}, not {type(source).__name__}") from None
        fields.update(read=give_chunk, context=ffi.new_handle(_lend(chunks)))
    return fields


class Opened:
    """`path` is as the caller gave it, or None. `name` is what the host library's messages call it."""

    def __init__(self, settings: Settings, path: str | None, name: str) -> None:
        self.settings, self.path, self.name = settings, path, name
        self._held = contextlib.ExitStack()
        self._release = weakref.finalize(self, self._held.close)
        self._release.atexit = False  # Another thread may still be in a call.
        self._lock, self._calls, self._is_closed = threading.Lock(), 0, False

    def open(self, source: Source | None, whole: tuple[Any, int] | None = None) -> None:
        """Opens the source; or of `whole`, a wavescan_folder and a file's index, that file or the cut `source`."""
        created = ffi.new("wavescan_folder**")
        request = self.settings.options.pointer, self.settings.request.pointer, created
        paths = [self.name, *self.settings.paths]
        try:
            if whole is not None:
                fields = None if source is None else _describe(source, self.name, self._held)
                cut = sized("wavescan_source", **fields) if fields else ffi.NULL
                call_host(lib.wavescan_folder_open_trace, *whole, cut, created, paths=paths)
            elif self.path is not None and self._has_size(self.path):
                call_host(lib.wavescan_folder_open, optional_string(self.name, "path"), *request, paths=paths)
            else:
                with contextlib.nullcontext(source) if self.path is None else io.FileIO(self.path) as stream:
                    fields = _describe(stream, self.name, self._held)
                    call_host(
                        lib.wavescan_folder_open_source, sized("wavescan_source", **fields), *request, paths=paths
                    )
        except BaseException:
            self.close()
            raise
        self._pointer = created[0]
        self._held.callback(lib.wavescan_folder_destroy, self._pointer)
        self.is_trace = bool(lib.wavescan_folder_is_trace(self._pointer))

    @staticmethod
    def _has_size(path: str) -> bool:
        """False for a pipe and the files of /proc. What cannot be opened raises the usual OSError."""
        status = os.stat(path)
        if stat.S_ISREG(status.st_mode):
            io.FileIO(path).close()
        return stat.S_ISDIR(status.st_mode) or (stat.S_ISREG(status.st_mode) and status.st_size != 0)

    @contextlib.contextmanager
    def pointer(self, what: str) -> Iterator[Any]:
        """For one call, which a `close` on another thread lets finish."""
        with self._lock:
            if self._is_closed:
                raise InvalidArgumentError(f"the {what} is closed", path=self.path)
            self._calls += 1
        try:
            yield self._pointer
        finally:
            with self._lock:
                self._calls -= 1
            if self._is_closed:
                self.close()

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            if self._calls == 0:
                self._release()
