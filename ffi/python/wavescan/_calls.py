"""Calls into C: statuses become exceptions, and an exception in a callback reaches the caller."""

from __future__ import annotations

import operator
import os
import threading
from collections.abc import Callable, Iterator
from types import TracebackType
from typing import TYPE_CHECKING, Any, SupportsIndex

from . import _errors
from ._native import ffi, lib

if TYPE_CHECKING:
    from typing_extensions import Buffer

_EXCEPTIONS: dict[int, type[_errors.Error]] = {
    lib.WAVESCAN_INVALID_ARGUMENT: _errors.InvalidArgumentError,
    lib.WAVESCAN_INVALID_INPUT: _errors.InvalidInputError,
    lib.WAVESCAN_UNSUPPORTED: _errors.UnsupportedError,
    lib.WAVESCAN_LIMIT_EXCEEDED: _errors.LimitExceededError,
    lib.WAVESCAN_OUT_OF_MEMORY: _errors.OutOfMemoryError,
    lib.WAVESCAN_NO_MATCH: _errors.NoMatchError,
    lib.WAVESCAN_OUTPUT_FAILED: _errors.OutputError,
}

# Holds a callback's exception while the C frames between it and the caller return.
_in_flight = threading.local()


def callback(function: Callable[..., int]) -> Any:
    """Makes `function` the body of the `extern "Python"` function of its name, and gives the C pointer to that.

    A `try` in the function would not do: a signal that came while C ran is raised before its first statement.
    """

    def keep(_type: object, exception: BaseException, traceback: TracebackType | None) -> None:
        _in_flight.exception = exception.with_traceback(traceback)

    ffi.def_extern(error=1, onerror=keep)(function)
    return getattr(lib, function.__name__)


def call(function: Any, *arguments: object, path: str | None = None) -> None:
    """Calls a C function whose last argument is a wavescan_error. cffi releases the GIL meanwhile."""
    error = ffi.new("wavescan_error*")
    try:
        status = function(*arguments, error)
        if "exception" in vars(_in_flight):
            raise _in_flight.exception
    finally:
        vars(_in_flight).pop("exception", None)
    if status != lib.WAVESCAN_OK:
        raise _EXCEPTIONS.get(status, _errors.Error)(text(error.message), error.offset, path)


def text(c_string: Any) -> str:
    return str(ffi.string(c_string), "utf-8")


def c_string(value: object, what: str) -> Any:
    if not isinstance(value, str):
        raise TypeError(f"{what} must be a str, not {type(value).__name__}")
    if "\0" in value:
        raise _errors.InvalidArgumentError(f"{what} holds a zero byte")
    try:
        return ffi.new("char[]", os.fsencode(value))
    except UnicodeEncodeError:
        raise _errors.InvalidArgumentError(f"{what} cannot be encoded: {value!r}") from None


def records_in(batch: Any, struct: str) -> Iterator[Any]:
    """A pointer to each record of a wavescan_records."""
    pointer, first = ffi.typeof(f"{struct}*"), ffi.cast("char*", batch.data)
    return (ffi.cast(pointer, first + index * batch.stride) for index in range(batch.count))


def sized(struct: str, **fields: object) -> Any:
    """A new struct that begins with its size."""
    return ffi.new(f"{struct}*", {"struct_size": ffi.sizeof(struct), **fields})


def unsigned(value: SupportsIndex, what: str) -> int:
    number = operator.index(value)
    if not 0 <= number < 2**64:
        raise _errors.InvalidArgumentError(f"{what} must be from 0 to 2**64 - 1, not {number}")
    return number


def as_bytes(data: Buffer) -> memoryview:
    """A flat view, which keeps `data` alive and its size fixed. Only scattered data is copied."""
    view = memoryview(data)
    return view.cast("B") if view.c_contiguous and view.nbytes != 0 else memoryview(view.tobytes())


class Handle:
    """Owns a C handle such as a wavescan_scanner, and lets one thread at a time use it."""

    def __init__(self, kind: str, *arguments: object, path: str | None = None) -> None:
        self._prefix = f"wavescan_{kind}"
        self._path = path
        # Re-entrant, so that a callback that uses its own handle gets C's error and not a deadlock.
        self.lock = threading.RLock()
        created = ffi.new(f"{self._prefix}**")
        call(self._function("create"), *arguments, created, path=path)
        self.pointer = ffi.gc(created[0], self._function("destroy"))

    def _function(self, name: str) -> Any:
        return getattr(lib, f"{self._prefix}_{name}")

    def call(self, name: str, *arguments: object) -> None:
        with self.lock:
            call(self._function(name), self.pointer, *arguments, path=self._path)
