"""Times `wavescan top` on folders of 1 GB, and measures its memory. docs/speed.md has the figures.

Usage: bench/top.py BUILD_FOLDER SCRATCH_FOLDER
"""

import lzma
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
SAMPLE_CODE = ROOT / "corpora/sample/capture/sample_gfx942_code_object_id_1.out"
FOLDER_BYTES = 10**9
RUNS = 3


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float  # Of the largest process, which may be llvm-objdump.


class Subject(NamedTuple):
    label: str
    trace: Path
    code: bytes
    target: str
    code_id: int


def run(words: Sequence[str | Path]) -> Run:
    """On two CPUs."""
    cpus = ",".join(map(str, sorted(os.sched_getaffinity(0))[:2]))
    command = ["taskset", "--cpu-list", cpus, *map(str, words)]
    started = time.perf_counter()
    _, status, usage = os.wait4(
        os.posix_spawnp(
            command[0], command, os.environ, file_actions=[(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
        ),
        0,
    )
    if status != 0:
        sys.exit(f"failed: {' '.join(command)}")
    return Run(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)


def run_top(wavescan: Path, folder: Path) -> Run:
    """With a file-size limit of 0, under which writing any file fails."""
    return run(["prlimit", "--fsize=0", wavescan, "top", folder, "--limit", "1"])


def fill(folder: Path, subject: Subject) -> None:
    """Copies the trace as the four engines of as many captures as it takes."""
    _, trace, code, target, code_id = subject
    folder.mkdir()
    (folder / f"run_{target}_code_object_id_{code_id}.out").write_bytes(code)
    for number in range(4 * -(-FOLDER_BYTES // (4 * trace.stat().st_size))):
        shutil.copyfile(trace, folder / f"run_1_shader_engine_{number % 4}_{number // 4 + 1}.att")


def measure(wavescan: Path, subject: Subject, scratch: Path) -> None:
    plain, crowded = scratch / "plain", scratch / "crowded"
    fill(plain, subject)
    shutil.copytree(plain, crowded, copy_function=os.link)
    for unused in range(100, 200):
        (crowded / f"run_{subject.target}_code_object_id_{unused}.out").write_bytes(subject.code)
    size = sum(path.stat().st_size for path in plain.glob("*.att"))
    runs = [(run_top(wavescan, plain), run_top(wavescan, crowded)) for _ in range(RUNS)]
    for side, note in enumerate(["", " + 100 unused code objects"]):
        seconds, cpu, megabytes = map(statistics.median, zip(*(pair[side] for pair in runs), strict=True))
        print(
            f"{subject.label}{note}: {size / 1e6:.0f} MB in {seconds:.2f} s ({cpu:.2f} s of CPU),",
            f"peak {megabytes:.0f} MB",
            flush=True,
        )
    shutil.rmtree(plain)
    shutil.rmtree(crowded)


def for_each_subject(work: Callable[[Path, Subject, Path], None]) -> None:
    build, scratch = map(Path, sys.argv[1:])
    scratch.mkdir()
    wavescan = build / "bin/wavescan"
    try:
        subprocess.run([build / "bin/write_sample", SAMPLE_CODE, scratch, "14000"], check=True)
        [synthetic] = scratch.glob("*.att")
        work(wavescan, Subject("synthetic gfx942", synthetic, SAMPLE_CODE.read_bytes(), "gfx942", 1), scratch)
        case = Path(os.environ.get("WAVESCAN_REAL_DATA", "")) / "traces/gfx950/rocprofv3-torch_copy"
        if case.is_dir():
            code = lzma.decompress((case / "code_object_4.elf.xz").read_bytes())
            work(wavescan, Subject("real gfx950", case / "se0.att", code, "gfx950", 4), scratch)
        else:
            print("real gfx950: skipped, no real data in WAVESCAN_REAL_DATA")
    finally:
        shutil.rmtree(scratch)


if __name__ == "__main__":
    for_each_subject(measure)
