"""A static x86-64 program: its memory, its instructions as P-code, and an order in which to run them."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

import networkx
import pypcode
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

#: The functions that the prover carries out itself, by the addresses that the linker is to give them.
CHECK_FAILED = "_ZN8wavescan12check_failedEPKci"
PRIMITIVES = dict(enumerate([CHECK_FAILED, "any_number", "any_bytes", "assume", "memcpy", "memmove", "memset"], 1))

#: Where a value lies: the name of its space, its offset and its size. The offset of a constant is its value.
Place = tuple[str, int, int]


@dataclass
class Instruction:
    #: Each has a name, an output if any, and inputs.
    operations: list[tuple[str, Place | None, list[Place]]]
    next: int


def place_of(varnode: pypcode.Varnode) -> Place:
    return varnode.space.name, varnode.offset, varnode.size


class Program:
    def __init__(self, path: Path):
        self.path = path
        self.bytes: dict[int, int] = {}
        self.writable: list[range] = []
        with path.open("rb") as file:
            elf = ELFFile(file)
            for segment in elf.iter_segments("PT_LOAD"):
                extent = range(segment["p_vaddr"], segment["p_vaddr"] + segment["p_memsz"])
                self.bytes.update(zip(extent, segment.data().ljust(len(extent), b"\0"), strict=True))
                if segment["p_flags"] & 2:
                    self.writable.append(extent)
            table = elf.get_section_by_name(".symtab")
            assert isinstance(table, SymbolTableSection)
            symbols = table.iter_symbols()
            self.functions = {s["st_value"]: s.name for s in symbols if s["st_info"]["type"] == "STT_FUNC"}
        self.functions |= PRIMITIVES
        self.sleigh = pypcode.Context("x86:LE:64:default")
        self.instructions: dict[int, Instruction] = {}
        self.orders: dict[int, dict[tuple[int, int], int]] = {}

    def register(self, name: str) -> int:
        return int(self.sleigh.registers[name].offset)

    def source_line(self, address: int) -> str:
        lines = subprocess.check_output(["addr2line", "--inlines", "--basenames", "-e", self.path, hex(address)])
        return " from ".join(line.split()[0] for line in lines.decode().splitlines())

    def instruction(self, address: int) -> Instruction:
        if address not in self.instructions:
            code = bytes(self.bytes.get(address + index, 0) for index in range(15))
            mark, *operations = self.sleigh.translate(code, base_address=address, max_instructions=1).ops
            self.instructions[address] = Instruction(
                [(o.opcode.name, o.output and place_of(o.output), list(map(place_of, o.inputs))) for o in operations],
                address + mark.inputs[0].size,
            )
        return self.instructions[address]

    def successors(self, address: int) -> list[int]:
        instruction = self.instruction(address)
        targets = []
        for name, _, inputs in instruction.operations:
            if name in ("BRANCH", "CBRANCH") and inputs[0][0] == "ram":
                targets.append(inputs[0][1])
            if name in ("BRANCH", "RETURN") or (name == "CALL" and self.functions.get(inputs[0][1]) == CHECK_FAILED):
                return targets
        return [*targets, instruction.next]

    def rank(self, function: int, source: int, target: int) -> int:
        """When to take this step in the function, so that runs meet: a branch's arms come before their join, a round
        of a loop before the next, and the loop before what follows it. Any order would be sound."""
        if function not in self.orders:
            self.orders[function] = self.order_steps(function)
        return self.orders[function][source, target]

    def order_steps(self, function: int) -> dict[tuple[int, int], int]:
        graph = networkx.DiGraph([(0, function)])
        waiting = [function]
        while waiting:
            source = waiting.pop()
            for target in self.successors(source):
                if target not in graph:
                    waiting.append(target)
                graph.add_edge(source, target)
        groups: list[list[tuple[int, int]]] = []

        def arrange(nodes: set[int]) -> None:
            parts = networkx.condensation(graph.subgraph(nodes))
            for part in networkx.topological_sort(parts):
                members = parts.nodes[part]["members"]
                head = min((n for n in members if not members.issuperset(graph.predecessors(n))), default=0)
                back_edges = [edge for edge in graph.in_edges(head) if edge[0] in members]
                graph.remove_edges_from(back_edges)
                if len(members) > 1:
                    arrange(members)
                else:
                    groups.append(list(graph.in_edges(head)))
                groups.append(back_edges)

        arrange(set(graph))
        return {edge: rank for rank, group in enumerate(groups) for edge in group}
