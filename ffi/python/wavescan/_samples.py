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
from ._records import Records, dtype_of, enum_of, keep_records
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
IssuedType = enum_of(
    enum.IntEnum, "IssuedType", "ISSUED", "A PC sample's `issued_type`, which means something only if it `issued`."
)
StallReason = enum_of(
    enum.IntEnum, "StallReason", "STALL", "A PC sample's `stall_reason`, which means something only if it did not."
)
ArbiterPipe = enum_of(
    enum.IntFlag, "ArbiterPipe", "PIPE", "The bits of a PC sample's `pipes_issued` and `pipes_stalled`."
)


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
        given = CodeRequest(code, listing, objdump, None)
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
