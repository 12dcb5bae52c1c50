name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true
jobs:
  check:
    runs-on: ubuntu-latest
    container:
      image: debian:12
      # LeakSanitizer attaches to the process that it checks, and ThreadSanitizer changes its address layout.
      options: --cap-add SYS_PTRACE --security-opt seccomp=unconfined
    timeout-minutes: 45
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git make
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: findings
          path: build/oss-fuzz/findings
          if-no-files-found: ignore
