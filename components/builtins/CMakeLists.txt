kufunc_add_component(builtins DEPENDS kufunc::kufunc)

# For a GPU, its sources repay compiling side by side, and as one they take nvcc more than 12 GB.
if(Kokkos_ENABLE_CUDA OR Kokkos_ENABLE_HIP)
  set_target_properties(kufunc_builtins PROPERTIES UNITY_BUILD OFF)
endif()
