#!/usr/bin/env bash
# Installs the package by each of pip's routes, and uses it from outside the checkout.
# usage: install.sh PYTHON SOURCE LIBROCRAND VERSION
set -euo pipefail
python=$1 source=$2 library=$3 version=$4
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

mkdir checkout tmp
cp -r "$source"/{.gitignore,CMakeLists.txt,LICENSE,pyproject.toml,cmake,docs,include,python} checkout
git -C checkout init --quiet --initial-branch main
git -C checkout add --all
git -C checkout -c user.name=test -c user.email=test@example.invalid commit --quiet -m release

# Each route compiles the same sources, so compile them once, and unoptimised.
export TMPDIR=$work/tmp CCACHE_DIR=$work/ccache CCACHE_BASEDIR=$work CCACHE_NOHASHDIR=1
export CMAKE_CXX_COMPILER_LAUNCHER=ccache SKBUILD_CMAKE_DEFINE=CMAKE_CXX_FLAGS_RELEASE=-O0

# The build's requirements are already installed, so nothing is downloaded.
install() {
  "$python" -m pip install --quiet --no-index --no-build-isolation --no-cache-dir \
    --root-user-action ignore --target "$1" "$2"
  PYTHONPATH=$1 "$python" - "$library" "$version" <<'CODE'
import sys
import hipgauge
kernel = hipgauge.read(sys.argv[1], target="gfx90a")[0]
assert hipgauge.occupancy("mi250x", kernel).blocks > 0
assert hipgauge.__version__ == sys.argv[2]
CODE
  [[ -s $1/hipgauge/_core.pyi && -e $1/hipgauge/py.typed ]]
  [[ $(ls "$1") == $'hipgauge\n'hipgauge-$version.dist-info ]]
  if ldd "$1"/hipgauge/*.so | grep -E 'amdhip|hsa'; then exit 1; fi
  echo "Installed and used: $2"
}

install from_checkout ./checkout
install from_git "git+file://$work/checkout"
# This builds the wheel from the sdist.
"$python" -m build --no-isolation --outdir dist checkout >build.log || { cat build.log && exit 1; }
install from_sdist dist/*.tar.gz
install from_wheel dist/*.whl
