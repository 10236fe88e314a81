# shellcheck shell=bash disable=SC2154  # root comes from ./dev
# ./dev fuzz: the .npy header parser needs no Kokkos, so one compiler call builds it.

# fuzz SECONDS: the corpus and any failing input stay in build/fuzz.
fuzz() {
  local folder=build/fuzz
  need sanitizers
  cd "$root" || exit
  mkdir -p $folder/corpus
  say "building $folder/npy_header"
  clang++-19 -std=c++20 -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
    -D_GLIBCXX_ASSERTIONS -DKUFUNC_PLAIN_SOURCE -Iviews/include -Icomponents/core/include -o $folder/npy_header \
    tests/fuzz/npy_header.cpp views/src/npy_header.cpp components/core/src/shape.cpp
  $folder/npy_header -max_total_time="$1" -max_len=512 -timeout=10 -print_final_stats=1 \
    -dict=tests/fuzz/npy_header.dict -artifact_prefix=$folder/ $folder/corpus tests/fuzz/seeds
}
