"""Dumps, command buffers and targets from Python, against the command and against aqlprofile's output."""

import dataclasses
import doctest
import mmap
import re
import struct

import numpy as np
import pytest

import wavescan


def dwords(*words):
    return struct.pack(f"<{len(words)}I", *words)


def set_registers(*settings):
    return b"".join(dwords(0xC0017900, address - 0xC000, value) for address, value in settings)


def slot(*words):
    return dwords(*words).ljust(64, b"\0")


BROADCAST = (0xC200, 0xE0000000)
START = set_registers((0xC200, 0x40020000), (0xD9E6, 32), (0xD9E7, 0x100), (0xD9ED, 0x10013), (0xD9EC, 1), BROADCAST)
STOP = set_registers((0xD9EC, 0), BROADCAST)
COMMAND_BUFFER = b"".join(part.ljust(256, b"\0") for part in (dwords(24, 0, 0, 0, len(START), len(STOP)), START, STOP))
DISPATCH = slot(0x11502, 0x10040, 1, 640, 1, 1, 0, 0, 0xABC0)
BARRIER_BELOW_MINUS_ONE = slot(0x20000, 0, 4096, 0, *[0xFFFFFFFF] * 4, 2)
ON_XCC_1 = dwords(0xC0002300, 0x2000003) + set_registers((0xC123, 1))


def numbers(value):
    """The command's JSON, with its "0x..." strings as integers."""
    if isinstance(value, dict):
        return {key: numbers(item) for key, item in value.items()}
    if isinstance(value, list):
        return [numbers(item) for item in value]
    return int(value, 16) if isinstance(value, str) and value.startswith("0x") and value.isalnum() else value


def assert_same_as_command(command, path, status=0):
    dump = wavescan.explain_dump(path)
    rows = command.json("packets", path, status=status)
    assert len(rows) == len(dump.packets) > 0
    for row, packet in zip(rows, map(dataclasses.asdict, dump.packets), strict=True):
        assert packet.pop("text") == row.pop("text")
        for finding in packet["findings"]:
            assert finding.pop("source") == 0
        del row["file"]
        assert numbers(row) == {key: packet[key] for key in row}
    if dump.thread_traces:
        rows = numbers(command.json("packets", path, "--traces", status=status))
        assert rows == [{key: getattr(trace, key) for key in rows[0]} for trace in dump.thread_traces]
    return dump


@pytest.mark.parametrize(
    ("data", "taken_for", "status"),
    [
        (DISPATCH + BARRIER_BELOW_MINUS_ONE + slot(0x1502), ("aql", None), 1),
        (START, ("pm4", "gfx12"), 0),
        (ON_XCC_1, ("pm4", None), 0),
        (COMMAND_BUFFER, ("cmdbuf", "gfx12"), 0),
        (b"queue 1: " + wavescan.format_aql(DISPATCH).encode(), ("log", None), 0),
    ],
    ids=["aql", "pm4", "predicated", "cmdbuf", "log"],
)
def test_a_dump_has_the_commands_keys_and_values(command, tmp_path, data, taken_for, status):
    (tmp_path / "dump").write_bytes(data)
    dump = assert_same_as_command(command, tmp_path / "dump", status)
    assert (dump.format, dump.generation) == taken_for


def test_fields_have_signs_and_meanings():
    dispatch, barrier = wavescan.explain_dump(DISPATCH + BARRIER_BELOW_MINUS_ONE).packets
    assert (dispatch.fields["grid_size_x"], dispatch.meanings["release_scope"]) == (640, "system")
    assert barrier.fields["value"] == -1
    assert [packet.xcc_mask for packet in wavescan.explain_dump(ON_XCC_1).packets] == [None, 2]


def test_the_gpu_can_be_described():
    def problems(data, **keywords):
        return [finding.problem for finding in wavescan.explain_dump(data, **keywords).findings]

    assert problems(DISPATCH, workgroup_limit=32) == ["workgroup_too_large"]
    assert len(wavescan.explain_dump(START[12:], xccs=1, shader_engines=4).thread_traces) == 4
    assert wavescan.explain_dump(STOP, target="gfx1201").packets[0].writes[0].name == "SQ_THREAD_TRACE_CTRL"
    assert problems(DISPATCH + b"abc", format="aql") == ["truncated_packet"]
    for wrong in [{"xccs": 2}, {"xccs": 2**32, "shader_engines": 1}, {"format": "elf"}, {"mapped": {-1: b""}}]:
        with pytest.raises(wavescan.InvalidArgumentError):
            wavescan.explain_dump(START, **wrong)


def test_indirect_buffers_are_followed_up_to_a_limit():
    queue = slot(0x10000, 0xC0023F00, 0x5100, 0, 0x800000 | len(START) // 4, 10)
    dump = wavescan.explain_dump(queue, mapped={0: b"", 0x5000: COMMAND_BUFFER})
    assert [(packet.source, packet.byte_offset, packet.depth) for packet in dump.packets[:2]] == [
        (0, 0, 0),
        (2, 256, 1),
    ]
    (trace,) = dump.thread_traces
    assert (trace.start_source, trace.start_offset, trace.stop_source, trace.stop_offset) == (2, 304, None, None)

    loop = dwords(0xC0023F00, 0, 0, 0x800004)
    with pytest.raises(wavescan.LimitExceededError) as caught:
        wavescan.explain_dump(loop, mapped={0: loop}, max_indirect_depth=3)
    assert [packet.depth for packet in caught.value.records["packets"]] == [0, 1, 2, 3]


def test_what_is_no_dump_is_refused_by_name(listing):
    with pytest.raises(wavescan.InvalidInputError, match=r"kernel\.tsv: byte 0: not AQL packets"):
        wavescan.explain_dump(listing)
    with pytest.raises(wavescan.InvalidInputError):
        wavescan.format_aql(DISPATCH[:63])


@pytest.mark.parametrize("make", [bytearray, lambda size: mmap.mmap(-1, size), lambda size: np.zeros(size // 4, "u4")])
def test_a_builder_writes_into_the_callers_memory(make):
    def build(buffer):
        builder = wavescan.CommandBuilder(buffer)
        assert builder.add_prefix(8) == wavescan.Region(24, 8)
        assert builder.set_double_read(12) == (wavescan.Region(256, 12), wavescan.Region(512, 12))
        with pytest.raises(wavescan.InvalidArgumentError, match="the order is"):
            builder.add_prefix(8)
        builder.set_start(16)
        return builder.finalize(36)

    layout = build(None)
    buffer = make(layout.size_bytes)
    assert build(buffer) == layout == wavescan.import_command_buffer(buffer)
    assert bytes(buffer)[:24] == dwords(32, 512, 12, 0, 16, 20)
    assert [wavescan.fetch_double_read(buffer) for _ in range(3)] == [layout.read, *[layout.second_read] * 2]
    assert wavescan.import_command_buffer(buffer).read_fetched


def test_a_builder_never_works_on_a_copy_or_on_moved_memory():
    for unfit in [bytes(512), memoryview(bytearray(1024))[::2]]:
        with pytest.raises(TypeError, match="writable and contiguous"):
            wavescan.CommandBuilder(unfit)
    with pytest.raises(wavescan.InvalidArgumentError, match="do not fit"):
        wavescan.CommandBuilder(bytearray()).finalize(4)
    buffer = bytearray(512)
    builder = wavescan.CommandBuilder(buffer)
    with pytest.raises(BufferError):
        buffer.clear()
    builder.finalize(4)
    buffer.clear()
    with pytest.raises(wavescan.InvalidArgumentError, match="the order is"):
        builder.finalize(4)


def test_targets():
    assert wavescan.find_target("amdgcn-amd-amdhsa--gfx942:xnack-") == wavescan.Target("gfx942", "MI300", "gfx9")
    for unknown in ["gfx999", "gfx942\0"]:
        with pytest.raises(wavescan.InvalidArgumentError):
            wavescan.find_target(unknown)


def test_real_dumps(command, real_data):
    paths = [path for path in (real_data / "driver").glob("*/*") if path.suffix in (".aql", ".pm4", ".cmdbuf")]
    assert len(paths) > 40
    for path in paths:
        dump, data = assert_same_as_command(command, path), path.read_bytes()
        if dump.format == "aql":
            lines = path.with_suffix(".aql.txt").read_text().splitlines()
            assert [wavescan.format_aql(data[at:]) for at in range(0, len(data), 64)] == lines
        if dump.format == "cmdbuf":
            layout = wavescan.import_command_buffer(data)
            rebuilt = bytearray(layout.size_bytes)
            builder = wavescan.CommandBuilder(rebuilt)
            builder.add_prefix(layout.prefix.size)
            builder.set_read(layout.read.size)
            builder.set_start(layout.start.size)
            assert builder.finalize(layout.start.size + layout.stop.size) == layout
            assert rebuilt[:24] == data[:24]


def test_the_manuals_examples(root):
    blocks = re.findall(r"```pycon\n(.*?)```", (root / "docs/packets.md").read_text(), flags=re.DOTALL)
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks), {}, "packets.md", None, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(examples)
    assert failed == 0
    assert attempted > 10
