# The consumer gets this build's compiler and Kokkos, and nothing else from it.
set(settings ${CMAKE_CURRENT_BINARY_DIR}/settings.cmake)
file(WRITE ${settings} "")
foreach(name CMAKE_BUILD_TYPE CMAKE_CXX_COMPILER CMAKE_CXX_FLAGS CMAKE_TOOLCHAIN_FILE Kokkos_DIR)
  if(${name})
    file(APPEND ${settings} "set(${name} [[${${name}}]] CACHE STRING \"\")\n")
  endif()
endforeach()

add_test(
  NAME "an installed and moved package builds and runs a consumer"
  COMMAND
    ${CMAKE_COMMAND} -Dbuild=${PROJECT_BINARY_DIR} -Dscratch=${CMAKE_CURRENT_BINARY_DIR}/scratch
    -Dgenerator=${CMAKE_GENERATOR} -Dsettings=${settings}
    -Dhas_builtins=$<TARGET_EXISTS:kufunc_builtins> -Dhas_command=$<TARGET_EXISTS:kufunc_cli>
    -Dhas_linalg=$<TARGET_EXISTS:kufunc_linalg> -P ${CMAKE_CURRENT_SOURCE_DIR}/run.cmake)
set_tests_properties("an installed and moved package builds and runs a consumer"
                     PROPERTIES LABELS package)
