"""Writes small synthetic gfx9 traces, whose waves run the two kernels of the sample capture.

A trace is a list of tokens, so that a test can cut, drop or add some. The fields are those of core/token/formats.hpp.
"""

import json
import re
import shutil
from pathlib import Path

CODE = Path(__file__).resolve().parent.parent / "corpora/sample/capture/sample_gfx942_code_object_id_1.out"
LOAD_ADDRESS = 0x7F5A_1C20_0000
ENTRIES = {"iterate": 0x1900, "gather": 0x1E00}
# What precedes a kernel's loop, the loop without its branch, and what follows.
PATHS = {
    "iterate": (
        "smem smem valu valu wait valu load salu next",
        "wait valu valu salu salu valu",
        "wait store end",
    ),
    "gather": (
        "smem smem smem valu wait salu next valu valu valu",
        "valu load valu salu valu salu wait valu load wait valu",
        "jump valu valu valu valu store end",
    ),
}
INSTRUCTION_TYPES = {"smem": 0, "salu": 1, "store": 4, "valu": 5, "jump": 12, "next": 13, "load": 14, "end": 15}
INSTRUCTION_TYPES |= {"setpc": 7, "matrix": 28}


def token(size, kind, **fields):
    """Each field is named for its lowest bit, as in `at16=address`."""
    return (kind + sum(value << int(name[2:]) for name, value in fields.items())).to_bytes(size, "little")


PACKET_LOSS = token(2, 0, at13=2)


def pause(cycles):
    longest = 4 * 255
    return [token(2, 0, at4=min(cycles - done, longest) // 4) for done in range(0, cycles, longest)]


def preamble(load_size=0x3F19):
    """The header, and the markers that load the sample's code object."""
    fields = {5: 1, 6: 0, 1: load_size, 4: 0, 2: LOAD_ADDRESS % 2**32, 3: LOAD_ADDRESS >> 32, 0: 2}
    words = [int.from_bytes(b"\0ROC", "little")]
    for field, value in fields.items():
        words += [field << 8 | 4, value]
    user_data = [token(8, 2, at7=1, at10=3, at15=1, at16=0xC342, at32=word) for word in words]
    return [(0xFA011).to_bytes(8, "little"), token(2, 0, at13=1), token(8, 1, at16=1 << 40), *user_data]


def launch(kernel="iterate", *, workgroup=256, lds_bytes=0, queue=0):
    """`kernel` is one of the sample's, or an address in code object 1."""
    entry = (LOAD_ADDRESS + ENTRIES.get(kernel, kernel)) >> 8
    registers = {7: workgroup, 8: 1, 9: 1, 12: entry % 2**32, 13: entry >> 32, 18: 0xAF0040}
    registers[19] = 0x84 | lds_bytes // 512 << 15
    writes = [token(6, 5, at5=queue, at7=1, at9=address, at16=value) for address, value in registers.items()]
    return [*writes, token(6, 15, at5=queue, at7=1, at16=1), *pause(40)]


def wave_start(*, cu=0, slot=0, queue=0):
    return [token(4, 3, at6=cu, at10=slot, at16=queue, at22=64)]


def wave_end(*, cu=0, slot=0):
    return [token(2, 6, at6=cu, at10=slot)]


def new_pc(address):
    """Where a `setpc` of slot 0 leads, in code object 1."""
    return [token(8, 11, at16=(LOAD_ADDRESS + address) >> 2)]


def steps(kernel="iterate", turns=1):
    before, loop, after = PATHS[kernel]
    return f"{before} {' jump '.join([loop] * turns)} next {after}".split()


def execute(names, *, slot=0, waits=0):
    """The instructions, 4 cycles apart, on SIMD 0 of the traced CU. Each wait takes `waits` cycles more."""
    tokens = []
    for name in names:
        is_wait = name == "wait"
        tokens += pause(waits * is_wait)
        tokens.append(token(4, 13, at4=1, at8=(3 if is_wait else 2) << 2 * slot))
        if not is_wait:
            tokens.append(token(2, 10, at5=slot, at11=INSTRUCTION_TYPES[name]))
    return tokens


def wave(kernel="iterate", turns=1, *, slot=0, queue=0, waits=0):
    body = execute(steps(kernel, turns), slot=slot, waits=waits)
    return [*wave_start(slot=slot, queue=queue), *body, *wave_end(slot=slot), *pause(40)]


def dispatch(kernel="iterate", turns=1, **registers):
    """With one wave."""
    return launch(kernel, **registers) + wave(kernel, turns)


def trace_bytes(tokens, load_size=0x3F19):
    """Without a `load_size` there are no markers, and so only GPU addresses."""
    return b"".join([*(preamble(load_size) if load_size else preamble()[:3]), *tokens, bytes(16)])


def trace_name(engine, dispatch_id=1):
    return f"run_4711_shader_engine_{engine}_{dispatch_id}.att"


def write_capture(folder, *engines, dispatch_id=1):
    """Adds a trace for each list of tokens, and the code, to a folder as rocprofv3 writes it."""
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(CODE, folder / "run_gfx942_code_object_id_1.out")
    for engine, tokens in enumerate(engines):
        (folder / trace_name(engine, dispatch_id)).write_bytes(trace_bytes(tokens))
    return folder


def list_traces(folder, pattern="*.att"):
    """Writes a results file that lists these traces."""
    names = sorted(path.name for path in folder.glob(pattern))
    results = {"rocprofiler-sdk-tool": [{"strings": {"att_filenames": names}}]}
    (folder / f"{names[0].partition('_')[0]}_results.json").write_text(json.dumps(results))


def page_data(page):
    """What the HTML report is drawn from."""
    return json.loads(re.search(rb'type="application/json">(.*?)</script>', page, re.S)[1])
