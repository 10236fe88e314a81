find_package(benchmark REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
# The plain solve is Kokkos Kernels'.
find_package(KokkosKernels QUIET)
if(NOT TARGET kufunc::linalg)
  list(FILTER sources EXCLUDE REGEX "/linalg/[^/]*$")
elseif(NOT TARGET Kokkos::kokkoskernels)
  list(FILTER sources EXCLUDE REGEX "/linalg/solve.cpp$")
endif()

add_executable(kufunc_bench ${sources})
target_include_directories(kufunc_bench PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/examples)
target_link_libraries(kufunc_bench PRIVATE kufunc::builtins benchmark::benchmark $<TARGET_NAME_IF_EXISTS:kufunc_linalg>
                                           $<TARGET_NAME_IF_EXISTS:Kokkos::kokkoskernels>)

# No units here: what the optimiser inlines must not depend on a benchmark's neighbours.
set_target_properties(kufunc_bench PROPERTIES UNITY_BUILD OFF)
