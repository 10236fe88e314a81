# Each public header as a source of its own. ./dev package-check builds this.
get_property(components GLOBAL PROPERTY KUFUNC_COMPILED_COMPONENTS)
add_custom_target(kufunc_headers_alone)
foreach(component kufunc_kufunc kufunc_scalars kufunc_registry kufunc_math ${components})
  get_target_property(headers ${component} HEADER_SET)
  list(FILTER headers EXCLUDE REGEX "/detail/|/(backend|engine|call)/|NOTFOUND")
  if(NOT headers OR TARGET ${component}_headers)
    continue()
  endif()
  add_library(${component}_headers OBJECT EXCLUDE_FROM_ALL)
  foreach(header IN LISTS headers)
    string(REGEX REPLACE ".*/include/" "" name ${header})
    file(CONFIGURE OUTPUT ${name}.cpp CONTENT "#include <${name}>\n")
    target_sources(${component}_headers PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  endforeach()
  set_target_properties(${component}_headers PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
  target_compile_options(${component}_headers PRIVATE -O0)
  # The headers alone, so that no library has to be built first.
  foreach(property INCLUDE_DIRECTORIES COMPILE_DEFINITIONS)
    set_property(TARGET ${component}_headers PROPERTY ${property} $<TARGET_PROPERTY:${component},INTERFACE_${property}>)
  endforeach()
  target_compile_features(${component}_headers PRIVATE cxx_std_20)
  target_link_libraries(${component}_headers PRIVATE Kokkos::kokkos $<TARGET_NAME_IF_EXISTS:MPI::MPI_CXX>)
  add_dependencies(kufunc_headers_alone ${component}_headers)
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

if(TARGET kufunc_sleef AND NOT Kokkos_ENABLE_CUDA AND NOT Kokkos_ENABLE_HIP)
  set(name "the vector math builds with nvcc_wrapper as the compiler")
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -Dsource=${PROJECT_SOURCE_DIR} -Dgenerator=${CMAKE_GENERATOR}
                                -Dsettings=${settings} -P ${CMAKE_CURRENT_SOURCE_DIR}/wrapper.cmake)
  set_tests_properties(${name} PROPERTIES LABELS package ENVIRONMENT HOST_COMPILER=${CMAKE_CXX_COMPILER})
endif()
