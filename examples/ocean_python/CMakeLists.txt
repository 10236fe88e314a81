kufunc_add_python_module(seawater seawater.cpp)

if(KUFUNC_ENABLE_TESTS)
  set(name "the ocean's module gives the reference mean")
  kufunc_add_python_test(${name} examples ${CMAKE_CURRENT_SOURCE_DIR}/section.py)
  set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "^mean density 1029\\.741959 kg/m\\^3\n$")
endif()
