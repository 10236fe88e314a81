# Programs built with fast math. The package check also adds this folder to its consumer, for Clang.

# Fused products would round differently from one level of optimisation to the next.
function(kufunc_add_scalars name)
  add_executable(${name} scalars.cpp)
  target_link_libraries(${name} PRIVATE kufunc::kufunc)
  target_compile_options(${name} PRIVATE ${ARGN} -ffp-contract=off -Wno-overriding-option)
endfunction()

function(kufunc_test_fast_math name)
  list(JOIN ARGN " " flags)
  set(calls kufunc_${name}_calls)
  add_executable(${calls} calls.cpp)
  target_link_libraries(${calls} PRIVATE kufunc::kufunc)
  target_compile_options(${calls} PRIVATE -O2 ${ARGN})
  target_link_options(${calls} PRIVATE -ffast-math) # which flushes subnormals
  add_test(NAME "calls are right with ${flags}" COMMAND ${calls})

  kufunc_add_scalars(kufunc_${name}_scalars -O3 ${ARGN})
  add_test(NAME "scalar functions give the same bits with ${flags}"
           COMMAND ${CMAKE_COMMAND} -Dplain=$<TARGET_FILE:kufunc_plain_scalars>
                   -Dfast=$<TARGET_FILE:kufunc_${name}_scalars> -P ${CMAKE_CURRENT_SOURCE_DIR}/compare.cmake)
  set_tests_properties("calls are right with ${flags}" "scalar functions give the same bits with ${flags}"
                       PROPERTIES LABELS fast_math)
endfunction()

kufunc_add_scalars(kufunc_plain_scalars -O0)
if(Kokkos_ENABLE_CUDA AND Kokkos_CXX_COMPILER_ID STREQUAL "NVIDIA")
  kufunc_test_fast_math(fast_math -ffast-math --use_fast_math)
else()
  kufunc_test_fast_math(fast_math -ffast-math)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang") # which does not tell the headers of this
    kufunc_test_fast_math(regrouping -ffast-math -fno-finite-math-only)
  endif()
endif()
