# nvcc crashes on the widest vectors. These targets do not link Kokkos, which would send them to it,
# and a compiler that is Kokkos's nvcc_wrapper, as under Spack, is told to pass them on to the host's.
include(CheckCXXCompilerFlag)
set(CMAKE_REQUIRED_QUIET ON)
check_cxx_compiler_flag(--host-only KUFUNC_COMPILER_IS_NVCC_WRAPPER)
if(KUFUNC_COMPILER_IS_NVCC_WRAPPER)
  add_compile_options(--host-only)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
include_directories(../include ../../backend/include)

kufunc_add_library(kufunc_sleef dispatch.cpp)
set_target_properties(kufunc_sleef PROPERTIES EXPORT_NAME sleef)
target_compile_definitions(kufunc_sleef INTERFACE KUFUNC_ENABLE_SLEEF)
target_link_libraries(kufunc_sleef PRIVATE SLEEF::SLEEF)
kufunc_install(kufunc_sleef kufunc)

function(kufunc_add_vector_kernels bits)
  set(target kufunc_sleef_${bits})
  add_library(${target} OBJECT EXCLUDE_FROM_ALL kernels.cpp)
  target_compile_definitions(${target} PRIVATE KUFUNC_VECTOR_BITS=${bits})
  target_compile_options(${target} PRIVATE ${ARGN})
  target_link_libraries(${target} PRIVATE SLEEF::SLEEF)
  target_sources(kufunc_sleef PRIVATE $<TARGET_OBJECTS:${target}>)
endfunction()

kufunc_add_vector_kernels(128)
kufunc_add_vector_kernels(256 -mavx2 -mfma)
kufunc_add_vector_kernels(512 -mavx512f)
