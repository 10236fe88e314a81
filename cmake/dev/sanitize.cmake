# Under the sanitizers, optimising these takes much longer than the tests spend in them.
foreach(target kufunc_builtins kufunc_call kufunc_cli kufunc_cli_plain kufunc_module_kufunc kufunc_ufunc nanobind-static)
  if(TARGET ${target})
    target_compile_options(${target} PRIVATE -O0)
  endif()
endforeach()
