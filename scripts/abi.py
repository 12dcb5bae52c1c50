"""Compares the ABI of the C libraries with the baselines in ffi/c/abi, using abidiff.

Each library has two. One holds its soname and its versioned symbols. The other holds every type and prototype of its
header, taken from a probe compiled as C: records travel as `const void*`, so no exported function leads to them.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BASELINES = ROOT / "ffi" / "c" / "abi"
HEADERS = ROOT / "ffi" / "c" / "include"
LIBRARIES = {"libwavescan.so": "wavescan.h", "libwavescan-host.so": "wavescan_host.h"}

NO_PATHS = ["--no-architecture", "--no-corpus-path", "--no-comp-dir-path", "--no-show-locs", "--no-elf-needed"]


def build_probe(header: Path, folder: Path) -> Path:
    """A library with one variable for each type and each function of the header."""
    text = header.read_text(encoding="utf-8")
    for part in re.findall(r'^#include "(wavescan_\w+\.h)"', text, flags=re.MULTILINE):
        text += (header.parent / part).read_text(encoding="utf-8")
    names = re.findall(r"^typedef (?:struct|enum) (\w+) \{", text, flags=re.MULTILINE)
    names += re.findall(r"^\w[\w *]* (wavescan_\w+)\(", text, flags=re.MULTILINE)
    lines = [f"#include <{header.name}>", *(f"__typeof__({name})* probe_{name} = 0;" for name in names)]
    (folder / "probe.c").write_text("\n".join(lines) + "\n")
    command = [
        "gcc",
        "-std=c99",
        "-g",
        "-shared",
        "-fPIC",
        "-nostdlib",
        f"-I{header.parent}",
        "probe.c",
        "-o",
        "probe.so",
    ]
    subprocess.run(command, cwd=folder, check=True)
    return folder / "probe.so"


def without_debug_info(library: Path, folder: Path) -> Path:
    subprocess.run(["strip", "--strip-debug", library, "-o", folder / library.name], check=True)
    return folder / library.name


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("libraries", type=Path, help="the folder that holds the built libraries")
    parser.add_argument("--headers", type=Path, default=HEADERS, help="the folder that holds their headers")
    parser.add_argument("--update", action="store_true", help="rewrite the baselines; only for additions")
    arguments = parser.parse_args()

    unchanged = True
    with tempfile.TemporaryDirectory() as scratch:
        for library, header in LIBRARIES.items():
            binaries = {
                library: without_debug_info(arguments.libraries / library, Path(scratch)),
                header: build_probe(arguments.headers.resolve() / header, Path(scratch)),
            }
            for name, binary in binaries.items():
                baseline = BASELINES / f"{name}.abi"
                if arguments.update:
                    options = [*NO_PATHS, "--type-id-style", "hash"]
                    subprocess.run(["abidw", *options, "--out-file", baseline, binary], check=True)
                elif subprocess.run(["abidiff", "--no-architecture", "--harmless", baseline, binary]).returncode != 0:
                    print(f"{name} differs from its baseline. If all that changed is additions, rerun with --update.")
                    unchanged = False
    return 0 if unchanged else 1


if __name__ == "__main__":
    sys.exit(main())
