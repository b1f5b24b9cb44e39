#!/usr/bin/env bash
# Counts the blocks that are really resident on this machine's GPU, and compares them with
# hipgauge's table. It takes a few seconds and cannot hang the GPU. Arguments go to CMake.
# Exit status: 0 they agree, 1 they differ, 2 an error, 77 there is no GPU.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=tools/install.sh
source tools/install.sh

install_debian "${example_packages[@]}"
install_hip

folder=build
options=()
if [[ ! -e /dev/kfd && -e /dev/nvidiactl ]]; then
  folder=build-nvidia
  capability=$(nvidia-smi --id=0 --query-gpu=compute_cap --format=csv,noheader)
  options=(-DHIPGAUGE_PLATFORM=nvidia "-DHIPGAUGE_GPU_TARGETS=sm_${capability/./}")
fi

# A folder that is already set up for the tests keeps them.
[[ -e $folder/CMakeCache.txt ]] || options+=(-DHIPGAUGE_BUILD_TESTS=OFF)
configure "$folder" "${options[@]}" "$@" >&2 || exit 2
cmake --build "$folder" --target residency_check >&2 || exit 2
"$folder/residency_check"
