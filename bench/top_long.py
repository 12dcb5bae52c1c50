"""Times `wavescan top` on one long trace for each input of bench_decode, beside another build of the command.

Usage: bench/top_long.py BUILD_FOLDER SCRATCH_FOLDER [OTHER_WAVESCAN]
"""

import shutil
import subprocess
import sys
from pathlib import Path

from top import run

MEGABYTES = 256
RUNS = 5


def measure(commands: list[Path], trace: Path) -> None:
    words: list[str | Path] = ["top", trace, "--listing", trace.with_suffix(".tsv"), "--limit", "1"]
    rounds = [[run([command, *words]) for command in commands] for _ in range(RUNS)]
    ours, *others = (min(runs, key=lambda each: each.cpu_seconds) for runs in zip(*rounds, strict=True))
    beside = "".join(f"  {other.cpu_seconds:6.2f} s {other.cpu_seconds / ours.cpu_seconds:5.2f}x" for other in others)
    print(f"{trace.stem:44} {ours.cpu_seconds:6.2f} s {ours.megabytes:5.0f} MB{beside}", flush=True)


def main() -> None:
    build, scratch, *others = map(Path, sys.argv[1:])
    scratch.mkdir()
    try:
        subprocess.run([build / "bin/bench_decode", "--write", scratch, "--megabytes", str(MEGABYTES)], check=True)
        print(f"top on {MEGABYTES} MB: CPU time, best of {RUNS}, and peak memory")
        for trace in sorted(scratch.glob("*.att")):
            measure([build / "bin/wavescan", *others], trace)
    finally:
        shutil.rmtree(scratch)


if __name__ == "__main__":
    main()
