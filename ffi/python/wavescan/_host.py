"""What the callers of libwavescan-host share."""

from __future__ import annotations

import inspect
import os
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

from ._calls import c_string, call, records_in, sized, text, unsigned
from ._errors import Error, FolderWarning, InvalidArgumentError, Message
from ._listing import FindCode, request_fields
from ._native import ffi, lib

PathLike: TypeAlias = str | os.PathLike[str]
CodeFiles: TypeAlias = Mapping[int | tuple[int, int], PathLike] | Sequence[PathLike] | PathLike


def absolute(path: PathLike) -> str:
    """It survives a change of directory. It is not normalised: after a link, ".." does not lead back."""
    name = os.fsdecode(path)
    return name if os.path.isabs(name) else os.path.join(os.getcwd(), name)


def call_host(function: Any, *arguments: object, paths: Iterable[PathLike]) -> None:
    """An error's `path` is the one of `paths` that its message begins with, or else the first."""
    try:
        call(function, *arguments)
    except Error as error:
        names = [os.fsdecode(path) for path in paths]
        named = [name for name in names if error.message.startswith(name)]
        error.path = sorted(named, key=len)[-1] if named else names[0]
        error._names_its_place = True
        raise


def messages_in(batch: Any) -> Iterator[Message]:
    for record in records_in(batch, "wavescan_message"):
        yield Message(text(record.text), text(record.code), text(record.severity))


def warn(messages: Iterable[Message]) -> None:
    """In the name of the first caller outside this package."""
    frame, level = inspect.currentframe(), 1
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    for message in messages:
        warnings.warn(FolderWarning(message, message.code, message.severity), stacklevel=level)


def optional_string(value: PathLike | None, what: str) -> Any:
    if value is None:
        return ffi.NULL
    return c_string(os.fsdecode(value) if isinstance(value, os.PathLike | bytes) else value, what)


def code_entries(code: CodeFiles | None) -> list[tuple[int | tuple[int, int], PathLike]]:
    """A file without an id has the key 0."""
    if isinstance(code, Mapping):
        return list(code.items())
    return [(0, file) for file in ([code] if isinstance(code, str | bytes | os.PathLike) else code or [])]


def _code_file(key: int | tuple[int, int], file: PathLike) -> tuple[int, int, Any]:
    numbers = key if isinstance(key, tuple) else (key, lib.WAVESCAN_NONE)
    if len(numbers) != 2 or not all(hasattr(number, "__index__") for number in numbers):
        raise InvalidArgumentError(f"a key of code is an id or (id, load_address), not {key!r}")
    what = "a key of code"
    return unsigned(numbers[0], what), unsigned(numbers[1], what), optional_string(file, "a path of code")


class CodeRequest:
    """A wavescan_folder_request, and what it points to."""

    def __init__(
        self,
        files: CodeFiles | None,
        listing: PathLike | FindCode | None,
        objdump: PathLike | None,
        threads: int | None,
    ) -> None:
        self._entries = [_code_file(key, file) for key, file in code_entries(files)]
        self._listing = listing
        self._pointers = {
            "code": ffi.new("wavescan_code_file[]", self._entries),
            "objdump": optional_string(objdump, "objdump"),
            **(request_fields(listing) if callable(listing) else {"listing": optional_string(listing, "listing")}),
        }
        self.pointer = sized(
            "wavescan_folder_request",
            code_count=len(self._entries),
            threads=unsigned(threads or 0, "threads"),
            **self._pointers,
        )
