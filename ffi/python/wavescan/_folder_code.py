"""What a folder knows of the code of one of its traces."""

from __future__ import annotations

from typing import Any

import numpy as np

from ._calls import callback, records_in, text
from ._host import call_host, warn
from ._listing import instruction_of
from ._native import ffi, lib
from ._records import Records


@callback
def keep_messages(context: Any, records: Any) -> int:
    ffi.from_handle(context).extend(text(each.text) for each in records_in(records, "wavescan_message"))
    return 0


class FolderCode:
    """A listing, which also places GPU addresses. It keeps the folder's handle alive."""

    def __init__(self, folder: Any, file_index: int, path: str) -> None:
        self._folder = folder
        self._file_index = file_index
        self._paths = [path]

    def __call__(self, code_object_id: int, address: int) -> tuple[str, int] | None:
        found = ffi.new("wavescan_instruction_text*")
        arguments = self._folder, self._file_index, code_object_id, address, found
        call_host(lib.wavescan_folder_find_code, *arguments, paths=self._paths)
        return instruction_of(found)

    def place(self, code_object_id: int, address: int) -> tuple[int, int]:
        place = ffi.new("uint64_t[2]", [code_object_id, address])
        arguments = self._folder, self._file_index, place, place + 1
        call_host(lib.wavescan_folder_place_address, *arguments, paths=self._paths)
        return place[0], place[1]

    def place_all(self, records: Records) -> None:
        """In place, with one call for each distinct GPU address."""
        for field in {"address", "entry_address"}.intersection(records.dtype.names or ()):
            unplaced = records["code_object_id"] == 0
            addresses = records[field][unplaced]
            if len(addresses) != 0:
                distinct = np.unique(addresses)
                places = np.array([self.place(0, address) for address in distinct.tolist()], np.uint64)
                positions = np.searchsorted(distinct, addresses)
                records["code_object_id"][unplaced] = places[positions, 0]
                records[field][unplaced] = places[positions, 1]

    def warn(self) -> None:
        """Of what went wrong in the search for code, such as a disassembler that cannot be run."""
        messages: list[str] = []
        call_host(
            lib.wavescan_folder_messages, self._folder, keep_messages, ffi.new_handle(messages), paths=self._paths
        )
        warn(messages)
