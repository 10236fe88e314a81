# Each header as a source of its own. The public ones, directly in kufunc/, start from nothing, and
# ./dev package-check builds them. The others start from Kokkos's precompiled header, to save time.
add_custom_target(kufunc_headers_alone)
add_custom_target(kufunc_public_headers_alone)
function(kufunc_compile_alone target component)
  if(NOT ARGN)
    return()
  endif()
  add_library(${target} OBJECT EXCLUDE_FROM_ALL)
  foreach(header IN LISTS ARGN)
    string(REGEX REPLACE ".*/include/" "" name ${header})
    file(CONFIGURE OUTPUT ${name}.cpp CONTENT "#include <${name}>\n")
    target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  endforeach()
  set_target_properties(${target} PROPERTIES COMPILE_OPTIONS "${warnings}")
  if(target MATCHES "_inner_headers$")
    kufunc_share_parsing(${target})
  else()
    add_dependencies(kufunc_public_headers_alone ${target})
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
  # The headers alone, so that no library has to be built first.
  foreach(property INCLUDE_DIRECTORIES COMPILE_DEFINITIONS)
    set_property(TARGET ${target} PROPERTY ${property} $<TARGET_PROPERTY:${component},INTERFACE_${property}>)
  endforeach()
  target_compile_features(${target} PRIVATE cxx_std_20)
  target_link_libraries(${target} PRIVATE Kokkos::kokkos $<TARGET_NAME_IF_EXISTS:MPI::MPI_CXX>
                                          $<TARGET_NAME_IF_EXISTS:dlpack::dlpack>)
  add_dependencies(kufunc_headers_alone ${target})
endfunction()

get_directory_property(warnings DIRECTORY ${PROJECT_SOURCE_DIR} COMPILE_OPTIONS) # without the tests' -O0
get_property(components GLOBAL PROPERTY KUFUNC_COMPONENTS)
foreach(component IN LISTS components)
  get_target_property(public ${component} HEADER_SET)
  if(component STREQUAL "kufunc_python") # the module kufunc starts with its one public header
    continue()
  elseif(NOT TARGET dlpack::dlpack)
    list(FILTER public EXCLUDE REGEX "/dlpack.hpp$")
  endif()
  set(inner ${public})
  list(FILTER public INCLUDE REGEX "/include/kufunc/[^/]*$")
  list(FILTER inner EXCLUDE REGEX "/include/kufunc/([^/]*$|(backend|engine|call)/|.*/detail/)|NOTFOUND")
  kufunc_compile_alone(${component}_headers ${component} ${public})
  kufunc_compile_alone(${component}_inner_headers ${component} ${inner})
endforeach()

if(NOT KUFUNC_ENABLE_INSTALL OR NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

# The consumer gets this build's compiler and Kokkos, and nothing else from it.
set(settings ${CMAKE_CURRENT_BINARY_DIR}/settings.cmake)
file(WRITE ${settings} "")
foreach(name CMAKE_CXX_COMPILER CMAKE_CXX_FLAGS CMAKE_TOOLCHAIN_FILE Kokkos_DIR SLEEF_INCLUDE_DIR SLEEF_LIBRARY)
  if(${name})
    file(APPEND ${settings} "set(${name} [[${${name}}]] CACHE STRING \"\")\n")
  endif()
endforeach()

set(optional)
foreach(name builtins linalg mpi)
  if(TARGET kufunc::${name})
    string(APPEND optional " ${name}")
  endif()
endforeach()

set(name "an unpacked archive builds and runs a consumer")
add_test(
  NAME ${name}
  COMMAND
    ${CMAKE_COMMAND} -Dsource=${PROJECT_SOURCE_DIR} -Dbuild=${PROJECT_BINARY_DIR} -Dgenerator=${CMAKE_GENERATOR}
    -Dsettings=${settings} "-Dcomponents=${optional}" -Dhas_command=$<TARGET_EXISTS:kufunc_cli>
    -P ${CMAKE_CURRENT_SOURCE_DIR}/archive.cmake)
# CPack builds first, in the tree that the compile tests use too.
set_tests_properties(${name} PROPERTIES LABELS package RESOURCE_LOCK build_tree
                                        ENVIRONMENT "${kufunc_mpi_environment}")

if(TARGET kufunc_sleef AND NOT kufunc_has_device)
  set(name "the vector math builds with nvcc_wrapper as the compiler")
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -Dsource=${PROJECT_SOURCE_DIR} -Dgenerator=${CMAKE_GENERATOR}
                                -Dsettings=${settings} -P ${CMAKE_CURRENT_SOURCE_DIR}/wrapper.cmake)
  set_tests_properties(${name} PROPERTIES LABELS package ENVIRONMENT HOST_COMPILER=${CMAKE_CXX_COMPILER})
endif()
