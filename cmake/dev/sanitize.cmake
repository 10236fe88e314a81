# Shortens the build under the sanitizers, where the speed of the code matters little.

# Optimising these takes much longer than the tests spend in them.
foreach(target kufunc_builtins kufunc_call kufunc_cli kufunc_cli_plain kufunc_math_tests kufunc_module_kufunc
               kufunc_ufunc nanobind-static)
  if(TARGET ${target})
    target_compile_options(${target} PRIVATE -O0)
  endif()
endforeach()

# Clang gets no precompiled header, so larger units save it more.
foreach(target kufunc_builtins kufunc_linalg)
  if(TARGET ${target})
    set_target_properties(${target} PROPERTIES UNITY_BUILD_BATCH_SIZE 10)
  endif()
endforeach()
