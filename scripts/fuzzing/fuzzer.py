"""Runs one fuzzer for some CPU time."""

import configparser
import os
import re
import signal
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

SANITIZER_OPTIONS = {
    "ASAN_OPTIONS": "detect_leaks=1:quarantine_size_mb=16:malloc_context_size=8:handle_abort=1",
    "UBSAN_OPTIONS": "print_stacktrace=1",
}


@dataclass
class Run:
    target: str
    cpu_seconds: float
    executions: int
    edges: int
    all_edges: int
    #: The share of its features that this run was the first to see.
    growth: float
    failed: bool


def flags_of(program: Path) -> list[str]:
    """The flags that ClusterFuzz takes from the files beside a fuzzer."""
    options = configparser.ConfigParser()
    options.read_string(program.with_suffix(".options").read_text())
    return [f"-dict={program}.dict", *(f"-{key}={value}" for key, value in options["libfuzzer"].items())]


def cpu_seconds_of(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def fuzz(program: Path, arguments: list[str], seconds: float, log: Path, times_reading: float = 0) -> Run:
    """Reads the corpora among `arguments`, then fuzzes for `seconds` of CPU time, however busy the machine is.

    It fuzzes for at least `times_reading` times as long as the reading took.
    """
    command = [str(program), *flags_of(program), "-print_final_stats=1", "-reload=0", "-print_funcs=0", *arguments]
    environment = {"PATH": os.defpath, **SANITIZER_OPTIONS}
    with log.open("wb") as output:
        pid = (
            child := subprocess.Popen(command, stderr=output, stdout=output, env=environment, cwd=program.parent)
        ).pid
    deadline = None
    while not (ended := os.wait4(pid, os.WNOHANG))[0]:
        if deadline is None and b"INITED" in log.read_bytes():
            reading = cpu_seconds_of(pid)
            deadline = reading + max(seconds, times_reading * reading)
        if deadline is not None and cpu_seconds_of(pid) >= deadline:
            os.kill(pid, signal.SIGUSR1)
        time.sleep(min(seconds / 10, 0.5))
    _, status, usage = ended
    child.returncode = os.waitstatus_to_exitcode(status)

    text = log.read_text(errors="replace")

    def numbers(pattern: str) -> list[int]:
        return [int(number) for number in re.findall(pattern, text)] or [0]

    features = numbers(r" ft: (\d+)")
    return Run(
        target=program.name.removeprefix("fuzz_"),
        cpu_seconds=usage.ru_utime + usage.ru_stime,
        executions=numbers(r"number_of_executed_units: (\d+)")[-1],
        edges=numbers(r" cov: (\d+)")[-1],
        all_edges=numbers(r"\((\d+) inline 8-bit counters\)")[0],
        growth=1 - numbers(r"INITED.* ft: (\d+)")[0] / max(features[-1], 1),
        failed=child.returncode != 0,
    )


def print_table(runs: list[Run]) -> None:
    """One row per target. Its edges are those of its last run, out of all that are linked into it."""
    print(f"{'target':<20}{'CPU s':>8}{'executions':>12}{'edges':>8}{'of':>8}{'failures':>10}")
    for target in sorted({run.target for run in runs}):
        own = [run for run in runs if run.target == target]
        print(
            f"{target:<20}{sum(run.cpu_seconds for run in own):8.0f}{sum(run.executions for run in own):12}"
            f"{own[-1].edges:8}{own[-1].all_edges:8}{sum(run.failed for run in own):10}"
        )
    print(f"{'all':<20}{sum(run.cpu_seconds for run in runs):8.0f}{sum(run.executions for run in runs):12}")
