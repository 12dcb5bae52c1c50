"""Times `wavescan explain` against `wavescan top` on folders of 1 GB, and measures its memory.

Usage: bench/explain.py BUILD_FOLDER SCRATCH_FOLDER
Exits with 1 if it takes more than twice the CPU time, or 300 MB.
"""

import shutil
import statistics
import sys
from pathlib import Path

from top import RUNS, Subject, fill, for_each_subject, run

MOST_RATIO = 2
MOST_MEGABYTES = 300


def measure(wavescan: Path, subject: Subject, scratch: Path) -> bool:
    folder = scratch / "plain"
    fill(folder, subject)
    runs = [(run([wavescan, "top", folder, "--limit", "1"]), run([wavescan, "explain", folder])) for _ in range(RUNS)]
    shutil.rmtree(folder)
    ratio = statistics.median(explain.cpu_seconds / top.cpu_seconds for top, explain in runs)
    megabytes = max(explain.megabytes for _, explain in runs)
    print(f"{subject.label}: {ratio:.2f} times the CPU time of top, peak {megabytes:.0f} MB", flush=True)
    return ratio <= MOST_RATIO and megabytes <= MOST_MEGABYTES


def main() -> int:
    met: list[bool] = []
    for_each_subject(lambda wavescan, subject, scratch: met.append(measure(wavescan, subject, scratch)))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
