"""What every format of `export` keeps to, and the CSV."""

import csv
import io
import lzma
import resource
import shutil
import signal

import pytest
from code_objects import with_distance

FORMATS = ["perfetto", "viewer", "csv", "html"]
CODE = "sample_gfx942_code_object_id_1.out"
GATHER = b"_ZN6sample6gatherIfEEvPKT_PKjPS1_j"


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def out(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out" / "result"


@pytest.mark.parametrize("to", FORMATS)
def test_a_full_disk_or_a_kill_leaves_what_was_there(wavescan, sample, out, tmp_path, to):
    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    # Text is asked for only once the output has been begun.
    killer = tmp_path / "objdump"
    killer.write_text("#!/bin/sh\nkill -KILL $PPID\n")
    killer.chmod(0o755)
    command = ("export", sample, "--to", to, "-o", out, "--threads", 1, "--force", "--dispatch")

    def fail_both_ways():
        before = contents(out.parent)
        assert "cannot write" in wavescan(*command, "0:2", preexec_fn=fill_disk, status=3).message
        assert contents(out.parent) == before
        wavescan(*command, "0:2", "--objdump", killer, status=-signal.SIGKILL)
        # Nothing can clean up after SIGKILL, so a hidden folder stays.
        assert {name: data for name, data in contents(out.parent).items() if name[0] != "."} == before
        for hidden in out.parent.glob(".*"):
            assert hidden.stat().st_mode & 0o777 == 0o700
            shutil.rmtree(hidden)

    fail_both_ways()
    assert not out.exists()
    wavescan(*command, 2)
    fail_both_ways()


@pytest.mark.parametrize("to", FORMATS)
def test_nothing_is_written_for_a_choice_that_matches_nothing(wavescan, sample, out, to):
    trace = sample / "sample_4711_shader_engine_0_2.att"
    for path, choice, words in [
        (sample, ("--dispatch", 3), "no dispatch 3"),
        (trace, ("--dispatch", 1), "no dispatch 1"),
        (trace, ("--kernel", "gather"), "no kernel matches"),
        (trace, ("--time", "9000000:"), "no wave or dispatch"),
        (trace, ("--bytes", "9000000:"), "no wave or dispatch"),
    ]:
        assert words in wavescan("export", path, "--to", to, "-o", out, *choice, status=1).message
    assert list(out.parent.iterdir()) == []


@pytest.mark.parametrize("to", FORMATS)
def test_a_loss_is_a_finding_and_the_rest_is_written(wavescan, sample, out, to):
    trace = sample / "sample_4711_shader_engine_0_1.att"
    trace.write_bytes(trace.read_bytes()[:5000])
    assert "unfinished" in wavescan("export", sample, "--to", to, "-o", out, status=1).message
    assert "--force" in wavescan("export", sample, "--to", to, "-o", out, status=3).message
    wavescan("export", sample, "--to", to, "-o", out, "--dispatch", 1, "--force")


@pytest.mark.parametrize("to", ["viewer", "csv"])
@pytest.mark.parametrize("name", ["INT", "TERM", "HUP"])
def test_an_interrupted_export_leaves_nothing(wavescan, sample, out, tmp_path, name, to):
    # It writes on until the command has ended.
    stopper = tmp_path / "objdump"
    stopper.write_text(f"#!/bin/sh\nkill -{name} $PPID\nwhile echo; do sleep 0.1; done\n")
    stopper.chmod(0o755)
    number = signal.Signals[f"SIG{name}"]
    command = ("export", sample, "--to", to, "-o", out, "--objdump", stopper)
    wavescan(*command, status=-number, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL))
    assert list(out.parent.iterdir()) == []


@pytest.mark.parametrize(("flag", "formats"), [("--sources", {"viewer", "html"}), ("--cycles", {"perfetto"})])
def test_a_flag_that_the_format_would_ignore_is_bad_usage(wavescan, sample, out, flag, formats):
    for to in set(FORMATS) - formats:
        assert f"{flag[2:]} is only for" in wavescan("export", sample, "--to", to, "-o", out, flag, status=2).message
    assert not out.exists()


@pytest.mark.parametrize("to", FORMATS)
def test_what_is_replaced_keeps_its_mode(wavescan, sample, out, to):
    wavescan("export", sample, "--to", to, "-o", out)
    before = out.stat().st_ino
    out.chmod(0o710)
    wavescan("export", sample, "--to", to, "-o", out, "--force")
    assert out.stat().st_mode & 0o7777 == 0o710
    assert out.stat().st_ino != before
    assert list(out.parent.iterdir()) == [out]


@pytest.mark.parametrize("opened", ["someone", "someone/gpu-node-17"])
@pytest.mark.parametrize("to", FORMATS)
def test_neither_the_home_folder_nor_the_host_is_named(wavescan, sample, out, tmp_path, to, opened):
    (sample / CODE).write_bytes((sample / CODE).read_bytes().replace(b"corpora/sample", b"./home/someone"))
    home = tmp_path / "home" / "someone"
    (home / "gpu-node-17").mkdir(parents=True)
    (home / "kernels.hip").write_text("text\n")
    for path in sample.glob("sample_*"):
        path.rename(home / "gpu-node-17" / path.name.replace("sample", "1234"))
    sources = ["--sources"] if to in {"viewer", "html"} else []
    result = wavescan("export", home.parent / opened, "--to", to, "-o", out, "--dispatch", 0, *sources, cwd=tmp_path)
    written = b"".join(contents(out.parent).values())
    assert b"kernels.hip" in written
    assert b"someone" not in written
    assert b"gpu-node" not in written
    assert ("copied from 1 source file: " in result.message) == bool(sources)
    assert ("home/someone/kernels.hip" in result.message) == bool(sources)
    if to == "viewer":
        assert (out / "snapshots.json").read_text() == '{"/":{"kernels.hip":"source_0_kernels.hip"}}'
        assert '"/kernels.hip:' in (out / "code.json").read_text()


def test_bad_usage(wavescan, sample, out):
    assert "one of perfetto, " in wavescan("export", sample, "--to", "pdf", "-o", out, status=2).message
    before = contents(sample)
    for own in (sample, sample / CODE, next(sample.glob("*.att"))):
        assert "is part of" in wavescan("export", sample, "--to", "csv", "-o", own, "--force", status=2).message
    assert contents(sample) == before
    assert "No space left" in wavescan("export", sample, "--to", "perfetto", "-o", "/dev/full", status=3).message


def table(wavescan, *arguments):
    text = wavescan("export", *arguments, "--to", "csv", "-o", "-").stdout.decode()
    assert text.startswith('"CodeObj","Vaddr","Instruction","Hitcount","Latency","Stall","Idle","Source"\n')
    return list(csv.reader(io.StringIO(text), quoting=csv.QUOTE_NONNUMERIC, strict=True))[1:]


def test_the_csv_has_the_totals_of_top(wavescan, sample):
    rows = table(wavescan, sample)
    keys = ("hits", "latency", "stall", "idle")
    assert [row for row in rows if row[3]] == [
        [
            row["code_object_id"],
            int(row["address"], 16),
            with_distance(row),
            *(row[key] for key in keys),
            row["source"] or "",
        ]
        for row in wavescan.json("top", sample, "--sort", "address", "--limit", 0)
    ]
    assert rows[0] == [1, 0x1900, "; _ZN6sample7iterateEPfj", 0, 0, 0, 0, "sample::iterate(float*, unsigned int)"]
    assert [row[2] for row in table(wavescan, sample, "--kernel", "gather") if row[2][0] == ";"] == [
        f"; {GATHER.decode()}"
    ]
    # The few waves of the first cycles leave instructions unused, and these have rows all the same.
    early = sample / "sample_4711_shader_engine_0_2.att"
    cut = wavescan(
        "export",
        "-",
        "--code",
        f"1:{sample / CODE}",
        "--to",
        "csv",
        "-o",
        "-",
        stdin=early.read_bytes()[:1500],
        status=1,
    )
    unused = list(csv.reader(io.StringIO(cut.stdout.decode())))[1:]
    assert [row[2] for row in unused] == [row[2] for row in table(wavescan, early)]
    assert unused[-1][2:4] == ["s_endpgm", "0"]


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        (b'=cmd|"/c calc"!A1,', '\'=cmd|"/c calc"!A1,'),
        (b"@SUM(1);+2; -3", "'@SUM(1);'+2; '-3"),
        (b" =1", " '=1"),
        (b"\t=1\xff", "\\x09=1\\xff"),
        ("\uff1d1".encode(), "'\uff1d1"),
    ],
)
def test_no_cell_is_a_formula(wavescan, sample, tmp_path, name, shown):
    (sample / CODE).write_bytes((sample / CODE).read_bytes().replace(GATHER, name.ljust(len(GATHER), b"x")))
    assert table(wavescan, sample, "--dispatch", 0)[0][2] == "; " + shown + "x" * (len(GATHER) - len(name))


def test_a_source_file_is_no_formula(wavescan, sample):
    (sample / CODE).write_bytes((sample / CODE).read_bytes().replace(b"corpora/sample", b'=1+"a",2;-a/b/'))
    assert table(wavescan, sample)[1][7].startswith("'=1+\"a\",2;'-a/b/")


def test_a_csv_needs_code(wavescan, captures, sample, out):
    (sample / CODE).unlink()
    message = wavescan("export", sample, "--to", "csv", "-o", out, status=1).message
    assert "--code 1:FILE" in message and "a CSV has a row for each address" in message
    assert "--code" in wavescan("export", captures["gfx12"], "--to", "csv", "-o", out, status=1).message
    assert not out.exists()


@pytest.mark.parametrize(
    "case", ["gfx942/rocprofv3-global_load_dword", "gfx950/rocprofv3-fill_buffer", "gfx950/rocprofv3-wave_gemm"]
)
def test_real_csv_is_rocprofv3s_byte_for_byte(wavescan, real_data, tmp_path, case):
    case = real_data / "traces" / case
    for path in case.glob("se*.att"):
        shutil.copy(path, tmp_path)
    [code] = case.glob("code_object_*")
    data = lzma.decompress(code.read_bytes()) if code.suffix == ".xz" else code.read_bytes()
    (tmp_path / code.name.removesuffix(".xz")).write_bytes(data)
    assert wavescan("export", tmp_path, "--to", "csv", "-o", "-").stdout == (case / "rocprofv3_stats.csv").read_bytes()
