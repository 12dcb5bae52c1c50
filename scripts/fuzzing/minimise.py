"""Chooses, from all that campaigns have found, the few small inputs that go into corpora/."""

import hashlib
import heapq
import re
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from .build import CORPORA, OUT
from .campaign import FOUND
from .fuzzer import SANITIZER_OPTIONS

MOST_BYTES = 1_900_000
MOST_FILES = 1_900
#: A file costs this many bytes more than its size.
FILE_COST = MOST_BYTES // MOST_FILES // 2
#: A new edge is worth this many new counts of known ones.
EDGE_WORTH = 1000


@dataclass
class Input:
    target: str
    path: Path
    size: int
    #: Each is an edge times 8, plus a rough count of how often it was taken.
    features: set[int]

    def edges(self) -> set[int]:
        return {feature // 8 for feature in self.features}


def is_named(path: Path) -> bool:
    """Seeds and the inputs of past faults have names, and always stay. The rest go by their hash."""
    return re.fullmatch(r"[0-9a-f]{12,40}", path.name) is None


def measure(target: str) -> list[Input]:
    """The inputs that libFuzzer's merge keeps, and the named ones, with all the features that it notes for each."""
    (FOUND / target).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        notes, empty = Path(scratch, "notes"), Path(scratch, "empty")
        empty.mkdir()
        # libFuzzer's limit would count our own peak of memory, which a child inherits.
        flags = ["-set_cover_merge=1", f"-merge_control_file={notes}", "-rss_limit_mb=0"]
        command = [str(part) for part in (OUT / f"fuzz_{target}", *flags, empty, CORPORA / target, FOUND / target)]
        subprocess.run(command, cwd=scratch, env=SANITIZER_OPTIONS, capture_output=True, check=True)
        lines = notes.read_text().splitlines()
        kept = {path.name[:12] for path in empty.iterdir()}
    paths = [Path(line) for line in lines[2 : 2 + int(lines[0])]]
    rows = [line.split(maxsplit=2) for line in lines if line.startswith("FT ")]
    return [
        Input(target, path, path.stat().st_size, set(map(int, " ".join(row[2:]).split())))
        for row in rows
        if (path := paths[int(row[1])]).exists() and (is_named(path) or path.name[:12] in kept)
    ]


def choose(inputs: list[Input], bytes_left: int, files_left: int) -> list[Input]:
    """Takes the input that adds most for its cost, again and again, until none adds anything or room runs out."""
    seen: dict[str, set[int]] = {item.target: set() for item in inputs}
    seen_edges: dict[str, set[int]] = {target: set() for target in seen}

    def take(item: Input) -> None:
        seen[item.target] |= item.features
        seen_edges[item.target] |= item.edges()

    def rank(index: int) -> tuple[float, int]:
        item = inputs[index]
        worth = EDGE_WORTH * len(item.edges() - seen_edges[item.target]) + len(item.features - seen[item.target])
        return -worth / (item.size + FILE_COST), index

    for item in inputs:
        if is_named(item.path):
            take(item)

    chosen: list[Input] = []
    queue = sorted(map(rank, range(len(inputs))))
    while queue and len(chosen) < files_left:
        # Worth only ever falls, so it need be worked out again only for the first in line.
        worth, index = rank(heapq.heappop(queue)[1])
        item = inputs[index]
        if worth == 0 or item.size > bytes_left:
            continue
        if queue and worth > queue[0][0]:
            heapq.heappush(queue, (worth, index))
            continue
        chosen.append(item)
        take(item)
        bytes_left -= item.size
    return chosen


def minimise(names: list[str], jobs: int) -> None:
    with ThreadPoolExecutor(jobs) as pool:
        inputs = [item for found in pool.map(measure, names) for item in found]
    replaced = [path for name in names for path in (CORPORA / name).iterdir() if not is_named(path)]
    staying = set(CORPORA.glob("*/*")).difference(replaced)
    chosen = choose(inputs, MOST_BYTES - sum(path.stat().st_size for path in staying), MOST_FILES - len(staying))
    contents = [(item.target, item.path.read_bytes()) for item in chosen]
    for path in replaced:
        path.unlink()
    for target, data in contents:
        (CORPORA / target / hashlib.sha1(data).hexdigest()[:12]).write_bytes(data)
    kept = list(CORPORA.glob("*/*"))
    print(f"corpora/fuzz has {len(kept)} files of {sum(path.stat().st_size for path in kept)} bytes in all")
