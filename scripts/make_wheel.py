"""Packs a finished build as a wheel that carries the libraries it needs, with their licences.

It compiles nothing. The licences come from the system's packages, so it needs Debian or a system derived from it.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# The packages whose headers or static libraries are compiled into our binaries.
COMPILED_IN = [
    "libcli11-dev",
    "libfccp-dev",
    "libhwy-dev",
    "libmsgsl-dev",
    "libprotozero-dev",
    "libutf8proc-dev",
    "rapidjson-dev",
]

NOTICE = """\
This wheel holds code from the packages below. The licence of each is in the file of its name, which may refer to a text
in common-licenses/. `apt-get source SOURCE=VERSION` fetches a package's source. Each shared library is a file in
wavescan.libs/, changed only in the names by which it is loaded, and you may replace it with your own build.

PACKAGE SOURCE=VERSION
"""


def run(*command: str | Path) -> str:
    """Runs a tool, and shows its messages only if it fails."""
    # auditwheel looks for patchelf on PATH.
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    result = subprocess.run(command, env=os.environ | {"PATH": path}, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{result.stdout}{result.stderr}")
    return result.stdout


def run_module(*command: str | Path) -> None:
    run(sys.executable, "-m", *command)


def only(folder: Path, pattern: str = "*") -> Path:
    (path,) = folder.glob(pattern)
    return path


def plain_wheel(build: Path, scratch: Path) -> Path:
    """What `pip wheel` makes, but from the binaries in `build`, whose configuration it leaves alone."""
    run("cmake", "--install", build, "--component", "python", "--strip", "--prefix", scratch / "installed")
    settings = ["wheel.cmake=false", "wheel.platlib=true", f"wheel.force-include.{scratch / 'installed'}=."]
    options = ["--no-deps", "--no-build-isolation", *(f"--config-settings={setting}" for setting in settings)]
    run_module("pip", "wheel", *options, "--wheel-dir", scratch / "plain", ROOT)
    return only(scratch / "plain")


def package_of(library: Path) -> str:
    """The package from which auditwheel copied a library. Its own bill of materials misses those in /lib."""
    name_without_hash = re.sub(r"-[0-9a-f]{8}\.so", ".so", library.name)
    return run("dpkg-query", "--search", f"*/{name_without_hash}").partition(":")[0]


def add_licences(unpacked: Path) -> None:
    packages = sorted({*COMPILED_IN, *map(package_of, unpacked.glob("wavescan.libs/*"))})
    folder = only(unpacked, "*.dist-info") / "licenses/third-party"
    (folder / "common-licenses").mkdir(parents=True)
    for package in packages:
        text = Path("/usr/share/doc", package, "copyright").read_bytes()
        (folder / package).write_bytes(text)
        for name in re.findall(r"/usr/share/common-licenses/([\w.-]*\w)", text.decode(errors="replace")):
            shutil.copy(Path("/usr/share/common-licenses", name), folder / "common-licenses")
    sources = run("dpkg-query", "--show", "--showformat=${Package} ${source:Package}=${source:Version}\n", *packages)
    (folder / "README").write_text(NOTICE + sources)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder with the Python package and the command")
    parser.add_argument("output", type=Path, help="the folder for the wheel, which replaces our earlier wheels there")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        plain = plain_wheel(arguments.build, scratch)
        run_module("auditwheel", "repair", "--zip-compression-level=0", "--wheel-dir", scratch / "repaired", plain)
        run_module("wheel", "unpack", "--dest", scratch / "unpacked", only(scratch / "repaired"))
        add_licences(only(scratch / "unpacked"))

        arguments.output.mkdir(parents=True, exist_ok=True)
        for earlier in arguments.output.glob("wavescan-*.whl"):
            earlier.unlink()
        run_module("wheel", "pack", "--dest-dir", arguments.output, only(scratch / "unpacked"))
    print(only(arguments.output, "wavescan-*.whl"))


if __name__ == "__main__":
    main()
