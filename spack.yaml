# For working on kufunc:  spack env activate . && spack install
# For a GPU, add to the first spec, for example:  +cuda cuda_arch=90
spack:
  repos:
    kufunc: $env/spack/spack_repo/kufunc
  specs:
    - kufunc@main +openmp +linalg +mpi +python
    # For the tests, the benchmarks and builds outside Spack.
    - catch2@3.4:3
    - "benchmark@1.7:"
    - "kokkos-kernels@5:"
    - py-numpy@2.3:2
    - "py-scipy@1.17:"
    - py-matplotlib
    - cli11
    - "cmake@3.25:"
    - ninja
    - ccache
  develop:
    kufunc:
      spec: kufunc@=main
      path: $env
  concretizer:
    unify: true
  view:
    default:
      root: .spack-env/view
      # Installed headers must not stand in for those of the checkout.
      exclude: [kufunc]
