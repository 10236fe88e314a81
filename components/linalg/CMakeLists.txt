kufunc_add_component(linalg DEPENDS kufunc::kufunc)
target_compile_definitions(kufunc_linalg INTERFACE KUFUNC_ENABLE_LINALG)

# For a GPU, its sources are long enough to repay compiling side by side.
set_target_properties(kufunc_linalg PROPERTIES UNITY_BUILD "${CMAKE_UNITY_BUILD}")
