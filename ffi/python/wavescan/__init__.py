"""Finds the dispatches in AMD GPU thread traces, cuts them out, and decodes their waves.

trace = wavescan.open("big.att")
small = trace.cut(trace.dispatches[3])
pandas.DataFrame(small.instructions())
"""

from ._agents import Agent, AgentRegistry
from ._command_buffers import CommandBuilder, CommandLayout, Region, fetch_double_read, import_command_buffer
from ._errors import (
    Error,
    FolderWarning,
    InvalidArgumentError,
    InvalidInputError,
    LimitExceededError,
    Message,
    NoMatchError,
    OutOfMemoryError,
    OutputError,
    UnsupportedError,
)
from ._folder import Folder, open
from ._listing import Listing
from ._native import ffi as _ffi
from ._native import lib as _lib
from ._options import Options
from ._packets import Dump, Finding, Packet, RegisterWrite, ThreadTrace, explain_dump, format_aql
from ._records import NONE, UNKNOWN_SIZE, Category, DispatchFlag, EventKind, WaveState
from ._rows import (
    Change,
    Changes,
    Check,
    Diagnostic,
    Explanation,
    Explanations,
    FolderDispatch,
    Hotspot,
    Hotspots,
    TraceCheck,
    TraceFile,
)
from ._samples import ArbiterPipe, IssuedType, Samples, SampleSite, StallReason, read_samples
from ._streams import Decoder, Scanner
from ._summaries import Header, Info, Verdict, detect
from ._targets import Target, find_target
from ._trace import Trace

__version__: str = _ffi.string(_lib.wavescan_version()).decode()

__all__ = [
    "NONE",
    "UNKNOWN_SIZE",
    "Agent",
    "AgentRegistry",
    "ArbiterPipe",
    "Category",
    "Change",
    "Changes",
    "Check",
    "CommandBuilder",
    "CommandLayout",
    "Decoder",
    "Diagnostic",
    "DispatchFlag",
    "Dump",
    "Error",
    "EventKind",
    "Explanation",
    "Explanations",
    "Finding",
    "Folder",
    "FolderDispatch",
    "FolderWarning",
    "Header",
    "Hotspot",
    "Hotspots",
    "Info",
    "InvalidArgumentError",
    "InvalidInputError",
    "IssuedType",
    "LimitExceededError",
    "Listing",
    "Message",
    "NoMatchError",
    "Options",
    "OutOfMemoryError",
    "OutputError",
    "Packet",
    "Region",
    "RegisterWrite",
    "SampleSite",
    "Samples",
    "Scanner",
    "StallReason",
    "Target",
    "ThreadTrace",
    "Trace",
    "TraceCheck",
    "TraceFile",
    "UnsupportedError",
    "Verdict",
    "WaveState",
    "detect",
    "explain_dump",
    "fetch_double_read",
    "find_target",
    "format_aql",
    "import_command_buffer",
    "open",
    "read_samples",
]

# Tracebacks and warnings then show the names that a caller can catch.
for _public in (Error, *Error.__subclasses__(), FolderWarning):
    _public.__module__ = __name__
