"""The build and the test programs themselves."""

import json
import os
import re
import subprocess

import pytest


@pytest.mark.parametrize(("has_bad_trace", "outcome"), [(False, "Skipped"), (True, "Failed")])
def test_missing_real_data_is_a_skip_unless_another_case_fails(build, captures, tmp_path, has_bad_trace, outcome):
    if has_bad_trace:
        (tmp_path / "traces").mkdir()
        (tmp_path / "traces/other.att").write_bytes(captures["gfx9"].read_bytes())
    # A copy, so that ctest leaves its log here.
    (tmp_path / "CTestTestfile.cmake").write_text((build / "tests/CTestTestfile.cmake").read_text())
    command = ["ctest", "--test-dir", tmp_path, "--verbose", "--tests-regex", "^token_real$"]
    result = subprocess.run(command, env=os.environ | {"WAVESCAN_REAL_DATA": tmp_path}, capture_output=True, text=True)
    assert "SKIPPED: no real data" in result.stdout
    assert f"***{outcome}" in result.stdout


def test_cmake_4_configures_a_fetched_library_that_asks_for_an_old_cmake(root, tmp_path):
    cmake = root / "build/tools/cmake/data/bin/cmake"
    if not cmake.exists():
        pytest.skip("no CMake 4, which `scripts/setup.sh test` installs")
    (tmp_path / "cli11").mkdir()
    (tmp_path / "cli11/CMakeLists.txt").write_text("cmake_minimum_required(VERSION 3.4)\nproject(CLI11 NONE)\n")
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.25)
        project(user NONE)
        include({root}/cmake/Dependencies.cmake)
        FetchContent_MakeAvailable(CLI11)""")
    command = [cmake, "-G", "Ninja", "-S", tmp_path, "-B", tmp_path / "build"]
    subprocess.run([*command, f"-DFETCHCONTENT_SOURCE_DIR_CLI11={tmp_path}/cli11"], check=True)


def test_the_fuzz_preset_asks_for_no_check_that_needs_rtti(root, tmp_path):
    """The core has none, so the fuzzers would not link. Only the flags are read, and any compiler will do for that."""
    any_compiler = [
        "-DCMAKE_C_COMPILER=cc",
        "-DCMAKE_CXX_COMPILER=c++",
        "-DCMAKE_CXX_FLAGS=",
        "-DCMAKE_EXE_LINKER_FLAGS=",
    ]
    subprocess.run(["cmake", "--preset", "fuzz", "-B", tmp_path, *any_compiler], cwd=root, check=True)
    commands = [entry["command"] for entry in json.loads((tmp_path / "compile_commands.json").read_text())]
    assert any("/fuzz/" in command for command in commands)
    for command in commands:
        assert re.findall(r"-f(no-)?sanitize=\S*(?:undefined|vptr)", command)[-1] == "no-", command
