#!/usr/bin/env bash
# Installs what a job needs and does not have: Debian packages and, for tests, a virtual environment in .venv.
# Usage: scripts/setup.sh build|demo|test|check|prove
set -euo pipefail
cd "$(dirname "$0")/.."
job=${1:?build, demo, test, check or prove}

packages=(g++ cmake ninja-build libmsgsl-dev libhwy-dev libfmt-dev libcli11-dev libsimdjson-dev doctest-dev libbenchmark-dev)
packages+=(rapidjson-dev libprotozero-dev libutf8proc-dev libfccp-dev zlib1g-dev libzstd-dev)
packages+=(libarchive-dev libsqlite3-dev)
# For instruction text and kernel names, which is all that the demo needs beyond a build.
if [[ $job != build ]]; then packages+=(llvm-22); fi
if [[ $job == demo ]]; then job=build; fi
if [[ $job != build ]]; then
  packages+=(binutils git xz-utils zstd python3 python3-venv)
  packages+=(python3-dev pkgconf abigail-tools)
  # For the tests of the HTML report.
  packages+=(chromium-headless-shell)
  # For the tests of the manual page and of shell completion.
  packages+=(man-db zsh fish)
fi
if [[ $job == check ]]; then
  packages+=(clang-19 clang-format-19 clang-tidy-22 libclang-rt-19-dev llvm-19 lld-19)
  # The fuzzers are built with OSS-Fuzz's compiler and C++ library.
  packages+=(clang-22 libc++-22-dev libc++abi-22-dev libclang-rt-22-dev lld-22)
  # The fuzzers carry these within them.
  packages+=(liblzma-dev libbz2-dev liblz4-dev nettle-dev libacl1-dev)
  if [[ $(uname -m) == x86_64 ]]; then packages+=(g++-aarch64-linux-gnu qemu-user); fi
fi

if command -v dpkg-query >/dev/null; then
  missing=()
  for package in "${packages[@]}"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  if ((${#missing[@]})); then
    echo "Installing Debian packages: ${missing[*]}"
    as_root=(env DEBIAN_FRONTEND=noninteractive)
    if ((EUID != 0)); then as_root=(sudo "${as_root[@]}"); fi
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
  fi
else
  echo "No dpkg here, so nothing is installed. This job needs the equivalents of: ${packages[*]}"
fi

if [[ $job != build ]] && ! cmp -s requirements-dev.txt .venv/requirements-dev.txt; then
  echo "Making a virtual environment in .venv with:" $(<requirements-dev.txt)
  python=/usr/bin/python3
  [[ -x $python ]] || python=python3
  "$python" -m venv .venv
  .venv/bin/pip install --quiet --disable-pip-version-check --requirement requirements-dev.txt
  cp requirements-dev.txt .venv/
fi

# For the test that CMake 4 can configure what we fetch. It is kept out of .venv, where it would replace the system's.
if [[ $job == test && ! -d build/tools/cmake ]]; then
  .venv/bin/pip install --quiet --disable-pip-version-check --target build/tools cmake==4.1.0
fi

# The prover's solver and disassembler.
if [[ $job == prove ]] && ! cmp -s proofs/requirements.txt build/prover/requirements.txt; then
  rm -rf build/prover
  .venv/bin/pip install --quiet --disable-pip-version-check --no-compile --target build/prover \
    --requirement proofs/requirements.txt
  cp proofs/requirements.txt build/prover/
fi
