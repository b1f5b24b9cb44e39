#!/usr/bin/env bash
# Times `hipgauge diff` on a large library, beside llvm-readelf and diff doing the same job.
# Usage: benchmarks/diff.sh [HIPGAUGE [LIBRARY]]
set -euo pipefail
hipgauge=$(realpath "${1:-build/hipgauge}")
library=$(realpath "${2:-/usr/lib/x86_64-linux-gnu/librocsparse.so.0}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# Prints a table row with the best of some runs, and the last line of the output.
measure() {
  local title=$1 runs=$2 best=0 start took
  shift 2
  for ((run = 0; run < runs; run++)); do
    start=$(date +%s%N)
    "$@" >output.txt
    took=$((($(date +%s%N) - start) / 1000000))
    if ((best == 0 || took < best)); then best=$took; fi
  done
  printf '| %s | %d.%02d | %s |\n' "$title" $((best / 1000)) $((best % 1000 / 10)) "$(tail -n 1 output.txt)"
}

with_llvm() {
  for side in old new; do
    mkdir "$side"
    ln -s "$library" "$side/library"
    (cd "$side" && llvm-objdump-22 --offloading library >/dev/null &&
      llvm-readelf-22 --notes library.*amdgcn* >"../$side.txt")
    rm -r "$side"
  done
  diff old.txt new.txt | wc -l | sed 's/$/ lines differ/'
}

"$hipgauge" inspect "$library" --json >old.json
# The worst case: every kernel changes, by a leading 1 in its register counts.
sed -E 's/"(numRegs|allocatedVgprs)": /&1/g' old.json >new.json

echo '| Sides | Seconds | Result |'
echo '|---|---|---|'
measure 'Two binaries' 5 "$hipgauge" diff "$library" "$library"
measure 'Two usage files' 5 "$hipgauge" diff old.json old.json
measure 'Two usage files, every kernel changed' 5 "$hipgauge" diff old.json new.json
measure 'Two binaries, by llvm-objdump, llvm-readelf and diff' 1 with_llvm
