"""The wheel that `make wheel` left in dist/, installed in a new virtual environment that can reach no LLVM."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

# All that our binaries may take from the system. The manylinux standard promises these wherever pip installs it.
SYSTEM_LIBRARY = re.compile(r"(ld-linux.*|linux-vdso|lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+|z))\.so[.\d]*")


def run(*command, **options):
    result = subprocess.run([str(word) for word in command], capture_output=True, text=True, timeout=300, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def pip(root, *arguments):
    run(sys.executable, "-m", "pip", *arguments, "--no-compile", "--constraint", root / "requirements-dev.txt")


@pytest.fixture(scope="module")
def wheel(root):
    (path,) = (root / "dist").glob("wavescan-*.whl")
    return path


@pytest.fixture(scope="module")
def venv(root, wheel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("venv")
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    pip(root, "--python", folder / "bin/python", "install", wheel)
    return folder


@pytest.fixture(scope="module")
def packages(venv):
    return next(venv.glob("lib/python*/site-packages"))


@pytest.fixture(scope="module")
def bare(venv):
    """The whole environment of what is run. These two variables name all the places where wavescan looks for LLVM."""
    return {"PATH": str(venv / "bin"), "ROCM_PATH": str(venv / "no-rocm")}


def from_outside(libraries, folder):
    """The names of those that are not in `folder`, and that a system need not have."""
    outside = [path for path in map(Path, libraries) if not path.resolve().is_relative_to(folder)]
    return [path.name for path in outside if not SYSTEM_LIBRARY.fullmatch(path.name)]


def loaded_by(environment, *command):
    """The libraries that the loader loaded for the last program that the process ran, by its own log."""
    result = subprocess.run(
        command, env=environment | {"LD_DEBUG": "scopes"}, capture_output=True, text=True, check=True
    )
    log = result.stderr.rpartition("Initial object scopes")[2]
    return {path for scope in re.findall(r"scope \d+:(.*)", log) for path in scope.split() if ".so" in path}


def test_one_wheel_serves_every_python_and_many_systems(wheel):
    assert re.fullmatch(r"wavescan-[\d.]+-cp310-abi3-manylinux_2_\d+_\w+\.whl", wheel.name)


def test_the_command_loads_its_libraries_from_the_wheel(bare, packages):
    libraries = loaded_by(bare, "wavescan", "--version")
    assert from_outside(libraries, packages) == []
    assert {Path(path).name for path in libraries} >= {path.name for path in (packages / "wavescan.libs").iterdir()}


def test_the_module_loads_its_libraries_from_the_wheel(bare, packages):
    others = loaded_by(bare, "python", "-Ic", "import numpy, cffi, _cffi_backend")
    libraries = loaded_by(bare, "python", "-Ic", "import wavescan") - others
    assert from_outside([path for path in libraries if "/lib-dynload/" not in path], packages) == []
    assert {Path(path).name for path in libraries} >= {path.name for path in (packages / "wavescan.libs").iterdir()}


def test_the_check_sees_that_the_build_itself_needs_the_system(bare, build):
    needed = from_outside(loaded_by(bare, build / "bin/wavescan", "--version"), build)
    assert {"libsimdjson", "libarchive", "libsqlite3", "libzstd"} <= {name.partition(".")[0] for name in needed}


def test_the_command_lists_cuts_and_explains_without_llvm(bare, wavescan, sample, tmp_path):
    def rows(*arguments):
        return [json.loads(line) for line in run("wavescan", *arguments, "--json", env=bare).splitlines()]

    assert len(rows("ls", sample)) == 6
    assert rows("ls", sample) == wavescan.json("ls", sample, env=bare)
    run("wavescan", "cut", sample, "--dispatch", 1, "-o", tmp_path / "cut", env=bare)
    assert [row["kernel"] for row in rows("ls", tmp_path / "cut")] == ["_ZN6sample7iterateEPfj"] * 2
    explained = rows("explain", sample)
    assert explained == wavescan.json("explain", sample, env=bare)
    assert [kernel["kinds"] for kernel in explained] == [kernel["kinds"] for kernel in wavescan.json("explain", sample)]

    report = subprocess.run(["wavescan", "explain", sample], env=bare, capture_output=True, text=True, check=True)
    assert "llvm-objdump was not found" in report.stderr
    assert subprocess.run(["wavescan", "ls", tmp_path / "missing"], env=bare, capture_output=True).returncode == 3


def test_python_lists_cuts_and_explains_without_llvm(bare, packages, wavescan, sample, tmp_path):
    script = """if True:
        import json, sys, wavescan
        folder = wavescan.open(sys.argv[1])
        folder.cut(sys.argv[2], dispatch=1)
        explained = [vars(kernel) for kernel in folder.explain()]
        print(json.dumps([wavescan.__file__, [row.kernel for row in folder.dispatches], explained]))"""
    command = ["python", "-Ic", script, sample, tmp_path / "cut"]
    result = subprocess.run(command, env=bare, capture_output=True, text=True)
    assert "llvm-objdump was not found" in result.stderr
    file, kernels, explained = json.loads(result.stdout)
    assert Path(file).is_relative_to(packages)
    assert kernels == [row["kernel"] for row in wavescan.json("ls", sample, env=bare)]
    assert [row["kernel"] for row in wavescan.json("ls", tmp_path / "cut", env=bare)] == ["_ZN6sample7iterateEPfj"] * 2
    assert explained == wavescan.json("explain", sample, env=bare)


@pytest.mark.parametrize("compression", ["--zstd", "--xz", "--gzip"])
def test_the_bundled_libraries_open_an_archive(bare, sample, tmp_path, compression):
    run("tar", compression, "-cf", tmp_path / "archive", "-C", sample, ".")
    assert run("wavescan", "ls", tmp_path / "archive", env=bare) == run("wavescan", "ls", sample, env=bare)


def test_the_command_works_from_a_folder_that_is_not_pythons_own(root, wheel, tmp_path):
    """As after `pip install --user`, where the launcher that auditwheel would write fails."""
    pip(root, "install", "--no-deps", "--target", tmp_path, wheel)
    assert run(tmp_path / "bin/wavescan", "--version", env={"PYTHONPATH": str(tmp_path)}).startswith("wavescan ")


@pytest.mark.parametrize(
    ("what", "file"),
    [
        ("man", "man/man1/wavescan.1"),
        ("bash", "bash-completion/completions/wavescan"),
        ("zsh", "zsh/site-functions/_wavescan"),
        ("fish", "fish/vendor_completions.d/wavescan.fish"),
    ],
)
def test_it_installs_the_manual_page_and_the_completion_scripts(venv, wavescan, what, file):
    assert (venv / "share" / file).read_bytes() == wavescan("--generate", what).stdout


def test_every_library_in_it_has_its_licence(root, packages):
    folder = next(packages.glob("wavescan-*.dist-info")) / "licenses"
    assert (folder / "LICENSE").read_text() == (root / "LICENSE").read_text()
    licences = {path.name: path.read_text() for path in (folder / "third-party").iterdir() if path.is_file()}

    for library in (packages / "wavescan.libs").iterdir():
        original = re.sub(r"-[0-9a-f]{8}\.so", ".so", library.name)
        package = run("dpkg-query", "--search", f"*/{original}").partition(":")[0]
        assert "copyright" in licences[package].lower()
        assert f"\n{package} " in licences["README"]

    # The libraries that the build names. zlib is the system's, and only the tests use doctest and benchmark.
    declared = re.findall(r"^\w+_declare\(([\w.]+)", (root / "cmake/Dependencies.cmake").read_text(), re.M | re.I)
    names = {name.lower().rpartition(".")[2] for name in declared} - {"zlib", "doctest", "benchmark"}
    assert len(names) >= 12
    assert [name for name in names if not any(name in package for package in licences)] == []

    cited = set(re.findall(r"/usr/share/(common-licenses/[\w.-]*\w)", "".join(licences.values())))
    assert cited
    assert [name for name in cited if not (folder / "third-party" / name).is_file()] == []
