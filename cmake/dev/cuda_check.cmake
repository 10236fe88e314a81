# kufunc_cuda_check compiles the library, tests/cuda/ and the ocean example with nvcc. It needs no
# GPU and no CUDA build of Kokkos, whose headers cover every backend; for that reason nothing links.
find_program(KUFUNC_NVCC nvcc REQUIRED)

# Shadows a configuration header of Kokkos with one that adds the given lines to it.
set(overlay ${PROJECT_BINARY_DIR}/cuda_check/include)
function(kufunc_extend_header header)
  list(JOIN ARGN "\n" lines)
  file(CONFIGURE OUTPUT ${overlay}/${header} CONTENT "#include_next <${header}>\n${lines}\n")
endfunction()

kufunc_extend_header(
  KokkosCore_config.h "#define KOKKOS_ENABLE_CUDA" "#define KOKKOS_ENABLE_CUDA_LAMBDA"
  "#define KOKKOS_ARCH_HOPPER" "#define KOKKOS_ARCH_HOPPER90")
kufunc_extend_header(desul/atomics/Config.hpp "#define DESUL_ATOMICS_ENABLE_CUDA")
kufunc_extend_header(KokkosCore_Config_DeclareBackend.hpp "#include <decl/Kokkos_Declare_CUDA.hpp>")
kufunc_extend_header(KokkosCore_Config_FwdBackend.hpp "#include <fwd/Kokkos_Fwd_CUDA.hpp>")
kufunc_extend_header(KokkosCore_Config_SetupBackend.hpp "#include <setup/Kokkos_Setup_Cuda.hpp>")

# Compiles the sources of a host target again, as one unit, with that target's flags.
# A second argument matches sources to leave out.
# No ccache: it would hash only nvcc's device pass.
function(kufunc_compile_with_nvcc target)
  get_target_property(folder ${target} SOURCE_DIR)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  if(ARGN)
    list(FILTER sources EXCLUDE REGEX "${ARGN}")
  endif()
  set(system "${overlay};$<TARGET_PROPERTY:Kokkos::kokkos,INTERFACE_INCLUDE_DIRECTORIES>")
  if(target STREQUAL "kufunc_linalg")
    list(APPEND system "$<TARGET_PROPERTY:${kufunc_kernels_target},INTERFACE_INCLUDE_DIRECTORIES>")
  endif()
  set(includes "$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>")
  set(definitions "$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>")

  list(TRANSFORM sources PREPEND ${folder}/ REGEX "^[^/]")
  list(TRANSFORM sources REPLACE ".+" "#include \"\\0\"\n")
  string(JOIN "" text ${sources})
  set(source ${PROJECT_BINARY_DIR}/cuda_check/${target}.cpp)
  file(CONFIGURE OUTPUT ${source} CONTENT "${text}" @ONLY)

  set(object cuda_check/${target}.o)
  add_custom_command(
    OUTPUT ${object}
    COMMAND
      ${KUFUNC_NVCC} -x cu -std=c++20 -arch=sm_90 --extended-lambda -ccbin ${CMAKE_CXX_COMPILER}
      -Werror all-warnings -Xcompiler=-fopenmp,-Wall,-Wextra
      "-isystem;$<JOIN:${system},;-isystem;>" "-I$<JOIN:${includes},;-I>"
      "$<$<BOOL:${definitions}>:-D$<JOIN:${definitions},;-D>>"
      -MD -MF ${object}.d -c ${source} -o ${object}
    DEPENDS ${source}
    DEPFILE ${object}.d
    COMMENT "nvcc ${target}"
    COMMAND_EXPAND_LISTS VERBATIM)
  target_sources(kufunc_cuda_check PRIVATE ${PROJECT_BINARY_DIR}/${object})
endfunction()

file(GLOB kernels CONFIGURE_DEPENDS tests/cuda/*.cpp)
add_library(kufunc_cuda_kernels OBJECT EXCLUDE_FROM_ALL ${kernels})
target_link_libraries(kufunc_cuda_kernels PRIVATE kufunc::kufunc)

add_custom_target(kufunc_cuda_check)
get_property(components GLOBAL PROPERTY KUFUNC_COMPILED_COMPONENTS)
list(REMOVE_ITEM components kufunc_builtins) # tests/cuda/builtins.cpp stands in for it
foreach(target IN LISTS components ITEMS kufunc_cuda_kernels ocean)
  kufunc_compile_with_nvcc(${target} "/lu_(float32|complex)") # lu_float64 stands in for these
endforeach()
