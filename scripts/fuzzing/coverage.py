"""What the corpora alone cover of core/, by llvm-cov."""

import json
import shutil
import subprocess
from collections import Counter, defaultdict
from pathlib import Path

from .build import CORPORA, ROOT

BUILD = ROOT / "build" / "coverage"


def report_coverage() -> None:
    """Replays the corpora in the build of the preset `coverage`, and prints a row per folder."""
    profiles = BUILD / "profiles"
    shutil.rmtree(profiles, ignore_errors=True)
    programs = {name: BUILD / "bin" / f"fuzz_{name}" for name in (BUILD / "fuzz" / "targets.txt").read_text().split()}
    for name, program in programs.items():
        environment = {"LLVM_PROFILE_FILE": f"{profiles}/{name}.profraw"}
        subprocess.run([program, CORPORA / name], env=environment, capture_output=True, check=True)
    merged = profiles / "all.profdata"
    subprocess.run(["llvm-profdata-19", "merge", "--output", merged, *profiles.glob("*.profraw")], check=True)

    # The generations of a target share their code.
    distinct = {name.partition("_gfx")[0]: program for name, program in programs.items()}
    flags = [f"--instr-profile={merged}", *(f"--object={program}" for program in distinct.values())]
    sources = ["--sources", str(ROOT / "core")]
    listing = BUILD / "core.txt"
    with listing.open("wb") as output:
        shown = ["--show-branches=count", "--show-instantiations=false"]
        subprocess.run(["llvm-cov-19", "show", *shown, *flags, *sources], stdout=output, check=True)
    summary = subprocess.check_output(["llvm-cov-19", "export", "--summary-only", *flags, *sources])
    (BUILD / "core.json").write_bytes(summary)

    totals: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    for file in json.loads(summary)["data"][0]["files"]:
        folder = Path(file["filename"]).resolve().relative_to(ROOT / "core").parts[0]
        counts = {
            (kind, key): file["summary"][kind][key] for kind in ("lines", "branches") for key in ("covered", "count")
        }
        totals[f"core/{folder}"].update(counts)
    totals["all"] = sum(totals.values(), Counter())
    print(f"{'':<14}{'lines':>22}{'branches':>22}")
    for folder, total in totals.items():
        shares = [(total[kind, "covered"], total[kind, "count"]) for kind in ("lines", "branches")]
        print(f"{folder:<14}" + "".join(f"{f'{part}/{whole}':>14}{part / whole:8.1%}" for part, whole in shares))
    print(f"Line by line: {listing}")
