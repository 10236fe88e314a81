# The dependencies, for working on kufunc:  spack env activate . && spack install
# For a GPU, add to kokkos, for example:  +cuda +wrapper cuda_arch=90
spack:
  specs:
    - kokkos@5 +openmp cxxstd=20
    - kokkos-kernels@5 +openmp
    - catch2@3.4:3
    - "benchmark@1.7:"
    - "cmake@3.25:"
    - sleef
    - cli11
    - py-numpy@2.3:2
    - ninja
    - ccache
  concretizer:
    unify: true
  view: true
