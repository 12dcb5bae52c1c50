import gzip
import lzma
import os
import subprocess

import pytest

GFX12_HEADER = bytes.fromhex("1102000000000000")
LAUNCH = bytes.fromhex("7100180000000000")
LOSS = bytes.fromhex("0101000000000000")
COMMANDS = [["info"], ["ls"], ["tokens"], ["cut", "--dispatch", "0", "-o", "-"], ["cut", "--time", "0:9", "-o", "-"]]
BY_BYTES = ["cut", "--bytes", "0:99999", "-o", "-"]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "byte 0: the input is empty"),
        (GFX12_HEADER[:5], "byte 5: the input ends inside the 8-byte header"),
        (gzip.compress(GFX12_HEADER, mtime=0)[:10], "cannot be unpacked"),
        (lzma.compress(b"\x7fELF" + bytes(60)), "ELF"),
        (b"\x7fELF" + bytes(60), "ELF"),
        (b'{"rocprofiler-sdk-tool": []}', "text"),
        (bytes.fromhex("102885fe07000000"), "raw gfx9 tokens"),
        (LAUNCH * 3, "no thread-trace header"),
        (bytes.fromhex("1103000000000000"), "newer than gfx1250"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_trace_is_refused_with_its_cause(wavescan, tmp_path, content, words):
    path = tmp_path / "input.att"
    path.write_bytes(content)
    for name, *flags in [*COMMANDS, BY_BYTES]:
        result = wavescan(name, path, *flags, status=3)
        assert f"{path}: byte " in result.message and words in result.message
        assert result.stdout == b""
    assert words in wavescan("ls", "-", stdin=content, status=3).message


@pytest.mark.parametrize("header", ["11801f0000000000", "9101906800000000", "9102000000000000"])
def test_a_header_and_zeros_has_no_data(wavescan, header):
    for name, *flags in COMMANDS:
        result = wavescan(name, "-", *flags, stdin=bytes.fromhex(header) + bytes(1 << 20), status=1)
        assert "no data" in result.message
        assert len(result.stdout) < 1000


def test_a_trace_without_dispatches_says_so(wavescan):
    assert "no dispatch in this trace" in wavescan("ls", "-", stdin=GFX12_HEADER + b"\x48", status=1).message


def test_a_trace_may_end_inside_a_token(wavescan):
    result = wavescan("ls", "-", "--json", stdin=GFX12_HEADER + LAUNCH + LAUNCH[:7])
    assert (len(result.stdout.splitlines()), result.message) == (1, "")


def test_losses_and_unknown_prefixes_are_findings_with_offsets(wavescan):
    trace = GFX12_HEADER + LAUNCH + LOSS + b"\x07" * 12 + LAUNCH
    for name, *flags in (["info"], ["ls"], ["tokens"], ["cut", "--dispatch", "0:2", "-o", "-"]):
        result = wavescan(name, "-", *flags, stdin=trace, status=1)
        assert "byte 16: the GPU lost packets" in result.message
        assert "byte 24: unknown token prefix (12 in all)" in result.message
        assert result.stdout
    wavescan("cut", "-", "--dispatch", 1, "-o", "-", stdin=trace)


def test_rows_before_a_fault_are_still_shown(wavescan):
    result = wavescan("ls", "-", stdin=GFX12_HEADER + LAUNCH + bytes.fromhex("9101906800000000"), status=3)
    assert "byte 16: a second header has another version" in result.message
    assert len(result.stdout.splitlines()) == 2


def test_a_file_that_shrinks_gives_an_error(wavescan, tmp_path):
    path = tmp_path / "shrinking.att"
    path.write_bytes(GFX12_HEADER + LAUNCH * 500_000)
    process = subprocess.Popen([wavescan.program, "ls", path], stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    # Its rows fill the pipe long before it has read the whole file.
    process.stdout.read(1)
    os.truncate(path, 1000)
    _, message = process.communicate()
    assert process.returncode == 3
    assert b"shrank" in message


def test_names_stay_text(wavescan, captures, tmp_path):
    name = b'a "b"\n\x1b[31m\xff\xe2\x80\xae\xc3\xa9.att'
    path = os.fsencode(tmp_path) + b"/" + name
    assert 'a "b"\\x0a\\x1b[31m\\xff\\xe2\\x80\\xaeé.att: cannot open' in wavescan("ls", path, status=3).message
    with open(path, "wb") as file:
        file.write(captures["gfx9"].read_bytes())
    assert wavescan.json("ls", path)[0]["file"].endswith('a "b"\n\x1b[31m\ufffd\u202eé.att')
    assert b"\x1b" not in wavescan("info", path).stdout + wavescan("ls", path, "--json").stdout


@pytest.mark.parametrize(
    "arguments",
    [[], ["frobnicate"], ["ls"], ["ls", "a", "b"], ["ls", "-", "--compat", "0.2"], ["ls", "-", "--target", "h100"]],
)
def test_bad_usage(wavescan, arguments):
    result = wavescan(*arguments, status=2)
    assert result.message and not result.stdout


def test_a_full_disk_is_an_error(wavescan, captures):
    with open("/dev/full", "wb") as full:
        assert "No space left" in wavescan("ls", captures["gfx9"], stdout=full, status=3).message
