# What the package tests share. Each works in a new folder outside the checkout, which stays if it fails.
cmake_minimum_required(VERSION 3.25)
function(run)
  execute_process(COMMAND ${ARGV} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

execute_process(COMMAND mktemp -d -t kufunc-XXXXXX OUTPUT_VARIABLE scratch OUTPUT_STRIP_TRAILING_WHITESPACE
                COMMAND_ERROR_IS_FATAL ANY)
message(STATUS "working in ${scratch}")
file(COPY ${CMAKE_CURRENT_LIST_DIR}/consumer DESTINATION ${scratch})

# The arguments go to its configuration.
function(test_consumer)
  run(${CMAKE_COMMAND} -S ${scratch}/consumer -B ${scratch}/build ${ARGV})
  cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
  if(DEFINED ENV{CMAKE_BUILD_PARALLEL_LEVEL})
    set(cores $ENV{CMAKE_BUILD_PARALLEL_LEVEL})
  endif()
  run(${CMAKE_COMMAND} --build ${scratch}/build --parallel ${cores})
  run(${CMAKE_CTEST_COMMAND} --test-dir ${scratch}/build --output-on-failure --no-tests=error --timeout 120)
endfunction()
