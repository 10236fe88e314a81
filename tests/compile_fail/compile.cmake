# Builds `target` and keeps the output in `log`. It must fail unless `count` is 0 and, if `exact`,
# with just that many errors.
set(ENV{LC_ALL} C)
macro(build_target)
  execute_process(
    COMMAND ${CMAKE_COMMAND} --build ${build} --config "${config}" --target ${target}
    RESULT_VARIABLE status
    OUTPUT_VARIABLE output
    ERROR_VARIABLE output)
  file(APPEND ${log} "${output}")
endmacro()

file(REMOVE ${log})
if(copy)
  file(COPY_FILE ${source} ${copy})
endif()
build_target()

string(REGEX MATCHALL ":[0-9]+: error: " errors "${output}")
list(LENGTH errors found)
if(count EQUAL 0 AND NOT status EQUAL 0)
  message(FATAL_ERROR "${output}\nThis should have compiled.")
elseif(count GREATER 0 AND status EQUAL 0)
  message(FATAL_ERROR "This should not have compiled.")
elseif(exact AND NOT found EQUAL count)
  message(FATAL_ERROR "${output}\nThere should be ${count} errors, not ${found}.")
endif()

# After an error, nvcc instantiates only the functions whose results it must deduce. So it compiles
# a `copy` again and again, each time without the lines that it has blamed. For some
# errors it blames none, and those come again in each round.
cmake_path(GET source FILENAME name)
while(copy AND NOT status EQUAL 0)
  string(REGEX MATCHALL "line [0-9]+ of [^\n]*/${name}|/${name}\\([0-9]+\\): error" blamed "${output}")
  list(TRANSFORM blamed REPLACE "^(line |.*\\()([0-9]+)[ )].*" "-e\\2s/.*//")
  list(REMOVE_DUPLICATES blamed)
  file(READ ${copy} before)
  execute_process(COMMAND sed -i -e "" ${blamed} ${copy} COMMAND_ERROR_IS_FATAL ANY)
  file(READ ${copy} after)
  if(after STREQUAL before)
    break()
  endif()
  build_target()
endwhile()
if(copy)
  execute_process(COMMAND sed "/: error: /{x;p;x;}" ${log} COMMAND awk -v RS= "!seen[$0]++" OUTPUT_VARIABLE distinct
                  COMMAND_ERROR_IS_FATAL ANY)
  file(WRITE ${log} "${distinct}")
endif()
