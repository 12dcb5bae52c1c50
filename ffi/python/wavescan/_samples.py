"""PC samples as NumPy structured arrays."""

from __future__ import annotations

import enum
import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np

from ._calls import as_bytes, call, sized
from ._errors import InvalidArgumentError
from ._native import ffi, lib
from ._records import Records, dtype_of, keep_records

if TYPE_CHECKING:
    from typing_extensions import Buffer

_DTYPE = dtype_of("wavescan_pc_sample")
_METHODS = {
    None: lib.WAVESCAN_SAMPLING_DETECT,
    "host_trap": lib.WAVESCAN_SAMPLING_HOST_TRAP,
    "stochastic": lib.WAVESCAN_SAMPLING_STOCHASTIC,
}


class IssuedType(enum.IntEnum):
    """A PC sample's `issued_type`, which means something only if it `issued`."""

    NONE = lib.WAVESCAN_ISSUED_NONE
    VALU = lib.WAVESCAN_ISSUED_VALU
    MATRIX = lib.WAVESCAN_ISSUED_MATRIX
    SCALAR = lib.WAVESCAN_ISSUED_SCALAR
    TEX = lib.WAVESCAN_ISSUED_TEX
    LDS = lib.WAVESCAN_ISSUED_LDS
    LDS_DIRECT = lib.WAVESCAN_ISSUED_LDS_DIRECT
    FLAT = lib.WAVESCAN_ISSUED_FLAT
    EXPORT = lib.WAVESCAN_ISSUED_EXPORT
    MESSAGE = lib.WAVESCAN_ISSUED_MESSAGE
    BARRIER = lib.WAVESCAN_ISSUED_BARRIER
    BRANCH_NOT_TAKEN = lib.WAVESCAN_ISSUED_BRANCH_NOT_TAKEN
    BRANCH_TAKEN = lib.WAVESCAN_ISSUED_BRANCH_TAKEN
    JUMP = lib.WAVESCAN_ISSUED_JUMP
    OTHER = lib.WAVESCAN_ISSUED_OTHER
    NO_INST = lib.WAVESCAN_ISSUED_NO_INST
    DUAL_VALU = lib.WAVESCAN_ISSUED_DUAL_VALU


class StallReason(enum.IntEnum):
    """A PC sample's `stall_reason`, which means something only if it did not."""

    NONE = lib.WAVESCAN_STALL_NONE
    NO_INSTRUCTION_AVAILABLE = lib.WAVESCAN_STALL_NO_INSTRUCTION_AVAILABLE
    ALU_DEPENDENCY = lib.WAVESCAN_STALL_ALU_DEPENDENCY
    WAITCNT = lib.WAVESCAN_STALL_WAITCNT
    INTERNAL_INSTRUCTION = lib.WAVESCAN_STALL_INTERNAL_INSTRUCTION
    BARRIER_WAIT = lib.WAVESCAN_STALL_BARRIER_WAIT
    ARBITER_NOT_WIN = lib.WAVESCAN_STALL_ARBITER_NOT_WIN
    ARBITER_WIN_EX_STALL = lib.WAVESCAN_STALL_ARBITER_WIN_EX_STALL
    OTHER_WAIT = lib.WAVESCAN_STALL_OTHER_WAIT
    SLEEP_WAIT = lib.WAVESCAN_STALL_SLEEP_WAIT


class ArbiterPipe(enum.IntFlag):
    """The bits of a PC sample's `pipes_issued` and `pipes_stalled`."""

    VALU = lib.WAVESCAN_PIPE_VALU
    MATRIX = lib.WAVESCAN_PIPE_MATRIX
    LDS = lib.WAVESCAN_PIPE_LDS
    LDS_DIRECT = lib.WAVESCAN_PIPE_LDS_DIRECT
    SCALAR = lib.WAVESCAN_PIPE_SCALAR
    VMEM_TEX = lib.WAVESCAN_PIPE_VMEM_TEX
    FLAT = lib.WAVESCAN_PIPE_FLAT
    EXP = lib.WAVESCAN_PIPE_EXP
    MISC = lib.WAVESCAN_PIPE_MISC
    BRMSG = lib.WAVESCAN_PIPE_BRMSG


@dataclass(frozen=True, eq=False, kw_only=True)
class Samples:
    """The valid samples, in the order of their source, and counts of what else it held."""

    records: Records
    invalid: int
    blank: int
    partial_bytes: int


def read_samples(
    source: str | os.PathLike[str] | Buffer,
    *,
    target: str,
    method: Literal["host_trap", "stochastic"] | None = None,
) -> Samples:
    """Decodes the 64-byte records that a trap handler wrote on the GPU `target`, from a file or a buffer."""
    if method not in _METHODS:
        raise InvalidArgumentError(f"method must be 'host_trap', 'stochastic' or None, not {method!r}")
    path = None
    if isinstance(source, str | os.PathLike):
        path = os.fsdecode(source)
        source = Path(path).read_bytes()
    kept = {lib.WAVESCAN_PC_SAMPLES: bytearray()}
    counts = sized("wavescan_pc_sample_counts")
    with ffi.from_buffer(as_bytes(source)) as data:
        given = str.encode(target, errors="replace"), _METHODS[method], data, len(data)
        call(lib.wavescan_pc_samples_decode, *given, keep_records, ffi.new_handle(kept), counts, path=path)
    records = np.frombuffer(kept[lib.WAVESCAN_PC_SAMPLES], _DTYPE)
    return Samples(records=records, invalid=counts.invalid, blank=counts.blank, partial_bytes=counts.partial_bytes)
