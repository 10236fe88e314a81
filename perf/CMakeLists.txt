find_package(benchmark REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
# The plain solve is Kokkos Kernels'.
find_package(KokkosKernels QUIET)
if(NOT TARGET kufunc::linalg OR NOT TARGET Kokkos::kokkoskernels)
  list(FILTER sources EXCLUDE REGEX "/linalg/[^/]*$")
endif()
add_executable(kufunc_bench ${sources})
target_include_directories(kufunc_bench PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/examples)
target_link_libraries(kufunc_bench PRIVATE kufunc::builtins benchmark::benchmark)
if(TARGET kufunc::linalg AND TARGET Kokkos::kokkoskernels)
  target_link_libraries(kufunc_bench PRIVATE kufunc::linalg Kokkos::kokkoskernels)
endif()
