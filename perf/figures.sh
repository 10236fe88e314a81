#!/usr/bin/env bash
# Measures one machine, and writes its tables and charts into docs/.
set -euo pipefail
[[ $# == 3 && $1 =~ ^(host|gpu)$ ]] || { echo "usage: $0 host|gpu BUILD_FOLDER PYTHON_WITH_THE_PEERS" >&2 && exit 2; }
machine=$1 build=$2 python=$3
perf=$(dirname "$0")
bench=$build/perf/kufunc_bench

OMP_PROC_BIND=spread OMP_PLACES=threads "$bench" --benchmark_out="$build/rows.json" \
  --benchmark_filter='-sweep: (size|sum|vecdot|matmul|solve)'
"$python" "$perf/tables.py" "$machine" "$build/rows.json"

"$python" "$perf/peers/measure.py" "$machine" "$bench" "$build/peers.json"
"$python" "$perf/peers/report.py" "$build/peers.json"

OPENBLAS_NUM_THREADS=1 "$build/python/bin/python" "$perf/linalg/sweep.py" "$perf/../docs/linalg-$machine.png"
