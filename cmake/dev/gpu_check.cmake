# kufunc_gpu_check gives the library, tests/gpu/ and an example to a GPU's compiler: nvcc, Clang for
# CUDA or for AMD, or Intel's for SYCL. It needs no GPU and no GPU build of Kokkos, whose headers
# cover every backend; for that reason nothing links.

# Shadows a configuration header of Kokkos with one that adds the given lines to it.
set(overlay ${PROJECT_BINARY_DIR}/gpu_check/include)
function(kufunc_extend_header header)
  list(JOIN ARGN "\n" lines)
  file(CONFIGURE OUTPUT ${overlay}/${header} CONTENT "#include_next <${header}>\n${lines}\n")
endfunction()

set(backend ${KUFUNC_GPU_CHECK})
if(NOT backend STREQUAL "CUDA")
  # The host's Kokkos includes omp.h. Debian has it for one Clang at a time, and conda-forge's icpx lacks it.
  find_program(KUFUNC_CLANG clang++-19 clang++ REQUIRED)
  execute_process(COMMAND ${KUFUNC_CLANG} -print-resource-dir OUTPUT_VARIABLE openmp OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
if(backend STREQUAL "CUDA")
  find_program(KUFUNC_NVCC nvcc REQUIRED)
  set(compile ${KUFUNC_NVCC} -x cu --extended-lambda -ccbin ${CMAKE_CXX_COMPILER}
              -Werror all-warnings -Xcompiler=-fopenmp,-Wall,-Wextra)
  # The oldest architecture that nvcc 13 takes has the fewest instructions, so it gets every source.
  # Optimising them would take half of the time, so only the samples below are optimised.
  # Nothing links, so the host's code is checked but not generated.
  set(usual_flags -arch=sm_75 -DKOKKOS_ARCH_TURING75 --Ofast-compile=max -Xcompiler=-fsyntax-only
                  -Xptxas=--suppress-stack-size-warning -c)
  set(switches KOKKOS_ENABLE_CUDA_LAMBDA)
  set(setup Cuda)
elseif(backend STREQUAL "CLANG_CUDA")
  find_program(KUFUNC_NVCC nvcc REQUIRED)
  find_program(KUFUNC_NEW_CLANG clang++-22 clang++ REQUIRED) # older ones cannot read CUDA 13's headers
  file(REAL_PATH ${KUFUNC_NVCC} nvcc)
  string(REGEX REPLACE "/bin/nvcc$" "" toolkit ${nvcc})
  set(compile ${KUFUNC_NEW_CLANG} -x cuda --cuda-path=${toolkit} -isystem ${toolkit}/include/cccl -fopenmp
              -idirafter ${openmp}/include -Werror -Wall -Wextra -Wno-unknown-cuda-version
              -Wno-deprecated-attributes # Kokkos puts them on deduction guides
              -Wno-pass-failed) # CUB asks to unroll loops that Clang cannot
  set(usual_flags --offload-arch=sm_90 -DKOKKOS_ARCH_HOPPER -DKOKKOS_ARCH_HOPPER90 -O2 -Xarch_host -O0 -c)
  set(backend CUDA)
  set(switches KOKKOS_ENABLE_CUDA_LAMBDA)
  set(setup Cuda)
elseif(backend STREQUAL "HIP")
  find_path(KUFUNC_HIP_INCLUDE hip/hip_runtime.h REQUIRED)
  cmake_path(GET KUFUNC_HIP_INCLUDE PARENT_PATH rocm)
  set(compile ${KUFUNC_CLANG} -x hip --rocm-path=${rocm} -nogpulib -fopenmp -Werror -Wall -Wextra)
  # The device's pass also type-checks the host's functions, so only the sample gets the host's pass.
  set(usual_flags --offload-arch=gfx90a --cuda-device-only -fsyntax-only)
  set(switches KOKKOS_ARCH_AMD_GFX90A "KOKKOS_ARCH_AMD_GPU \"gfx90a\"")
  set(setup HIP)
elseif(backend STREQUAL "SYCL")
  find_program(KUFUNC_ICPX icpx REQUIRED)
  set(compile ${KUFUNC_ICPX} -fsycl -fsycl-unnamed-lambda -fp-model=precise -qopenmp -idirafter ${openmp}/include
              -Werror -Wall -Wextra)
  set(usual_flags -fsycl-device-only -O1 -c)
  set(setup SYCL)
else()
  message(FATAL_ERROR "KUFUNC_GPU_CHECK is CUDA, CLANG_CUDA, HIP or SYCL, and not ${backend}")
endif()

list(TRANSFORM switches PREPEND "#define ")
kufunc_extend_header(KokkosCore_config.h "#define KOKKOS_ENABLE_${backend}" ${switches})
kufunc_extend_header(desul/atomics/Config.hpp "#define DESUL_ATOMICS_ENABLE_${backend}")
kufunc_extend_header(KokkosCore_Config_DeclareBackend.hpp "#include <decl/Kokkos_Declare_${backend}.hpp>")
kufunc_extend_header(KokkosCore_Config_FwdBackend.hpp "#include <fwd/Kokkos_Fwd_${backend}.hpp>")
kufunc_extend_header(KokkosCore_Config_SetupBackend.hpp "#include <setup/Kokkos_Setup_${setup}.hpp>")

# Compiles the sources of some host targets again, as one unit, with those targets' flags.
# No ccache: it would hash only the device pass.
function(kufunc_check_together name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "AFTER" FLAGS)
  if(NOT arg_FLAGS)
    set(arg_FLAGS ${usual_flags})
  endif()
  set(system "${overlay};$<TARGET_PROPERTY:Kokkos::kokkos,INTERFACE_INCLUDE_DIRECTORIES>")
  foreach(target IN LISTS arg_UNPARSED_ARGUMENTS)
    get_target_property(folder ${target} SOURCE_DIR)
    get_target_property(own ${target} SOURCES)
    list(FILTER own INCLUDE REGEX "\\.cpp$")
    if(NOT own)
      continue()
    endif()
    list(TRANSFORM own PREPEND ${folder}/ REGEX "^[^/]")
    list(APPEND sources ${own})
    list(APPEND includes "$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>")
    list(APPEND definitions "$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>")
  endforeach()
  set(definitions "$<FILTER:${definitions},INCLUDE,.>")

  list(FILTER sources EXCLUDE REGEX "/lu_(float32|complex)") # lu_float64 stands in for these
  list(TRANSFORM sources REPLACE ".+" "#include \"\\0\"\n")
  string(JOIN "" text ${sources})
  set(source ${PROJECT_BINARY_DIR}/gpu_check/${name}.cpp)
  file(CONFIGURE OUTPUT ${source} CONTENT "${text}" @ONLY)

  set(object gpu_check/${name}.o)
  if(arg_AFTER)
    set(after ${CMAKE_COMMAND} -Dfile=${object} -P ${arg_AFTER})
  endif()
  add_custom_command(
    OUTPUT ${object}
    COMMAND
      ${compile} ${arg_FLAGS} -std=c++20 "-isystem;$<JOIN:${system},;-isystem;>" "-I$<JOIN:${includes},;-I>"
      "$<$<BOOL:${definitions}>:-D$<JOIN:${definitions},;-D>>"
      -MD -MF ${object}.d -MT ${object} ${source} -o ${object}
    COMMAND ${CMAKE_COMMAND} -E touch ${object}
    COMMAND ${after}
    DEPENDS ${source}
    DEPFILE ${object}.d
    COMMENT "${backend}: ${name}"
    COMMAND_EXPAND_LISTS VERBATIM)
  target_sources(kufunc_gpu_check PRIVATE ${PROJECT_BINARY_DIR}/${object})
endfunction()

file(GLOB kernels CONFIGURE_DEPENDS tests/gpu/*.cpp)
add_library(kufunc_gpu_kernels OBJECT EXCLUDE_FROM_ALL ${kernels})
target_link_libraries(kufunc_gpu_kernels PRIVATE kufunc::kufunc)

add_custom_target(kufunc_gpu_check)
get_property(components GLOBAL PROPERTY KUFUNC_COMPONENTS)
list(REMOVE_ITEM components kufunc_builtins kufunc_linalg) # tests/gpu/builtins.cpp stands in for the first
kufunc_check_together(library ${components})
kufunc_check_together(kernels kufunc_gpu_kernels)
if(TARGET kufunc_linalg)
  kufunc_check_together(linalg kufunc_linalg)
endif()
kufunc_check_together(numba_port numba_port)

# A sample of each kind of kernel goes through the device pass alone, for further architectures.
add_library(kufunc_gpu_sample OBJECT EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/tests/gpu/architectures/sample.cpp
                                                      ${PROJECT_SOURCE_DIR}/tests/gpu/intrinsics.cpp)
target_link_libraries(kufunc_gpu_sample PRIVATE kufunc::kufunc)
if(backend STREQUAL "HIP")
  set(KUFUNC_HIP_CODE kufunc_gpu_sample CACHE STRING "The targets whose code is generated for AMD's GPUs")
  kufunc_check_together(host kufunc_gpu_sample FLAGS --offload-arch=gfx90a --cuda-host-only -fsyntax-only)
  foreach(architecture gfx90a gfx942)
    kufunc_check_together(${architecture} ${KUFUNC_HIP_CODE} AFTER ${CMAKE_CURRENT_LIST_DIR}/report_spills.cmake
                          FLAGS --offload-arch=${architecture} --cuda-device-only -O2 -S)
  endforeach()
elseif(KUFUNC_GPU_CHECK STREQUAL "CUDA")
  kufunc_check_together(sm_90 kufunc_gpu_sample FLAGS -arch=sm_90 -DKOKKOS_ARCH_HOPPER -DKOKKOS_ARCH_HOPPER90 -cubin)
  kufunc_check_together(sm_120 kufunc_gpu_sample FLAGS -arch=sm_120 -DKOKKOS_ARCH_BLACKWELL
                        -DKOKKOS_ARCH_BLACKWELL120 -cubin)
endif()
