"""`wavescan packets`, on synthetic dumps and on the output of aqlprofile and tinygrad."""

import struct

import pytest


def dwords(*words):
    return struct.pack(f"<{len(words)}I", *words)


def set_register(address, value):
    return dwords(0xC0017900, address - 0xC000, value)


def slot(*words):
    return dwords(*words).ljust(64, b"\0")


def run_stream(address, stream):
    return slot(0x10000, 0xC0023F00, address, 0, 0x800000 | len(stream) // 4, 10)


BROADCAST = set_register(0xC200, 0xE0000000)
SETTINGS = [(0xC200, 0x40020000), (0xD9E6, 32), (0xD9E7, 0x100), (0xD9ED, 0x10013), (0xD9EC, 1)]
START = b"".join(set_register(*setting) for setting in SETTINGS) + BROADCAST
STOP = set_register(0xD9EC, 0) + BROADCAST
COMMAND_BUFFER = b"".join(part.ljust(256, b"\0") for part in (dwords(24, 0, 0, 0, len(START), len(STOP)), START, STOP))
DISPATCH = slot(0x11502, 0x10040, 1, 640, 1, 1, 0, 0, 0xABC0)
DISPATCH_TEXT = (
    "[KERNEL_DISPATCH, header=5378, dim=1, workgroup_size=[64, 1, 1], grid_size=[640, 1, 1], private_size=0, "
    "group_size=0, kernel_object=abc0, kern_arg=0x0, completion_signal=0]"
)
AGENTS = "Name,Num_Xcc,Num_Shader_Banks,Cu_Count,Simd_Arrays_Per_Engine\ngfx1201,1,4,64,2\n"


@pytest.mark.parametrize(
    ("dump", "words"),
    [
        (DISPATCH, "read as AQL packets"),
        (START, "read as a PM4 stream (detected; see --as) for gfx12"),
        (STOP, "for an unknown GPU; --target"),
        (COMMAND_BUFFER, "read as a command buffer"),
        (DISPATCH_TEXT.encode(), "read as a log"),
    ],
    ids=["aql", "pm4", "stop", "cmdbuf", "log"],
)
def test_says_what_it_took_the_file_for(wavescan, dump, words):
    assert words in wavescan("packets", "-", stdin=dump).message


def test_aql_has_both_forms(wavescan):
    (row,) = wavescan.json("packets", "-", stdin=DISPATCH)
    assert (row["byte_offset"], row["kind"], row["text"], row["findings"]) == (0, "KERNEL_DISPATCH", DISPATCH_TEXT, [])
    assert (row["fields"]["grid_size_x"], row["fields"]["kernel_object"]) == (640, "0xabc0")
    assert wavescan("packets", "-", "--one-line", stdin=DISPATCH).stdout.decode() == DISPATCH_TEXT + "\n"


def test_the_table_wraps_to_the_terminal_and_loses_nothing(wavescan):
    narrow = wavescan("packets", "-", stdin=DISPATCH, env={"COLUMNS": "80"}).stdout
    assert max(map(len, narrow.splitlines())) <= 80
    assert narrow.split() == wavescan("packets", "-", stdin=DISPATCH).stdout.split()
    assert b"release_scope=system" in narrow


def test_pm4_rows_name_regions_registers_and_fields(wavescan):
    rows = wavescan.json("packets", "-", stdin=COMMAND_BUFFER)
    assert [(row["region"], row["byte_offset"]) for row in rows[5:7]] == [("start", 316), ("stop", 512)]
    (write,) = rows[3]["writes"]
    assert (write["name"], write["value"], write["fields"]["WGP_SEL"]) == ("SQ_THREAD_TRACE_MASK", "0x10013", 1)
    assert wavescan.json("packets", "-", "--target", "gfx1250", stdin=START)[3]["writes"][0]["name"] is None
    assert "registers are those of gfx12" in wavescan("packets", "-", "--target", "gfx942", stdin=START).message


def test_traces_are_explained_through_a_mapped_buffer(wavescan, tmp_path):
    mapped = tmp_path / "a:b\x1b.cmdbuf"
    mapped.write_bytes(COMMAND_BUFFER)
    queue = run_stream(0x5100, START) + DISPATCH + run_stream(0x5200, STOP)
    (trace,) = wavescan.json("packets", "-", "--map", f"0x5000:{mapped}", "--traces", stdin=queue)
    expected = {"shader_engine": 2, "base": "0x100000", "size": 131072, "cu": 1, "simd_mask": "0x8", "stop_offset": 512}
    assert expected.items() <= trace.items()
    table = wavescan("packets", "-", "--map", f"0x5000:{mapped}", stdin=queue).stdout
    assert b"Thread traces:" in table
    assert b"\x1b" not in table
    assert "--map" in wavescan("packets", "-", "--traces", stdin=queue, status=1).message


def test_a_loop_of_indirect_buffers_is_refused(wavescan, tmp_path):
    loop = tmp_path / "loop"
    loop.write_bytes(dwords(0xC0023F00, 0, 0, 0x800004))
    result = wavescan("packets", loop, "--map", f"0:{loop}", "--json", status=3)
    assert "may form a loop" in result.message
    assert len(result.stdout.splitlines()) == 17


def test_an_agent_tells_what_a_broadcast_reaches(wavescan, tmp_path):
    agents = tmp_path / "agent_info.csv"
    agents.write_text(AGENTS)
    rows = wavescan.json("packets", "-", "--agents", agents, "--traces", stdin=START[12:], status=1)
    assert [row["shader_engine"] for row in rows] == [0, 1, 2, 3]
    assert (
        "broadcast" not in wavescan("packets", "-", "--agents", agents, "--traces", stdin=START[12:], status=1).message
    )
    assert "--agents shows them all" in wavescan("packets", "-", "--traces", stdin=START[12:]).message
    agents.write_text(AGENTS + "gfx942,8,32,304,1\n")
    assert "GPUs that differ" in wavescan("packets", "-", "--agents", agents, stdin=START, status=2).message
    assert (
        "4 shader engines" in wavescan("packets", "-", "--agents", agents, "--target", "gfx1201", stdin=START).message
    )


@pytest.mark.parametrize(
    ("dump", "shown", "words"),
    [
        (DISPATCH + DISPATCH[:63], 1, "byte 64: error: the data ends inside"),
        (DISPATCH + slot(6) + DISPATCH, 3, "byte 64: error: no AQL packet has this type"),
        (START[:-1], 5, "byte 60: error: the data ends inside"),
        (BROADCAST + dwords(0x40000000) + BROADCAST, 1, "byte 12: error: a PM4 header of type 1"),
        (COMMAND_BUFFER[:524], 7, "byte 524: error: the data ends here"),
    ],
    ids=["aql cut", "aql type", "pm4 cut", "pm4 type", "cmdbuf cut"],
)
def test_damage_is_reported_at_its_offset_after_what_is_whole(wavescan, dump, shown, words):
    assert len(wavescan.json("packets", "-", stdin=dump, status=1)) == shown
    assert words in wavescan("packets", "-", stdin=dump, status=1).message


def test_an_unknown_opcode_is_a_warning(wavescan):
    rows = wavescan.json("packets", "-", stdin=BROADCAST + dwords(0xC000EE00, 5) + BROADCAST)
    assert [row["kind"] for row in rows] == ["SET_UCONFIG_REG", "UNKNOWN", "SET_UCONFIG_REG"]
    assert [(found["byte_offset"], found["problem"]) for found in rows[1]["findings"]] == [(12, "unknown_opcode")]


def test_other_input_and_bad_flags_are_refused(wavescan, capture):
    assert "--as" in wavescan("packets", capture, status=3).message
    assert "empty" in wavescan("packets", "-", status=3).message
    assert "info block" in wavescan("packets", "-", "--as", "cmdbuf", stdin=bytes(4096), status=3).message
    for flags in (["--as", "elf"], ["--target", "mi300"], ["--map", "here"], ["--one-line", "--json"]):
        assert flags[0] in wavescan("packets", "-", *flags, stdin=DISPATCH, status=2).message


def test_real_dumps(wavescan, real_data):
    driver = real_data / "driver"
    queues = sorted(driver.glob("*/*.aql"))
    assert queues
    for queue in queues:
        texts = [row["text"] for row in wavescan.json("packets", queue)]
        assert texts == queue.with_suffix(".aql.txt").read_text().splitlines()

    expected = (driver / "traces.tsv").read_text().splitlines()[1:]
    keys = ["xcc", "shader_engine", "base", "size", "cu", "simd_mask"]
    ours = [
        "\t".join([name, *(str(row[key]) for key in keys), str(int(row["instruction_tokens"]))])
        for name in dict.fromkeys(line.split("\t")[0] for line in expected)
        for row in wavescan.json("packets", driver / name, "--traces")
    ]
    assert ours == expected


def test_real_agent_files(wavescan, real_data):
    for name, words in {
        "driver/pc-sampling/rocprofv3/mi300x_agent_info.csv": "gfx942 with 8 XCCs, 32 shader engines and 304 CUs",
        "rocprofv3/gfx950-flash-attn/out_results.json": "gfx950 with 8 XCCs, 32 shader engines and 256 CUs",
    }.items():
        assert words in wavescan("packets", "-", "--agents", real_data / name, stdin=DISPATCH).message
