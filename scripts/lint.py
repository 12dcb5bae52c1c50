"""Runs clang-format, clang-tidy, ruff and mypy on the whole project, or on the files given."""

import argparse
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# Clang's own compile commands: GCC's have flags that clang-tidy does not know.
BUILD = ROOT / "build" / "sanitizers"
TOOLS = Path(sys.executable).parent


def run(*command: str | Path) -> bool:
    """Runs a linter, and shows its output if it fails."""
    result = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout, flush=True)
    return result.returncode == 0


def project_files() -> list[Path]:
    listing = subprocess.check_output(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], cwd=ROOT)
    return [ROOT / os.fsdecode(name) for name in listing.split(b"\0") if name]


def members(unit: Path) -> list[Path]:
    """The sources that a compiled file stands for: itself or, in a unity build, those of a folder."""
    if BUILD not in unit.parents:
        return [unit]
    return [Path(name) for name in re.findall(r'^#include "(.+\.cpp)"$', unit.read_text(), re.MULTILINE)]


def tidy(sources: set[Path]) -> bool:
    """Checks each compiled file that holds one of the sources, once, by the rules of those sources' folder."""
    commands = {Path(entry["file"]): entry for entry in json.loads((BUILD / "compile_commands.json").read_text())}
    database = BUILD / "tidy"
    database.mkdir(exist_ok=True)
    (database / "compile_commands.json").write_text(json.dumps(list(commands.values())))

    def check(unit: Path) -> bool:
        rules = next(folder / ".clang-tidy" for folder in members(unit)[0].parents if (folder / ".clang-tidy").exists())
        return run("clang-tidy-19", "--quiet", "-p", database, f"--config-file={rules}", unit)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return all(list(pool.map(check, [unit for unit in commands if sources.intersection(members(unit))])))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--format", action="store_true", help="only rewrite the files in the project's format")
    arguments = parser.parse_args()
    files = [path.resolve() for path in arguments.files or project_files() if path.is_file()]
    native = [path for path in files if path.suffix in {".c", ".h", ".cpp", ".hpp"}]
    python = [path for path in files if path.suffix in {".py", ".pyi"}]

    results: dict[str, bool] = {}
    if native:
        mode = ["-i"] if arguments.format else ["--dry-run", "--Werror"]
        results["clang-format"] = run("clang-format-19", *mode, *native)
    if python:
        results["ruff format"] = run(TOOLS / "ruff", "format", *([] if arguments.format else ["--diff"]), *python)
    if python and not arguments.format:
        results["ruff check"] = run(TOOLS / "ruff", "check", *python)
        results["mypy"] = run(TOOLS / "mypy")
    if native and not arguments.format:
        results["clang-tidy"] = tidy(set(native))
    for linter, passed in results.items():
        print(f"{linter}: {'ok' if passed else 'FAILED'}")
    return 0 if all(results.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
