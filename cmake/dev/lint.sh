# shellcheck shell=bash disable=SC2154  # root and deps come from ./dev
# ./dev lint: runs every linter, even after one has failed.

# check REGEX EXCEPT COMMAND...: gives COMMAND those of $files that match REGEX but not EXCEPT.
check() {
  local file chosen=()
  for file in "${files[@]}"; do
    if [[ -f $file && $file =~ $1 && ! $file =~ $2 ]]; then chosen+=("$file"); fi
  done
  ((${#chosen[@]})) || return 0
  say "$3: ${#chosen[@]} file(s)"
  "${@:3}" "${chosen[@]}" || failed+=("$3")
}

ruff() { "$deps/venv/bin/ruff" check --quiet "$@" && "$deps/venv/bin/ruff" format --quiet --diff "$@"; }
mypy() { "$deps/venv/bin/mypy" "$@"; }
clang-tidy() { cmake/dev/tidy.sh build/lint "$@"; }

# lint [FILE...]: by default, every file that git does not ignore.
lint() {
  local file files=() failed=() none='^$'
  for file in "$@"; do
    [[ -f $file ]] || die "no such file: $file"
    files+=("$(realpath --relative-to="$root" -- "$file")")
  done
  need kokkos kernels mpi catch2 benchmark python linters
  configure lint
  exec 8>&-
  if (($# == 0)); then
    mapfile -d '' files < <(git ls-files -z --cached --others --exclude-standard | LC_ALL=C sort -z)
    ((${#files[@]})) || die "outside a git checkout, name the files to lint"
  fi

  check '\.[ch]pp$' "$none" clang-format-19 --dry-run --Werror
  check '^dev$|^\.ci/run$|\.sh$' "$none" shellcheck --external-sources
  say structure
  cmake/dev/structure.sh || failed+=(structure)
  check '\.py$' "$none" ruff
  check '\.py$' '^tests/' mypy
  check '\.cpp$' '^tests/compile_fail/' clang-tidy
  ((${#failed[@]} == 0)) || die "failed: ${failed[*]}"
  say "lint is clean"
}
