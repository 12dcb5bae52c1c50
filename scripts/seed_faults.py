#!/usr/bin/env python3
"""Puts faults into core/, one at a time at sites drawn from a seed, and says which test catches each.

It edits the files in place and puts them back, and uses build/release. Hardware traces are not used.
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build" / "release"
#: A test that computes for longer than this has been sent into a loop.
CPU_SECONDS = 30
OTHER_BOUND = {" < ": " <= ", " <= ": " < ", " > ": " >= ", " >= ": " > "}


@dataclass(frozen=True)
class Fault:
    path: Path
    number: int
    line: str

    def __str__(self) -> str:
        return f"{self.path.relative_to(ROOT)}:{self.number + 1}: {self.line.strip()}"


def wrong_bounds(line: str) -> Iterator[str]:
    for match in re.finditer(" [<>]=? ", line):
        yield line[: match.start()] + OTHER_BOUND[match[0]] + line[match.end() :]


def wrong_bits(line: str) -> Iterator[str]:
    """A range loses its highest bit, and a single bit moves down by one."""
    for match in re.finditer(r"\bbits?\(([1-9]\d*)(, \d+)?\)", line):
        yield line[: match.start(1)] + str(int(match[1]) - 1) + line[match.end(1) :]


def dropped_checks(line: str) -> Iterator[str]:
    if match := re.fullmatch(r"( +if \()([^;]*)(\) (?:return|continue|break)\b.*;\n)", line):
        yield f"{match[1]}false && ({match[2]}){match[3]}"


def faults(seed: int) -> Iterator[Fault]:
    """The three kinds in turn, each from all of its sites in a random order."""
    lines = [
        (path, number, line)
        for path in sorted(ROOT.glob("core/**/*.[ch]pp"))
        for number, line in enumerate(path.read_text().splitlines(keepends=True))
        if not re.search(r'^\s*(//|#)|static_assert|Expects|operator|"[^"]* [<>]=? [^"]*"', line)
    ]
    kinds = [
        [Fault(path, number, changed) for path, number, line in lines for changed in change(re.sub(" *//.*", "", line))]
        for change in (wrong_bounds, wrong_bits, dropped_checks)
    ]
    for kind in kinds:
        random.Random(seed).shuffle(kind)
    for turn in zip(*kinds, strict=False):
        yield from turn


def ninja(*arguments: str) -> str:
    return subprocess.check_output(["ninja", "-C", BUILD, "--quiet", *arguments], text=True)


def build_linked_parts(program: str) -> None:
    """Builds a program from only those objects that it links: a header's fault would otherwise rebuild them all."""
    *steps, link = ninja("-t", "commands", program).splitlines()
    trace = subprocess.check_output(link.replace(" -o ", " -Wl,--trace,--trace -o "), shell=True, cwd=BUILD, text=True)
    linked = set(re.findall(r"\w+\.c(?:pp|xx)\.o", trace))
    ninja(*(path for step in steps for path in re.findall(r" -o (\S+\.o) ", step) if Path(path).name in linked))
    for step in [*(step for step in steps if " qc lib/" in step), link]:
        subprocess.run(step, shell=True, cwd=BUILD, check=True)


def catcher(fault: Fault, tests: dict[str, list[str]]) -> str | None:
    """The first test that fails: that of the fault's folder, then those of the other folders, then the corpora."""
    own = fault.path.relative_to(ROOT / "core").parts[0]
    for name in sorted(tests, key=lambda name: (name != own, name.startswith("corpus_"))):
        program = Path(tests[name][0])
        (build_linked_parts if name == own else ninja)(f"bin/{program.name}")
        stop_early = ["--abort-after=1"] if program.name.startswith("test_") else []
        command = ["prlimit", f"--cpu={CPU_SECONDS}", f"--as={8 << 30}", "--core=0", *tests[name], *stop_early]
        if subprocess.run(command, capture_output=True, check=False).returncode != 0:
            return name
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=30)
    parser.add_argument("--only", type=int, nargs="+", help="try only the faults with these numbers")
    parser.add_argument("--tests", default="", help="a regular expression; by default, all")
    options = parser.parse_args()
    os.environ.pop("WAVESCAN_REAL_DATA", None)

    chosen = ["--tests-regex", options.tests or ".", "--exclude-regex", "_real$|captures"]
    listing = ["ctest", "--test-dir", str(BUILD), *chosen]
    subprocess.run([*listing, "--no-tests=error"], stdout=subprocess.DEVNULL, check=True)
    described = json.loads(subprocess.check_output([*listing, "--show-only=json-v1"]))["tests"]
    tests = {test["name"]: test["command"] for test in described if Path(test["command"][0]).parent == BUILD / "bin"}

    tried = caught = 0
    for number, fault in enumerate(faults(options.seed)):
        if tried == options.count or number > max(options.only or [number]):
            break
        if options.only and number not in options.only:
            continue
        original = fault.path.read_text()
        lines = original.splitlines(keepends=True)
        lines[fault.number] = fault.line
        try:
            fault.path.write_text("".join(lines))
            test = catcher(fault, tests)
            tried += 1
            caught += test is not None
            print(f"{number:3} {f'caught by {test}' if test else 'SURVIVED':<28} {fault}", flush=True)
        except subprocess.CalledProcessError:
            print(f"{number:3} {'does not compile':<28} {fault}", flush=True)
        finally:
            fault.path.write_text(original)
    if tried == 0:
        print("no fault was tried: none was chosen, or none compiles", file=sys.stderr)
        return 1
    print(f"{caught} of {tried} faults were caught")
    return 0 if caught == tried else 1


if __name__ == "__main__":
    sys.exit(main())
