add_executable(ocean_mpi main.cpp)
target_link_libraries(ocean_mpi PRIVATE kufunc::mpi)
target_compile_definitions(ocean_mpi PRIVATE OCEAN_DATA="${CMAKE_CURRENT_SOURCE_DIR}/../ocean/data")
# A reproducible sum needs the same terms: each cell's density must not depend on whether the
# compiler fuses a product with a sum.
target_compile_options(ocean_mpi PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-fno-math-errno -ffp-contract=off>)
if(Kokkos_ENABLE_CUDA AND Kokkos_CXX_COMPILER_ID STREQUAL "NVIDIA")
  target_compile_options(ocean_mpi PRIVATE --fmad=false)
endif()

if(KUFUNC_ENABLE_TESTS)
  # The bits are those of the exact sum of the densities, rounded, and divided by their number.
  set(expected "cells +79699\n.*maximum density +1050\\.514709 .*1029\\.741959 .*in full 0x1\\.016f7c432c857p\\+10\n")
  foreach(ranks 1 2 3 7)
    foreach(threads 1 2)
      foreach(layout left right)
        set(name "the ocean's mean has the same bits: ${ranks} ranks, ${threads} threads, ${layout}")
        kufunc_add_mpi_test("${name}" RANKS ${ranks} THREADS ${threads} TARGET ocean_mpi ARGUMENTS ${layout})
        set_tests_properties("${name}" PROPERTIES PASS_REGULAR_EXPRESSION "${expected}")
      endforeach()
    endforeach()
  endforeach()
endif()
