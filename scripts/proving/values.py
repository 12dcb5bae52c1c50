"""Numbers that are known or unknown, Ghidra's P-code operations on them, and the storage that holds them."""

import itertools
import math
from collections.abc import Callable
from functools import cached_property
from typing import Any

import z3

#: The most values that an address may have.
MOST_VALUES = 4096


class Unknown:
    """Its formula is built on first use, since the flags that each x86 instruction sets are seldom read."""

    def __init__(self, build: Callable[[], Any], enumerate_values: Callable[[], set[int] | None] = lambda: None):
        self.build = build
        self.enumerate_values = enumerate_values

    @cached_property
    def formula(self) -> Any:
        return self.build()

    @cached_property
    def values(self) -> set[int] | None:
        """A few values among which it lies, or None if that is not evident without the solver."""
        return self.enumerate_values()


Value = int | Unknown


def formula_of(value: Value, size: int) -> Any:
    return z3.BitVecVal(value, 8 * size) if isinstance(value, int) else value.formula


def values_of(value: Value, size: int) -> set[int] | None:
    if isinstance(value, int):
        return {value}
    return value.values or (set(range(256)) if size == 1 else None)


def fresh(size: int) -> Unknown:
    return Unknown(lambda: z3.FreshConst(z3.BitVecSort(8 * size)))


def choose(condition: Any, then: Value, otherwise: Value, size: int) -> Value:
    def union() -> set[int] | None:
        first, second = values_of(then, size), values_of(otherwise, size)
        return first | second if first and second else None

    if then == otherwise:
        return then
    return Unknown(lambda: z3.If(condition, formula_of(then, size), formula_of(otherwise, size)), union)


def signed(number: int, bits: int) -> int:
    return number - (number >> (bits - 1) << bits)


def flag(condition: Any) -> Any:
    return z3.If(condition, z3.BitVecVal(1, 8), z3.BitVecVal(0, 8))


def count(amount: Any, shifted: Any) -> Any:
    """A shift's count, as wide as the shifted value. Any count past that width has the same effect."""
    bits = shifted.size()
    if amount.size() <= bits:
        return z3.ZeroExt(bits - amount.size(), amount)
    return z3.If(z3.UGT(amount, bits), bits, z3.Extract(bits - 1, 0, amount))


#: Each operation on numbers, given the bits of its first input; and on formulas, given the bits of its output.
OPERATIONS: dict[str, tuple[Callable[..., int], Callable[..., Any]]] = {
    "INT_ADD": (lambda _, a, b: a + b, lambda _, a, b: a + b),
    "INT_SUB": (lambda _, a, b: a - b, lambda _, a, b: a - b),
    "INT_MULT": (lambda _, a, b: a * b, lambda _, a, b: a * b),
    "INT_AND": (lambda _, a, b: a & b, lambda _, a, b: a & b),
    "INT_OR": (lambda _, a, b: a | b, lambda _, a, b: a | b),
    "INT_XOR": (lambda _, a, b: a ^ b, lambda _, a, b: a ^ b),
    "INT_NEGATE": (lambda _, a: ~a, lambda _, a: ~a),
    "INT_2COMP": (lambda _, a: -a, lambda _, a: -a),
    "INT_LEFT": (lambda n, a, b: a << min(b, n), lambda _, a, b: a << count(b, a)),
    "INT_RIGHT": (lambda _, a, b: a >> b, lambda _, a, b: z3.LShR(a, count(b, a))),
    "INT_SRIGHT": (lambda n, a, b: signed(a, n) >> b, lambda _, a, b: a >> count(b, a)),
    "INT_ZEXT": (lambda _, a: a, lambda n, a: z3.ZeroExt(n - a.size(), a)),
    "INT_SEXT": (lambda n, a: signed(a, n), lambda n, a: z3.SignExt(n - a.size(), a)),
    "PIECE": (lambda n, low, high: high << n | low, lambda _, low, high: z3.Concat(high, low)),  # Low part first.
    "SUBPIECE": (lambda _, a, b: a >> 8 * b, lambda n, a, b: z3.Extract(8 * b.as_long() + n - 1, 8 * b.as_long(), a)),
    "INT_EQUAL": (lambda _, a, b: a == b, lambda _, a, b: flag(a == b)),
    "INT_NOTEQUAL": (lambda _, a, b: a != b, lambda _, a, b: flag(a != b)),
    "INT_LESS": (lambda _, a, b: a < b, lambda _, a, b: flag(z3.ULT(a, b))),
    "INT_SLESS": (lambda n, a, b: signed(a, n) < signed(b, n), lambda _, a, b: flag(a < b)),
    "INT_CARRY": (lambda n, a, b: (a + b) >> n, lambda _, a, b: flag(z3.ULT(a + b, a))),
    "INT_SCARRY": (
        lambda n, a, b: signed(a, n) + signed(b, n) != signed((a + b) % 2**n, n),
        lambda _, a, b: flag(~(a ^ b) & (a ^ (a + b)) < 0),
    ),
    "INT_SBORROW": (
        lambda n, a, b: signed(a, n) - signed(b, n) != signed((a - b) % 2**n, n),
        lambda _, a, b: flag((a ^ b) & (a ^ (a - b)) < 0),
    ),
    "BOOL_NEGATE": (lambda _, a: a ^ 1, lambda _, a: a ^ 1),
    "POPCOUNT": (
        lambda _, a: a.bit_count(),
        lambda n, a: sum(z3.ZeroExt(n - 1, z3.Extract(bit, bit, a)) for bit in range(a.size())),
    ),
}
OPERATIONS |= {f"BOOL_{name}": OPERATIONS[f"INT_{name}"] for name in ["AND", "OR", "XOR"]}


def apply(name: str, size: int, *inputs: tuple[Value, int]) -> Value:
    """The result has `size` bytes, and each input comes with its own size."""
    on_numbers, on_formulas = OPERATIONS[name]
    bits, mask = 8 * inputs[0][1], 256**size - 1
    if all(isinstance(value, int) for value, _ in inputs):
        return int(on_numbers(bits, *(value for value, _ in inputs)) & mask)
    if name == "INT_LEFT" and isinstance(distance := inputs[1][0], int):
        # The solver cancels products in a sum, but not shifts.
        return apply("INT_MULT", size, inputs[0], (1 << min(distance, bits) & mask, size))
    if name in ("INT_XOR", "INT_SUB") and inputs[0][0] is inputs[1][0]:
        return 0

    def enumerate_values() -> set[int] | None:
        sets = [values_of(*each) or set() for each in inputs]
        if 0 < math.prod(map(len, sets)) <= MOST_VALUES:
            return {on_numbers(bits, *numbers) & mask for numbers in itertools.product(*sets)}
        last = inputs[-1][0]
        if name == "INT_AND" and isinstance(last, int) and last < MOST_VALUES:
            return {number & last for number in range(last + 1)}
        if name == "INT_RIGHT" and isinstance(last, int) and mask >> last < MOST_VALUES:
            return set(range((mask >> last) + 1))
        return None

    return Unknown(lambda: on_formulas(8 * size, *(formula_of(*each) for each in inputs)), enumerate_values)


def check_operations() -> None:
    """Holds the two forms of each operation against each other."""
    edges = [0, 1, 3, 15, 16, 0x7FFF, 0x8000, 0xABCD, 0xFFFF]
    for name, (on_numbers, on_formulas) in OPERATIONS.items():
        unary = on_numbers.__code__.co_argcount == 2
        for numbers in itertools.product(edges, *([] if unary else [[0, 1] if name == "SUBPIECE" else edges])):
            formula = on_formulas(8 if name == "SUBPIECE" else 32, *(z3.BitVecVal(number, 16) for number in numbers))
            assert z3.simplify(formula).as_long() == on_numbers(16, *numbers) % 2 ** formula.size(), (name, numbers)


#: One byte in storage: the value that was stored, that value's size, and which of its bytes this is.
Cell = tuple[Value, int, int]


class Storage:
    """Registers or memory. A value that is loaded as it was stored stays whole, which keeps formulas small."""

    def __init__(self, initial: Callable[[int], Value]):
        self.initial = initial
        self.cells: dict[int, Cell] = {}

    def copy(self) -> "Storage":
        other = Storage(self.initial)
        other.cells = self.cells.copy()
        return other

    def cell(self, address: int) -> Cell:
        return self.cells.get(address) or (self.initial(address), 1, 0)

    def store(self, address: int, size: int, value: Value) -> None:
        for index in range(size):
            self.cells[address + index] = (value, size, index)

    def run_length(self, address: int, most: int) -> int:
        """How many bytes from here on are consecutive bytes of one value."""
        value, size, first = self.cell(address)
        length = 1
        while length < most and self.cells.get(address + length) == (value, size, first + length):
            length += 1
        return length

    def load(self, address: int, size: int) -> Value:
        value, whole, first = self.cell(address)
        length = self.run_length(address, size)
        if length != whole:
            value = apply("SUBPIECE", length, (value, whole), (first, 4))
        if length == size:
            return value
        return apply("PIECE", size, (value, length), (self.load(address + length, size - length), size - length))

    def merge(self, other: "Storage", is_other: Any) -> None:
        """Becomes `other` where the condition holds."""
        changed = {address for address, _ in self.cells.items() ^ other.cells.items()}
        for address in sorted(changed):
            if address in changed:
                size = min(self.run_length(address, 8), other.run_length(address, 8))
                self.store(address, size, choose(is_other, other.load(address, size), self.load(address, size), size))
                changed.difference_update(range(address, address + size))
