# Built with the root of this repository as its context. In OSS-Fuzz's own tree, a `git clone` replaces the COPY.
FROM gcr.io/oss-fuzz-base/base-builder
RUN apt-get update && apt-get install -y --no-install-recommends ninja-build rapidjson-dev libprotozero-dev libfccp-dev libutf8proc-dev \
    libarchive-dev libsqlite3-dev zlib1g-dev libzstd-dev liblzma-dev libbz2-dev liblz4-dev nettle-dev libacl1-dev
RUN git clone --depth 1 --branch v3.0.1 https://github.com/simdjson/simdjson.git $SRC/simdjson
COPY . $SRC/wavescan
RUN printf '#!/bin/bash -eu\nexec "$SRC/wavescan/fuzz/oss-fuzz/build.sh"\n' >$SRC/build.sh
WORKDIR $SRC/wavescan
