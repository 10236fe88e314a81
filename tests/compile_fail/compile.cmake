# Builds `target` and keeps the output in `log`. It must fail unless `count` is 0 and, if `exact`,
# with just that many errors.
set(ENV{LC_ALL} C)
execute_process(
  COMMAND ${CMAKE_COMMAND} --build ${build} --config "${config}" --target ${target}
  RESULT_VARIABLE status
  OUTPUT_VARIABLE output
  ERROR_VARIABLE output)
file(WRITE ${log} "${output}")

string(REGEX MATCHALL ":[0-9]+: error: " errors "${output}")
list(LENGTH errors found)
if(count EQUAL 0 AND NOT status EQUAL 0)
  message(FATAL_ERROR "${output}\nThis should have compiled.")
elseif(count GREATER 0 AND status EQUAL 0)
  message(FATAL_ERROR "This should not have compiled.")
elseif(exact AND NOT found EQUAL count)
  message(FATAL_ERROR "${output}\nThere should be ${count} errors, not ${found}.")
endif()
