#!/usr/bin/env bash
# Builds the command and the saxpy example, and runs the example with the given arguments.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=tools/install.sh
source tools/install.sh

install_debian "${example_packages[@]}"
install_hip

# A folder that is already set up for the tests keeps them.
[[ -e build/CMakeCache.txt ]] || configure build -DHIPGAUGE_BUILD_TESTS=OFF
cmake --build build --parallel "$(nproc)" --target saxpy hipgauge_cli
build/examples/saxpy "$@"
