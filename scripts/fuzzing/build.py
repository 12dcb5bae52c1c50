"""Builds the fuzzers as OSS-Fuzz does, and finds what was built."""

import os
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CORPORA = ROOT / "corpora" / "fuzz"
BUILD = ROOT / "build" / "oss-fuzz"
OUT = BUILD / "out"

# OSS-Fuzz's flags, with its two sanitizers in one build. The integer checks and -Werror are ours.
FLAGS = (
    "-Werror -Wno-unused-command-line-argument"
    " -O1 -fno-omit-frame-pointer -gline-tables-only -DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION"
    " -fsanitize=address,undefined,integer -fsanitize-address-use-after-scope -fno-sanitize-recover=all"
    f" -fsanitize-ignorelist={ROOT}/cmake/sanitizer_ignorelist.txt -fsanitize=fuzzer-no-link"
)


def build(jobs: int, quickly: bool) -> None:
    """Runs fuzz/oss-fuzz/build.sh with the variables that OSS-Fuzz sets. `quickly` leaves host/ unoptimised."""
    subprocess.run([ROOT / "scripts" / "fetch_simdjson.sh", BUILD / "src" / "simdjson"], check=True)
    staged = BUILD / "staged"
    shutil.rmtree(staged, ignore_errors=True)
    for folder in (staged, OUT, BUILD / "work"):
        folder.mkdir(parents=True, exist_ok=True)
    variables = {
        "CC": "clang-22",
        "CXX": "clang++-22",
        "CFLAGS": FLAGS,
        "CXXFLAGS": f"{FLAGS} -stdlib=libc++",
        "LDFLAGS": "-fuse-ld=lld-22 -static-libstdc++",
        # Debian's libFuzzer needs libstdc++ for itself. Our code must find libc++ first.
        "LIB_FUZZING_ENGINE": "-fsanitize=fuzzer -l:libc++.a -l:libc++abi.a -l:libstdc++.so.6",
        "SRC": str(BUILD / "src"),
        "WORK": str(BUILD / "work"),
        "OUT": str(staged),
        "JOBS": str(jobs),
        "WAVESCAN_UNOPTIMISED_HOST": "ON" if quickly else "OFF",
    }
    subprocess.run([ROOT / "fuzz" / "oss-fuzz" / "build.sh"], env=os.environ | variables, check=True)
    # File by file, so that a campaign that is running takes up the new fuzzers and never sees half of one.
    names = sorted((path.name for path in staged.iterdir()), reverse=True)
    for name in names:
        (staged / name).replace(OUT / name)
    for path in OUT.iterdir():
        if path.name not in names:
            path.unlink()


def targets(patterns: list[str]) -> list[str]:
    """The names of the fuzzers in OUT that match one of the glob patterns, or of all if there are none."""
    paths = {path for pattern in patterns or ["*"] for path in OUT.glob(f"fuzz_{pattern}") if not path.suffix}
    if not paths:
        raise SystemExit(f"No fuzzer in {OUT} matches {' '.join(patterns) or '*'}.")
    return sorted(path.name.removeprefix("fuzz_") for path in paths)
