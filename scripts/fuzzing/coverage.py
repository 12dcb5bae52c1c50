"""What the corpora alone cover of core/, by llvm-cov."""

import json
import re
import shutil
import subprocess
from collections import Counter, defaultdict
from pathlib import Path

from .build import CORPORA, ROOT

BUILD = ROOT / "build" / "coverage"
#: Clang 19 gives the lines behind a `TRY` the count of its failure.
LLVM = 22


def compile_time_lines(listing: str) -> Counter[str]:
    """By folder, the counted lines of `consteval` functions. The compiler runs those, and no input can."""
    lines: Counter[str] = Counter()
    folder, indent = "", None
    for row in listing.splitlines():
        if row.startswith("/"):
            folder = Path(row.removesuffix(":")).resolve().relative_to(ROOT / "core").parts[0]
        if not (match := re.fullmatch(r" *\d+\| *(\S*)\|( *)(.*)", row)):
            continue
        count, spaces, code = match.groups()
        if indent is None and re.search(r"\bconsteval\b", code.partition("//")[0]):
            indent = spaces
        if indent is not None and count == "0":
            lines[f"core/{folder}"] += 1
        if indent is not None and code.endswith("}") and (spaces == indent or code.endswith("{}")):
            indent = None
    return lines


def report_coverage() -> None:
    """Replays the corpora in the build of the preset `coverage`, and prints a row per folder."""
    profiles = BUILD / "profiles"
    shutil.rmtree(profiles, ignore_errors=True)
    programs = {name: BUILD / "bin" / f"fuzz_{name}" for name in (BUILD / "fuzz" / "targets.txt").read_text().split()}
    for name, program in programs.items():
        environment = {"LLVM_PROFILE_FILE": f"{profiles}/{name}.profraw"}
        subprocess.run([program, CORPORA / name], env=environment, capture_output=True, check=True)
    merged = profiles / "all.profdata"
    subprocess.run([f"llvm-profdata-{LLVM}", "merge", "--output", merged, *profiles.glob("*.profraw")], check=True)

    # The generations of a target share their code.
    distinct = {name.partition("_gfx")[0]: program for name, program in programs.items()}
    flags = [f"--instr-profile={merged}", *(f"--object={program}" for program in distinct.values())]
    sources = ["--sources", str(ROOT / "core")]
    listing = BUILD / "core.txt"
    with listing.open("wb") as output:
        shown = ["--show-branches=count", "--show-instantiations=false"]
        subprocess.run([f"llvm-cov-{LLVM}", "show", *shown, *flags, *sources], stdout=output, check=True)
    summary = subprocess.check_output([f"llvm-cov-{LLVM}", "export", "--summary-only", *flags, *sources])
    (BUILD / "core.json").write_bytes(summary)

    totals: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    for file in json.loads(summary)["data"][0]["files"]:
        folder = Path(file["filename"]).resolve().relative_to(ROOT / "core").parts[0]
        counts = {
            (kind, key): file["summary"][kind][key] for kind in ("lines", "branches") for key in ("covered", "count")
        }
        totals[f"core/{folder}"].update(counts)
    left_out = compile_time_lines(listing.read_text())
    for folder, count in left_out.items():
        totals[folder]["lines", "count"] -= count
    totals["all"] = sum(totals.values(), Counter())
    print(f"{'':<14}{'lines':>22}{'branches':>22}")
    for folder, total in totals.items():
        shares = [(total[kind, "covered"], total[kind, "count"]) for kind in ("lines", "branches")]
        print(f"{folder:<14}" + "".join(f"{f'{part}/{whole}':>14}{part / whole:8.1%}" for part, whole in shares))
    print(f"{left_out.total()} lines of consteval functions are left out. Line by line: {listing}")
