# Ways to keep the build short and its results small. Kokkos's headers alone cost g++ 2 s and nvcc
# 13 s in every source.

# Gives `target` a precompiled header of the remaining arguments, for others to reuse. Only g++ gets
# one, since it falls back on the text where a target's flags differ, and nvcc takes none.
function(kufunc_add_precompiled_header target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "HEADERS;DEPENDS")
  if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU" OR Kokkos_ENABLE_CUDA OR CMAKE_DISABLE_PRECOMPILE_HEADERS)
    return()
  endif()
  file(CONFIGURE OUTPUT ${target}.cpp CONTENT "")
  add_library(${target} OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/${target}.cpp)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF)
  target_compile_features(${target} PRIVATE cxx_std_20)
  target_link_libraries(${target} PRIVATE ${arg_DEPENDS})
  target_precompile_headers(${target} PRIVATE ${arg_HEADERS})
endfunction()

# Compiles the sources of `target` in units of BATCH, by default as many as keep several cores busy,
# and with the precompiled HEADER, by default Kokkos's. CMAKE_UNITY_BUILD=OFF turns the units off.
function(kufunc_share_parsing target)
  cmake_parse_arguments(arg "" "BATCH;HEADER" "" ${ARGN})
  if(NOT arg_HEADER)
    set(arg_HEADER kufunc_kokkos_header)
  endif()
  if(TARGET ${arg_HEADER})
    # Even an executable must be compiled as the header was. Other flags that differ only cost time.
    target_compile_options(${target} PRIVATE -fPIC -Wno-error=invalid-pch)
    target_precompile_headers(${target} REUSE_FROM ${arg_HEADER})
  endif()

  if(DEFINED arg_BATCH)
    set(batch ${arg_BATCH})
  elseif(TARGET ${arg_HEADER})
    set(batch 8)
  else()
    set(batch 16)
  endif()
  if(CMAKE_UNITY_BUILD OR NOT DEFINED CMAKE_UNITY_BUILD)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE ${batch})
  endif()
endfunction()

# Kokkos sends every target that links it to nvcc, and leaves the others to the host's compiler. But
# where nvcc_wrapper is the compiler, as under Spack, it has to be told to pass them on.
include(CheckCXXCompilerFlag)
block()
  set(CMAKE_REQUIRED_QUIET ON)
  check_cxx_compiler_flag(--host-only KUFUNC_COMPILER_IS_NVCC_WRAPPER)
endblock()
function(kufunc_use_host_compiler target)
  target_compile_features(${target} PRIVATE cxx_std_20)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  if(KUFUNC_COMPILER_IS_NVCC_WRAPPER)
    target_compile_options(${target} PRIVATE --host-only)
  endif()
endfunction()

# Adds plain sources to `target`: ones that include no header of Kokkos, as none in core/ does for
# them. They form the object library <target>_plain, which sees only kufunc's own headers.
function(kufunc_add_plain_sources target)
  set(plain ${target}_plain)
  add_library(${plain} OBJECT EXCLUDE_FROM_ALL ${ARGN})
  kufunc_use_host_compiler(${plain})
  kufunc_share_parsing(${plain} HEADER none)
  target_compile_definitions(
    ${plain} PRIVATE KUFUNC_PLAIN_SOURCE "$<FILTER:$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>,INCLUDE,^KUFUNC_DEVICE_TUNING=>")
  target_include_directories(
    ${plain} PRIVATE "$<FILTER:$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>,INCLUDE,/(components/[a-z]+|views)/include$>")
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:${plain}>)
endfunction()

# nvcc stores machine code as it is, although it compresses to a third. nvcc_wrapper would hand the
# flag for that to the host's compiler, so it travels in the variable that nvcc reads.
function(kufunc_compress_kernels target)
  if(Kokkos_ENABLE_CUDA AND Kokkos_CXX_COMPILER_ID STREQUAL "NVIDIA" AND UNIX)
    get_property(launcher DIRECTORY PROPERTY RULE_LAUNCH_COMPILE)
    if(NOT launcher)
      get_property(launcher GLOBAL PROPERTY RULE_LAUNCH_COMPILE)
    endif()
    set_property(TARGET ${target} PROPERTY RULE_LAUNCH_COMPILE
                 "/bin/sh \"${PROJECT_SOURCE_DIR}/cmake/compress_kernels.sh\" ${launcher}")
  endif()
endfunction()

kufunc_add_precompiled_header(
  kufunc_kokkos_header DEPENDS Kokkos::kokkos
  HEADERS <Kokkos_Core.hpp> <Kokkos_DynRankView.hpp> <Kokkos_OffsetView.hpp> <algorithm> <functional>
          <mutex> <numeric> <optional> <ranges> <span> <variant> <vector>)
