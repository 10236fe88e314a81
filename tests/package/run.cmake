# Installs ${build}, moves the prefix, then builds and runs consumer/ against it.
function(run)
  execute_process(COMMAND ${ARGV} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

file(REMOVE_RECURSE ${scratch})
run(${CMAKE_COMMAND} --install ${build} --prefix ${scratch}/installed)
file(RENAME ${scratch}/installed ${scratch}/moved)

run(${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR}/consumer -B ${scratch}/build -G ${generator}
    -C ${settings} -DCMAKE_PREFIX_PATH=${scratch}/moved)
run(${CMAKE_COMMAND} --build ${scratch}/build)
run(${scratch}/build/consumer)
if(has_builtins)
  run(${scratch}/build/consumer_by_name)
endif()
if(has_linalg)
  run(${scratch}/build/consumer_of_linalg)
endif()
if(has_command)
  run(${scratch}/moved/bin/kufunc run hypot 3 4)
endif()
