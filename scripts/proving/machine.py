"""Runs a function for all values of its unknowns at once. Runs part at a branch, and merge again where they meet."""

from collections import deque
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import z3

from .program import CHECK_FAILED, Place, Program
from .values import MOST_VALUES, OPERATIONS, Storage, Unknown, Value, apply, choose, formula_of, fresh, values_of

INPUT = 1 << 62
STACK = range(0x7FFF_0000, 0x8000_0000)
MOST_STEPS = 50_000


class BreachError(Exception):
    """The proof does not hold, or cannot be completed."""


@dataclass(frozen=True)
class Step:
    """Where a function goes next. A run has one for each function that it is in."""

    rank: int
    function: int
    address: int


@dataclass
class Run:
    #: The values of the unknowns with which the program comes here.
    condition: Any
    steps: tuple[Step, ...]
    registers: Storage
    memory: Storage


class Machine:
    def __init__(self, program: Program):
        self.program = program
        #: The latest values of the unknowns that the solver has found, which often answer the next question too.
        self.examples: deque[Any] = deque(maxlen=4)
        self.input_size: Value = 0
        self.waiting: dict[tuple[Step, ...], Run] = {}
        self.has_returned = False
        self.address = 0

    def prove(self, function: str, argument: int) -> int:
        """Returns the number of instructions that it took."""
        (entry,) = (address for address, name in self.program.functions.items() if name == function)
        registers = Storage(cache(lambda _: fresh(1)))
        memory = Storage(cache(lambda at: fresh(1) if at in STACK else self.program.bytes[at]))
        for name, value in [("RDI", argument), ("RSP", STACK.stop - 8)]:
            registers.store(self.program.register(name), 8, value)
        self.enqueue(Run(z3.BoolVal(True), (Step(0, entry, entry),), registers, memory))
        for steps in range(MOST_STEPS):
            if not self.waiting:
                if not self.has_returned:
                    raise BreachError("the assumptions leave no run")
                return steps
            self.execute(self.waiting.pop(min(self.waiting, key=lambda key: [step.rank for step in key])))
        raise self.breach("no end in sight")

    def breach(self, what: str) -> BreachError:
        return BreachError(f"{what} at {self.program.source_line(self.address)}")

    def is_satisfiable(self, solver: Any) -> bool:
        answer = solver.check()
        if answer == z3.unknown:
            raise self.breach("the solver gave up")
        return bool(answer == z3.sat)

    def is_possible(self, *conditions: Any) -> bool:
        condition = z3.And(conditions)
        if any(z3.is_true(example.eval(condition, model_completion=True)) for example in self.examples):
            return True
        solver = z3.SolverFor("QF_BV")
        solver.add(condition)
        if not self.is_satisfiable(solver):
            return False
        self.examples.appendleft(solver.model())
        return True

    def enqueue(self, run: Run) -> None:
        earlier = self.waiting.setdefault(run.steps, run)
        if earlier is not run:
            earlier.registers.merge(run.registers, run.condition)
            earlier.memory.merge(run.memory, run.condition)
            earlier.condition = z3.Or(earlier.condition, run.condition)

    def go_to(self, run: Run, target: int) -> None:
        *callers, step = run.steps
        rank = self.program.rank(step.function, step.address, target)
        self.enqueue(replace(run, steps=(*callers, Step(rank, step.function, target))))

    def execute(self, run: Run) -> None:
        self.address = run.steps[-1].address
        instruction = self.program.instruction(self.address)
        spaces = {"register": run.registers, "unique": Storage(lambda _: fresh(1))}

        def read(place: Place) -> Value:
            space, offset, size = place
            if space == "const":
                return offset
            return self.load(run, offset, size) if space == "ram" else spaces[space].load(offset, size)

        def write(place: Place, value: Value) -> None:
            space, offset, size = place
            self.store(run, offset, size, value) if space == "ram" else spaces[space].store(offset, size, value)

        for name, output, inputs in instruction.operations:
            if name in ("BRANCH", "CBRANCH") and inputs[0][0] != "ram":
                raise self.breach("a loop within one instruction, which is not supported,")
            if output is None:
                if name == "STORE":
                    self.store(run, read(inputs[1]), inputs[2][2], read(inputs[2]))
                elif name == "CBRANCH":
                    if not self.branch(run, read(inputs[1]), inputs[0][1]):
                        return
                elif name == "BRANCH":
                    return self.go_to(run, inputs[0][1])
                elif name in ("CALL", "CALLIND"):
                    return self.call(run, inputs[0][1] if name == "CALL" else self.known(read(inputs[0])))
                elif name == "RETURN":
                    return self.leave(run, read(inputs[0]))
                else:
                    raise self.breach(f"the operation {name}, which is not supported,")
            elif name == "COPY":
                write(output, read(inputs[0]))
            elif name == "LOAD":
                write(output, self.load(run, read(inputs[1]), output[2]))
            elif name in OPERATIONS:
                write(output, apply(name, output[2], *((read(place), place[2]) for place in inputs)))
            else:
                raise self.breach(f"the operation {name}, which is not supported,")
        self.go_to(run, instruction.next)

    def branch(self, run: Run, condition: Value, target: int) -> bool:
        """Returns whether the run can go on without taking the branch."""
        if isinstance(condition, int):
            if condition:
                self.go_to(run, target)
            return not condition
        taken = z3.And(run.condition, condition.formula != 0)
        passed = z3.And(run.condition, condition.formula == 0)
        if not self.is_possible(taken):
            return True
        if not self.is_possible(passed):
            self.go_to(run, target)
            return False
        self.go_to(Run(taken, run.steps, run.registers.copy(), run.memory.copy()), target)
        run.condition = passed
        return True

    def leave(self, run: Run, target: Value) -> None:
        run.steps = run.steps[:-1]
        if not run.steps:
            self.has_returned = True
        elif target != self.program.instruction(run.steps[-1].address).next:
            raise self.breach("a changed return address")
        else:
            self.go_to(run, self.known(target))

    def call(self, run: Run, function: int) -> None:
        """Enters the function, or carries it out if it is one of proofs/harness.hpp or of the C library."""
        name = self.program.functions.get(function, "")
        first, second, third, stack = (
            run.registers.load(self.program.register(register), 8) for register in ["RDI", "RSI", "RDX", "RSP"]
        )
        result = first
        if name == CHECK_FAILED:
            raise self.breach("a failed check")
        if name == "any_number":
            result = fresh(8)
        elif name == "any_bytes":
            self.input_size, result = first, INPUT
        elif name == "assume":
            run.condition = z3.And(run.condition, z3.Extract(7, 0, formula_of(first, 8)) != 0)
            if not self.is_possible(run.condition):
                return None
        elif name in ("memset", "memcpy", "memmove"):
            count = self.known(third)
            if name == "memset":
                data = [apply("SUBPIECE", 1, (second, 8), (0, 4))] * count
            else:
                data = [self.load(run, self.known(second) + index, 1) for index in range(count)]
            for index, byte in enumerate(data):
                self.store(run, self.known(first) + index, 1, byte)
        elif name:
            return self.enqueue(replace(run, steps=(*run.steps, Step(0, function, function))))
        else:
            raise self.breach("a call of a function that the proof does not include")
        run.registers.store(self.program.register("RAX"), 8, result)
        run.registers.store(self.program.register("RSP"), 8, self.known(stack) + 8)
        self.go_to(run, self.program.instruction(self.address).next)

    def known(self, value: Value) -> int:
        if not isinstance(value, int):
            raise self.breach("an unknown value where only a known one is supported")
        return value

    def candidates(self, run: Run, address: Unknown) -> set[int]:
        """All values that an address can have, and perhaps some more."""
        if evident := values_of(address, 8):
            return evident
        found: set[int] = set()
        solver = z3.SolverFor("QF_BV")
        solver.push()  # In this mode it keeps its work from one question to the next.
        solver.add(run.condition)
        while self.is_satisfiable(solver):
            number = solver.model().eval(address.formula, model_completion=True).as_long()
            # Each question is costly, so the entries of a large table are taken 64 bytes at a time.
            block = 1 if len(found) < 16 else 64
            first = number - number % block
            found.update(range(first, first + block))
            solver.add(z3.UGE(address.formula - first, block))
            if len(found) > MOST_VALUES:
                raise self.breach("an access that can go nearly anywhere")
        return found

    def targets(self, run: Run, address: Value, size: int, is_write: bool) -> list[int]:
        """The program's own addresses that an access can go to. It must not be able to go to any other."""

        def is_own(at: int) -> bool:
            if at in STACK:
                return at + size <= STACK.stop
            if is_write:
                return any(at in extent and at + size <= extent.stop for extent in self.program.writable)
            return at in self.program.bytes and at + size - 1 in self.program.bytes

        every = {address} if isinstance(address, int) else self.candidates(run, address)
        foreign = [formula_of(address, 8) == at for at in every if not is_own(at)]
        if foreign and self.is_possible(run.condition, z3.Or(foreign)):
            raise self.breach("an access to memory that is not the program's")
        return sorted(filter(is_own, every))

    def store(self, run: Run, address: Value, size: int, value: Value) -> None:
        for at in self.targets(run, address, size, is_write=True):
            if isinstance(address, int):
                run.memory.store(at, size, value)
            else:
                run.memory.store(at, size, choose(address.formula == at, value, run.memory.load(at, size), size))

    def load(self, run: Run, address: Value, size: int) -> Value:
        evident = values_of(address, 8)
        near = INPUT // 2  # Any access from here on is taken to mean the input.
        if (not evident or max(evident) >= near) and self.is_possible(
            run.condition, z3.UGE(formula_of(address, 8), near)
        ):
            offset, length = formula_of(address, 8) - INPUT, formula_of(self.input_size, 8)
            if self.is_possible(run.condition, z3.Or(z3.UGE(offset, length), z3.ULT(length - offset, size))):
                raise self.breach("a read outside the input")
            return fresh(size)  # Each read gives any value, as if the input could change at any time.

        targets = self.targets(run, address, size, is_write=False)
        holders: dict[Value, list[int]] = {}
        for at in targets:
            holders.setdefault(run.memory.load(at, size), []).append(at)
        result, *others = sorted(holders, key=lambda value: -len(holders[value]))
        # The targets differ in their low bits, and short comparisons are quicker to solve.
        bits = (targets[-1] - targets[0]).bit_length()
        for value in others:
            low_bits = z3.Extract(bits - 1, 0, formula_of(address, 8))
            result = choose(z3.Or([low_bits == at % 2**bits for at in holders[value]]), value, result, size)
        return result
