#!/usr/bin/env bash
# usage: tidy.sh BUILD_DIR SOURCE...
# Parsing Kokkos's headers takes long whatever the source, so the sources of one target are checked
# as one translation unit. Before version 22, clang-tidy also ran every check on those headers.
set -euo pipefail

build=$1
shift
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
batch_size=32
# Debian installs Clang's omp.h for one version at a time.
openmp=$(clang++-19 -print-resource-dir)/include

# checks_headers SOURCE: whether kufunc's headers are checked with it. They are with the library's own
# sources, and with tests that between them instantiate each kind of kernel and each scalar function.
# The other sources instantiate the same templates hundreds of times, which would double their time.
checks_headers() {
  [[ $1 =~ ^(components|views|tests/(dlpack|gpu|mpi|views))/ && $1 != components/builtins/* ]]
}

# run SOURCE...: with -Wconversion meaning what it does to g++, and without the count of warnings
# suppressed in system headers.
run() {
  local source arguments=()
  checks_headers "$1" || arguments=(--extra-arg=--system-header-prefix=kufunc/)
  for source in "${@:2}"; do arguments+=(--extra-arg=-include "--extra-arg=$PWD/$source"); done
  clang-tidy-22 -p "$build" --quiet --checks=-bugprone-suspicious-include --extra-arg="-idirafter$openmp" \
    --extra-arg=-Wno-sign-conversion --extra-arg=-Wno-unknown-warning-option --extra-arg=-Qunused-arguments \
    "${arguments[@]}" "$1" 2>&1 | sed -E '/^[0-9]+ warnings? generated\.$/d'
}

# check SOURCE...: one by one if they do not compile together, as when two define the same name.
check() {
  local source report status=0 clash='clang-diagnostic-(error|shadow)'
  report=$(run "$@") || status=1
  if (($# > 1)) && [[ $report =~ $clash ]]; then
    echo "clang-tidy: checking ${1%/*}/ file by file, which is slow, because together they give"
    grep -m 1 -E "$clash" <<<"$report"
    status=0
    for source in "$@"; do run "$source" || status=1; done
  elif [[ $report ]]; then
    echo "$report"
  fi
  return $status
}

# target_of SOURCE: the folder whose sources have the same flags.
target_of() {
  grep -q "_plain.dir/src/${1#*/src/}.o .*/$1\"" "$build/compile_commands.json" && echo -n "plain:"
  case $1 in
    */src/*) echo "${1%/src/*}" ;;
    perf/*) echo perf ;;
    components/math/vector/*) echo "$1" ;;  # each has its own instruction set
    tests/package/consumer/* | tests/fast_math/*) echo "$1" ;;  # each has its own main
    *) echo "${1%/*}" ;;
  esac
}

batch=()
# Failures are written down, because the shell forgets a job's status once its process ID is reused.
failures=$build/tidy-failures
: >"$failures"
start_batch() {
  while (($(jobs -rp | wc -l) >= jobs)); do sleep 0.2; done
  { check "${batch[@]}" || echo "${batch[0]}" >>"$failures"; } &
  batch=()
}

previous=
while read -r target source; do
  if ((${#batch[@]})) && [[ $target != "$previous" || ${#batch[@]} == "$batch_size" ]]; then start_batch; fi
  batch+=("$source")
  previous=$target
done < <(for source; do echo "$(target_of "$source") $source"; done | LC_ALL=C sort)
start_batch

wait
[[ ! -s $failures ]]
