"""Finds the dispatches in AMD GPU thread traces, cuts them out, and decodes their waves.

trace = wavescan.open("big.att")
small = trace.cut(trace.dispatches[3])
pandas.DataFrame(small.instructions())
"""

from ._errors import (
    Error,
    FolderWarning,
    InvalidArgumentError,
    InvalidInputError,
    LimitExceededError,
    NoMatchError,
    OutOfMemoryError,
    OutputError,
    UnsupportedError,
)
from ._folder import Folder
from ._listing import Listing
from ._native import ffi as _ffi
from ._native import lib as _lib
from ._open import open
from ._options import Options
from ._records import NONE, Category, DispatchFlag, EventKind, WaveState
from ._rows import Check, FolderDispatch, Hotspot, Hotspots, TraceCheck, TraceFile
from ._streams import Decoder, Scanner
from ._summaries import Header, Info, Verdict, detect
from ._trace import Trace

__version__: str = _ffi.string(_lib.wavescan_version()).decode()

__all__ = [
    "NONE",
    "Category",
    "Check",
    "Decoder",
    "DispatchFlag",
    "Error",
    "EventKind",
    "Folder",
    "FolderDispatch",
    "FolderWarning",
    "Header",
    "Hotspot",
    "Hotspots",
    "Info",
    "InvalidArgumentError",
    "InvalidInputError",
    "LimitExceededError",
    "Listing",
    "NoMatchError",
    "Options",
    "OutOfMemoryError",
    "OutputError",
    "Scanner",
    "Trace",
    "TraceCheck",
    "TraceFile",
    "UnsupportedError",
    "Verdict",
    "WaveState",
    "detect",
    "open",
]

# Tracebacks and pickles then use the public names, which stay when the private modules change.
for _name in __all__:
    if isinstance(globals()[_name], type):
        globals()[_name].__module__ = __name__
