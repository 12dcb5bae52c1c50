# The everyday commands. Each is a few steps of CMake: see CMakePresets.json and docs/development.md.

# Hardware traces with their recorded answers. Tests and benchmarks that need them skip if the folder is not there.
export WAVESCAN_REAL_DATA ?= $(abspath ../shared)
JOBS ?= $(shell nproc)

.PHONY: all test sanitize lint format clean
.NOTPARALLEL:

# $(call build,preset[,targets])
build = { test -f build/$(1)/build.ninja || cmake --preset $(1) --log-level=WARNING; } && \
        cmake --build build/$(1) --parallel $(JOBS) $(if $(2),--target $(2))
ctest = ctest --test-dir build/$(1) --parallel $(JOBS) --output-on-failure --no-tests=error

all: setup-build
	$(call build,release)

test: setup-test
	$(call build,release)
	$(call ctest,release)

sanitize: setup-check
	$(call build,sanitizers)
	$(call ctest,sanitizers)

lint: setup-check
	cmake --preset sanitizers --log-level=WARNING
	.venv/bin/python scripts/lint.py $(FILES)

format: setup-check
	.venv/bin/python scripts/lint.py --format $(FILES)

clean:
	rm -rf build

setup-%:
	@scripts/setup.sh $*
