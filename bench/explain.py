"""Times `wavescan explain` against `wavescan top` on folders of 1 GB, and measures its memory.

Usage: bench/explain.py BUILD_FOLDER SCRATCH_FOLDER
"""

import shutil
import statistics
from pathlib import Path

from top import RUNS, Subject, fill, for_each_subject, run


def measure(wavescan: Path, subject: Subject, scratch: Path) -> None:
    folder = scratch / "plain"
    fill(folder, subject)
    runs = [(run([wavescan, "top", folder, "--limit", "1"]), run([wavescan, "explain", folder])) for _ in range(RUNS)]
    shutil.rmtree(folder)
    ratio = statistics.median(explain.cpu_seconds / top.cpu_seconds for top, explain in runs)
    megabytes = max(explain.megabytes for _, explain in runs)
    print(f"{subject.label}: {ratio:.2f} times the CPU time of top, peak {megabytes:.0f} MB", flush=True)


if __name__ == "__main__":
    for_each_subject(measure)
