"""Times `check` on a few kernels of a large library, and `top` on a small real folder. docs/speed.md has the method.

Usage: bench/library.py BUILD_FOLDER SCRATCH_FOLDER [WAVESCAN_OF_RELEASE_0.1.0]
"""

import os
import shutil
import statistics
import sys
from collections.abc import Sequence
from pathlib import Path

from top import ROOT, Run, run

sys.path.append(str(ROOT / "tests"))
import code_objects
import synthetic

KERNELS, KERNEL_BYTES, KERNELS_RUN = 10_000, 8192, 100
RUNS = 9


def medians(*commands: Sequence[str | Path]) -> list[Run]:
    """The commands take turns, so that they meet the same load."""
    rounds = [[run(command) for command in commands] for _ in range(RUNS)]
    return [Run(*map(statistics.median, zip(*runs, strict=True))) for runs in zip(*rounds, strict=True)]


def write_library(folder: Path) -> None:
    code = code_objects.library([f"_Z20{number:k>20}v" for number in range(KERNELS)], KERNEL_BYTES)
    (folder / "run_gfx942_code_object_id_1.out").write_bytes(code)
    tokens = []
    for number in range(0, KERNELS, KERNELS // KERNELS_RUN):
        tokens += synthetic.launch(code_objects.FIRST_ENTRY + number * KERNEL_BYTES) + synthetic.wave_start()
        tokens += synthetic.execute(code_objects.SHORT_STEPS) + synthetic.wave_end()
    (folder / synthetic.trace_name(0)).write_bytes(synthetic.trace_bytes(tokens, load_size=len(code)))


def check_library(wavescan: Path, scratch: Path) -> None:
    # In a process of its own, since a child's peak memory counts that of its parent at the start.
    if (writer := os.fork()) == 0:
        write_library(scratch)
        os._exit(0)
    os.waitpid(writer, 0)
    check, top = medians([wavescan, "check", scratch], [wavescan, "top", scratch, "--limit", "20"])
    megabytes = sum(path.stat().st_size for path in scratch.glob("*.out")) / 1e6
    for name, result in (("check", check), ("top", top)):
        print(
            f"{name}, {KERNELS_RUN} kernels of a synthetic library of {megabytes:.0f} MB:",
            f"{result.seconds:.2f} s ({result.cpu_seconds:.2f} s of CPU), peak {result.megabytes:.0f} MB",
        )


def top_of_real_folder(wavescan: Path, released: str) -> None:
    folder = Path(os.environ.get("WAVESCAN_REAL_DATA", "")) / "traces/gfx950/rocprofv3-torch_randn"
    if not folder.is_dir() or not released:
        print("top, real gfx950: skipped, since it needs WAVESCAN_REAL_DATA and release 0.1.0")
        return
    top = ["top", folder, "--limit", "20"]
    # Starting llvm-objdump is the longest step, so it is also taken with programs that fail at once in their place.
    no_tools = ["env", "WAVESCAN_OBJDUMP=/bin/false", "WAVESCAN_CXXFILT=/bin/false"]
    before, now, bare = medians([released, *top], [wavescan, *top], [*no_tools, wavescan, *top])
    for name, result in (("with", now), ("without", bare)):
        print(
            f"top, real gfx950, {name} LLVM: {result.seconds:.3f} s ({result.cpu_seconds:.3f} s of CPU),",
            f"{result.seconds / before.seconds:.2f} ({result.cpu_seconds / before.cpu_seconds:.2f}) of 0.1.0's time",
        )


def main() -> None:
    wavescan, scratch = Path(sys.argv[1]) / "bin/wavescan", Path(sys.argv[2])
    scratch.mkdir()
    try:
        check_library(wavescan, scratch)
        top_of_real_folder(wavescan, "".join(sys.argv[3:]))
    finally:
        shutil.rmtree(scratch)


if __name__ == "__main__":
    main()
