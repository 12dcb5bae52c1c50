"""`wavescan samples`, on synthetic files and on what rocprofv3 recorded."""

import csv
import io
import json
import struct
import subprocess
from collections import Counter

import pytest

BASE = 0x7F0000000000
WAITCNT, VALU, INVALID = 0x101, 0x3, 0x2  # gfx942's DATA


def record(pc, data=0):
    return struct.pack("<QQ8IQII", pc, 1, 0, 0, 0, 0, 0, data, 0, 0, 1, 0, 0)


def brief(rows, *keys):
    return [tuple(row[key] for key in keys) for row in rows]


def summed(rows, key):
    return sum((Counter(row[key]) for row in rows), Counter())


@pytest.fixture(scope="module")
def stochastic(root):
    return root / "corpora/fuzz/sample_csv/synthetic-stochastic.csv"


@pytest.fixture(scope="module")
def results(root):
    return root / "corpora/fuzz/sample_json/synthetic-results.json"


def test_a_csv_is_summed_by_instruction(wavescan, stochastic):
    first, second = wavescan.json("samples", stochastic)
    assert first == {
        "process": 0,
        "code_object_id": None,
        "address": None,
        "samples": 4,
        "active_lanes": 48.25,
        "issued": 1,
        "stalled": 3,
        "issued_by_type": {"scalar": 1},
        "stalled_by_reason": {"waitcnt": 2, "barrier_wait": 1},
        "instruction": "s_waitcnt vmcnt(0)",
        "source": "/src/copy.cpp:7",
        "kernel": None,
    }
    assert (second["instruction"], second["stalled_by_reason"]) == ("v_add_f32 v0, v1, v2", {})
    table = wavescan("samples", stochastic, "--limit", 1)
    assert table.stdout.decode().splitlines() == [
        "SAMPLES  SHARE%  LANES  ISSUED  STALLED  STALL REASONS              INSTRUCTION         SOURCE",
        "      4    80.0   48.2       1        3  waitcnt 2, barrier_wait 1  s_waitcnt vmcnt(0)  copy.cpp:7",
    ]
    assert "5 samples, 2 issued and 3 stalled" in table.message
    assert "no addresses" in table.message


def test_a_host_trap_csv_has_no_stalls_and_may_have_a_stray_pc(wavescan, stochastic):
    rows = wavescan.json("samples", stochastic.with_name("synthetic-host-trap.csv"))
    assert brief(rows, "instruction", "address", "source", "stalled") == [
        ("s_endpgm", None, None, None),
        (None, "0x1000", None, None),
    ]


def test_the_kernel_trace_beside_a_csv_names_its_kernels(wavescan, stochastic, tmp_path):
    path = tmp_path / "77_pc_sampling_stochastic.csv"
    path.write_bytes(stochastic.read_bytes())
    assert "--kernel-trace" in wavescan("samples", path, "--by", "kernel").message
    trace = tmp_path / "77_kernel_trace.csv"
    trace.write_text('"Kind","Dispatch_Id","Kernel_Name"\n"K",1,"copy(int, int)"\n"K",2,"\x1b[2J"\n')
    assert brief(wavescan.json("samples", path, "--by", "kernel"), "kernel", "samples") == [
        ("copy(int, int)", 3),
        ("\x1b[2J", 2),
    ]
    assert [row["samples"] for row in wavescan.json("samples", stochastic, "--kernel-trace", trace)] == [3, 1, 1]
    assert [row["samples"] for row in wavescan.json("samples", path, "--by", "source")] == [4, 1]
    assert b"\x1b" not in wavescan("samples", path).stdout
    trace.write_text("nonsense")
    assert "this file is left out" in wavescan("samples", path).message
    wavescan("samples", path, "--kernel-trace", trace, status=3)


@pytest.mark.parametrize(("encoding", "separator"), [("utf-8-sig", ";"), ("utf-8", "\t"), ("utf-8", ",")])
def test_a_spreadsheet_costs_only_the_lanes(wavescan, stochastic, encoding, separator):
    header, *rows = csv.reader(stochastic.read_text().splitlines())
    rows = [["3.90705E+14", "1.84467E+19", *row[2:]] for row in reversed(rows)]
    rows[0][3] = rows[0][3].replace(" ", "\u00a0")
    table = [["PC samples"], [], [name.upper() for name in header], *rows[:2], [""] * 10, *rows[2:]]
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(row[::-1] for row in table)
    expected = [row | {"active_lanes": None} for row in wavescan.json("samples", stochastic)]
    assert wavescan.json("samples", "-", stdin=text.getvalue().encode(encoding)) == expected


def test_masks_that_end_in_zeros_have_been_rounded(wavescan, stochastic):
    rounded = stochastic.read_bytes().replace(b"18446744073709551615", b"18446744073709500000")
    assert {row["active_lanes"] for row in wavescan.json("samples", "-", stdin=rounded)} == {None}
    assert "rounded" in wavescan("samples", "-", stdin=rounded).message


def test_json_is_read_in_batches_whatever_the_order_of_its_keys(wavescan, results):
    document = json.loads(results.read_text())
    records = document["rocprofiler-sdk-tool"][0]["buffer_records"]
    for key in records.keys() & {"pc_sample_host_trap", "pc_sample_stochastic"}:
        records[key] = [each | {"note": 'a "],{\\'} for each in records[key]] * 1000
    records["hip_api"] = [{"pc_sample_stochastic": [1]}]
    rows = wavescan.json("samples", "-", stdin=json.dumps(document, sort_keys=True, indent=1).encode())
    keys = "address", "instruction", "kernel", "active_lanes"
    own = [row for row in wavescan.json("samples", results) if row["process"] == 0]
    assert [(row["samples"], *brief([row], *keys)) for row in rows if row["process"] == 0] == [
        (1000 * row["samples"], *brief([row], *keys)) for row in own
    ]


@pytest.mark.parametrize(
    ("tail", "cause"),
    [
        (b'1,1,1,"s_nop', "line 7: the file ends inside a quoted cell"),
        (b'1,1,1,"s_nop",""', "line 7: the file ends inside a row"),
        (b'1,1,1,"s_nop","",1,2,"VALU","NONE",1\n', 'line 7: Wave_Issued_Instruction is "2"'),
        (b"Total,5\n", 'line 7: Sample_Timestamp is "Total"'),
        (b"5 rows,,,,,,0,,,\n", "line 7: the row has neither an Instruction nor"),
    ],
)
def test_the_rows_before_a_bad_one_are_still_shown(wavescan, stochastic, tail, cause):
    result = wavescan("samples", "-", stdin=stochastic.read_bytes() + tail, status=3)
    assert result.stdout == wavescan("samples", stochastic).stdout
    assert cause in result.message


def test_utf16_is_refused_with_the_fix(wavescan, stochastic):
    message = wavescan("samples", "-", stdin=stochastic.read_text().encode("utf-16"), status=3).message
    assert "UTF-16" in message
    assert "UTF-8" in message


def test_a_dispatch_with_two_names_or_none_gives_no_kernel(wavescan, stochastic, tmp_path):
    trace = tmp_path / "kernels.csv"
    trace.write_text("Dispatch_Id,Kernel_Name\n1,a\n1,a\n1,b\n")
    assert "line 4: an earlier row" in wavescan("samples", stochastic, "--kernel-trace", trace, status=3).message
    trace.write_text("Dispatch_Id,Kernel_Name\n0,a\n")
    unmatched = b"Sample_Timestamp,Dispatch_Id,Instruction\n1,0,s_nop\n"
    assert brief(wavescan.json("samples", "-", "--kernel-trace", trace, stdin=unmatched), "kernel") == [(None,)]


def test_a_stray_pc_that_cannot_be_read_is_null(wavescan, stochastic):
    text = stochastic.with_name("synthetic-host-trap.csv").read_bytes().replace(b"4096", b"4.1E+03")
    assert [row["address"] for row in wavescan.json("samples", "-", stdin=text)] == [None, None]


def test_an_unknown_reason_is_counted(wavescan, stochastic):
    result = wavescan("samples", "-", "--json", stdin=stochastic.read_bytes().replace(b"BARRIER_WAIT", b"NEW"))
    assert b'{"waitcnt":2,"none":1}' in result.stdout
    assert "1 unknown name" in result.message


def test_json_names_kernels_by_dispatch_or_else_by_address(wavescan, results):
    assert brief(wavescan.json("samples", results), "code_object_id", "address", "instruction", "kernel", "issued") == [
        (2, "0x10", None, None, None),
        (2, "0x208", "s_waitcnt vmcnt(0)", "copy()", 0),
        (2, "0x20c", "v_nop", "scale()", 1),
    ]
    assert "1 sample without a listed dispatch" in wavescan("samples", results).message
    document = json.loads(results.read_text())
    document["rocprofiler-sdk-tool"] *= 2
    twice = json.dumps(document).encode()
    assert [row["process"] for row in wavescan.json("samples", "-", stdin=twice)] == [0, 0, 0, 1, 1, 1]
    assert [row["samples"] for row in wavescan.json("samples", "-", "--by", "kernel", stdin=twice)] == [2, 2, 2]


def test_the_viewers_sums_are_read(wavescan, results):
    rows = wavescan.json("samples", results.with_name("synthetic-viewer.json"))
    assert brief(rows, "kernel", "samples", "stalled_by_reason") == [
        ("copy()", 6, {"barrier_wait": 3, "no_instruction_available": 2})
    ]


def viewer_file(issued, stalled, reasons):
    return json.dumps({"code": [["s_nop", 0, 1, "", 2, 256, 0, 0, 0, 0, issued, stalled, reasons]]}).encode()


def test_what_the_viewers_sums_do_not_tell_is_counted(wavescan):
    result = wavescan("samples", "-", "--json", stdin=viewer_file(4, 5, [0, 0, 0, 3, 0, 0, 0, 0, 0, 0, 2]))
    assert json.loads(result.stdout)["stalled_by_reason"] == {"waitcnt": 3, "none": 2}
    assert "2 unknown names" in result.message
    assert "4 issued samples counted under the type none" in result.message


@pytest.mark.parametrize(
    ("content", "status", "cause"),
    [
        (b"", 3, "empty"),
        (b"Sample_Timestamp,Instruction\n", 1, "no samples"),
        (b"Instruction,Hitcount\ns_nop,1\n", 3, "no header with the column Sample_Timestamp"),
        (b'{"pc_sample_host_trap":[]}', 1, "no samples"),
        (b'{"pc_sample_host_trap":[{}]}', 3, "pc_sample_host_trap[0]: code_object_id must be a whole number"),
        (b'{"pc_sample_host_trap":[', 3, "not whole, valid JSON"),
        (b'{"rocprofiler-sdk-tool":[{}]}', 3, "no array pc_sample_host_trap"),
        (b'{"code":[["s_nop",0,1,"",2,256,1,4,0,0]]}', 3, "has no counts of PC samples"),
        (viewer_file(0, 9, [1] * 10), 3, "Stall_Reasons add up to more than PC_Stalled"),
        (viewer_file(2**64 - 1, 10, [1] * 10), 3, "more than 2^64 - 1"),
        (b"SQLite format 3\0", 3, "SQLite database"),
        (record(BASE), 2, "--target"),
    ],
)
def test_what_has_no_samples_says_why(wavescan, content, status, cause):
    assert cause in wavescan("samples", "-", stdin=content, status=status).message


def test_invalid_blank_and_partial_records_are_counted(wavescan):
    data = record(BASE, WAITCNT) * 2 + record(BASE, INVALID) + bytes(128) + record(BASE + 4, VALU)
    rows = wavescan.json("samples", "-", "--target", "gfx942", stdin=data)
    assert brief(rows, "address", "issued", "stalled") == [(hex(BASE), 0, 2), (hex(BASE + 4), 1, 0)]
    message = wavescan("samples", "-", "--target", "gfx942", stdin=data + b"\1" * 9, status=1).message
    for part in ("stochastic records (detected", "1 invalid record", "2 blank records", "9 bytes of a partial"):
        assert part in message
    assert wavescan.json("samples", "-", "--target", "gfx942", "--method", "host-trap", stdin=data)[0]["samples"] == 3
    assert "takes no PC samples" in wavescan("samples", "-", "--target", "gfx1100", stdin=data, status=2).message


def test_a_dumped_block_gives_its_active_buffer_and_its_losses(wavescan):
    block = struct.pack("<QI4xIIQIIQ16x", 1 << 63 | 5, 2, 0, 2, 0, 2, 2, 0) + record(4) * 2 + record(8) * 2
    result = wavescan("samples", "-", "--as", "block", "--target", "gfx90a", "--json", stdin=block, status=1)
    assert brief([json.loads(result.stdout)], "address", "samples") == [("0x8", 2)]
    assert "3 samples lost" in result.message
    wavescan("samples", "-", "--as", "block", "--target", "gfx90a", stdin=block[:-1], status=3)


def test_raw_records_get_their_instructions_from_code_or_a_listing(wavescan, tmp_path):
    code = tmp_path / "kernel.o"
    source = tmp_path / "k.s"
    source.write_text(".text\n.type k,@function\nk:\ns_nop 1\ns_endpgm\n.size k,8\n")
    flags = ["-triple=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-filetype=obj", "-g", "-o", code]
    subprocess.run(["llvm-mc-22", *flags, source], check=True)
    data = record(BASE + 4) * 2 + record(BASE + 0x100000)
    inside, outside = wavescan.json("samples", "-", "--target", "gfx942", "--code", f"5@{BASE}:{code}", stdin=data)
    assert brief([inside], "code_object_id", "address", "instruction", "kernel") == [(5, "0x4", "s_endpgm", "k")]
    assert inside["source"].endswith("k.s:5")
    assert (outside["code_object_id"], outside["instruction"]) == (0, None)
    listing = tmp_path / "isa.tsv"
    listing.write_text(f"{BASE + 4:x}\t0\t4\ts_barrier\n")
    rows = wavescan.json("samples", "-", "--target", "gfx942", "--listing", listing, stdin=data)
    assert rows[0]["instruction"] == "s_barrier"


@pytest.fixture
def real(wavescan, real_data):
    return lambda name, *flags: wavescan.json("samples", real_data / "driver/pc-sampling" / name, "--limit", 0, *flags)


def by_instruction(rows):
    return sum((Counter({row["instruction"]: row["samples"]}) for row in rows), Counter())


def test_real_csv_files(real):
    counts = by_instruction(real("rocprofv3/pc_sampling_host_trap.csv"))
    assert (counts.total(), len(counts), counts["s_endpgm"], counts["s_waitcnt vmcnt(0)"]) == (79, 10, 36, 30)
    counts = by_instruction(real("rocprofv3/pc_sampling_host_trap_debug.csv"))
    assert (counts.total(), len(counts), counts["s_endpgm"], counts["s_waitcnt vmcnt(0)"]) == (21, 5, 5, 11)
    rows = real("rocprofv3/pc_sampling_stochastic_debug.csv")
    assert (by_instruction(rows).total(), len(by_instruction(rows))) == (97, 26)
    assert summed(rows, "issued_by_type") == {"valu": 14, "scalar": 6}
    assert summed(rows, "stalled_by_reason") == {"waitcnt": 71, "alu_dependency": 5, "no_instruction_available": 1}
    assert brief(real("rocprofv3/mi300x_pc_sampling_stochastic.csv"), "stalled_by_reason") == [({"waitcnt": 1},)]


def test_real_json_files(real):
    rows = real("rocprofv3/manual_host_trap_fragment.json")
    assert brief(rows, "code_object_id", "address", "samples") == [(1, hex(20228), 1), (1, hex(20236), 1)]
    assert brief(real("rocprofv3/mi300x_results_excerpt.json"), "address", "kernel", "stalled_by_reason") == [
        (hex(8040), "vecCopy(double*, double*, double*, int, int)", {"waitcnt": 1})
    ]
    rows = real("viewer/code.json")
    assert (sum(row["issued"] for row in rows), sum(row["stalled"] for row in rows)) == (1306, 3384)
    assert sorted(summed(rows, "stalled_by_reason").values()) == [138, 190, 252, 609, 657, 761, 777]
    assert brief(rows[:1], "instruction", "address", "samples") == [("s_barrier", hex(44848), 153)]


@pytest.mark.parametrize(
    ("name", "valid"),
    [("gfx90a-host-trap", 64), ("gfx942-host-trap", 64), ("gfx942-stochastic", 52), ("gfx1200-stochastic", 59)],
)
def test_the_method_of_amds_records_is_detected(real, name, valid):
    rows = real(f"raw/{name}.bin", "--target", name.split("-")[0])
    assert (len(rows), rows[0]["issued"] is not None) == (valid, name.endswith("stochastic"))
