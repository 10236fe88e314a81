add_executable(numba_port main.cpp)
target_link_libraries(numba_port PRIVATE kufunc::kufunc)
kufunc_share_parsing(numba_port)

if(KUFUNC_ENABLE_TESTS)
  if(Kokkos_ENABLE_SYCL) # its device may be a processor
    set(size --small)
  endif()
  add_test(NAME "the ported Numba kernels give the right answers" COMMAND numba_port ${size})
  set_tests_properties("the ported Numba kernels give the right answers" PROPERTIES LABELS examples)
endif()
