#!/usr/bin/env bash
# Builds every fuzz target into $OUT, each with its dictionary, options and seed corpus.
# See docs/contributing/fuzzing.md.
# Uses OSS-Fuzz's variables: CC, CXX, CFLAGS, CXXFLAGS, LIB_FUZZING_ENGINE, OUT, WORK and SRC.
set -euo pipefail
project=$(cd "$(dirname "$0")/../.." && pwd)
build=${WORK:?}/wavescan

cmake -S "$project" -B "$build" -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=None -DCMAKE_UNITY_BUILD=ON \
  -DCMAKE_C_COMPILER="$CC" -DCMAKE_C_FLAGS="$CFLAGS" -DCMAKE_CXX_COMPILER="$CXX" -DCMAKE_CXX_FLAGS="$CXXFLAGS" \
  -DWAVESCAN_FUZZ_ENGINE="$LIB_FUZZING_ENGINE" -DWAVESCAN_BUILD_COMMAND=OFF -DWAVESCAN_STATIC_CONTAINERS=ON \
  -DWAVESCAN_SIMDJSON_DIR="$SRC/simdjson/singleheader" -DWAVESCAN_UNOPTIMISED_HOST="${WAVESCAN_UNOPTIMISED_HOST:-OFF}"
cmake --build "$build" --parallel "${JOBS:-$(nproc)}" --target fuzzers

while read -r name; do
  install "$build/bin/fuzz_$name" "$OUT/"
  cp "$build/bin/fuzz_$name.dict" "$OUT/"
  cp "$project/fuzz/oss-fuzz/default.options" "$OUT/fuzz_$name.options"
  (cd "$project/corpora/fuzz/$name" && cmake -E tar cf "$OUT/fuzz_${name}_seed_corpus.zip" --format=zip -- *)
done <"$build/fuzz/targets.txt"
