"""rocprofv3's database, beside traces and as a file of PC samples."""

import shutil
import sqlite3

import pytest
from containers import SECRET, SUFFIX, with_driver_markers, write_database

WAITCNT, VALU = 3, 1
SAMPLES = [(0x1E70, 1, "18446744073709551615", 0, 0, WAITCNT), (0x1E70, 1, -(1 << 32), 0, 0, WAITCNT)]
SAMPLES += [(0x1E5C, 1, 15, 1, VALU, 0), (0x1900, 2, 1, None, None, None)]


@pytest.fixture
def unmarked(sample):
    """Only a database can say where its code was loaded."""
    for path in sample.glob("*.att"):
        path.write_bytes(with_driver_markers(path.read_bytes()))
    return sample


def execute(path, *statements):
    database = sqlite3.connect(path, isolation_level=None)
    for statement in statements:
        database.execute(statement)
    database.close()


def assert_kept_out(wavescan, folder, out, secret):
    out.mkdir()
    wavescan("cut", folder, "--dispatch", 0, "-o", out / "cut")
    for form in ("csv", "perfetto", "html", "viewer"):
        wavescan("export", folder, "--to", form, "-o", out / form)
    files = [path for path in out.rglob("*") if path.is_file()]
    assert len(files) > 6 and not any(secret.encode() in path.read_bytes() or path.suffix == ".db" for path in files)


def test_it_gives_addresses_gpus_and_grids(wavescan, root, unmarked, tmp_path):
    assert {row["kernel"] for row in wavescan.json("ls", unmarked)} == {None}
    database = write_database(unmarked / "sample_results.db")
    execute(database, "pragma journal_mode = wal")
    before = database.read_bytes(), sorted(unmarked.iterdir())
    assert wavescan.json("top", unmarked) == wavescan.json("top", database)
    latencies = [row["latency"] for row in wavescan.json("top", root / "corpora/sample/capture")]
    assert [row["latency"] for row in wavescan.json("top", unmarked)] == latencies
    assert b"gfx942 (Synthetic GPU)" in wavescan("info", unmarked).stdout
    # The database has another kernel under dispatch id 2 than the trace has.
    assert [(row.get("grid_x"), row.get("grid_y")) for row in wavescan.json("ls", unmarked)[::2]] == [
        (4096, 2),
        (None, None),
        (None, None),
    ]
    assert wavescan.json("ls", database.name, cwd=unmarked)[0]["kernel"] == "gather"
    assert_kept_out(wavescan, unmarked, tmp_path / "out", SECRET)
    cut = wavescan.json("ls", tmp_path / "out/cut")
    assert [(row["kernel"], row["grid_x"], row["grid_y"]) for row in cut] == [("gather", 4096, 2)] * 2
    assert (database.read_bytes(), sorted(unmarked.iterdir())) == before


OBJECTS = "rocpd_info_code_object" + SUFFIX


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda path: execute(path, f"update rocpd_metadata{SUFFIX} set value = '4.0.0'"), "version 4.0.0"),
        (lambda path: execute(path, f"drop table rocpd_metadata{SUFFIX}"), "not one of rocprofv3's"),
        (lambda path: write_database(path, suffix="_2"), "several runs"),
        (lambda path: path.write_bytes(path.read_bytes()[:1500]), "the SQLite database cannot be read"),
        (lambda path: execute(path, f"alter table {OBJECTS} drop column extdata"), "no such column: extdata"),
        (
            lambda path: execute(
                path,
                f"alter table {OBJECTS} drop column extdata",
                f"alter table {OBJECTS} add column extdata as (hex(zeroblob(id * 1000000)))",
            ),
            "is computed",
        ),
    ],
)
def test_a_bad_database_costs_only_itself(wavescan, sample, spoil, words):
    expected = wavescan("ls", sample).stdout
    spoil(write_database(sample / "sample_results.db"))
    result = wavescan("ls", sample)
    assert result.stdout == expected and "sample_results.db: " in result.message and words in result.message


def test_a_log_that_is_not_read_is_reported(wavescan, sample):
    write_database(sample / "sample_results.db")
    (sample / "sample_results.db-wal").write_bytes(b"log")
    assert "-wal file" in wavescan("ls", sample).message


def test_samples_come_from_it_and_their_text_from_the_code_beside_it(wavescan, sample):
    database = write_database(sample / "sample_results.db", "3.1.0", SAMPLES)
    rows = wavescan.json("samples", database)
    assert [(row["address"], row["samples"], row["active_lanes"], row["issued"], row["kernel"]) for row in rows] == [
        ("0x1e70", 2, 48, 0, "gather"),
        ("0x1900", 1, 1, None, "other"),
        ("0x1e5c", 1, 4, 1, "gather"),
    ]
    assert rows[0]["stalled_by_reason"] == {"waitcnt": 2} and rows[2]["issued_by_type"] == {"valu": 1}
    assert rows[0]["instruction"] == rows[2]["instruction"] == "s_waitcnt vmcnt(0)"
    assert wavescan.json("samples", shutil.make_archive(sample.parent / "run", "gztar", sample)) == rows
    assert wavescan.json("samples", sample, "--kernel", "gath*") == [rows[0], rows[2]]
    assert "no sampled kernel matches" in wavescan("samples", sample, "--kernel", "none", status=1).message


def test_an_old_schema_has_no_samples(wavescan, tmp_path):
    database = write_database(tmp_path / "a_results.db")
    assert "before schema 3.1" in wavescan("samples", database, status=3).message
    assert "holds no thread trace" in wavescan("ls", database, status=3).message


def test_one_form_of_each_run_is_read(wavescan, root, tmp_path):
    csv = root / "corpora/fuzz/sample_csv/synthetic-stochastic.csv"
    write_database(tmp_path / "a_results.db", "3.1.0", SAMPLES)
    write_database(tmp_path / "b_results.db")
    for prefix in "ab":
        shutil.copy(csv, tmp_path / f"{prefix}_pc_sampling_stochastic.csv")
    assert ": 9 samples" in wavescan("samples", tmp_path).message
    assert ": 9 samples" in wavescan("samples", tmp_path, tmp_path / "a_results.db").message
    assert "2 inputs: 10 samples" in wavescan("samples", *tmp_path.glob("*.csv")).message


@pytest.mark.parametrize("name", ["loads", "reuse"])
def test_real_default_captures_need_no_code_objects(wavescan, real_data, tmp_path, name):
    original = real_data / f"rocprofv3/gfx942-default-{name}"
    bare = shutil.copytree(original, tmp_path / "bare", ignore=shutil.ignore_patterns("*.out"))
    (row,) = wavescan.json("ls", bare)
    assert row["kernel"] and row["kernel"] == wavescan.json("ls", original)[0]["kernel"]
    assert b"gfx942 (AMD Instinct MI300X" in wavescan("info", bare).stdout
    assert_kept_out(wavescan, original, tmp_path / "out", "must-never-be-copied")
