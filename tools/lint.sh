#!/usr/bin/env bash
# Runs the linters on the given files, or on all of them. Needs a configured build/.
set -euo pipefail
cd "$(dirname "$0")/.."

if (($#)); then files=("$@"); else mapfile -t files < <(git ls-files); fi
matching() { printf '%s\n' "${files[@]}" | grep -E "$1" || true; }

matching '\.(hpp|cpp|hip)$' | xargs -r clang-format-22 --dry-run --Werror
matching '\.sh$|^\.ci/run$' | xargs -r shellcheck --external-sources
matching '\.cpp$' | xargs -r -n 1 clang-tidy-22 --quiet -p build \
  --extra-arg=-Wno-c2y-extensions # Boost.Test uses __COUNTER__.
