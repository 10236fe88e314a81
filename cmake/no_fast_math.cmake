# kufunc's compiled code keeps IEEE arithmetic, even in a project that builds everything with fast
# math. The flags are removed, for this folder and those below it, since neither -Ofast nor nvcc's
# can be undone by a later one. Linking without them also keeps subnormals in the kufunc command.

function(kufunc_remove_fast_math variable)
  set(flags
      -ffast-math -ffinite-math-only -funsafe-math-optimizations -fassociative-math -freciprocal-math
      -fno-signed-zeros -fno-honor-nans -fno-honor-infinities -fapprox-func -fcx-limited-range -mdaz-ftz
      "-f?fp-model[= ](fast(=[12])?|aggressive)" "--?use_fast_math" "--?ftz[= ]true" "--?prec-(div|sqrt)[= ]false")
  list(JOIN flags "|" pattern)
  set(text "${${variable}}")
  string(REGEX REPLACE ",(${pattern})" "" text "${text}") # nvcc takes lists for the host compiler
  string(REGEX REPLACE "(${pattern})," "" text "${text}")
  string(REGEX REPLACE "(-Xcompiler[= ;])?(${pattern})" "" text "${text}")
  string(REPLACE "-Ofast" "-O3" text "${text}")
  set(${variable} "${text}" PARENT_SCOPE)
endfunction()

foreach(kufunc_config IN ITEMS "" ${CMAKE_BUILD_TYPE} ${CMAKE_CONFIGURATION_TYPES})
  string(REGEX REPLACE "^(.+)$" "_\\1" kufunc_config "${kufunc_config}")
  string(TOUPPER "${kufunc_config}" kufunc_config)
  foreach(kufunc_step CXX EXE_LINKER SHARED_LINKER)
    kufunc_remove_fast_math(CMAKE_${kufunc_step}_FLAGS${kufunc_config})
  endforeach()
endforeach()

foreach(kufunc_property COMPILE_OPTIONS LINK_OPTIONS) # from a parent's add_compile_options
  get_directory_property(kufunc_options ${kufunc_property})
  kufunc_remove_fast_math(kufunc_options)
  set_property(DIRECTORY PROPERTY ${kufunc_property} ${kufunc_options})
endforeach()

if(CMAKE_CXX_COMPILER_ID STREQUAL "IntelLLVM") # which has fast math by default
  add_compile_options(-fp-model=precise)
  add_link_options(-fp-model=precise)
endif()
