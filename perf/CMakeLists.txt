find_package(benchmark REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
# The plain solve is Kokkos Kernels'.
find_package(KokkosKernels QUIET)
if(NOT TARGET kufunc::linalg)
  list(FILTER sources EXCLUDE REGEX "/linalg/[^/]*$")
elseif(NOT TARGET Kokkos::kokkoskernels)
  list(FILTER sources EXCLUDE REGEX "/linalg/solve.cpp$")
endif()

function(kufunc_add_benchmarks target)
  add_executable(${target} ${ARGN} ${sources})
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/examples)
  target_link_libraries(${target} PRIVATE kufunc::builtins benchmark::benchmark $<TARGET_NAME_IF_EXISTS:kufunc_linalg>
                                          $<TARGET_NAME_IF_EXISTS:Kokkos::kokkoskernels>)
endfunction()

# No units here: what the optimiser inlines must not depend on a benchmark's neighbours.
kufunc_add_benchmarks(kufunc_bench)
set_target_properties(kufunc_bench PROPERTIES UNITY_BUILD OFF)

# ./dev package-check builds this, which shows in a fraction of the time that they compile and link.
kufunc_add_benchmarks(kufunc_bench_unoptimised EXCLUDE_FROM_ALL)
target_compile_options(kufunc_bench_unoptimised PRIVATE -O0)
set_target_properties(kufunc_bench_unoptimised PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
kufunc_share_parsing(kufunc_bench_unoptimised HEADER none)
