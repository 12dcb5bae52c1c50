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
