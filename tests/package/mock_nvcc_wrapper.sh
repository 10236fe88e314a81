#!/bin/sh
# Stands in for Kokkos's nvcc_wrapper: nvcc 13.0 crashes on AVX-512 vectors, and --host-only avoids it.
case " $* " in
  *" --host-only "*) ;;
  *" -mavx512f "*) echo "nvcc was given AVX-512 vectors" >&2 && exit 139 ;;
esac
for argument; do
  shift
  [ "$argument" = --host-only ] || set -- "$@" "$argument"
done
exec "$HOST_COMPILER" "$@"
