cmake_minimum_required(VERSION 3.25)
project(
  kufunc
  VERSION 0.1.0
  DESCRIPTION "NumPy's universal functions for Kokkos"
  LANGUAGES CXX)

option(KUFUNC_ENABLE_TESTS "Build the tests (needs Catch2 3)" OFF)
option(KUFUNC_ENABLE_BENCHMARKS "Build the benchmarks (needs Google Benchmark)" OFF)
option(KUFUNC_ENABLE_EXAMPLES "Build the examples" OFF)

if(NOT TARGET Kokkos::kokkos)
  find_package(Kokkos 5.0 REQUIRED)
endif()

include(cmake/component.cmake)

add_subdirectory(views)
add_subdirectory(components/registry)
add_subdirectory(components/engine)
add_subdirectory(components/ufunc)
kufunc_add_component(kufunc DEPENDS kufunc::ufunc)
