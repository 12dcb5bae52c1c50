"""The folder that ROCprof Compute Viewer opens."""

import csv
import itertools
import json
import os
import re
import shutil
from collections import Counter

import pytest
from code_objects import with_distance

CODE = "sample_gfx942_code_object_id_1.out"
SOURCE_FOLDER = "corpora/sample"


@pytest.fixture
def export(wavescan, tmp_path):
    """Exports to a new folder. The result has its path as `folder`."""
    numbers = itertools.count()

    def run(path, *flags, **options):
        folder = tmp_path / f"viewer{next(numbers)}"
        result = wavescan("export", path, "--to", "viewer", "-o", folder, *flags, **options)
        result.folder = folder
        return result

    return run


def load(folder, name):
    return json.loads((folder / f"{name}.json").read_text())


def waves_of(folder):
    """Every wave file, by way of the index, with which it must agree."""
    waves = []
    for engine, simds in load(folder, "filenames")["wave_filenames"].items():
        for simd, slots in simds.items():
            for slot, numbers in slots.items():
                for number, (name, begin, end) in numbers.items():
                    assert name == f"se{engine}_sm{simd}_sl{slot}_wv{number}.json"
                    file = json.loads((folder / name).read_text())
                    wave = file["wave"]
                    assert [wave[key] for key in ("simd", "slot", "id")] == [int(simd), int(slot), int(number)]
                    assert (wave["begin"], wave["end"], file["duration"]) == (begin, end, end - begin)
                    assert (file["name"], file["num_insts"]) == (f"SE{engine}", len(wave["instructions"]))
                    waves.append(wave | {"num_stitched": file["num_stitched"]})
    assert len(waves) == len(list(folder.glob("se*_wv*.json")))
    return waves


def totals_of(folder):
    rows = load(folder, "code")["code"]
    assert [row[2] for row in rows] == list(range(len(rows)))
    return {(row[4], row[5]): [row[0], row[3][1:] or None, *row[6:]] for row in rows if row[6]}


def top_of(wavescan, *arguments, **options):
    keys = ("instruction", "source", "hits", "latency", "stall", "idle")
    rows = [
        row | {"instruction": with_distance(row)} for row in wavescan.json("top", *arguments, "--limit", 0, **options)
    ]
    return {(row["code_object_id"] or 0, int(row["address"], 16)): [row[key] for key in keys] for row in rows}


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("[!.]*") if path.is_file()}


def names_in(folder):
    return sorted(path.name for path in folder.glob("[!.]*"))


def shapes(value, path=""):
    """Each path to a leaf with its type. Numbers in keys, and the rows of a list, count as one."""
    if isinstance(value, dict):
        return {shape for key, item in value.items() for shape in shapes(item, f"{path}/{re.sub('[0-9]+', 'N', key)}")}
    if not isinstance(value, list):
        return {(path, type(value).__name__)}
    is_record = (path.endswith("]") and not all(isinstance(item, list) for item in value)) or "filenames" in path
    return {(path, "list")}.union(
        *(shapes(item, f"{path}[{index if is_record else ''}]") for index, item in enumerate(value))
    )


def schema_of(folder):
    files = {path.stem: json.loads(path.read_text()) for path in folder.glob("*.json") if path.stem != "snapshots"}
    files["filenames"].pop("wavescan", None)
    return shapes(files)


@pytest.mark.parametrize("choice", [("--dispatch", 0), ("--kernel", "gather", "--nth", 1), ("--kernel", "iterate")])
def test_the_listing_has_the_totals_of_top_and_of_the_wave_files(wavescan, export, sample, choice):
    folder = export(sample, *choice).folder
    assert totals_of(folder) == top_of(wavescan, sample, *choice)
    rows = load(folder, "code")["code"]
    assert re.match(r"; _ZN6sample.* (void )?sample::", f"{rows[0][0]} {rows[0][3]}")
    assert rows[0][5] == rows[1][5]
    assert [row[5] for row in rows[1:]] == sorted({row[5] for row in rows})

    counters = [[0, 0, 0, 0] for _ in rows]
    for wave in waves_of(folder):
        assert wave["num_stitched"] == len(wave["instructions"])
        reached = wave["begin"]
        for time, _, stall, duration, line in wave["instructions"]:
            more = (1, duration, stall, max(time - reached, 0))
            counters[line] = [a + b for a, b in zip(counters[line], more, strict=True)]
            reached = max(reached, time + duration)
    assert counters == [row[6:] for row in rows]


def test_wave_states_and_occupancy_are_those_of_the_waves(export, sample):
    folder = export(sample, "--dispatch", 0).folder
    waves = waves_of(folder)
    assert len(waves) == 36
    steps = {state: Counter() for state in range(1, 5)}
    for wave in waves:
        time = wave["begin"]
        for state, cycles in wave["timeline"]:
            steps[state][time] += 1
            time += cycles
            steps[state][time] -= 1
    for state, changes in steps.items():
        times = sorted(changes)
        counts = list(itertools.accumulate(changes[time] for time in times))
        assert load(folder, f"wstates{state}") == {"name": f"wstates{state}.json", "time": times, "state": counts}

    occupancy = load(folder, "occupancy")
    assert list(occupancy["dispatches"]) == ["0", "1"]
    assert "sample::gather<float>" in occupancy["dispatches"]["1"]
    rows = {tuple(row) for row in occupancy["0"] + occupancy["1"]}
    for wave in waves:
        place = wave["cu"], wave["simd"], wave["slot"]
        assert {(wave["begin"], *place, 1, 1), (wave["end"], *place, 0, 1)} <= rows


def test_arrows_lead_from_each_wait_to_its_loads(export, sample):
    folder = export(sample, "--dispatch", 0).folder
    text = [row[0] for row in load(folder, "code")["code"]]
    for wave in waves_of(folder):
        arrows = Counter((text[wait], text[line][:6]) for wait, lines in wave["waitcnt"] for line, _ in lines)
        assert set(arrows) == {("s_waitcnt vmcnt(0)", "global"), ("s_waitcnt lgkmcnt(0)", "s_load")}
        # Eight turns of two loads.
        assert arrows["s_waitcnt vmcnt(0)", "global"] == 16


def test_each_capture_gets_a_folder_whatever_the_threads(export, sample):
    result = export(sample)
    assert "a folder for each capture" in result.message
    names = [f"ui_output_agent_4711_dispatch_{number}" for number in (1, 2, 5)]
    assert names_in(result.folder) == names
    assert contents(result.folder / names[2]) == contents(export(sample, "--dispatch", 2).folder)
    assert contents(result.folder) == contents(export(sample, "--threads", 1).folder)
    assert f" {sum(path.stat().st_size for path in result.folder.rglob('*.*'))} bytes" in result.message

    for path in list(sample.glob("*_5.att")):
        shutil.copy(path, sample / path.name.replace("sample", "twin"))
    assert names_in(export(sample).folder) == [*names, names[2] + "_2"]


def test_a_time_range_takes_the_waves_that_live_in_it(export, sample):
    trace = sample / "sample_4711_shader_engine_1_1.att"
    waves = waves_of(export(trace).folder)
    moment = min(wave["end"] for wave in waves) + 1
    chosen = waves_of(export(trace, "--time", f"{moment}:{moment + 1}").folder)
    expected = sorted(wave["instructions"] for wave in waves if wave["begin"] <= moment <= wave["end"])
    assert sorted(wave["instructions"] for wave in chosen) == expected
    assert 0 < len(chosen) < len(waves)


def test_captures_outside_a_time_range_get_no_folder(export, sample):
    ends = {path.name: max(wave["end"] for wave in waves_of(path)) for path in export(sample).folder.glob("ui_*")}
    last = max(ends, key=ends.get)
    assert names_in(export(sample, "--time", f"{ends[last]}:{ends[last] + 1}").folder) == [last]


def test_every_generation_is_written_from_a_pipe(wavescan, export, capture):
    [check] = wavescan.json("check", capture)
    folder = export("-", stdin=capture.read_bytes()).folder
    index = load(folder, "filenames")
    major = int(re.search(r"gfx(9|1.)", capture.name)[1])
    assert (index["gfxip"], index["gfxv"]) == (major, "vega" if major == 9 else "navi")
    assert index["wavescan"]["verdict"] == "whole"
    assert sum(len(wave["instructions"]) for wave in waves_of(folder)) == check["instructions_without_pc"] > 0


def test_a_listing_gives_the_code_of_an_rdna_trace(wavescan, export, root):
    trace, listing = (root / "corpora" / "captures" / f"synthetic-kernel.{ending}" for ending in ("att", "tsv"))
    result = export(trace, "--listing", listing)
    assert "wait arrows are written for gfx9 only" in result.message
    folder = result.folder
    assert totals_of(folder) == top_of(wavescan, trace, "--listing", listing)
    assert load(folder, "code")["code"][0][0] == "; 0x1000"
    assert all(wave["waitcnt"] == [] for wave in waves_of(folder))


def test_instructions_without_code_keep_their_times(export, sample):
    with_code = waves_of(export(sample, "--dispatch", 0).folder)
    (sample / CODE).unlink()
    result = export(sample, "--dispatch", 0)
    assert "--code 1:FILE" in result.message
    assert load(result.folder, "code")["code"] == [["; (no address)", 0, 0, "", 0, 0, 0, 0, 0, 0]]
    assert load(result.folder, "occupancy")["dispatches"]["1"].startswith("1 / 0x")
    for wave, known in zip(waves_of(result.folder), with_code, strict=True):
        assert wave["instructions"] == [[*row[:4], 0] for row in known["instructions"]]
        assert (wave["num_stitched"], wave["waitcnt"]) == (0, [])


def test_a_loss_is_told_in_its_own_captures_folder(export, sample):
    trace = sample / "sample_4711_shader_engine_1_2.att"
    trace.write_bytes(trace.read_bytes()[: trace.stat().st_size // 2])
    listed = {"rocprofiler-sdk-tool": [{"strings": {"att_filenames": ["sample_4711_shader_engine_2_5.att"]}}]}
    (sample / "sample_results.json").write_text(json.dumps(listed))
    folders = sorted(export(sample, status=1).folder.glob("ui_*"))
    verdicts = [load(folder, "filenames")["wavescan"] for folder in folders]
    assert [verdict["verdict"] for verdict in verdicts] == ["whole", "cut_short", "missing"]
    whole, short = verdicts[1]["traces"]
    assert (whole["verdict"], whole["findings"], short["file"]) == ("whole", [], trace.name)
    assert "unfinished" in short["findings"][0]
    remarks = [load(folder, "code")["code"][0][0].partition(" [")[2] for folder in folders]
    assert remarks == ["", "not whole: cut_short]", "not whole: missing]"]


def test_only_a_viewer_folder_is_replaced(wavescan, export, sample, root, tmp_path):
    folder = export(sample, "--sources", cwd=root).folder
    again = ("export", sample, "--to", "viewer", "--dispatch", 0, "-o", folder)
    assert "--force" in wavescan(*again, status=3).message
    (folder / "run1.json").write_text("{}")
    before = contents(folder)
    assert "run1.json" in wavescan(*again, "--force", status=3).message
    (folder / "run1.json").unlink()
    wavescan("export", sample, "--to", "viewer", "--time", "99999999:", "-o", folder, "--force", status=1)
    assert contents(folder).items() < before.items()
    wavescan(*again, "--force")
    assert len(waves_of(folder)) == 36
    assert "is a folder" in wavescan("export", sample, "--to", "viewer", "-o", "-", status=2).message
    assert sorted(os.listdir(tmp_path)) == ["sample", folder.name]


@pytest.mark.parametrize(
    "change",
    [
        lambda folder: (folder / ".wavescan-files").unlink(),  # As rocprofv3 leaves it.
        lambda folder: (folder / "source_2024_notes.txt").write_text("notes"),
        lambda folder: (folder / "code.json").write_text("{}"),
        lambda folder: (folder / "mine").mkdir(),
    ],
)
def test_a_name_does_not_make_a_file_ours(wavescan, export, sample, change):
    folder = export(sample, "--dispatch", 0).folder
    change(folder)
    before = contents(folder)
    assert "is not replaced" in wavescan("export", sample, "--to", "viewer", "-o", folder, "--force", status=3).message
    assert contents(folder) == before


def test_renumbered_engines_are_named(export, captures, tmp_path):
    (tmp_path / "run").mkdir()
    for engine in (3, 5000):
        shutil.copy(captures["gfx9"], tmp_path / "run" / f"se{engine}.att")
    result = export(tmp_path / "run")
    assert "se3.att is SE0, se5000.att is SE1" in result.message
    assert list(load(result.folder, "filenames")["wave_filenames"]) == ["0", "1"]


def test_sources_are_copied_only_on_request(export, sample, root):
    assert not list(export(sample, "--dispatch", 0, cwd=root).folder.glob("s[no]*"))
    folder = export(sample, "--dispatch", 0, "--sources", cwd=root).folder
    assert load(folder, "snapshots") == {"/": {"corpora": {"sample": {"kernels.hip": "source_0_kernels.hip"}}}}
    assert (folder / "source_0_kernels.hip").read_bytes() == (root / SOURCE_FOLDER / "kernels.hip").read_bytes()


def link_to_a_key(path):
    (path.parent / "id_key").write_text("secret")
    path.symlink_to("id_key")


def make_huge(path):
    path.touch()
    os.truncate(path, 2**24 + 1)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (os.mkfifo, "not a regular file"),
        (os.mkdir, "not a regular file"),
        (lambda path: path.symlink_to(path.name), "symbolic links"),
        (link_to_a_key, "not that of source code"),
        (make_huge, "larger than 16 MiB"),
        (lambda path: path.write_bytes(b"\0"), "not text"),
    ],
)
def test_what_is_not_source_code_is_not_copied(export, sample, tmp_path, make, cause):
    (tmp_path / SOURCE_FOLDER).mkdir(parents=True)
    make(tmp_path / SOURCE_FOLDER / "kernels.hip")
    result = export(sample, "--dispatch", 0, "--sources", cwd=tmp_path)
    assert re.search(f"kernels.hip: source not copied: .*{cause}", result.message)
    assert load(result.folder, "snapshots") == {}
    assert not list(result.folder.glob("source_*"))


def test_odd_names_stay_text_and_inside_the_folder(export, sample, tmp_path):
    code = (sample / CODE).read_bytes()
    odd_folder, odd_name = "../work//ab/..", 'k"\\<\x1b> x.cu'
    for old, new in ((SOURCE_FOLDER, odd_folder), ("kernels.hip", odd_name)):
        assert len(old) == len(new)
        code = code.replace(old.encode(), new.encode())
    (sample / CODE).write_bytes(code)
    (tmp_path / "work" / "ab").mkdir(parents=True)
    (tmp_path / "work" / odd_name).write_text("text")
    folder = export(sample, "--dispatch", 0, "--sources", cwd=tmp_path / "work").folder
    assert sorted(os.listdir(tmp_path)) == ["sample", folder.name, "work"]

    # As the viewer joins the parts.
    parts, node = [], load(folder, "snapshots")
    while isinstance(node, dict):
        [(part, node)] = node.items()
        parts.append(part)
    assert parts[0] + "/".join(parts[1:]) == load(folder, "code")["code"][1][3].rpartition(":")[0]
    assert re.fullmatch(r"source_0_[\w.]+", node)
    assert (folder / node).read_text() == "text"


def test_real_folders_have_our_schema(export, real_data):
    ours = schema_of(export(real_data / "traces/gfx950/rocprofv3-fill_buffer").folder)
    real = [path.parent for path in real_data.glob("rocprofv3/*/ui_output_*/code.json")]
    assert [schema_of(folder) for folder in real] == [ours] * len(real) != []


def test_real_indexes_are_ours_but_for_the_names_of_counters(export, real_data):
    indexes = list(real_data.glob("rocprofv3/gfx942-default-*/ui_output_*/filenames.json"))
    assert indexes
    for index in indexes:
        result = export(index.parent.parent)
        ours, theirs = load(result.folder, "filenames"), load(index.parent, "filenames")
        # rocprofv3 names the counters that were asked for, though these traces hold no sample of them.
        assert (ours.pop("counter_names"), len(theirs.pop("counter_names"))) == ([], 4)
        assert ours.pop("wavescan")["verdict"] == "whole"
        assert ours == theirs


@pytest.mark.parametrize("case", ["gfx942/rocprofv3-global_load_reuse_4waves", "gfx950/rocprofv3-fill_buffer"])
def test_real_listings_are_rocprofv3s_row_for_row(export, real_data, case):
    case = real_data / "traces" / case
    with (case / "rocprofv3_stats.csv").open() as file:
        _, *expected = csv.reader(file)
    rows = load(export(case).folder, "code")["code"]
    assert [[str(cell) for cell in (*row[4:6], row[0], *row[6:])] for row in rows] == [
        [*row[:2], row[2].strip(), *row[3:7]] for row in expected
    ]


@pytest.mark.parametrize(
    ("case", "kind", "file", "key", "columns"),
    [
        ("gfx950/rocprofv3-wave_gemm", "perfevent", "se0_perfcounter", "data", range(7)),
        ("gfx942/rocprofv3-global_load_dword", "realtime", "realtime", "SE0", range(2)),
        ("gfx1100/E_32_32_4-be0ced", "other_simd", "other_simd_se0_0", "instructions", (1, 2, 4)),
    ],
)
def test_real_records_are_those_of_amds_decoder(export, real_data, case, kind, file, key, columns):
    case = real_data / "traces" / case
    calls = map(json.loads, (case / "se0.expected.jsonl").read_text().splitlines())
    expected = [
        [row[column] for column in columns] for call in calls if call["type"] == kind for row in call["records"]
    ]
    assert load(export(case / "se0.att", "--compat", "0.1.6").folder, file)[key] == expected != []
