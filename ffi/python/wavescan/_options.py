"""The keyword arguments that say how to read a trace."""

from __future__ import annotations

import os
from typing import Any, TypedDict

from ._calls import Handle, c_string, sized, unsigned
from ._errors import InvalidArgumentError


class Options(TypedDict, total=False):
    """The fields of wavescan_options. None gives the default."""

    target: str | None
    compat: str | None
    wave_start_ext: str | None
    simd: str | None
    memory_budget: int | None
    max_code_objects: int | None
    max_clock_lookahead: int | None
    max_instruction_lines: int | None
    max_indirect_depth: int | None
    max_indirect_dwords: int | None
    max_explained_traces: int | None


def _simd_of_environment() -> str | None:
    name = os.environ.get("WAVESCAN_SIMD")
    if name:
        # C refuses a bad name too, but cannot say where it came from.
        options = NativeOptions({"simd": name})
        try:
            Handle("scanner", options.pointer, sized("wavescan_scan_request"))
        except InvalidArgumentError as error:
            raise InvalidArgumentError(f"WAVESCAN_SIMD={name!r}: {error.message}") from None
    return name


class NativeOptions:
    """A wavescan_options, and the strings that it points to."""

    def __init__(self, options: Options) -> None:
        self.pointer = sized("wavescan_options")
        self._strings: list[Any] = []
        given: dict[str, Any] = {**options}
        if given.get("simd") is None:
            given["simd"] = _simd_of_environment()
        for key, value in given.items():
            if key not in Options.__annotations__:
                raise TypeError(f"unknown option {key!r}; the options are {', '.join(Options.__annotations__)}")
            if value is not None:
                is_number = isinstance(getattr(self.pointer, key), int)
                setattr(self.pointer, key, self._number(key, value) if is_number else self._string(key, value))

    @staticmethod
    def _number(key: str, value: int) -> int:
        if unsigned(value, key) == 0:  # C would take it for the default.
            raise InvalidArgumentError(f"{key} must be above 0, or None for the default")
        return int(value)

    def _string(self, key: str, value: object) -> Any:
        self._strings.append(c_string(value, key))
        return self._strings[-1]
