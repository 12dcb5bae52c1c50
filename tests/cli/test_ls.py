import subprocess

LS_KEYS = {
    *("file", "index", "byte_offset", "time", "entry_address", "code_object_id", "kernel"),
    *("workgroup_x", "workgroup_y", "workgroup_z", "vgprs", "sgprs", "lds_bytes"),
}
GFX12_HEADER = bytes.fromhex("1102000000000000")
LAUNCH = bytes.fromhex("7100180000000000")


def test_the_captures_are_what_their_program_writes(build, captures, tmp_path):
    subprocess.run([build / "bin" / "write_captures", tmp_path], check=True)
    for path in captures.values():
        assert (tmp_path / path.name).read_bytes() == path.read_bytes()


def test_json_rows(wavescan, capture):
    rows = wavescan.json("ls", capture)
    assert [row["index"] for row in rows] == list(range(6))
    assert all(row.keys() >= LS_KEYS for row in rows)
    assert [row["code_object_id"] for row in rows] == [1, 2, 1, 2, 3, 2]
    assert [row["pipe"] for row in rows] == [0, 1, 0, 0, 1, 0]
    assert all(row["file"] == str(capture) and row["kernel"] is None for row in rows)
    assert all(0x1000 <= int(row["entry_address"], 16) < 0x8000 for row in rows)
    times = {token["byte_offset"]: token["time"] for token in wavescan.json("tokens", capture)}
    assert [row["time"] for row in rows] == [times[row["byte_offset"]] for row in rows]


def test_a_pipe_and_every_kernel_give_the_same_rows(wavescan, capture):
    expected = [row | {"file": "-"} for row in wavescan.json("ls", capture, "--events")]
    best = wavescan("--version").stdout.decode().split("SIMD: ")[1].rstrip(")\n")
    for kernel in ("scalar", best):
        env = {"WAVESCAN_SIMD": kernel}
        assert wavescan.json("ls", "-", "--events", stdin=capture.read_bytes(), env=env) == expected
        assert f"SIMD: {kernel}" in wavescan("--version", env=env).stdout.decode()
    assert "scalar" in wavescan("ls", capture, env={"WAVESCAN_SIMD": "mmx"}, status=2).message


def test_events(wavescan, capture):
    rows = wavescan.json("ls", capture, "--events")
    kinds = [row["kind"] for row in rows]
    assert kinds[:4] == ["code_object_load", "code_object_load", "dispatch", "cs_partial_flush"]
    assert kinds.count("code_object_unload") == 1
    assert (rows[1]["code_object_id"], rows[1]["load_address"], rows[1]["load_size"]) == (2, "0x7f1238000000", 0x24000)
    assert [row["byte_offset"] for row in rows] == sorted(row["byte_offset"] for row in rows)


def test_the_table_is_aligned_and_fits(wavescan, captures):
    lines = wavescan("ls", captures["gfx12"]).stdout.decode().splitlines()
    assert lines[0].split()[:3] == ["INDEX", "BYTE", "TIME"]
    assert len(lines) == 7 and len({len(line) for line in lines}) == 1
    narrow = wavescan("ls", captures["gfx12"], env={"COLUMNS": "50"}).stdout.decode().splitlines()
    assert max(map(len, narrow)) <= 50 < len(lines[0])
    assert "ENTRY" in narrow[0]


def test_many_rows_stream_and_a_closed_pipe_is_no_error(wavescan, tmp_path):
    path = tmp_path / "many.att"
    path.write_bytes(GFX12_HEADER + LAUNCH * 100_000)
    assert len(wavescan("ls", path).stdout.splitlines()) == 100_001
    process = subprocess.Popen([wavescan.program, "ls", path], stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    process.stdout.readline()
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_target_sets_the_granules(wavescan, captures):
    plain = wavescan.json("ls", captures["gfx9"])
    exact = wavescan.json("ls", captures["gfx9"], "--target", "gfx950")
    assert any(row["lds_bytes"] for row in plain)
    assert [row["lds_bytes"] * 512 for row in exact] == [row["lds_bytes"] * 1280 for row in plain]
    assert "another generation" in wavescan("ls", captures["gfx9"], "--target", "gfx1201", status=2).message


def test_info(wavescan, capture):
    (info,) = wavescan.json("info", capture)
    assert info["generation"] == capture.stem.removeprefix("synthetic-")
    assert (info["dispatches"], info["queues"], info["code_object_loads"], info["pipeline_events"]) == (6, 2, 3, 6)
    tokens = wavescan.json("tokens", capture)
    assert info["wave_starts"] == info["wave_ends"] == sum(token["kind"] == "wave_end" for token in tokens)
    assert (info["size_bytes"], info["cycles"]) == (capture.stat().st_size, tokens[-1]["time"])
    assert info["realtime_hz"] == 100_000_000
    assert b"dispatches" in wavescan("info", "-", stdin=capture.read_bytes()).stdout


def test_compat_keeps_the_raw_address_that_amd_reports(wavescan, real_data):
    (path,) = (real_data / "traces/gfx942/rocprofv2-flash_mla").glob("se7.att")
    entries = [wavescan.json("ls", path, *flags)[0] for flags in ([], ["--compat", "0.1.6"])]
    assert [(row["entry_address"], row["code_object_id"]) for row in entries] == [("0x8600", 10), ("0x7f4ced428600", 0)]
