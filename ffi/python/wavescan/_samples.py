"""PC samples as NumPy structured arrays."""

from __future__ import annotations

import enum
import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np

from ._calls import as_bytes, call, sized
from ._errors import Error, InvalidArgumentError, Message
from ._host import CodeFiles, CodeRequest, PathLike, call_host, optional_string
from ._native import ffi, lib
from ._records import Records, dtype_of, keep_records
from ._rows import row_of
from ._view import Answer

if TYPE_CHECKING:
    from typing_extensions import Buffer

_DTYPE = dtype_of("wavescan_pc_sample")
_METHODS = {
    None: lib.WAVESCAN_SAMPLING_DETECT,
    "host-trap": lib.WAVESCAN_SAMPLING_HOST_TRAP,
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


@dataclass(frozen=True)
class SampleSite:
    """An instruction, as far as the file tells one from another, and its sums. What is unknown is None."""

    process_index: int
    code_object_id: int | None
    address: int | None
    instruction: str | None
    source: str | None
    kernel: str | None
    samples: int
    issued: int
    stalled: int


@dataclass(frozen=True, eq=False, kw_only=True)
class Samples:
    """The valid samples, in the order of their source, and counts of what else it held.

    A record's `site` is its position in `sites`. Records from a buffer have no sites.
    """

    records: Records
    sites: tuple[SampleSite, ...]
    invalid: int
    blank: int
    partial_bytes: int
    messages: tuple[Message, ...]

    def __repr__(self) -> str:
        return f"<wavescan.Samples: {len(self.records)} records, {len(self.sites)} sites, {self.invalid} invalid>"


def read_samples(
    source: PathLike | Buffer,
    *,
    target: str | None = None,
    method: Literal["host-trap", "host_trap", "stochastic"] | None = None,
    kernel_trace: PathLike | None = None,
    code: CodeFiles | None = None,
    listing: PathLike | None = None,
    objdump: PathLike | None = None,
) -> Samples:
    """Reads a file of rocprofv3's (CSV or JSON) or of raw records, or a buffer of raw records.

    Raw records need the GPU as `target`. The other arguments are those of `wavescan samples`, and `code` is a Folder's.
    """
    if method not in _METHODS:
        raise InvalidArgumentError(f"method must be 'host-trap', 'stochastic' or None, not {method!r}")
    answer = Answer(struct="wavescan_sample_site", convert=lambda record: row_of(SampleSite, record))
    records = answer.inbox.kept[lib.WAVESCAN_PC_SAMPLES] = bytearray()
    counts = sized("wavescan_pc_sample_counts")
    receiver = keep_records, answer.context, counts
    if isinstance(source, str | os.PathLike):
        given = CodeRequest(code or {}, listing, objdump, None)
        strings = {
            "target": optional_string(target, "target"),
            "kernel_trace": optional_string(kernel_trace, "kernel_trace"),
        }
        request = sized("wavescan_sample_file_request", method=_METHODS[method], code=given.pointer, **strings)
        try:
            call_host(
                lib.wavescan_read_sample_file, optional_string(source, "source"), request, *receiver, paths=[source]
            )
        except Error as error:
            error.records = {"pc_samples": np.frombuffer(records, _DTYPE)}
            raise
    elif target is None or any((kernel_trace, code, listing, objdump)):
        raise InvalidArgumentError("a buffer holds raw records: it needs a target, and takes only a method besides")
    else:
        with ffi.from_buffer(as_bytes(source)) as data:
            how = optional_string(target, "target"), _METHODS[method]
            call(lib.wavescan_decode_pc_samples, *how, data, len(data), *receiver)
    return Samples(
        records=np.frombuffer(records, _DTYPE),
        sites=tuple(answer.rows),
        invalid=counts.invalid,
        blank=counts.blank,
        partial_bytes=counts.partial_bytes,
        messages=tuple(answer.messages),
    )
