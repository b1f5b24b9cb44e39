# shellcheck shell=bash
# Installs what a job lacks, and says so first. Sourced from the repository's root.

# shellcheck source=tools/packages.sh
source tools/packages.sh

# What Debian does not package goes here, and nowhere else on the machine.
deps=${HIPGAUGE_DEPS:-$PWD/.deps}
rocm=${ROCM_PATH:-/opt/rocm}

install_debian() {
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian, so nothing is installed. The job needs the like of: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing with apt-get: ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

has_own_rocm() { [[ $rocm != /usr && -e $rocm/include/hip/hip_runtime_api.h ]]; }

install_hip() {
  if has_own_rocm; then
    echo "Using the ROCm in $rocm as it is." >&2
  else
    install_debian "${hip_packages[@]}"
  fi
}

# A library that the tests only read. Installing it would bring Debian's HIP along, so beside
# another ROCm it is only unpacked.
install_sample_library() {
  if ! has_own_rocm; then
    install_debian "$1"
    return
  fi
  local folder=$deps/$1
  CMAKE_LIBRARY_PATH=$folder/usr/lib/$(uname -m)-linux-gnu:${CMAKE_LIBRARY_PATH:-}
  export CMAKE_LIBRARY_PATH
  [[ ! -e $folder/usr ]] || return 0
  echo "Unpacking Debian's $1 into $folder" >&2
  mkdir -p "$folder"
  (cd "$folder" && apt-get download -qq "$1" && dpkg-deb --extract ./*.deb . && rm ./*.deb)
}

# HIP 7 with its headers and all that it needs, down to a newer C library, unpacked from Debian's
# newest suites. apt gets a state of its own, so the system is left alone. Fails if they cannot be
# had, as when those suites have moved on to another major version.
install_hip7() {
  local root=$deps/hip7 apt=$deps/hip7/apt mirror package
  [[ ! -e $root/.installed ]] || return 0
  # shellcheck disable=SC2016 # apt expands this itself.
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
  # shellcheck disable=SC2016 # Without package lists there are no labels.
  [[ -n $mirror ]] || mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' |
    grep -m 1 '/debian/$') || true
  [[ -n $mirror ]] || return 1
  echo "Unpacking HIP 7 from Debian's experimental and unstable suites into $root" >&2
  rm -rf "$root"
  mkdir -p "$apt"/{lists/partial,archives/partial,none}
  : >"$apt/status"
  printf 'deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] %s %s main\n' \
    "$mirror" unstable "$mirror" experimental >"$apt/sources.list"
  local private=(apt-get -qq -o Dir::State="$apt" -o Dir::State::status="$apt/status"
    -o Dir::Cache="$apt" -o Dir::Etc::SourceList="$apt/sources.list"
    -o Dir::Etc::SourceParts="$apt/none" -o Dir::Etc::PreferencesParts="$apt/none"
    -o Acquire::Languages=none -o APT::Sandbox::User="$(id -un)" -o Debug::NoLocking=true)
  "${private[@]}" update || return 1
  "${private[@]}" install --download-only --no-install-recommends --target-release experimental \
    'libamdhip64-dev=7.*' || return 1
  for package in "$apt"/archives/*.deb; do
    dpkg-deb --extract "$package" "$root" || return 1
  done
  rm -rf "$apt"
  # LLVM looks for its own libraries in ../lib, and then only in the system's folders.
  ln -s "$(uname -m)-linux-gnu" "$root/usr/lib/lib"
  touch "$root/.installed"
}

# install_conda FOLDER PACKAGE...
install_conda() {
  local prefix=$deps/$1
  shift
  [[ $(cat "$prefix/.installed" 2>/dev/null) != "$*" ]] || return 0
  if ! command -v micromamba >/dev/null; then
    echo "micromamba is needed to install from conda-forge: $*" >&2
    return 1
  fi
  echo "Installing from conda-forge into $prefix: $*" >&2
  rm -rf "$prefix"
  micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "$@"
  echo "$*" >"$prefix/.installed"
}

# What builds and checks the Python package, and the Triton whose kernels the tests read.
install_python() {
  install_conda python python=3.12 triton=3.6 pip nanobind scikit-build-core python-build pytest ruff mypy
}

# The report's browser driver and linters, as tools/web/package.json pins them.
install_node_tools() {
  command -v npm >/dev/null || install_debian nodejs npm
  export NODE_PATH=$deps/node/node_modules
  ! cmp -s tools/web/package.json "$deps/node/.installed" || return 0
  echo "Installing with npm into $deps/node: the packages in tools/web/package.json" >&2
  mkdir -p "$deps/node"
  cp tools/web/package.json "$deps/node/"
  npm install --prefix "$deps/node" --no-audit --no-fund --ignore-scripts --loglevel=error
  cp tools/web/package.json "$deps/node/.installed"
}

# configure FOLDER CMAKE-ARGUMENT...: with Ninja, unless the folder already has a generator.
configure() {
  CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja} cmake -S . -B "$@" --log-level=WARNING
}
