#!/usr/bin/env bash
# A first look at the command, on a synthetic capture. Usage: scripts/demo.sh WAVESCAN SCRATCH_FOLDER
set -euo pipefail
wavescan=$1
mkdir -p "$2"
capture=corpora/captures/synthetic-gfx12.att
cut=$2/dispatch-2.att

show() {
  printf '\n$ wavescan %s\n' "$*"
  "$wavescan" "$@" 2>&1
}

echo "The capture is synthetic: six dispatches on two queues, from three code objects."
show ls "$capture"
show cut "$capture" --dispatch 2 -o "$cut" --force
show ls "$cut"

sample=corpora/sample/capture
printf '\nThis folder is laid out as rocprofv3 writes it. Its kernels are compiled, and its traces synthetic.\n'
show ls "$sample"
show check "$sample"
show top "$sample" --by source --limit 4
show top "$sample" --kernel gather --limit 6
show export "$sample" --to html --sources -o "$2/report.html" --force
show export "$sample" --to perfetto -o "$2/sample.pftrace" --force
show explain "$sample"
