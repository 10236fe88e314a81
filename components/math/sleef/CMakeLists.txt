# nvcc crashes on the widest vectors, so these targets go to the host's compiler.
include_directories(../include ../../backend/include)

kufunc_add_library(kufunc_sleef dispatch.cpp)
kufunc_use_host_compiler(kufunc_sleef)
set_target_properties(kufunc_sleef PROPERTIES EXPORT_NAME sleef)
target_compile_definitions(kufunc_sleef INTERFACE KUFUNC_ENABLE_SLEEF)
target_link_libraries(kufunc_sleef PRIVATE SLEEF::SLEEF)
kufunc_install(kufunc_sleef kufunc)

function(kufunc_add_vector_kernels bits)
  set(target kufunc_sleef_${bits})
  add_library(${target} OBJECT EXCLUDE_FROM_ALL kernels.cpp)
  kufunc_use_host_compiler(${target})
  target_compile_definitions(${target} PRIVATE KUFUNC_VECTOR_BITS=${bits})
  target_compile_options(${target} PRIVATE ${ARGN})
  target_link_libraries(${target} PRIVATE SLEEF::SLEEF)
  target_sources(kufunc_sleef PRIVATE $<TARGET_OBJECTS:${target}>)
endfunction()

kufunc_add_vector_kernels(128)
kufunc_add_vector_kernels(256 -mavx2 -mfma)
kufunc_add_vector_kernels(512 -mavx512f)
