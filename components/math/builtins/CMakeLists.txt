kufunc_add_component(builtins DEPENDS kufunc::kufunc)

# Its sources are long enough to repay compiling side by side.
set_target_properties(kufunc_builtins PROPERTIES UNITY_BUILD OFF)
