add_executable(ocean main.cpp)
target_link_libraries(ocean PRIVATE kufunc::math)
target_compile_definitions(ocean PRIVATE OCEAN_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
# Without this, a square root may set errno, and no loop that takes one is vectorised.
target_compile_options(ocean PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-fno-math-errno>)

if(KUFUNC_ENABLE_TESTS)
  # The reference values are NumPy's, in float64: see data/README.md.
  add_test(NAME "the ocean example gives the reference values" COMMAND ocean)
  set_tests_properties(
    "the ocean example gives the reference values"
    PROPERTIES LABELS examples PASS_REGULAR_EXPRESSION
               "ocean cells +79699\n.*minimum density +1004\\.156215 .*maximum density +1050\\.514709 .*mean density +1029\\.741959 .* 0 m +1024\\.515582 .* 100 m +1026\\.070057 .* 1000 m +1032\\.042919 .* 3000 m +1041\\.487718 .* 5000 m +1050\\.214036 .*MDRangePolicy"
  )
endif()
