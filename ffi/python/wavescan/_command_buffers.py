"""aqlprofile's command buffer, laid out in the caller's memory."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ._calls import Handle, as_bytes, call, sized, unsigned
from ._native import ffi, lib

if TYPE_CHECKING:
    from typing_extensions import Buffer


@dataclass(frozen=True)
class Region:
    """Bytes from the start of a command buffer."""

    offset: int
    size: int

    @property
    def slice(self) -> slice:
        """For `buffer[region.slice]`."""
        return slice(self.offset, self.offset + self.size)


@dataclass(frozen=True)
class CommandLayout:
    """Every region lies within `size_bytes`; one that the buffer lacks has size 0."""

    size_bytes: int
    prefix: Region
    read: Region
    second_read: Region
    start: Region
    stop: Region
    read_fetched: bool


def _region(struct: Any) -> Region:
    return Region(struct.offset, struct.size)


def _layout(struct: Any) -> CommandLayout:
    regions = {name: _region(getattr(struct, name)) for name in ("prefix", "read", "second_read", "start", "stop")}
    return CommandLayout(size_bytes=struct.size_bytes, read_fetched=struct.read_fetched, **regions)


def _writable(buffer: Buffer) -> Any:
    """The caller's own bytes, never a copy. Their owner cannot be resized until this is released."""
    view = memoryview(buffer)
    if view.readonly or not view.c_contiguous:
        view.release()
        raise TypeError("a command buffer must be writable and contiguous, as a bytearray or an mmap is")
    return ffi.from_buffer(view, require_writable=True)


class CommandBuilder:
    """Lays out a command buffer in this order: any prefixes, a read or a double read, start, finalize.

    Each step says where its bytes go, and the caller puts them there. One that is out of order or does not fit raises
    InvalidArgumentError and changes nothing. Without a `buffer` it is a sizing pass, which gives the same layout.
    """

    def __init__(self, buffer: Buffer | None = None) -> None:
        self._bytes = None if buffer is None else _writable(buffer)
        place = (ffi.NULL, 0) if self._bytes is None else (self._bytes, len(self._bytes))
        self._handle = Handle("command_builder", ffi.NULL, *place)

    def _step(self, name: str, size: int) -> Region:
        region = ffi.new("wavescan_region*")
        self._handle.call(name, unsigned(size, "size"), region)
        return _region(region)

    def add_prefix(self, size: int) -> Region:
        """An area of the caller's own. Areas are packed without alignment."""
        return self._step("add_prefix", size)

    def set_read(self, size: int) -> Region:
        return self._step("set_read", size)

    def set_double_read(self, size: int) -> tuple[Region, Region]:
        """Two copies of `size` bytes, for the counters before and after a kernel."""
        copies = ffi.new("wavescan_region[2]")
        self._handle.call("set_double_read", unsigned(size, "size"), copies, copies + 1)
        return _region(copies[0]), _region(copies[1])

    def set_start(self, size: int) -> Region:
        return self._step("set_start", size)

    def finalize(self, start_and_stop_size: int) -> CommandLayout:
        """Writes the info block and zeros between the regions, and lets go of the buffer."""
        layout = sized("wavescan_command_layout")
        self._handle.call("finalize", unsigned(start_and_stop_size, "start_and_stop_size"), layout)
        self._bytes = None
        return _layout(layout)


def import_command_buffer(buffer: Buffer) -> CommandLayout:
    """The layout of a finalized buffer, if its info block is possible and all of it is there."""
    layout = sized("wavescan_command_layout")
    with ffi.from_buffer(as_bytes(buffer)) as data:
        call(lib.wavescan_import_command_buffer, data, len(data), layout)
    return _layout(layout)


def fetch_double_read(buffer: Buffer) -> Region:
    """The first copy of a double read on the first call, and the second ever after. The buffer remembers which."""
    region = ffi.new("wavescan_region*")
    with _writable(buffer) as data:
        call(lib.wavescan_fetch_double_read, data, len(data), region)
    return _region(region)
