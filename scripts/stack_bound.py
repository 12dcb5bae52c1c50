"""Prints the most stack that the freestanding library can use, and the chain of calls, from GCC's call graph.

The caller's callbacks and `mem` functions are not counted. The script fails if there is no bound: on recursion, on a
frame of unbounded size, and on a call whose targets it does not know.
"""

import argparse
import re
import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

CALLERS_FUNCTIONS = {"memchr", "memcmp", "memcpy", "memmove", "memset"}
#: What the code names its plain function pointers, and which mangled names they can hold. None holds none of ours.
POINTERS: dict[str, str | None] = {
    **dict.fromkeys(["allocate", "release", "on_records", "callback", "handler"]),  # The caller's.
    **dict.fromkeys(["simd_", "wide_"]),  # Always null in this build.
}
#: The signature in the mangled name of a FunctionRef's call operator, and in that of a function which it can lead to.
ERASED_CALL = re.compile(r"_ZNK8wavescan11FunctionRefI(\w+?)EclE")
ERASED_TARGET = re.compile(r"_ZZN8wavescan11FunctionRefI(\w+?)EC\dI\w+4_FUNE")


class UnboundedError(Exception):
    pass


def symbol(title: str) -> str:
    """GCC puts a file's name in front of the functions that are local to it."""
    return title.rpartition(":")[2]


def demangled(title: str) -> str:
    return subprocess.check_output(["c++filt", "--no-params", symbol(title)], text=True).strip()


@dataclass
class CallGraph:
    frames: dict[str, int] = field(default_factory=dict)
    calls: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    deepest: dict[str, list[str]] = field(default_factory=dict)

    def size_of(self, path: list[str]) -> int:
        return sum(self.frames[function] for function in path)

    def deepest_path(self, function: str, callers: tuple[str, ...] = ()) -> list[str]:
        if function in callers:
            cycle = [*callers[callers.index(function) :], function]
            raise UnboundedError("recursion: " + " -> ".join(map(demangled, cycle)))
        if function not in self.frames:
            raise UnboundedError(f"the frame of {demangled(function)} is not known")
        if function not in self.deepest:
            callees = sorted(self.calls[function] - CALLERS_FUNCTIONS)
            paths = [self.deepest_path(callee, (*callers, function)) for callee in callees]
            self.deepest[function] = [function, *max(paths, key=self.size_of, default=[])]
        return self.deepest[function]


def virtual_functions(archive: Path) -> set[str]:
    listing = subprocess.check_output(["objdump", "--reloc", archive], text=True)
    tables = re.findall(r"^RELOCATION RECORDS FOR \[\S*\._ZTV\w+\]:\n(.*?)\n\n", listing, re.M | re.S)
    return {name for table in tables for name in re.findall(r"_Z\w+", table)}


def names_called_at(place: str, build: Path) -> set[str]:
    """All that is called from here to the end of the statement. In a macro, GCC's place is no more exact."""
    file, line, column = place.split(":")
    first, *rest = (build / file).read_text().splitlines()[int(line) - 1 :]
    # The column can be that of the parenthesis after the name.
    start = len(re.sub(r"\w*$", "", first[: int(column) - 1]))
    text = "\n".join([first[start:], *rest])
    statement = re.split(r";$", text, maxsplit=1, flags=re.M)[0]
    return set(re.findall(r"(\w+)\(", statement))


def indirect_targets(caller: str, place: str, functions: list[str], virtuals: set[str], build: Path) -> set[str]:
    if call := ERASED_CALL.match(symbol(caller)):
        return {name for name in functions if (target := ERASED_TARGET.match(symbol(name))) and target[1] == call[1]}
    called = names_called_at(place, build)
    methods = {name for name in virtuals if any(f"{len(method)}{method}E" in name for method in called)}
    if not methods and not called & POINTERS.keys():
        raise UnboundedError(f"the targets of the call at {place} are not known; add its pointer to POINTERS")
    patterns = [pattern for name in called if (pattern := POINTERS.get(name))]
    targets = {name for name in functions if symbol(name) in methods or any(re.search(p, name) for p in patterns)}
    return targets | (methods - set(map(symbol, targets)))


def read_graph(build: Path) -> CallGraph:
    archive = build / "lib" / "libwavescan-freestanding.a"
    members = subprocess.check_output(["ar", "t", archive], text=True).split()
    files = [path for path in (build / "ffi/c/freestanding").rglob("*.ci") if path.with_suffix(".o").name in members]
    if len(files) != len(members):
        raise UnboundedError(f"{build} has no call graph, which only GCC writes")
    text = "".join(path.read_text() for path in files)

    graph = CallGraph()
    for title, size, kind in re.findall(r'^node: \{ title: "(.+?)" label: ".*\\n(\d+) bytes \((.+?)\)"', text, re.M):
        if kind == "dynamic":
            raise UnboundedError(f"the frame of {demangled(title)} has no bound")
        graph.frames[title] = max(int(size), graph.frames.get(title, 0))
    # The constructor or destructor of a whole object is often another name for that of a base.
    aliases = {re.sub(r"([CD])2E", r"\g<1>1E", title): title for title in graph.frames}
    virtuals = virtual_functions(archive)
    edges = re.findall(r'^edge: \{ sourcename: "(.+?)" targetname: "(.+?)"(?: label: "(.+?)")?', text, re.M)
    for caller, callee, place in edges:
        if callee == "__indirect_call":
            graph.calls[caller] |= indirect_targets(caller, place, list(graph.frames), virtuals, build)
        else:
            graph.calls[caller].add(callee if callee in graph.frames else aliases.get(callee, callee))
    return graph


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a folder in which GCC has built the library")
    arguments = parser.parse_args()
    try:
        graph = read_graph(arguments.build)
        paths = [graph.deepest_path(function) for function in sorted(graph.frames) if function.startswith("wavescan_")]
    except UnboundedError as cause:
        print(f"no bound: {cause}", file=sys.stderr)
        return 1
    deepest = max(paths, key=graph.size_of)
    for function in deepest:
        print(f"{graph.frames[function]:6} {demangled(function)[:110]}")
    print(f"{graph.size_of(deepest):6} bytes in all")
    return 0


if __name__ == "__main__":
    sys.exit(main())
