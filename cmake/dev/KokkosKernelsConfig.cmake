# Stands in for the package file of the Kokkos Kernels headers that ./dev unpacks.
if(NOT TARGET Kokkos::kokkoskernels)
  get_filename_component(headers "${CMAKE_CURRENT_LIST_DIR}/../../../include/trilinos" ABSOLUTE)
  add_library(Kokkos::kokkoskernels INTERFACE IMPORTED)
  target_include_directories(Kokkos::kokkoskernels INTERFACE "${headers}")
  target_link_libraries(Kokkos::kokkoskernels INTERFACE Kokkos::kokkos)
endif()
