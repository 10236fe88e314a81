kufunc_add_component(views DEPENDS Kokkos::kokkos)
