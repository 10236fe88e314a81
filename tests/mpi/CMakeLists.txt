file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(kufunc_mpi_tests ${sources})
target_include_directories(kufunc_mpi_tests PRIVATE ..)
target_link_libraries(kufunc_mpi_tests PRIVATE Catch2::Catch2 kufunc::mpi)
kufunc_share_parsing(kufunc_mpi_tests HEADER kufunc_test_header)

foreach(ranks 1 2 3 7)
  kufunc_add_mpi_test("reductions across ${ranks} ranks" RANKS ${ranks} THREADS 2 TARGET kufunc_mpi_tests)
endforeach()
