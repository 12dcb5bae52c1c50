#!/usr/bin/env python3
"""Builds and runs the fuzzers, and looks after their corpora. See docs/contributing/fuzzing.md."""

import argparse
import os
import sys
from pathlib import Path

from fuzzing.build import build, targets
from fuzzing.campaign import past_runs, run_campaign
from fuzzing.check import check
from fuzzing.coverage import report_coverage
from fuzzing.fuzzer import print_table
from fuzzing.minimise import minimise


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    commands = parser.add_subparsers(dest="command", required=True)

    def add(name: str, about: str) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=about)
        command.add_argument("targets", nargs="*", help="glob patterns; by default, all")
        return command

    building = commands.add_parser("build", help="run fuzz/oss-fuzz/build.sh")
    building.add_argument("--quickly", action="store_true", help="leave host/ unoptimised, for short runs")
    run = add("run", "run a campaign")
    run.add_argument("--seconds", type=float, default=300, help="CPU time in all")
    run.add_argument("--seeds", type=Path, help="a folder of further inputs, which never reach corpora/")
    run.add_argument("--flag", action="append", default=[], help="for libFuzzer, as in --flag=-max_len=65536")
    add("check", "run each target from a copy of $OUT").add_argument("--seconds", type=float, default=0.5)
    commands.add_parser("report", help="sum up all campaigns so far")
    add("minimise", "put the best of what was found into corpora/")
    commands.add_parser("coverage", help="say what the corpora cover of core/")
    options = parser.parse_args()

    match options.command:
        case "build":
            build(options.jobs, options.quickly)
        case "report":
            print_table(past_runs())
        case "minimise":
            minimise(targets(options.targets), options.jobs)
        case "coverage":
            report_coverage()
        case _:
            if options.command == "run":
                runs = run_campaign(options.targets, options.seconds, options.jobs, options.seeds, options.flag)
            else:
                runs = check(targets(options.targets), options.seconds, options.jobs)
            print_table(runs)
            return 1 if any(run.failed for run in runs) else 0
    return 0


if __name__ == "__main__":
    sys.exit(main())
