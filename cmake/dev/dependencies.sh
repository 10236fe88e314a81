# shellcheck shell=bash disable=SC2154  # root and deps come from ./dev
# Finds each dependency of ./dev, or provides it. A folder under .deps/ is complete if it exists.

# shellcheck source=cmake/dev/debian.sh
source "$root/cmake/dev/debian.sh"

# need NAME...: makes the build tools and each NAME available to the commands that follow.
need() {
  local name
  mkdir -p "$deps"
  exec 9>"$deps/.lock"
  lock 9 .deps
  need_programs "${CXX:-g++}:g++" cmake:cmake ninja:ninja-build
  if is_debian; then need_programs ccache:ccache; fi
  for name in extras "$@"; do "need_$name"; done
  exec 9>&-
}

# need_programs PROGRAM:DEBIAN_PACKAGE...
need_programs() {
  local pair missing=()
  for pair in "$@"; do
    command -v "${pair%:*}" >/dev/null || missing+=("${pair##*:}")
  done
  ((${#missing[@]} == 0)) || apt_install "${missing[@]}"
}

# cmake_finds PACKAGE VERSION
cmake_finds() {
  cmake -S "$root/cmake/dev/probe" -B "$deps/probe" -G Ninja -U "$1_DIR" \
    -Dpackage="$1" -Dversion="$2" >"$deps/probe.log" 2>&1 && return
  # Keep the compiler checks for the next probe, unless they are what failed or was interrupted.
  grep -q '(find_package)' "$deps/probe.log" || rm -rf "$deps/probe"
  return 1
}

# Last, so that whatever the caller names wins.
add_prefix() { export CMAKE_PREFIX_PATH=${CMAKE_PREFIX_PATH:+$CMAKE_PREFIX_PATH:}$1; }

need_kokkos() {
  if [[ ! -d $deps/kokkos ]]; then
    cmake_finds Kokkos 4.5 && return
    is_debian || die "CMake finds no Kokkos 4.5 or newer. Install one (spack install kokkos+openmp," \
      "or see https://kokkos.org) and add its prefix to CMAKE_PREFIX_PATH."
    if apt_offers libkokkos-dev 5.0; then
      apt_install libkokkos-dev
      return
    fi
    unpack_kokkos
  fi
  add_prefix "$deps/kokkos/usr"
  export CMAKE_TOOLCHAIN_FILE=${CMAKE_TOOLCHAIN_FILE:-$deps/kokkos/toolchain.cmake}
}

# Trilinos's build of Kokkos 4, which is Serial and leaves complex numbers unaligned.
need_kokkos4() {
  local deps=$deps/kokkos4
  is_debian || die "this check takes Debian's Kokkos 4. Elsewhere, configure a build with your own."
  mkdir -p "$deps"
  [[ -d $deps/kokkos ]] || unpack_kokkos libtrilinos-kokkos-dev 4
  export CMAKE_PREFIX_PATH=$deps/kokkos/usr CMAKE_TOOLCHAIN_FILE=$deps/kokkos/toolchain.cmake
}

need_arm() {
  local deps=$deps/arm architecture=arm64 name
  need_programs aarch64-linux-gnu-g++:g++-aarch64-linux-gnu qemu-aarch64:qemu-user
  mkdir -p "$deps"
  unset CMAKE_PREFIX_PATH
  for name in kokkos catch2 sleef; do
    [[ -d $deps/$name ]] || "unpack_$name"
    add_prefix "$deps/$name/usr"
  done
  export CMAKE_TOOLCHAIN_FILE=$deps/kokkos/toolchain.cmake
}

# For one benchmark: elsewhere than on Debian, CMake takes it only if it finds it.
need_kernels() {
  if [[ ! -d $deps/kokkos-kernels ]]; then
    if ! is_debian || cmake_finds KokkosKernels ""; then return; fi
    unpack_kokkos_kernels
  fi
  add_prefix "$deps/kokkos-kernels/usr"
}

need_catch2() {
  if [[ ! -d $deps/catch2 ]]; then
    cmake_finds Catch2 3.4 && return
    is_debian || die "CMake finds no Catch2 3. Install it and add its prefix to CMAKE_PREFIX_PATH."
    if apt_offers libcatch2-dev 3.4; then
      apt_install libcatch2-dev
      return
    fi
    unpack_catch2
  fi
  add_prefix "$deps/catch2/usr"
}

need_benchmark() { cmake_finds benchmark 1.7 || apt_install libbenchmark-dev; }

# Optional for users: elsewhere than on Debian, CMake takes it only if it finds it.
need_mpi() {
  if is_debian && ! command -v mpicxx >/dev/null; then apt_install libopenmpi-dev openmpi-bin; fi
}

# Optional for users: elsewhere than on Debian, CMake takes them only if it finds them.
need_extras() {
  local package missing=()
  is_debian || return 0
  for package in libsleef-dev libcli11-dev libopenblas-openmp-dev; do apt_has $package || missing+=("$package"); done
  ((${#missing[@]} == 0)) || apt_install "${missing[@]}"
}

# pip_install NAME REQUIREMENT...: a virtual environment cannot be renamed, so a file marks it done.
pip_install() {
  local venv=$deps/$1
  shift
  [[ -f $venv/requirements && $(<"$venv/requirements") == "$*" ]] && return
  python3 -c 'import ensurepip' 2>/dev/null || apt_install python3-venv
  say "installing $* into ${venv#"$root/"}"
  python3 -m venv --clear "$venv"
  "$venv/bin/python" -m pip install --quiet --disable-pip-version-check "$@" >&2
  echo "$*" >"$venv/requirements"
}

# CMake takes the Python of the active virtual environment.
need_python() {
  python3 -c 'import pathlib, sysconfig; pathlib.Path(sysconfig.get_path("include"), "Python.h").stat()' 2>/dev/null ||
    apt_install python3-dev
  pip_install python 'numpy>=2.3,<3' 'scipy>=1.17,<2' 'nanobind>=2.4,<4' matplotlib
  export VIRTUAL_ENV=$deps/python
  need_dlpack
}

need_dlpack() {
  if [[ ! -d $deps/dlpack ]]; then
    cmake_finds dlpack 1.0 && return
    is_debian || die "CMake finds no DLPack 1.x. Install it and add its prefix to CMAKE_PREFIX_PATH."
    unpack_dlpack
  fi
  add_prefix "$deps/dlpack/usr"
}

need_peers() { pip_install peers 'numpy>=2.3,<3' scipy numba matplotlib; }

need_linters() {
  need_programs git:git clang-format-19:clang-format-19 clang-tidy-22:clang-tidy-22 shellcheck:shellcheck
  need_clang
  pip_install venv 'ruff==0.14.*' 'mypy==1.18.*'
}

need_sanitizers() {
  need_clang
  if is_debian && ! apt_has libclang-rt-19-dev; then apt_install libclang-rt-19-dev; fi
}

need_clang() {
  need_programs clang++-19:clang-19
  if is_debian && ! apt_has libomp-19-dev; then apt_install libomp-19-dev; fi
}

need_clang_cuda() {
  need_cuda
  need_programs clang++-22:clang-22
  need_clang
}

need_hip() {
  need_clang
  if [[ ! -d $deps/hip ]]; then
    if [[ -f /opt/rocm/include/hip/hip_runtime.h ]]; then add_prefix /opt/rocm && return; fi
    is_debian || die "no HIP headers. Install ROCm under /opt/rocm."
    unpack_hip
  fi
  add_prefix "$deps/hip/usr"
}

need_sycl() {
  need_clang
  command -v icpx >/dev/null && return
  if [[ ! -x $deps/sycl/bin/icpx ]]; then
    command -v micromamba >/dev/null || die "no icpx. Install Intel's oneAPI compiler, or micromamba, and put it on PATH."
    say "installing Intel's compiler from conda-forge into .deps/sycl"
    micromamba create --yes --quiet --prefix "$deps/sycl" --channel conda-forge dpcpp_linux-64=2025 gxx_linux-64=13 >&2
  fi
  PATH=$PATH:$deps/sycl/bin
}

need_cuda() {
  PATH=$PATH:/usr/local/cuda/bin
  command -v nvcc >/dev/null && return
  say "nvcc is not on PATH; using NVIDIA's wheels"
  pip_install cuda 'cuda-toolkit[nvcc,nvvm,crt,cudart,cccl]==13.0.*'
  local folders=("$deps"/cuda/lib/python*/site-packages/nvidia/cu13/bin)
  PATH=$PATH:${folders[0]}
  command -v nvcc >/dev/null || die "no nvcc. Install the CUDA toolkit and put nvcc on PATH."
}
