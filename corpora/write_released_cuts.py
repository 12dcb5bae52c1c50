#!/usr/bin/env python3
"""Stores cuts as one release writes them, with what that release says of them. Later releases must read them alike.

Usage: write_released_cuts.py WAVESCAN_OF_THAT_RELEASE corpora/cuts/VERSION
"""

import json
import os
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

CORPORA = Path(__file__).resolve().parent
# Those that every release has, with one meaning.
KEYS = {
    "check": ("verdict", "dispatches", "waves", "traced_waves", "instructions", "instructions_without_pc"),
    "top": ("address", "kernel", "waves", "hits", "latency", "stall", "idle"),
}


def describe(wavescan: str, cut: Path) -> dict[str, Any]:
    answers = {}
    for command, flags in (("check", []), ("top", ["--by", "kernel", "--sort", "address"])):
        result = subprocess.run([wavescan, command, cut, "--json", *flags], capture_output=True, check=False)
        rows = [{key: row[key] for key in KEYS[command]} for row in map(json.loads, result.stdout.splitlines())]
        answers[command] = {"status": result.returncode, "rows": rows}
    return answers


def write_uneven_captures(folder: Path) -> None:
    """Captures whose engines differ within a cut, though neither lacks anything."""
    made = runpy.run_path(str(CORPORA.parent / "tests/synthetic.py"))
    launch, wave, dispatch, pause = (made[name] for name in ("launch", "wave", "dispatch", "pause"))
    first = launch("gather") + wave("gather", 2)
    second = launch("iterate", queue=1) + wave("iterate", slot=1, queue=1)
    # The second queue launches while the first dispatch still runs on engine 0, but after it has ended on engine 1.
    made["write_capture"](folder / "queues", first[:-10] + second + first[-10:], first + second)
    # Each engine has a clock of its own, so one range of times holds other dispatches on each.
    spaced = dispatch("gather") + pause(4000) + dispatch("iterate") + pause(4000) + dispatch("gather", workgroup=64)
    made["write_capture"](folder / "clocks", spaced, pause(3000) + spaced)


def main(wavescan: str, out: Path) -> None:
    sample = CORPORA / "sample/capture"
    out.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as temporary:
        write_uneven_captures(Path(temporary))
        queues, clocks = Path(temporary, "queues"), Path(temporary, "clocks")
        cuts = {
            "gfx9-dispatch.att": [next(clocks.glob("*_0_1.att")), "--dispatch", "1:3"],
            "gfx12-dispatch.att": [CORPORA / "captures/synthetic-kernel.att", "--dispatch", "0"],
            "gfx9-time.att": [next(clocks.glob("*_0_1.att")), "--time", "2000:6000"],
            "dispatch": [sample, "--dispatch", "2"],
            "kernel": [clocks, "--kernel", "gather", "--nth", "1"],
            "time": [clocks, "--time", "2000:7000"],
            "time-of-one-engine": [clocks, "--time", "4000:6000"],
            "queues": [queues, "--dispatch", "0"],
        }
        for name, arguments in cuts.items():
            subprocess.run([wavescan, "cut", *map(os.fspath, arguments), "-o", out / name], check=True)
    answers = {name: describe(wavescan, out / name) for name in cuts}
    (out / "answers.json").write_text(json.dumps(answers, indent=1) + "\n")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
