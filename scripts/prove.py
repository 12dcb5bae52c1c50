"""Runs the proofs of proofs/proofs.toml, and shows that each of them refutes its planted faults. See SECURITY.md."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import tomllib
from proving.machine import BreachError, Machine
from proving.program import PRIMITIVES, Program
from proving.values import check_operations

ROOT = Path(__file__).resolve().parent.parent
GENERATIONS = ["gfx9", "gfx10", "gfx11", "gfx12", "gfx1250"]

# As the freestanding library is built. The prover knows no jump table, tail call or string instruction.
FLAGS = (
    "-std=c++23 -O2 -g1 -w -fno-exceptions -fno-rtti -fno-stack-protector -mgeneral-regs-only -mno-red-zone"
    " -D_GLIBCXX_ASSERTIONS -DWAVESCAN_FREESTANDING -include core/base/check.hpp -fno-access-control"
    " -fno-jump-tables -fno-optimize-sibling-calls -mstringop-strategy=libcall -fcf-protection=none -fno-ipa-icf"
    " -fno-pie -static -nostdlib -Wl,--unresolved-symbols=ignore-all,--allow-multiple-definition,--entry=0"
)


@dataclass(frozen=True)
class Fault:
    file: str
    old: str
    new: str
    breach: str

    def faulty_text(self) -> str:
        return (ROOT / self.file).read_text().replace(self.old, self.new)

    def check_place(self) -> None:
        if (ROOT / self.file).read_text().count(self.old) != 1:
            raise SystemExit(f"{self.file} must have `{self.old}` once. Update that fault in proofs/proofs.toml.")


@dataclass(frozen=True)
class Job:
    """One program, and the functions to run in it, each with its generation if it takes one."""

    sources: list[Path]
    fault: Fault | None
    calls: list[tuple[str, str | None]]


def build(job: Job, folder: Path) -> Program:
    """A faulty file is written into `folder`, where the compiler looks first."""
    if job.fault:
        (folder / job.fault.file).parent.mkdir(parents=True)
        (folder / job.fault.file).write_text(job.fault.faulty_text())
    sources: list[str | Path] = [*job.sources]
    sources += [f"-Wl,--defsym={name}={at}" for at, name in PRIMITIVES.items()]
    subprocess.run(["g++", *FLAGS.split(), f"-I{folder}", f"-I{ROOT}", *sources, "-o", folder / "proof"], check=True)
    return Program(folder / "proof")


def perform(job: Job) -> bool:
    sys.setrecursionlimit(100_000)
    all_well = True
    with tempfile.TemporaryDirectory() as folder:
        program = build(job, Path(folder))
        for function, generation in job.calls:
            began = time.process_time()
            try:
                steps = Machine(program).prove(function, GENERATIONS.index(generation) if generation else 0)
                outcome, is_well = f"proved in {steps} steps", job.fault is None
            except BreachError as breach:
                outcome, is_well = str(breach), job.fault is not None and str(breach).startswith(job.fault.breach)
            name = " ".join(filter(None, [function, generation, f"with `{job.fault.new}`" if job.fault else None]))
            print(
                f"{'ok' if is_well else 'FAILED':6} {time.process_time() - began:5.1f} s  {name}: {outcome}", flush=True
            )
            all_well &= is_well
    return all_well


def jobs_for(prefixes: list[str], is_quick: bool) -> list[Job]:
    """The proofs of one source share a program, and each fault has its own. The jobs with most calls come first."""
    sound: dict[str, Job] = {}
    faulty = []
    for function, proof in tomllib.loads((ROOT / "proofs" / "proofs.toml").read_text()).items():
        source, generations = proof["source"], proof.get("generations", [None])
        sources = [ROOT / "proofs" / source, *(ROOT / path for path in proof.get("link", []))]
        selected = [each for each in generations if f"{function}_{each or ''}".startswith(tuple(prefixes))]
        if not (is_quick and proof.get("slow")):
            sound.setdefault(source, Job(sources, None, [])).calls.extend((function, each) for each in selected)
        for entry in proof["faults"]:
            fault = Fault(entry["file"], entry["old"], entry["new"], entry["breach"])
            fault.check_place()
            if not is_quick or entry.get("quick"):
                only = entry.get("generations", generations)
                faulty.append(Job(sources, fault, [(function, each) for each in selected if each in only]))
    return sorted((job for job in [*sound.values(), *faulty] if job.calls), key=lambda job: -len(job.calls))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "proofs", nargs="*", default=[""], help="how their names begin, as `cut` or `instruction_reader_gfx9`"
    )
    parser.add_argument("--quick", action="store_true", help="leave out the slow proofs and most planted faults")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    arguments = parser.parse_args()
    jobs = jobs_for(arguments.proofs, arguments.quick)
    if not jobs:
        parser.error("no proof has such a name")
    check_operations()
    with ProcessPoolExecutor(arguments.jobs) as pool:
        return 0 if all(list(pool.map(perform, jobs))) else 1


if __name__ == "__main__":
    sys.exit(main())
