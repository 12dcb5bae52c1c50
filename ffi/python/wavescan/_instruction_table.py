"""Executed instructions, joined with their waves and their code."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
import numpy.typing as npt

from ._records import Category, Records
from ._rows import Hotspot

Columns = dict[str, npt.NDArray[Any]]


def instruction_columns(instructions: Records, waves: Records, code: Iterable[Hotspot]) -> Columns:
    """`code` has a row for each address that is known."""
    columns = {name: instructions[name] for name in ("wave", "time", "duration", "stall", "code_object_id", "address")}
    order = np.argsort(waves["index"])
    wave_of = order[np.searchsorted(waves["index"][order], instructions["wave"])]
    columns |= {name: waves[name][wave_of] for name in ("dispatch", "cu", "simd", "slot")}
    columns["category"] = np.array([each.name.lower() for each in sorted(Category)], object)[instructions["category"]]

    ids, id_of = np.unique(instructions["code_object_id"], return_inverse=True)
    addresses, address_of = np.unique(instructions["address"], return_inverse=True)
    places, place_of = np.unique(id_of * len(addresses) + address_of, return_inverse=True)
    known = {(row.code_object_id, row.address): row for row in code}
    rows = [known.get((int(ids[place // len(addresses)]), int(addresses[place % len(addresses)]))) for place in places]
    for name in ("kind", "instruction", "source"):
        columns[name] = np.array([getattr(row, name, None) for row in rows], object)[place_of]
    return columns
