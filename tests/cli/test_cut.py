import hashlib
import os
import pty
import resource
import subprocess

import pytest

PLACE = ("file", "index", "byte_offset", "time")


def without_place(rows):
    return [{key: value for key, value in row.items() if key not in PLACE} for row in rows]


def with_gap(wavescan, capture, path, size):
    """The capture with `size` zero bytes, which take no time and no disk, just after its third dispatch."""
    third = wavescan.json("ls", capture)[2]["byte_offset"]
    split = next(
        token["byte_offset"]
        for token in wavescan.json("tokens", capture)
        if token["kind"] == "wave_end" and token["byte_offset"] > third
    )
    data = capture.read_bytes()
    with path.open("wb") as file:
        file.write(data[:split])
        file.seek(size, 1)
        file.write(data[split:])
    return path


def test_each_dispatch_is_cut_with_all_of_its_waves(wavescan, capture, tmp_path):
    rows = wavescan.json("ls", capture)
    for row in rows:
        out = tmp_path / f"{row['index']}.att"
        assert "wrote" in wavescan("cut", capture, "--dispatch", row["index"], "-o", out).message
        assert without_place(wavescan.json("ls", out))[0] == without_place([row])[0]
        assert out.stat().st_size < capture.stat().st_size * 3 / 4
    wavescan("cut", capture, "--dispatch", "0:6", "-o", tmp_path / "all.att")
    everything = wavescan.json("ls", tmp_path / "all.att")
    assert without_place(everything) == without_place(rows)
    assert len({ours["time"] - theirs["time"] for ours, theirs in zip(everything, rows, strict=True)}) == 1
    assert wavescan.json("info", tmp_path / "all.att")[0]["wave_ends"] == wavescan.json("info", capture)[0]["wave_ends"]


def test_time_and_bytes_exclude_their_end(wavescan, capture):
    rows = wavescan.json("ls", capture)
    for flag, key in (("--time", "time"), ("--bytes", "byte_offset")):
        for text, expected in (
            (f"{rows[1][key]}:{rows[3][key]}", rows[1:3]),
            (f"{rows[1][key] + 1}:{hex(rows[3][key] + 1)}", rows[2:4]),
            (f"{rows[4][key]}:", rows[4:]),
            (f":{rows[1][key]}", rows[:1]),
        ):
            piece = wavescan("cut", capture, flag, text, "-o", "-").stdout
            assert without_place(wavescan.json("ls", "-", stdin=piece)) == without_place(expected)


@pytest.mark.parametrize("generation", ["gfx9", "gfx12"])
@pytest.mark.parametrize("dispatch", [1, 2, 4])
def test_a_pipe_gives_the_cut_that_a_file_gives(wavescan, captures, tmp_path, generation, dispatch):
    # Dispatch 2 spans several chunks, which a pipe has to keep aside until its end is known.
    path = with_gap(wavescan, captures[generation], tmp_path / "gap.att", 3 << 19)
    from_file = wavescan("cut", path, "--dispatch", dispatch, "-o", "-").stdout
    spool = {"TMPDIR": str(tmp_path)}
    assert (
        wavescan("cut", "-", "--dispatch", dispatch, "-o", "-", stdin=path.read_bytes(), env=spool).stdout == from_file
    )
    assert dispatch == 1 or (len(from_file) > 3 << 19) == (dispatch == 2)
    assert list(tmp_path.iterdir()) == [path]


def test_a_time_whose_timestamp_is_in_the_next_chunk(wavescan):
    start = bytes.fromhex("11801f0000000000 0020 0100001000000000")
    tail = bytes.fromhex("0020 8f0001000000 0100002000000000 1000")
    cuts = {
        wavescan("cut", "-", "--time", "100:", "-o", "-", stdin=start.ljust(reset_at, b"\0") + tail).stdout
        for reset_at in (1000, (1 << 19) - 8, (1 << 19) - 2)
    }
    assert len(cuts) == 1 and cuts.pop().endswith(tail)


def test_links_are_written_through(wavescan, captures, tmp_path):
    expected = wavescan("cut", captures["gfx9"], "--dispatch", 0, "-o", "-").stdout
    link, target = tmp_path / "link", tmp_path / "target"
    link.symlink_to("target")
    for flags in ([], ["--force"]):
        wavescan("cut", captures["gfx9"], "--dispatch", 0, "-o", link, *flags)
        assert link.is_symlink() and target.read_bytes() == expected
    with target.open("wb") as redirected:
        wavescan("cut", captures["gfx9"], "--dispatch", 0, "-o", link, stdout=redirected)
    assert target.read_bytes() == expected


def test_a_killed_cut_leaves_no_output(wavescan, captures, tmp_path):
    command = [wavescan.program, "cut", "-", "--bytes", "0:", "-o", tmp_path / "out.att"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
        process.stdin.write(captures["gfx9"].read_bytes() + bytes(1 << 21))
        process.stdin.flush()
        process.kill()
    assert [path.name[:10] for path in tmp_path.iterdir()] == [".wavescan-"]


def test_waves_that_never_end_are_a_finding(wavescan, captures):
    data = captures["gfx11"].read_bytes()[:-100]
    result = wavescan("cut", "-", "--dispatch", 5, "-o", "-", stdin=data, status=1)
    assert "ends before all selected waves" in result.message
    assert result.stdout.endswith(data[-50:])


def test_an_existing_file_is_replaced_only_with_force_and_only_by_a_whole_cut(wavescan, captures, tmp_path):
    capture, out = captures["gfx9"], tmp_path / "out.att"
    out.write_bytes(b"precious")
    assert "--force" in wavescan("cut", capture, "--dispatch", 0, "-o", out, status=3).message
    wavescan("cut", capture, "--dispatch", 6, "-o", out, "--force", status=1)

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    full = wavescan("cut", capture, "--bytes", "0:", "-o", out, "--force", status=3, preexec_fn=limit_file_size)
    assert "cannot write" in full.message
    assert out.read_bytes() == b"precious" and list(tmp_path.iterdir()) == [out]
    wavescan("cut", capture, "--dispatch", 0, "-o", out, "--force")
    assert "another file" in wavescan("cut", out, "--dispatch", 0, "-o", out, "--force", status=2).message
    assert len(wavescan.json("ls", out)) >= 1
    wavescan("cut", capture, "--dispatch", 0, "-o", tmp_path / "no" / "folder", status=3)


@pytest.mark.parametrize(
    ("selector", "status", "words"),
    [
        ([], 2, "say what to cut"),
        (["--dispatch", "0", "--time", "0:9"], 2, "only one"),
        (["--dispatch", "6"], 1, "no dispatch 6; the trace has 6"),
        (["--dispatch", "4:9"], 1, "no dispatch 6"),
        (["--dispatch", "18446744073709551615"], 1, "no dispatch 18446744073709551615"),
        (["--dispatch", "3:3"], 2, "above the start"),
        (["--dispatch", "one"], 2, "whole numbers"),
        (["--dispatch=-1"], 2, "whole numbers"),
        (["--time", "99999999:"], 1, "the trace ends at cycle"),
        (["--time", "5000:5001"], 1, "idle gap"),
        (["--bytes", "0:8"], 1, "no data"),
        (["--bytes", "10:12"], 1, "no data"),
        (["--bytes", "100"], 2, "a range"),
        (["--bytes", "200:100"], 2, "above the start"),
        (["--bytes", "100:99999"], 2, "past the end"),
        (["--bytes", "99999:"], 2, "past the end"),
        (["--bytes", "18446744073709551610:18446744073709551615"], 2, "past the end"),
        (["--bytes", "0:18446744073709551616"], 2, "below 2^64"),
    ],
)
def test_bad_selections_write_nothing(wavescan, captures, tmp_path, selector, status, words):
    capture = captures["gfx12"]
    for path in (capture, "-"):
        result = wavescan("cut", path, *selector, "-o", tmp_path / "out", status=status, stdin=capture.read_bytes())
        assert words in result.message
        assert list(tmp_path.iterdir()) == []


@pytest.mark.large
def test_five_gigabytes_in_little_memory(wavescan, captures, tmp_path):
    capture, gap = captures["gfx12"], 5_000_000_000
    path = with_gap(wavescan, capture, tmp_path / "big.att", gap)

    def limit_memory():
        resource.setrlimit(resource.RLIMIT_AS, (100_000_000, 100_000_000))

    rows = wavescan.json("ls", path, preexec_fn=limit_memory)
    expected = wavescan.json("ls", capture)
    assert rows[5] == expected[5] | {"file": str(path), "byte_offset": expected[5]["byte_offset"] + gap}
    piece = wavescan("cut", path, "--dispatch", 5, "-o", "-", preexec_fn=limit_memory)
    path.unlink()
    assert piece.stdout == wavescan("cut", capture, "--dispatch", 5, "-o", "-").stdout


@pytest.mark.parametrize(
    ("case", "begin", "size", "digest"),
    [
        ("gfx950/r_32_32_16_2-a34275", 650, 4300, "f5012b05bc7cd39f"),
        ("gfx1201/r_32_32_16_2-96202b", 503, 5601, "4b587c8e44219b64"),
    ],
)
def test_known_cuts_of_hardware_traces(wavescan, real_data, case, begin, size, digest):
    piece = wavescan("cut", real_data / "traces" / case / "se0.att", "--bytes", f"{begin}:", "-o", "-").stdout
    assert (len(piece), hashlib.sha256(piece).hexdigest()[:16]) == (size, digest)


def test_a_cut_is_not_written_to_a_terminal(wavescan, captures):
    ours, theirs = pty.openpty()
    try:
        result = wavescan("cut", captures["gfx9"], "--dispatch", 0, "-o", "-", stdout=theirs, status=2)
    finally:
        os.close(ours)
        os.close(theirs)
    assert "binary" in result.message
