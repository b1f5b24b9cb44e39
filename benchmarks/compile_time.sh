#!/usr/bin/env bash
# What including hipgauge adds to an -O2 compile: the best of five, in seconds of CPU time.
# usage: compile_time.sh [COMPILER [FLAG...]]
set -euo pipefail
cd "$(dirname "$0")/.."
(($#)) || set -- g++
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

echo '#include <hip/hip_runtime_api.h>' >"$work/hip_runtime_api.h.cpp"
echo '#include <hipgauge/model.hpp>' >"$work/model.hpp.cpp"
echo '#include <hipgauge/hipgauge.hpp>' >"$work/hipgauge.hpp.cpp"
cp tests/packaging/consumer/main_job.cpp "$work/the main job.cpp"

TIMEFORMAT='%U %S'
for unit in hip_runtime_api.h model.hpp hipgauge.hpp 'the main job'; do
  for _ in 1 2 3 4 5; do
    { time "$@" -std=c++17 -O2 -Iinclude -D__HIP_PLATFORM_AMD__ -DHIPGAUGE_WITH_ZSTD \
      -DHIPGAUGE_WITH_ZLIB -c "$work/$unit.cpp" -o "$work/unit.o" 2>&3; } 3>&2 2>&1
  done | awk -v unit="$unit" '
    NR == 1 || $1 + $2 < best { best = $1 + $2 }
    END { printf "%-20s %.2f\n", unit, best }'
done
