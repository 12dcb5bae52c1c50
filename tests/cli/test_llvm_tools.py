"""How LLVM's tools are found, and what happens when they fail."""

import csv
import json
import shutil

import pytest
from synthetic import page_data


def program(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return str(path)


def numbers(rows):
    return [{key: row[key] for key in row.keys() - {"instruction", "source", "source_chain", "kernel"}} for row in rows]


@pytest.mark.parametrize(
    ("script", "words"),
    [
        (None, "llvm-objdump was not found"),
        ("kill -ABRT $$", "llvm-objdump-16 was ended by signal 6; install llvm-22"),
        ("echo 'no \033good' >&2; exit 4", "ended with status 4 (no \\x1bgood)"),
        ("while :; do :; done", "did not finish in time"),
        ("exec >&- 2>&-; while :; do :; done", "did not finish in time"),
        ("exit 0", "printed no instructions"),
    ],
)
def test_without_a_working_objdump_every_number_is_the_same(wavescan, sample, tmp_path, script, words):
    if script is not None:
        program(tmp_path / "bin" / "llvm-objdump-16", script)
    env = {"PATH": str(tmp_path / "bin"), "ROCM_PATH": str(tmp_path)}
    if words == "did not finish in time":  # On a busy machine the other scripts could miss so short a limit too.
        env["WAVESCAN_TOOL_SECONDS"] = "1"
    result = wavescan("top", sample, "--json", env=env)
    assert result.message.count(words) == 1
    assert "WAVESCAN_" in result.message
    assert b'"instruction":"wait BF8C' in result.stdout
    assert numbers(map(json.loads, result.stdout.splitlines())) == numbers(wavescan.json("top", sample))


@pytest.mark.parametrize(
    "folder", ["rocm/llvm/bin", "rocm/lib/llvm/bin", "env [1]/lib/python3.12/site-packages/_rocm_sdk_core/lib/llvm/bin"]
)
def test_the_tools_are_found_in_rocm_and_in_pips(wavescan, sample, tmp_path, folder):
    for tool in ("llvm-objdump", "llvm-symbolizer", "llvm-cxxfilt"):
        program(tmp_path / folder / tool, f'exec {shutil.which(tool + "-22")} "$@"')
    (tmp_path / "env [1]/bin").mkdir(parents=True)
    env = {"PATH": str(tmp_path / "env [1]/bin"), "ROCM_PATH": str(tmp_path / "rocm")}
    assert wavescan.json("top", sample, env=env) == wavescan.json("top", sample)


def test_a_tool_that_fails_gives_way_to_the_next(wavescan, sample, tmp_path):
    program(tmp_path / "llvm/bin/llvm-objdump", "exit 1")
    assert wavescan.json("top", sample, env={"ROCM_PATH": str(tmp_path)}) == wavescan.json("top", sample)


def test_the_tools_beside_a_named_objdump_are_used(wavescan, sample, tmp_path):
    for tool in ("llvm-objdump", "llvm-symbolizer", "llvm-cxxfilt"):
        program(tmp_path / "mine" / tool, f'exec {shutil.which(tool + "-22")} "$@"')
    env = {"PATH": "/nowhere", "ROCM_PATH": "/nowhere"}
    rows = wavescan.json("top", sample, "--objdump", tmp_path / "mine/llvm-objdump", env=env)
    assert rows == wavescan.json("top", sample)


@pytest.mark.parametrize("script", ["exit 1", "echo '[]'", "echo '[{'"])
def test_a_symbolizer_that_fails_costs_only_the_lines(wavescan, sample, tmp_path, script):
    result = wavescan("top", sample, "--json", env={"WAVESCAN_SYMBOLIZER": program(tmp_path / "tool", script)})
    assert result.message.count("its source lines are not shown") == 1
    expected = [row | {"source": None, "source_chain": None} for row in wavescan.json("top", sample)]
    assert list(map(json.loads, result.stdout.splitlines())) == expected


@pytest.mark.parametrize("form", ["csv", "viewer", "html"])
def test_exports_have_the_same_numbers_without_llvm(wavescan, sample, tmp_path, form):
    def exported(name, env):
        out = tmp_path / name
        wavescan("export", sample, "--dispatch", 0, "--to", form, "-o", out, env=env)
        if form == "csv":
            return [row[:2] + row[3:-1] for row in csv.reader(out.read_text().splitlines())]
        if form == "html":
            return [row[:2] + row[5:] for row in page_data(out.read_bytes())["instructions"]]
        waves = {path.name: path.read_text() for path in out.glob("se*_wv*.json")}
        assert any(json.loads(wave)["wave"]["waitcnt"] for wave in waves.values())
        return [row[1:3] + row[4:] for row in json.loads((out / "code.json").read_text())["code"]], waves

    assert exported("without", {"PATH": "/nowhere", "ROCM_PATH": "/nowhere"}) == exported("with", None)


def test_a_setting_outranks_the_search(wavescan, sample):
    assert "/absent could not be started" in wavescan("top", sample, env={"WAVESCAN_OBJDUMP": "/absent"}).message
    flags = ("--objdump", "llvm-objdump-22", "--limit", 0)
    assert wavescan("top", sample, *flags, env={"WAVESCAN_OBJDUMP": "/absent"}).message == ""


def test_a_demangler_that_prints_without_end_leaves_names_mangled(wavescan, sample, tmp_path):
    rows = wavescan.json("ls", sample, env={"WAVESCAN_CXXFILT": program(tmp_path / "filter", "exec yes")})
    assert rows[2]["kernel"] == "_ZN6sample7iterateEPfj"


def test_real_llvm_19_is_too_old_for_gfx950(wavescan, real_data):
    if not shutil.which("llvm-objdump-19"):
        pytest.skip("no llvm-objdump-19")
    result = wavescan("top", real_data / "traces/gfx950/rocprofv3-fill_buffer", "--objdump", "llvm-objdump-19")
    assert "gfx950 instructions are shown as words: llvm-objdump-19" in result.message
    assert b"ADDRESS" in result.stdout


def test_names_are_demangled_only_if_they_are_shown(wavescan, sample, tmp_path):
    log = tmp_path / "runs"
    env = {"WAVESCAN_CXXFILT": program(tmp_path / "filter", f"echo >> {log}; exec llvm-cxxfilt-22")}
    assert b"KERNEL" not in wavescan("top", sample, "--dispatch", 0, env=env).stdout
    assert not log.exists()
    assert b"sample::gather<float>" in wavescan("top", sample, "--by", "kernel", env=env).stdout
    assert log.read_text() == "\n"
