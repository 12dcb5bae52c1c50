"""The exceptions, one for each status of the C interface."""

from __future__ import annotations

from typing import Any


class Error(Exception):
    """What went wrong (`message`), at which byte (`offset`, 0 if it has no place) of which file (`path`, or None).

    `records` holds, by kind, what the failed call had read before the error.
    """

    # The messages about folders say themselves which file and byte they mean.
    _names_its_place = False

    def __init__(self, message: str, offset: int = 0, path: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.offset = offset
        self.path = path
        self.records: dict[str, Any] = {}

    def __str__(self) -> str:
        if self._names_its_place:
            return self.message
        parts = [] if self.path is None else [self.path if self.path.isprintable() else repr(self.path)]
        if self.offset != 0 or isinstance(self, InvalidInputError):
            parts.append(f"byte {self.offset}")
        return ": ".join([*parts, self.message])


class InvalidArgumentError(Error, ValueError):
    """The call was wrong."""


class InvalidInputError(Error, ValueError):
    """The data is not what it should be."""


class UnsupportedError(Error):
    """The data may be good, but is newer than this release."""


class LimitExceededError(Error):
    """A limit or the memory budget was reached."""


class OutOfMemoryError(Error, MemoryError):
    """The system refused memory."""


class NoMatchError(Error, LookupError):
    """The trace does not hold what was asked for."""


class OutputError(Error, OSError):
    """A cut or an export cannot be written."""


class Message(str):
    """A sentence of the host library's, with a `code` such as "packets_lost" and a `severity`: note, guess or loss."""

    code: str
    severity: str

    def __new__(cls, text: str, code: str = "", severity: str = "") -> Message:
        message = super().__new__(cls, text)
        message.code, message.severity = code, severity
        return message


class FolderWarning(UserWarning):
    """Something in a folder or a trace is missing, damaged or guessed. `code` and `severity` are its `Message`'s."""

    def __init__(self, text: str, code: str = "", severity: str = "") -> None:
        super().__init__(text)
        self.code, self.severity = code, severity
