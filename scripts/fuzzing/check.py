"""Checks what build.sh left, as OSS-Fuzz does: each fuzzer must run from a copy of $OUT, with nothing else."""

import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .build import OUT
from .campaign import FINDINGS
from .fuzzer import Run, fuzz

#: The libraries that the machines which run fuzzers have.
SYSTEM_LIBRARY = re.compile(r"(lib(c|m|dl|rt|pthread|resolv|gcc_s|stdc\+\+)|ld-linux[-\w]*)\.so\b")


def check_target(name: str, seconds: float) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / f"fuzz_{name}"
        for suffix in ("", ".dict", ".options", "_seed_corpus.zip"):
            shutil.copy(f"{OUT / program.name}{suffix}", folder)
        dynamic = subprocess.run(["readelf", "--dynamic", program], check=True, capture_output=True, text=True).stdout
        for library in re.findall(r"\(NEEDED\).*\[(.*)\]", dynamic):
            if not SYSTEM_LIBRARY.match(library):
                raise SystemExit(f"{program.name} needs {library}: link it statically.")
        with zipfile.ZipFile(f"{program}_seed_corpus.zip") as seeds:
            seeds.extractall(program.parent / "seeds")
        log = program.with_suffix(".log")
        run = fuzz(program, ["-seed=1", f"-artifact_prefix={FINDINGS}/{name}-", "seeds"], seconds, log)
        if run.failed:
            print(f"{name} failed:", *log.read_text(errors="replace").splitlines()[-80:], sep="\n", file=sys.stderr)
        return run


def check(names: list[str], seconds: float, jobs: int) -> list[Run]:
    FINDINGS.mkdir(exist_ok=True)
    with ThreadPoolExecutor(jobs) as pool:
        return list(pool.map(lambda name: check_target(name, seconds), names))
