# These tests compare with NumPy 2, in the Python that the variable KUFUNC_PYTHON names.
set(python "$ENV{KUFUNC_PYTHON}")
if(NOT python)
  set(python python3)
endif()

add_executable(kufunc_numpy_server server.cpp)
target_link_libraries(kufunc_numpy_server PRIVATE kufunc::builtins)

set(programs KUFUNC_SERVER=$<TARGET_FILE:kufunc_numpy_server>)
file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
if(TARGET kufunc_cli)
  list(APPEND programs KUFUNC_COMMAND=$<TARGET_FILE:kufunc_cli>)
else()
  list(FILTER scripts EXCLUDE REGEX "test_command")
endif()

foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  add_test(NAME ${name} COMMAND ${python} -B ${script})
  set_tests_properties(${name} PROPERTIES LABELS numpy ENVIRONMENT "${programs}")
endforeach()
