"""Ranks the kernels of many captures by their exposed cycles, on a local Dask cluster.

Usage: many_captures.py FOLDER...
On a real cluster, give Client its address instead. The workers need the folders under the same paths.
"""

import sys
from collections import Counter
from pathlib import Path

from distributed import Client, LocalCluster

import wavescan


def profile(path: Path) -> wavescan.Hotspots:
    # Dask already runs one task on each core.
    return wavescan.Folder(path, threads=1).top(by="kernel")


def main(paths: list[Path]) -> int:
    exposed: Counter[str] = Counter()
    status = 0
    with LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None) as cluster, Client(cluster) as client:
        for path, future in zip(paths, client.map(profile, paths), strict=True):
            try:
                hotspots = future.result()
            except wavescan.Error as error:
                print(error, file=sys.stderr)
                status = 1
                continue
            if not hotspots.complete:
                print(f"{path}: not whole", file=sys.stderr)
                status = 1
            for row in hotspots:
                exposed[row.kernel or "unnamed"] += row.exposed
    for kernel, cycles in exposed.most_common():
        print(f"{cycles:12} {kernel!r}")
    return status


if __name__ == "__main__":
    sys.exit(main([Path(argument).resolve() for argument in sys.argv[1:]]))
