"""A synthetic gfx9 capture of a kernel that writes shader markers."""

from code_objects import FIRST_ENTRY, assemble, kernel
from synthetic import execute, launch, pause, token, trace_bytes, trace_name, wave_end, wave_start

EXIT = 1
BODY, LOAD, MATH, SYNC, DATA = range(1, 6)
FUNCMAP = (
    "K:gemm@/home/someone/gemm.hip:3\nU:1:body\nF:2:_Z9load_tilei@/home/someone/gemm.hip:9\nU:3:math\nP:4:sync\n"
    "P:5:data\nR:5:extra_payload_count=1\n"
)
TEXTS = {"valu": "v_mov_b32 v0, 0", "load": "global_load_dword v0, v[0:1], off", "wait": "s_waitcnt vmcnt(0)"}
TEXTS |= {"end": "s_endpgm"}
# A number is the word of an s_ttracedata. The payload looks like an exit.
PROGRAM = ["valu", BODY << 2 | 2, "valu", LOAD << 2 | 2, "load", "wait", MATH << 2 | 3, *["valu"] * 10, SYNC << 2]
PROGRAM += [DATA << 2, EXIT, EXIT, "valu", EXIT, "end"]


def word(value, *, cu=0, slot=0):
    return [token(6, 12, at6=cu, at10=slot, at16=value)]


def marked_wave(*, slot=0, waits=400):
    """Each word's token comes after the instruction that follows it, and the last after the wave's end."""
    tokens, late = wave_start(slot=slot), []
    for step in PROGRAM:
        is_word = isinstance(step, int)
        if step == "wait":
            tokens, late = tokens + late, []
        tokens += execute(["wait" if is_word else step], slot=slot, waits=0 if is_word else waits)
        tokens += wave_end(slot=slot) * (step == "end") + late
        late = word(step, slot=slot) if is_word else []
    return tokens + pause(40)


def other_wave(cycles, *, cu=1):
    """On a CU whose instructions are not traced."""
    return [*wave_start(cu=cu), *word(BODY << 2 | 2, cu=cu), *pause(cycles), *word(EXIT, cu=cu), *wave_end(cu=cu)]


def write_marked(folder, tokens=None, funcmap=FUNCMAP):
    body = "\n".join(TEXTS.get(step, "s_ttracedata") for step in PROGRAM)
    section = f'.section .sqtt_funcmap,"",@progbits\n.byte {",".join(map(str, funcmap.encode() + bytes(1)))}\n'
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "run_gfx942_code_object_id_1.out").write_bytes(assemble(kernel("gemm", body) + section * bool(funcmap)))
    tokens = launch(FIRST_ENTRY, workgroup=64) + (tokens or marked_wave() + marked_wave() + other_wave(1000))
    (folder / trace_name(0)).write_bytes(trace_bytes(tokens))
    return folder
