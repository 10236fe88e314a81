#!/usr/bin/env bash
# Checks the rules of the library's structure that a script can check, in views/ and components/:
#   - only components/backend/ knows which backend, compiler pass or instruction set it is built for;
#   - no two sources share a name;
#   - no two types at namespace scope share a name.
# It prints each offence, and fails if there is one. An argument names another tree to check.
set -euo pipefail
cd "${1:-$(dirname "${BASH_SOURCE[0]}")/../..}"
export LC_ALL=C

mapfile -t sources < <(find views components -name '*.[ch]pp' | sort)
((${#sources[@]})) || { echo "structure: no sources in $PWD" >&2 && exit 1; }

backend_patterns=(
  # Kokkos's backends, versions and internals
  'KOKKOS_ENABLE_(CUDA|HIP|SYCL|OPENMP|OPENACC|THREADS|SERIAL|HPX|IMPL_)'
  'KOKKOS_(VERSION|IMPL_|ARCH_|COMPILER_)'
  'Kokkos::(Experimental::)?(Cuda|HIP|SYCL|OpenMP|OpenACC|Threads|Serial|HPX|Impl)'
  '(^|[^[:alnum:]_])(impl_[a-z]|desul::)|<impl/'
  # compiler passes and instruction sets
  '__(CUDA|NVCC|HIP|SYCL|GFX|AVX|SSE|FMA|FP_FAST_FMA|ARM_|x86_64|aarch64)'
  '__builtin_(cpu|amdgcn|ia32)_|gnu::target|intrin\.h'
  '(^|[^[:alnum:]_])(asm|__asm__)[[:space:]]*(volatile|\()'
  # vendors' functions
  '(^|[^[:alnum:]_])((cuda|hip)([A-Z_]|::)|omp_[a-z]|MPIX_|sycl::)|cooperative_groups|KUFUNC_DETAIL_RUNTIME'
  '__(device|global|shared|host)__|threadIdx|blockIdx|blockDim|gridDim'
  '__(sync|shfl|ballot|match_|threadfence|nanosleep|ldc|ldg|cvta|brev|pipeline|h(add|mul|fma))|__[fd][a-z]+_r[nzud]'
  '(^|[^[:alnum:]_])atomic(Add|Sub|And|Or|Xor|Min|Max|Inc|Dec|Exch|CAS)'
)

# Comments may name these things.
backend_outside_its_component() {
  local IFS='|'
  PATTERN="${backend_patterns[*]}" awk '
    FILENAME ~ /^components\/backend\// { nextfile }
    { code = $0; sub(/\/\/.*/, "", code) }
    code ~ ENVIRON["PATTERN"] { print FILENAME ":" FNR ": belongs in components/backend/: " $0 }
  ' "${sources[@]}"
}

# Reads lines of a name and a file, and reports each name that is in several files.
repeated() {
  sort -u | awk -v what="$1" '
    { files[$1] = files[$1] " " $2; ++count[$1] }
    END { for (name in count) if (count[name] > 1) print what " " name " is in" files[name] }
  ' | sort
}

file_names() {
  local file
  for file in "${sources[@]}"; do echo "${file##*/} $file"; done
}

# clang-format indents nothing at namespace scope, and everything else. Declarations and
# specialisations define no new name, and so do not match. Nor do names in lower case, such as
# the functors in the namespace op.
type_names() {
  awk '
    FILENAME ~ /_intrinsics\.hpp$/ { nextfile }  # each backend has its own forms of the same names
    /^(struct|class|union|enum|using|concept) / {
      code = $0
      sub(/^(enum class|struct|class|union|enum|using|concept) (alignas\([^)]*\) |\[\[[^]]*\]\] )*/, "", code)
      if (match(code, /^[A-Z][[:alnum:]_]*( |$)/)) { split(code, words, " "); print words[1], FILENAME }
    }
  ' "${sources[@]}"
}

offences=$(
  backend_outside_its_component
  file_names | repeated "the file name"
  type_names | repeated "the type"
)
if [[ -n $offences ]]; then
  echo "$offences" >&2
  exit 1
fi
