include(CMakeFindDependencyMacro)

if(NOT TARGET Kokkos::kokkos)
  find_dependency(Kokkos 5.0)
endif()

include("${CMAKE_CURRENT_LIST_DIR}/kufuncTargets.cmake")
