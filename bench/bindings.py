"""Python's scan beside C's, and the cost of bringing ten million instructions into NumPy. Times are CPU times.

Usage: PYTHONPATH=build/release/python python bench/bindings.py build/release/bin/bench_bindings
"""

import subprocess
import sys
import tempfile
import time
import tracemalloc
import warnings
from pathlib import Path

import wavescan


def compare_scans(program: str, path: Path) -> None:
    data = path.read_bytes()
    in_c, in_python = [], []
    with subprocess.Popen([program, "scan", path], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as peer:
        assert peer.stdin and peer.stdout
        for _ in range(40):  # They take turns, so that a change in the machine's load falls on both.
            peer.stdin.write(b"\n")
            in_c.append(float(peer.stdout.readline()))
            start = time.thread_time()
            found = len(wavescan.open(data, threads=1).dispatches)
            in_python.append(time.thread_time() - start)
    c, python = min(in_c), min(in_python)
    print(f"{path.stem}: {found} dispatches, C {c * 1e3:.2f} ms, Python {python * 1e3:.2f} ms, ratio {python / c:.3f}")


def decode_many(folder: Path) -> None:
    run, listing = (folder / "kernel.att").read_bytes(), wavescan.Listing(folder / "kernel.tsv")
    repeats = 10_000_000 // len(wavescan.open(run).instructions())
    trace = wavescan.open(run + run[8:] * repeats, listing=listing)
    start = time.thread_time()
    count = len(trace.instructions())
    seconds = time.thread_time() - start

    tracemalloc.start()
    instructions = trace.instructions()
    peak = tracemalloc.get_traced_memory()[1]
    blocks = len(tracemalloc.take_snapshot().traces)
    assert instructions["address"].all()
    print(f"{count} instructions in {seconds:.2f} s: {peak / count:.1f} bytes each at the peak, {blocks} live objects")


def main() -> None:
    program = sys.argv[1]
    warnings.simplefilter("ignore", wavescan.FolderWarning)  # The scans' inputs are random tokens.
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([program, "write", folder], check=True)
        for path in sorted(Path(folder).glob("dense-*.att")):
            compare_scans(program, path)
        decode_many(Path(folder))


if __name__ == "__main__":
    main()
