"""A selector means the same in every subcommand, for a file, a pipe and a folder."""

import pytest
from synthetic import CODE, PACKET_LOSS, dispatch, trace_bytes, trace_name, write_capture

TOKENS = dispatch("gather", 2) + dispatch("iterate", 3) + dispatch("gather", 4) + dispatch("iterate", 5)
SELECTORS = [
    [],
    ["--dispatch", "1:3"],
    ["--dispatch", "last"],
    ["--kernel", "gather"],
    ["--kernel", "iterate", "--nth", 1],
    ["--time", "300:700"],
    ["--bytes", "500:900"],
]
FORMATS = ["perfetto", "viewer", "csv", "html"]


def answer(wavescan, name, source, selector, out, **options):
    """What a subcommand makes of `source`, but for the source's path."""
    flags = [*selector, "--code", f"1:{CODE}"]
    if name in ("info", "ls", "check", "top"):
        rows = wavescan.json(name, source, *flags, **options)
        return [{key: value for key, value in row.items() if key != "file"} for row in rows]
    if name == "diff":
        return wavescan.json("diff", source, out.parent / "-", *flags, **options)
    wavescan(*(["cut"] if name == "cut" else ["export", "--to", name]), source, "-o", out, *flags, **options)
    return {path.name: path.read_bytes() for path in out.rglob("*.json")} if out.is_dir() else out.read_bytes()


@pytest.mark.parametrize("name", ["info", "ls", "check", "top", "diff", "cut", *FORMATS])
def test_a_pipe_gives_what_the_file_gives(wavescan, tmp_path, name):
    data = trace_bytes(TOKENS)
    (tmp_path / "-").write_bytes(data)  # So that exports give both the same name.
    for turn, selector in enumerate(SELECTORS[name == "cut" : 1 if name in ("info", "ls", "check") else None]):
        expected = answer(wavescan, name, tmp_path / "-", selector, tmp_path / f"file{turn}")
        assert expected
        assert answer(wavescan, name, "-", selector, tmp_path / f"pipe{turn}", stdin=data) == expected, selector


def test_the_last_dispatch_is_the_one_that_ls_lists_last(wavescan, sample, tmp_path):
    (tmp_path / "one.att").write_bytes(trace_bytes(TOKENS))
    for source, last in ((sample, 2), (tmp_path / "one.att", 3)):
        assert max(row["index"] for row in wavescan.json("ls", source)) == last
        rows = [wavescan.json("top", source, "--dispatch", each) for each in ("last", last, last - 1)]
        assert rows[0] == rows[1] != rows[2]
    (tmp_path / "none.att").write_bytes(trace_bytes([]))
    assert "0 dispatches" in wavescan("top", tmp_path / "none.att", "--dispatch", "last", status=1).message


@pytest.mark.parametrize("to", FORMATS)
def test_no_message_in_an_export_says_where_the_input_lay(wavescan, tmp_path, to):
    folder = tmp_path / "home" / "some one" / "run" / "gpu-node-17"
    write_capture(folder, TOKENS, TOKENS[:-10], [*TOKENS[:-30], PACKET_LOSS, *TOKENS[-30:]], [], [])
    (folder / trace_name(3)).write_bytes(b"no trace")
    (folder / trace_name(4)).unlink()
    (folder / trace_name(4)).symlink_to("nowhere")
    (folder / "run_results.json").write_text("{")
    (folder / ".hidden.att").touch()
    out = tmp_path / "out" / "export"
    out.parent.mkdir()
    tool = ["--objdump", folder / "no-objdump"] * (to != "csv")
    message = wavescan("export", folder.parent, "--to", to, "-o", out, *tool, status=1).message
    assert "some one/run/gpu-node-17" in message
    written = b"".join(path.read_bytes() for path in out.parent.rglob("*") if path.is_file())
    assert to == "csv" or trace_name(1).encode() in written
    assert [
        word for word in (b"home/", b"some one", b"one/run", b"gpu-node", tmp_path.name.encode()) if word in written
    ] == []
