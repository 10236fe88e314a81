kufunc_add_component(core DEPENDS Kokkos::kokkos PLAIN *.cpp)
