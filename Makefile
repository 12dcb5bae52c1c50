# The everyday commands. Each is a few steps of CMake: see CMakePresets.json and docs/contributing/development.md.

# Hardware traces with their recorded answers. Tests and benchmarks that need them skip if the folder is not there.
export WAVESCAN_REAL_DATA ?= $(abspath ../shared)
JOBS ?= $(shell nproc)
REPLAYS ?= ON

.PHONY: all demo test test-arm test-threads sanitize lint format fuzz bench clean
.NOTPARALLEL:

# $(call build,preset[,targets])
build = { test -f build/$(1)/build.ninja || cmake --preset $(1) --log-level=WARNING; } && \
        cmake --build build/$(1) --parallel $(JOBS) $(if $(2),--target $(2))
ctest = ctest --test-dir build/$(1) --parallel $(JOBS) --output-on-failure --no-tests=error
pytest = .venv/bin/python -m pytest --quiet --numprocesses $(JOBS) --dist loadfile
# Only these jobs have the virtual environment that the Python package is built with.
with_python = cmake --preset release --log-level=WARNING -DWAVESCAN_BUILD_PYTHON=ON -DWAVESCAN_BUILD_REPLAYS=$(REPLAYS) \
              -DPython_EXECUTABLE=$(CURDIR)/.venv/bin/python

all: setup-build
	$(call build,release,products)

demo: setup-demo all
	@scripts/demo.sh build/release/bin/wavescan build/demo

test: setup-test
	$(with_python)
	$(call build,release)
	$(call ctest,release)
	$(pytest)

# A wheel in dist/ that carries the libraries it needs, and its tests. After `make test` nothing is left to compile.
.PHONY: wheel
wheel: setup-test
	$(with_python)
	$(call build,release,wavescan_python wavescan_command)
	.venv/bin/python scripts/make_wheel.py build/release dist
	.venv/bin/python -m pytest --quiet tests/wheel

# The NEON backend, under qemu-user.
test-arm: setup-check
	$(call build,arm,test_scan test_stitch test_profile)
	$(call ctest,arm) --tests-regex '^(scan|stitch|profile)'

# The drop-in's handles, the samples' double buffer and the scan of a large file, under ThreadSanitizer.
test-threads: setup-check
	$(call build,threads,test_rocprof_threads test_sample_threads test_file_threads)
	$(call ctest,threads) --tests-regex '_threads$$'

bench: setup-test
	$(call build,release,bench_scan bench_ls bench_decode bench_samples wavescan_command)
	build/release/bin/bench_scan
	build/release/bin/bench_ls build/release/bin/wavescan build/bench-ls.att
	build/release/bin/bench_decode --megabytes 8 --runs 25 $(foreach library,$(PEER),--peer "$(library)")
	build/release/bin/bench_samples

.PHONY: bench-top
bench-top: setup-test
	$(call build,release,wavescan_command write_sample)
	.venv/bin/python bench/top.py build/release build/bench-top
	.venv/bin/python bench/explain.py build/release build/bench-top

.PHONY: bench-long
bench-long: setup-test
	$(call build,release,wavescan_command bench_decode)
	.venv/bin/python bench/top_long.py build/release build/bench-long $(RELEASED)

.PHONY: bench-library
bench-library: setup-test
	$(call build,release,wavescan_command)
	.venv/bin/python bench/library.py build/release build/bench-library $(RELEASED)

.PHONY: bench-rgp
bench-rgp: setup-test
	$(call build,release,wavescan_command)
	.venv/bin/python bench/rgp.py build/release build/bench-rgp

.PHONY: bench-export
bench-export: setup-test
	$(call build,release,wavescan_command write_sample)
	.venv/bin/python bench/exports.py build/release build/bench-export

.PHONY: bench-python
bench-python: setup-test
	$(with_python)
	$(call build,release,wavescan_python bench_bindings)
	PYTHONPATH=build/release/python .venv/bin/python bench/bindings.py build/release/bin/bench_bindings

# CI has no time to repeat all that `make test` ran. It leaves out hardware traces, and of the command's tests it takes
# those on bad input and one file for each kind of analysis.
NOT_SANITIZED = ^corpus_
SANITIZED = tests/cli -m 'not large'
.PHONY: sanitize-ci
sanitize-ci: NOT_SANITIZED = ^corpus_|_real$$
sanitize-ci: SANITIZED = $(patsubst %,tests/cli/test_%.py,bad_input losses damaged_engines top explain diff export) \
                         -m 'not (large or hardware or foreign)'
sanitize sanitize-ci: setup-check
	$(call build,sanitizers)
	$(call ctest,sanitizers) --exclude-regex '$(NOT_SANITIZED)'
	WAVESCAN_BUILD=build/sanitizers $(pytest) $(SANITIZED)

# CPU seconds in all, and glob patterns of the targets to share them.
FUZZ_SECONDS ?= 300
FUZZ_TARGETS ?=
fuzzing = .venv/bin/python scripts/fuzz.py --jobs $(JOBS)
.PHONY: fuzzers fuzz-ci corpora coverage bench-worst

fuzzers: setup-check
	$(fuzzing) build

fuzz: fuzzers
	set -f; $(fuzzing) run --seconds $(FUZZ_SECONDS) $(FUZZ_TARGETS)

fuzz-ci: setup-check
	$(fuzzing) build --quickly
	$(fuzzing) check

corpora: fuzzers
	set -f; $(fuzzing) minimise $(FUZZ_TARGETS)

coverage: setup-check
	$(call build,coverage,fuzzers)
	$(fuzzing) coverage

bench-worst: setup-test
	$(call build,release,bench_worst)
	build/release/bin/bench_worst

# `prove-ci` leaves out the slow proofs and most planted faults. PROOFS says how the names of the proofs to run begin.
prover = PYTHONPATH=build/prover .venv/bin/python scripts/prove.py --jobs $(JOBS)
.PHONY: prove prove-ci
prove: setup-prove
	$(prover) $(PROOFS)

prove-ci: setup-prove
	$(prover) --quick

lint: setup-check
	cmake --preset sanitizers --log-level=WARNING
	.venv/bin/python scripts/lint.py $(FILES)

format: setup-check
	.venv/bin/python scripts/lint.py --format $(FILES)

clean:
	rm -rf build dist

setup-%:
	@scripts/setup.sh $*
