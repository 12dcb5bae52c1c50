"""How llvm-objdump and llvm-cxxfilt are found, and what happens when they fail."""

import json
import shutil

import pytest


def program(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return str(path)


def numbers(rows):
    return [{key: row[key] for key in row.keys() - {"instruction", "source", "kernel"}} for row in rows]


@pytest.mark.parametrize(
    ("script", "words"),
    [
        (None, "llvm-objdump was not found"),
        ('[ "$1" = --version ] && echo "LLVM version 16.0.6" || kill -ABRT $$', "is LLVM 16, too old for gfx942"),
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
    assert numbers(map(json.loads, result.stdout.splitlines())) == numbers(wavescan.json("top", sample))


def test_objdump_is_found_in_rocm_and_runs_only_on_code_that_ran(wavescan, sample, tmp_path):
    log = tmp_path / "log"
    program(tmp_path / "llvm/bin/llvm-objdump", f'echo "$*" >> {log}; exec {shutil.which("llvm-objdump-22")} "$@"')
    rows = wavescan.json("top", sample, "--dispatch", 1, env={"PATH": "/nowhere", "ROCM_PATH": str(tmp_path)})
    assert rows[0]["kernel"] == "_ZN6sample7iterateEPfj"  # There is no llvm-cxxfilt.
    [arguments] = log.read_text().splitlines()
    assert f"--start-address={0x1900} --stop-address={0x1968}" in arguments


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
    assert "LLVM 19, too old for gfx950" in result.message
    assert b"ADDRESS" in result.stdout
