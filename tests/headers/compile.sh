#!/usr/bin/env bash
# Every header compiles alone, and all of them in two translation units that link and run.
# The second mode also evaluates the model at compile time.
# usage: compile.sh alone|together INCLUDE-FOLDER COMPILER FLAG... -- LINK-FLAG...
set -euo pipefail
mode=$1 include=$2
shift 2
compile=()
while [[ $1 != -- ]]; do
  compile+=("$1")
  shift
done
shift
compile+=(-I"$include" -Wall -Wextra -Wpedantic -Wconversion -Werror)

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mapfile -t headers < <(cd "$include" && find hipgauge -name '*.hpp' | sort)

if [[ $mode == alone ]]; then
  for header in "${headers[@]}"; do
    echo "#include <$header>" >"$work/${header//\//-}.cpp"
  done
  "${compile[@]}" -fsyntax-only "$work"/*.cpp
  echo "${#headers[@]} headers compile alone"
  exit
fi

# The second unit takes them in the opposite order.
printf '#include <%s>\n' "${headers[@]}" >"$work/first.cpp"
tac "$work/first.cpp" >"$work/second.cpp"
cat >>"$work/first.cpp" <<'CODE'
const void* tableInSecondUnit();
int main() { return tableInSecondUnit() == &hipgauge::devices::mi300x ? 0 : 1; }
CODE
echo 'const void* tableInSecondUnit() { return &hipgauge::devices::mi300x; }' >>"$work/second.cpp"
"${compile[@]}" -fsyntax-only "$(dirname "$0")/constant_expressions.cpp"
for unit in first second; do "${compile[@]}" -c "$work/$unit.cpp" -o "$work/$unit.o"; done
"${CXX:-c++}" "$work"/{first,second}.o -o "$work/program" "$@"
"$work/program"
