"""The bytes of a trace, held so that they can be read any number of times, by several threads at once."""

from __future__ import annotations

import io
import mmap
import os
import stat
import tempfile
import weakref
from collections.abc import Generator, Iterable, Iterator
from typing import TYPE_CHECKING, Any, BinaryIO, Protocol, TypeAlias

from ._calls import as_bytes
from ._errors import InvalidArgumentError, InvalidInputError
from ._summaries import header_of

if TYPE_CHECKING:
    from typing_extensions import Buffer

SourceLike: TypeAlias = "str | os.PathLike[str] | Buffer | BinaryIO | Iterable[Buffer]"

HEADER_SIZE = 8
# Small enough to stay in the second-level cache between the kernel's copy and the scan.
_FILE_CHUNK = 1 << 19
# Python handles signals between chunks.
_MEMORY_CHUNK = 1 << 24


class Source(Protocol):
    path: str | None
    size: int

    def chunks(self) -> Generator[tuple[memoryview, bool], None, None]:
        """Each chunk, valid until the next, and whether it is the last. There is at least one.

        Close the generator: a traceback that holds it would keep the caller's buffer exported.
        """

    def close(self) -> None: ...


class MemorySource:
    def __init__(self, data: Buffer) -> None:
        self._view = as_bytes(data)
        self.path: str | None = None
        self.size = len(self._view)
        self._is_closed = False

    def chunks(self) -> Generator[tuple[memoryview, bool], None, None]:
        for start in range(0, max(self.size, 1), _MEMORY_CHUNK):
            if self._is_closed:
                raise InvalidArgumentError("the trace is closed")
            with self._view[start : start + _MEMORY_CHUNK] as chunk:
                yield chunk, start + _MEMORY_CHUNK >= self.size

    def close(self) -> None:
        self._is_closed = True
        self._view.release()


class FileSource:
    """The file is read and never mapped, so one that shrinks gives an error and not a signal."""

    def __init__(self, file: io.FileIO, path: str | None) -> None:
        self._file = file
        self._closer = weakref.finalize(self, file.close)
        self.path = path
        self.size = os.fstat(file.fileno()).st_size

    def chunks(self) -> Generator[tuple[memoryview, bool], None, None]:
        # Whole pages. A bytearray starts 16 bytes into one, and there AMD's Zen 3 takes five times as long to read.
        buffer = memoryview(mmap.mmap(-1, _FILE_CHUNK, flags=mmap.MAP_PRIVATE))
        offset = 0
        while True:
            if self._file.closed:
                raise InvalidArgumentError("the trace is closed", path=self.path)
            size = os.preadv(self._file.fileno(), [buffer[: self.size - offset]], offset)
            if size == 0 and offset < self.size:
                message = f"the file has shrunk from {self.size} bytes since it was opened; open it again"
                raise InvalidInputError(message, offset, self.path)
            offset += size
            yield buffer[:size], offset == self.size
            if offset == self.size:
                return

    def close(self) -> None:
        self._closer()


def _read_to_end(file: Any) -> Iterator[Buffer]:
    return iter(lambda: file.read(_FILE_CHUNK), b"")


def _spool(chunks: Iterable[Buffer], path: str | None) -> FileSource:
    """Copies what can be read only once into a temporary file. What is no trace is refused at its first bytes."""
    with tempfile.TemporaryFile() as spool:
        first = b""
        for given in chunks:
            with as_bytes(given) as chunk:
                if len(first) < HEADER_SIZE and len(first := first + chunk[:HEADER_SIZE]) >= HEADER_SIZE:
                    header_of(first, path)
                spool.write(chunk)
        spool.flush()
        return FileSource(io.FileIO(os.dup(spool.fileno())), path)


def _open_path(path: str) -> FileSource:
    file = io.FileIO(path)
    status = os.fstat(file.fileno())
    # The files of /proc and /sys say that they are empty.
    if stat.S_ISREG(status.st_mode) and status.st_size != 0:
        return FileSource(file, path)
    with file:
        return _spool(_read_to_end(file), path)


def open_source(source: Any) -> Source:
    if isinstance(source, str | os.PathLike):
        return _open_path(os.fsdecode(source))
    try:
        return MemorySource(source)
    except TypeError:
        pass
    if isinstance(source, io.TextIOBase):
        raise TypeError("a trace is binary; open its file with mode 'rb'")
    if hasattr(source, "read"):
        return _spool(_read_to_end(source), None)
    if isinstance(source, Iterable):
        return _spool(source, None)
    raise TypeError(f"expected a path, a buffer, a binary file or an iterable of chunks, not {type(source).__name__}")
