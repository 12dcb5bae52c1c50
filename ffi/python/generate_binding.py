"""Writes the C source of wavescan._native, the cffi module over the C headers.

Usage: generate_binding.py OUTPUT FILE...
A FILE is a header, or a .cdef file of declarations for cffi alone.
"""

import re
import sys
from pathlib import Path

import cffi


def declarations(header: str) -> str:
    """A header without what cffi cannot read. Of its macros the constants stay, and the compiler gives their values."""
    header = re.sub(r"#ifdef __cplusplus.*?#endif", "", header.replace("\\\n", ""), flags=re.DOTALL)
    constants = re.findall(r"^#define (\w+) \S", header, flags=re.MULTILINE)
    return "".join(f"#define {name} ...\n" for name in constants) + re.sub(r"^#.*", "", header, flags=re.MULTILINE)


def main() -> None:
    output, *files = map(Path, sys.argv[1:])
    builder = cffi.FFI()
    for file in files:
        builder.cdef(declarations(file.read_text(encoding="utf-8")))
    builder.set_source(
        "wavescan._native", "".join(f"#include <{file.name}>\n" for file in files if file.suffix == ".h")
    )
    builder.emit_c_code(str(output))
    output.touch()  # cffi leaves an unchanged file alone, which a build tool takes for a failure to update it.


if __name__ == "__main__":
    main()
