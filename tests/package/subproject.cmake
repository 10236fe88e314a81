# Builds the consumer with kufunc's sources inside it: cmake -Dfrom=git|folder [-Dshared=ON] -P this.
include(${CMAKE_CURRENT_LIST_DIR}/scratch.cmake)

get_filename_component(root ${CMAKE_CURRENT_LIST_DIR}/../.. ABSOLUTE)
set(source ${scratch}/kufunc)
foreach(part CMakeLists.txt LICENSE cmake components include views)
  file(COPY ${root}/${part} DESTINATION ${source})
endforeach()
if(from STREQUAL "git")
  set(git git -C ${source} -c user.name=kufunc -c user.email= -c commit.gpgsign=false)
  run(${git} init --quiet --initial-branch main)
  run(${git} add --all)
  run(${git} commit --quiet --message "The working tree")
  set(source file://${source})
endif()

set(settings -G Ninja -DKUFUNC_FROM=${from} -DKUFUNC_SOURCE=${source} -DBUILD_SHARED_LIBS=${shared}
             -DCMAKE_EXPORT_COMPILE_COMMANDS=ON)
if(from STREQUAL "git") # the run with Clang, whose fast math no other build tries
  file(COPY ${root}/tests/fast_math DESTINATION ${scratch}/consumer)
  file(APPEND ${scratch}/consumer/CMakeLists.txt "add_subdirectory(fast_math)\n")
  test_consumer(${settings} -DCMAKE_CXX_FLAGS=-Werror)
else() # a project that has fast math everywhere, which kufunc's own sources must not inherit
  test_consumer(${settings} "-DCMAKE_CXX_FLAGS=-Werror -ffast-math")
  file(STRINGS ${scratch}/build/compile_commands.json fast REGEX "\"command\".*-ffast-math")
  if(NOT fast MATCHES "typed" OR fast MATCHES "CMakeFiles/kufunc_")
    message(FATAL_ERROR "only the consumer's sources should have fast math:\n${fast}")
  endif()
endif()

file(GLOB_RECURSE unwanted RELATIVE ${scratch}/build ${scratch}/build/*.o)
list(FILTER unwanted INCLUDE REGEX "kufunc_(builtins|linalg|mpi|cli)")
if(unwanted)
  message(FATAL_ERROR "these were compiled, although nothing links them: ${unwanted}")
endif()
run(${CMAKE_COMMAND} --install ${scratch}/build --prefix ${scratch}/prefix)
if(EXISTS ${scratch}/prefix)
  message(FATAL_ERROR "kufunc installed files into its parent's prefix")
endif()

if(from STREQUAL "folder") # a table of one dtype
  test_consumer(-DKUFUNC_BUILTIN_DTYPES=int16)
endif()

# A missing dependency turns its component off, unless that was asked for.
function(check_without_mpi switch outcome)
  execute_process(COMMAND ${CMAKE_COMMAND} ${scratch}/build -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON
                          -DKUFUNC_ENABLE_MPI=${switch}
                  OUTPUT_VARIABLE output ERROR_VARIABLE output RESULT_VARIABLE status)
  if(NOT "${output} status ${status}" MATCHES "${outcome}")
    message(FATAL_ERROR "KUFUNC_ENABLE_MPI=${switch} should give \"${outcome}\":\n${output}")
  endif()
endfunction()
check_without_mpi(AUTO "KUFUNC_ENABLE_MPI is off.*status 0")
check_without_mpi(ON "but no MPI was found.*status 1")
file(REMOVE_RECURSE ${scratch})
