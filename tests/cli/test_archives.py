"""Archives and compressed files give what the folder gives."""

import bz2
import gzip
import io
import lzma
import shutil
import tarfile
import zipfile

import pytest
from containers import zstd

TRACE = "sample_4711_shader_engine_1_1.att"
COMPRESSORS = {"gz": gzip.compress, "xz": lzma.compress, "bz2": bz2.compress, "zst": zstd}


def tar_of(files):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            if isinstance(content, str):
                member.type, member.linkname, content = tarfile.SYMTYPE, content, b""
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return data.getvalue()


def files_of(folder, below="run/"):
    return {below + path.name: path.read_bytes() for path in sorted(folder.iterdir())}


def top(wavescan, path, **options):
    return wavescan.json("top", path, "--limit", 0, **options)


@pytest.mark.parametrize("ending", ["tar", "tar.gz", "tar.zst", "tar.xz", "zip"])
def test_an_archive_gives_the_same_as_its_folder(wavescan, sample, tmp_path, ending):
    path = tmp_path / f"run.{ending}"
    if ending == "zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files_of(sample, "größe/").items():
                archive.writestr(name, content)
    else:
        path.write_bytes(COMPRESSORS.get(ending[4:], bytes)(tar_of(files_of(sample) | {"run/._x.att": b"fork"})))
    expected = top(wavescan, sample)
    assert len(expected) > 20
    assert top(wavescan, path) == expected
    assert top(wavescan, "-", stdin=path.read_bytes()) == expected
    wavescan("cut", path, "--dispatch", 0, "-o", tmp_path / "cut")
    assert top(wavescan, tmp_path / "cut") == wavescan.json("top", sample, "--dispatch", 0, "--limit", 0)
    wavescan("export", path, "--to", "csv", "-o", path, "--force", status=2)


@pytest.mark.parametrize("ending", COMPRESSORS)
def test_a_compressed_file_is_read_in_a_folder_and_alone(wavescan, sample, ending):
    expected = top(wavescan, sample), top(wavescan, sample / TRACE), wavescan("tokens", sample / TRACE).stdout
    for path in (sample / TRACE, *sample.glob("*.out")):
        path.with_name(f"{path.name}.{ending}").write_bytes(COMPRESSORS[ending](path.read_bytes()))
        path.unlink()
    packed = sample / f"{TRACE}.{ending}"
    assert (top(wavescan, sample), top(wavescan, packed), wavescan("tokens", packed).stdout) == expected


def test_a_member_is_named_by_its_path(wavescan, sample, tmp_path):
    path = tmp_path / "run.tar"
    path.write_bytes(tar_of(files_of(sample)))
    assert "give one of them" in wavescan("tokens", path, status=2).message
    assert wavescan("tokens", path / "run" / TRACE).stdout == wavescan("tokens", sample / TRACE).stdout
    assert "no such trace" in wavescan("ls", path / "other.att", status=3).message


def test_no_name_of_a_member_leads_out(wavescan, sample, tmp_path):
    path, out = tmp_path / "run.tar", tmp_path / "deep/out"
    out.parent.mkdir()
    link = {"linked/se0.att": str(sample / TRACE)}
    path.write_bytes(tar_of(files_of(sample, "../../a/") | files_of(sample, f"{tmp_path}/b/") | link))
    result = wavescan("cut", path, "--kernel", "*gather*", "--nth", 0, "-o", out)
    assert "its target is not a file of the capture" in result.message
    wavescan("cut", path, "--dispatch", "0:6", "-o", out, "--force")
    assert sorted(entry.name for entry in tmp_path.iterdir()) == ["deep", "run.tar", "sample"]
    assert [entry.name for entry in out.parent.iterdir()] == ["out"] and (out / "a" / TRACE).exists()


def test_damage_costs_what_lies_behind_it(wavescan, sample, tmp_path):
    whole = gzip.compress(tar_of(files_of(sample) | {"run/z.json": bytes(range(256)) * 4000}), compresslevel=0)
    path = tmp_path / "run.tar.gz"
    for content, cause in ((whole[:-500_000], "cut short"), (whole[:-8] + bytes(4) + whole[-4:], "data check")):
        path.write_bytes(content)
        result = wavescan("top", path, status=1)
        assert f"{path}: byte " in result.message and cause in result.message
        assert result.stdout == wavescan("top", sample).stdout
    path.write_bytes(whole[:12])
    assert "cannot be unpacked" in wavescan("top", path, status=3).message


def test_a_damaged_file_of_a_folder_is_a_finding(wavescan, sample):
    (sample / "other.att.gz").write_bytes(b"\x1f\x8bnonsense")
    assert "other.att.gz: byte " in wavescan("ls", sample, status=1).message


def test_a_file_that_is_there_twice_counts_once(wavescan, sample):
    expected = top(wavescan, sample)
    (sample / f"{TRACE}.gz").write_bytes(gzip.compress((sample / TRACE).read_bytes()))
    shutil.move(shutil.make_archive(sample.parent / "all", "zip", sample), sample)
    assert top(wavescan, sample) == expected
    assert "all.zip: is left out" in wavescan("ls", sample).message


def test_a_bomb_meets_the_limit(wavescan, tmp_path):
    member = tarfile.TarInfo("se0.att")
    member.size = 1 << 40
    for content in (zstd(member.tobuf(tarfile.GNU_FORMAT) + bytes(1 << 20)), zstd(b"1" + bytes(1 << 24)) * 70):
        (tmp_path / "bomb").write_bytes(content)
        assert "more than the limit of 1024 MiB" in wavescan("ls", tmp_path / "bomb", status=3).message
