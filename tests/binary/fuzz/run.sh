#!/usr/bin/env bash
# Builds a libFuzzer target with ASan and UBSan, and runs it from the tests' samples.
# Usage: run.sh reader|demangler [SECONDS] [BUILD_FOLDER], after building the tests.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
target=$1 seconds=${2:-600} build=${3:-build}
samples=$build/tests/binary/samples
work=$build/fuzz/$target
mkdir -p "$work/corpus"

clang++-22 -std=c++17 -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
  -D_GLIBCXX_ASSERTIONS -DHIPGAUGE_WITH_ZSTD -DHIPGAUGE_WITH_ZLIB -DHIPGAUGE_WITH_LZ4 \
  -I"$here/../../../include" \
  "$here/${target}_fuzzer.cpp" "$here/exercise.cpp" -lzstd -lz -llz4 -o "$work/fuzzer"

if [[ $target == reader ]]; then
  "$build/tests/binary/binary_mutation_test" --run_test=mutation/write_originals -- "$work/corpus"
  find "$work/corpus" -type f -size +40k -delete
else
  llvm-nm-22 --just-symbol-name "$samples/names.co" | grep -v '\.' | split -l 1 - "$work/corpus/name-"
  truncate --size=-1 "$work"/corpus/name-*
fi
"$work/fuzzer" "$work/corpus" -max_total_time="$seconds" -timeout=10 -malloc_limit_mb=512 \
  -artifact_prefix="$work/" -print_final_stats=1
