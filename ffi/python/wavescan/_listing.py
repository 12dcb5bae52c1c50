"""Where a decoder learns which instruction stands at an address."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from ._calls import Handle, as_bytes, callback, unsigned
from ._native import ffi, lib
from ._options import NativeOptions, Options

if TYPE_CHECKING:
    from typing_extensions import Buffer, Unpack

FindCode: TypeAlias = Callable[[int, int], tuple[str, int] | None]
ListingLike: TypeAlias = "FindCode | str | os.PathLike[str] | Buffer"


class Listing:
    """Code read from a file or a buffer: lines of address (hex), code-object id, size and text, separated by tabs."""

    def __init__(self, source: str | os.PathLike[str] | Buffer, **options: Unpack[Options]) -> None:
        path = None
        if isinstance(source, str | os.PathLike):
            path = os.fsdecode(source)
            source = Path(path).read_bytes()
        native = NativeOptions(options)
        with ffi.from_buffer(as_bytes(source)) as data:
            self._handle = Handle("listing", native.pointer, data, len(data), path=path)

    def __call__(self, code_object_id: int, address: int) -> tuple[str, int] | None:
        """The text and the size in bytes of the instruction there, or None."""
        found = ffi.new("wavescan_instruction_text*")
        place = unsigned(code_object_id, "code_object_id"), unsigned(address, "address")
        lib.wavescan_listing_find(self._handle.pointer, *place, found)
        if found.text == ffi.NULL:
            return None
        return str(ffi.unpack(found.text, found.text_size), "utf-8", "replace"), found.size_bytes


class _Asker(threading.local):
    def __init__(self, find: FindCode) -> None:
        self.find = find
        self.latest_text: Any = None  # C reads it after the callback has returned.


@callback
def ask_for_code(context: Any, code_object_id: int, address: int, found: Any) -> int:
    asker = ffi.from_handle(context)
    answer = asker.find(code_object_id, address)
    if answer is not None:
        text, size = answer
        asker.latest_text = ffi.from_buffer(str.encode(text))
        found[0] = (asker.latest_text, len(asker.latest_text), unsigned(size, "an instruction's size"))
    return 0


def request_fields(find: FindCode | None) -> dict[str, Any]:
    """Those of a request for a decoder or a folder. They keep the code alive, and must outlive either."""
    if find is None:
        return {}
    if type(find) is Listing:
        return {"find_code": ffi.addressof(lib, "wavescan_listing_find"), "code_context": find._handle.pointer}
    return {"find_code": ask_for_code, "code_context": ffi.new_handle(_Asker(find))}
