# shellcheck shell=bash disable=SC2154  # root and deps come from ./dev
# Packages for Debian. Those from a newer suite are unpacked under .deps/, never installed, so no
# system library changes.

keyring=/usr/share/keyrings/debian-archive-keyring.gpg

is_debian() { command -v apt-get >/dev/null; }

as_root() {
  if ((EUID == 0)); then
    "$@"
  else
    command -v sudo >/dev/null || die "run this as root, then try again: $*"
    sudo "$@"
  fi
}

apt_update() {
  [[ -z ${apt_updated:-} ]] || return 0
  say "updating the package lists"
  as_root apt-get -qq update >&2
  apt_updated=1
}

apt_install() {
  is_debian || die "please install the equivalent of these Debian packages: $*"
  apt_update
  say "installing $* with apt"
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get -qq -o DPkg::Lock::Timeout=300 install --no-install-recommends "$@" >/dev/null
}

apt_has() { [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]; }

# shellcheck disable=SC2016  # apt expands these
debian_mirror() {
  apt-get indextargets --format '$(REPO_URI) $(LABEL)' | awk 'NF == 2 && $2 == "Debian" && !n++ { print $1 }'
}

# apt_offers PACKAGE MINIMUM: whether the machine's own suite has a version that new.
apt_offers() {
  local version
  [[ -n $(debian_mirror) ]] || apt_update
  version=$(LC_ALL=C apt-cache policy "$1" | awk '$1 == "Candidate:" && $2 != "(none)" { print $2 }')
  [[ -n $version ]] && dpkg --compare-versions "$version" ge "$2"
}

# open_suite SUITE: starts an empty staging folder with package lists of its own.
open_suite() {
  local mirror
  mirror=$(debian_mirror)
  [[ -n $mirror && -f $keyring ]] ||
    die "apt has no Debian mirror here. Install Kokkos 5 and Catch2 3 (spack.yaml lists them)" \
      "and add their prefixes to CMAKE_PREFIX_PATH."
  stage=$deps/stage
  rm -rf "$stage"
  mkdir -p "$stage"/{lists/partial,cache,empty,root}
  echo "deb [signed-by=$keyring] $mirror $1 main" >"$stage/sources.list"
  suite_apt apt-get -qq --error-on=any update
}

suite_apt() {
  (cd "$stage" && "$1" -o Dir::Etc::SourceList="$stage/sources.list" -o Dir::Etc::SourceParts="$stage/empty" \
    -o Dir::State::Lists="$stage/lists" -o Dir::State::Status=/dev/null -o Dir::Cache="$stage/cache" \
    ${architecture:+-o "APT::Architecture=$architecture" -o "APT::Architectures=$architecture"} \
    -o APT::Sandbox::User="$(id -un)" "${@:2}")
}

# unpack PACKAGE...: into the staging folder.
unpack() {
  local name
  suite_apt apt-get -qq download "$@"
  for name in "$@"; do dpkg-deb --extract "$stage/$name"_*.deb "$stage/root"; done
}

# field PACKAGE FIELD: of a package that has been unpacked.
field() { dpkg-deb --field "$stage/$1"_*.deb "$2"; }

# finish NAME: the rename makes the result appear whole or not at all.
finish() {
  mv -T "$stage/root" "$deps/$1"
  rm -rf "$stage"
}

unpack_catch2() {
  local suite
  suite=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)-backports
  say "unpacking Catch2 from Debian $suite into ${deps#"$root/"}/catch2"
  open_suite "$suite"
  unpack libcatch2-dev
  dpkg --compare-versions "$(field libcatch2-dev Version)" ge 3.4 || die "$suite has no Catch2 3"
  finish catch2
}

unpack_dlpack() {
  say "unpacking DLPack's header from Debian sid into .deps/dlpack"
  open_suite sid
  unpack libdlpack-dev
  finish dlpack
}

unpack_sleef() {
  say "unpacking SLEEF from Debian into ${deps#"$root/"}/sleef"
  open_suite "$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)"
  unpack libsleef-dev libsleef3
  finish sleef
}

unpack_hip() {
  say "unpacking HIP's headers from Debian sid into .deps/hip"
  open_suite sid
  unpack libamdhip64-dev
  rm -r "$stage/root/usr/lib"
  finish hip
}

# unpack_kokkos [PACKAGE MAJOR_VERSION]
unpack_kokkos() {
  local package=${1:-libkokkos-dev} major=${2:-5} config libraries name
  say "unpacking Kokkos $major and its run-time libraries from Debian sid into ${deps#"$root/"}/kokkos"
  open_suite sid
  unpack "$package"
  grep -rq "define KOKKOS_VERSION_MAJOR $major" "$stage/root/usr/include" || die "sid has no Kokkos $major in $package"
  unpack "$(field "$package" Depends | grep -Eo 'lib(trilinos-)?kokkos[^ ,]*')" libc6 libstdc++6 libgcc-s1 libgomp1

  config=$(dirname "$(find "$stage/root" -name KokkosTargets.cmake)")
  libraries=${config%/cmake/Kokkos}
  # shellcheck disable=SC2016  # CMake expands this
  sed -i 's|"/usr/include/kokkos"|"${_IMPORT_PREFIX}/include/kokkos"|' "$config/KokkosTargets.cmake"
  # The targets name archives for Kokkos's header-only parts, which the package leaves out.
  for name in algorithms simd; do
    [[ -e $libraries/libkokkos$name.a ]] || ar rc "$libraries/libkokkos$name.a"
  done
  # Apart from Kokkos's own, or CMake warns that they hide the compiler's.
  mkdir "$stage/root/runtime"
  find "$libraries" -maxdepth 1 -name '*.so*' ! -name 'libkokkos*' -exec mv -t "$stage/root/runtime" {} +
  sed -e "s|@libraries@|${libraries#"$stage/root/"}|" \
    -e "s|@loader@|$(basename "$stage"/root/runtime/ld-linux*)|" \
    "$root/cmake/dev/toolchain.cmake.in" >"$stage/root/toolchain.cmake"
  finish kokkos
}

# Debian builds Kokkos Kernels for another Kokkos than ours, so only its headers are used, with the
# precompiled instances and the outside libraries switched off.
unpack_kokkos_kernels() {
  local package=libtrilinos-kokkos-kernels-dev headers header
  say "unpacking Kokkos Kernels' headers from Debian experimental into .deps/kokkos-kernels"
  open_suite experimental
  # It leaves that suite once sid has it.
  suite_apt apt-cache show $package >/dev/null 2>&1 || open_suite sid
  unpack $package
  headers=$stage/root/usr/include/trilinos
  grep -Eq '^#define KOKKOSKERNELS_VERSION_MAJOR ([5-9]|[1-9][0-9])' "$headers/KokkosKernels_config.h" ||
    die "Debian has no Kokkos Kernels 5"
  sed -Ei '/^#define KOKKOSKERNELS_(INST|ENABLE_TPL)_/d' "$headers/KokkosKernels_config.h"
  for header in "$headers"/generated_specializations_hpp/*; do : >"$header"; done
  rm -r "$stage/root/usr/lib"
  install -D -m 644 "$root/cmake/dev/KokkosKernelsConfig.cmake" -t "$stage/root/usr/lib/cmake/KokkosKernels"
  finish kokkos-kernels
}
