"""Times `wavescan ls` on a synthetic .rgp file of 1 GB, and on the same traces in a folder.

Usage: bench/rgp.py BUILD_FOLDER SCRATCH_FOLDER
Exits with 1 if the .rgp file takes over 20% longer, or 100 MB of memory.
"""

import runpy
import shutil
import statistics
import sys
from pathlib import Path

from top import ROOT, SAMPLE_CODE, run

ENGINES = 6
FILE_BYTES = 10**9
RUNS = 9


def write_inputs(scratch: Path) -> None:
    """Each engine has markers, so that their scan is timed too."""
    containers = runpy.run_path(str(ROOT / "tests/containers.py"))
    sample = (SAMPLE_CODE.parent / "sample_4711_shader_engine_0_1.att").read_bytes()
    once = containers["with_driver_markers"](sample, [1, 0, 0, 0], [12 | 1 << 7, 2, 1], [6 << 7, 0, 0])
    repeats = FILE_BYTES // ENGINES // len(once)
    code = containers["with_metadata"](SAMPLE_CODE.read_bytes(), 1)
    (scratch / "traces").mkdir(parents=True)
    with (scratch / "frame.rgp").open("wb") as frame:
        frame.write(containers["classic"]({}, [code], [(containers["BASE"], 1)]))
        for engine in range(ENGINES):
            # The clock starts once, and no two engines have the same bytes.
            pieces = [once[8:18], *[once[18:]] * repeats, bytes(32 * engine)]
            frame.write(containers["before_trace"](frame.tell(), engine, engine, sum(map(len, pieces))))
            frame.writelines(pieces)
            with (scratch / f"traces/se{engine}.att").open("wb") as plain:
                plain.writelines([once[:8], *pieces])


def main() -> int:
    command, scratch = Path(sys.argv[1]) / "bin/wavescan", Path(sys.argv[2]) / "inputs"
    shutil.rmtree(scratch, ignore_errors=True)
    write_inputs(scratch)
    code = f"1@0x7f5a1c200000:{SAMPLE_CODE}"
    pairs = [
        (run([command, "ls", scratch / "traces", "--code", code]), run([command, "ls", scratch / "frame.rgp"]))
        for _ in range(RUNS)
    ]
    shutil.rmtree(scratch)
    ratio = statistics.median(rgp.seconds / folder.seconds for folder, rgp in pairs)
    cpu_ratio = statistics.median(rgp.cpu_seconds / folder.cpu_seconds for folder, rgp in pairs)
    seconds = statistics.median(rgp.seconds for _, rgp in pairs)
    megabytes = max(rgp.megabytes for _, rgp in pairs)
    print(
        f"{seconds:.2f} s: {ratio:.2f} times the folder's time, {cpu_ratio:.2f} times its CPU time; {megabytes:.0f} MB"
    )
    return int(ratio > 1.2 or megabytes >= 100)


if __name__ == "__main__":
    sys.exit(main())
