"""Times `wavescan export` and `diff` on the folders of top.py, and measures their memory. See docs/speed.md.

Usage: bench/exports.py BUILD_FOLDER SCRATCH_FOLDER
"""

import shutil
from pathlib import Path

from top import Subject, fill, for_each_subject, run


def measure(wavescan: Path, subject: Subject, scratch: Path) -> None:
    folder, out = scratch / "run", scratch / "out"
    fill(folder, subject)
    perfetto: list[str | Path] = ["export", folder, "-o", out, "--to", "perfetto"]
    jobs: dict[str, list[str | Path]] = {
        "perfetto": perfetto,
        "perfetto --dispatch 0": [*perfetto, "--dispatch", "0"],
        "csv": ["export", folder, "-o", out, "--to", "csv"],
        "html": ["export", folder, "-o", out, "--to", "html"],
        "diff": ["diff", folder, folder],
    }
    for name, arguments in jobs.items():
        _, cpu, megabytes = run([wavescan, *arguments])
        written = out.stat().st_size / 1e6 if out.exists() else 0
        out.unlink(missing_ok=True)
        print(
            f"{subject.label}, {name}: {cpu:.1f} s of CPU, peak {megabytes:.0f} MB, wrote {written:.2f} MB", flush=True
        )
    shutil.rmtree(folder)


if __name__ == "__main__":
    for_each_subject(measure)
