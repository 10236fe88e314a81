# nvcc crashes on the widest vectors, so these targets go to the host's compiler.
include_directories(../include ../../backend/include)

kufunc_add_library(kufunc_sleef dispatch.cpp)
kufunc_use_host_compiler(kufunc_sleef)
set_target_properties(kufunc_sleef PROPERTIES EXPORT_NAME sleef)
target_compile_definitions(kufunc_sleef INTERFACE KUFUNC_ENABLE_SLEEF)
target_link_libraries(kufunc_sleef PRIVATE SLEEF::SLEEF)
kufunc_install(kufunc_sleef kufunc)

# Compiles <stem>.cpp for vectors of this many bits, with the remaining arguments as its flags.
function(kufunc_add_vector_source stem bits)
  set(target kufunc_vector_${stem}_${bits})
  add_library(${target} OBJECT EXCLUDE_FROM_ALL ${stem}.cpp)
  kufunc_use_host_compiler(${target})
  target_compile_definitions(${target} PRIVATE KUFUNC_VECTOR_BITS=${bits})
  # Products that the compiler fused by itself could round differently from one size to another.
  target_compile_options(${target} PRIVATE -ffp-contract=off ${ARGN})
  target_link_libraries(${target} PRIVATE SLEEF::SLEEF)
  target_sources(kufunc_sleef PRIVATE $<TARGET_OBJECTS:${target}>)
endfunction()

kufunc_add_vector_source(kernels 128)
kufunc_add_vector_source(kernels 256 -mavx2 -mfma)
kufunc_add_vector_source(kernels 512 -mavx512f)
kufunc_add_vector_source(lane_kernels 256 -mavx2 -mfma)
kufunc_add_vector_source(lane_kernels 512 -mavx512f -mfma)
kufunc_add_vector_source(vector_abi 128)
kufunc_add_vector_source(vector_abi 256 -mavx)
kufunc_add_vector_source(vector_abi 512 -mavx512f)
