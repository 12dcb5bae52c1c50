"""A campaign: short runs of one target after another. Corpora and a ledger of runs carry over to the next."""

import json
import os
import random
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path

from .build import BUILD, CORPORA, OUT, targets
from .fuzzer import Run, fuzz

FOUND = BUILD / "corpus"
#: What grows from other people's files is kept apart, so that it never reaches corpora/.
FOUND_FROM_SEEDS = BUILD / "seeded-corpus"
FINDINGS = BUILD / "findings"
LEDGER = BUILD / "ledger.jsonl"
USUAL_RUN_SECONDS = 10
#: Each run first reads its corpus. A slow target runs for longer, or that would take most of its time.
TIMES_READING = 4
#: Short inputs run faster and make small corpora; long ones fill blocks and batches. Each run draws one of these.
LENGTHS = (256, 256, 1024, 1024, 4096)


def past_runs() -> list[Run]:
    return [Run(**json.loads(line)) for line in LEDGER.read_text().splitlines()] if LEDGER.exists() else []


def neediest(names: list[str]) -> str:
    """Time goes to the targets that have had least of it, and up to ten times as much to those that still grow."""
    spent = dict.fromkeys(names, 0.0)
    growth = dict.fromkeys(names, 0.0)
    for run in past_runs():
        if run.target in spent:
            spent[run.target] += run.cpu_seconds
            growth[run.target] = run.growth
    return min(names, key=lambda name: (spent[name] + random.random()) / (0.01 + min(growth[name], 0.09)))


def run_campaign(patterns: list[str], seconds: float, jobs: int, seeds: Path | None, flags: list[str]) -> list[Run]:
    """Fuzzes for `seconds` of CPU time in all. A target that fails is left alone until it is built again."""
    runs: list[Run] = []
    busy: set[str] = set()
    broken: set[tuple[str, int]] = set()
    lock = threading.Lock()
    length = min(USUAL_RUN_SECONDS, seconds / len(targets(patterns)))
    FINDINGS.mkdir(exist_ok=True)

    def version(name: str) -> tuple[str, int]:
        return name, (OUT / f"fuzz_{name}").stat().st_size

    def take() -> str | None:
        with lock:
            names = [name for name in targets(patterns) if name not in busy and version(name) not in broken]
            untried = [name for name in names if all(run.target != name for run in runs)]
            if not names or (sum(run.cpu_seconds for run in runs) >= seconds and not untried):
                return None
            busy.add(name := neediest(untried or names))
            return name

    def work(worker: int) -> None:
        log = BUILD / f"fuzzer-{os.getpid()}-{worker}.log"
        while name := take():
            folders = [FOUND / name, CORPORA / name]
            if seeds:
                folders = [FOUND_FROM_SEEDS / name, *folders, seeds.resolve()]
            for folder in folders[: 2 if seeds else 1]:
                folder.mkdir(parents=True, exist_ok=True)
            built = version(name)
            arguments = [f"-artifact_prefix={FINDINGS}/{name}-", f"-max_len={random.choice(LENGTHS)}", *flags]
            run = fuzz(OUT / f"fuzz_{name}", [*arguments, *map(str, folders)], length, log, TIMES_READING)
            with lock, LEDGER.open("a") as ledger:
                ledger.write(json.dumps(asdict(run)) + "\n")
                runs.append(run)
                busy.remove(name)
                if run.failed:
                    broken.add(built)
                    print(f"{name} failed: see {log.replace(FINDINGS / f'{name}.log')}", file=sys.stderr)
        log.unlink(missing_ok=True)

    with ThreadPoolExecutor(jobs) as pool:
        list(pool.map(work, range(jobs)))
    return runs
