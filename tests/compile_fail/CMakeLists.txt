# Each `// error: SENTENCE` in a source of this folder says that the line below it fails with that
# static_assert. A source is compiled once, however many cases it holds, and each case is a test.

function(kufunc_add_compile_test name)
  add_test(NAME "${name}" COMMAND ${CMAKE_COMMAND} ${ARGN})
  set_tests_properties("${name}" PROPERTIES LABELS compile_fail)
endfunction()

# Others, nvcc among them, add errors of their own after a failed static_assert.
set(exact OFF)
if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang" AND NOT kufunc_has_device)
  set(exact ON)
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM stem)
  set(target kufunc_compile_${stem})
  if(Kokkos_CXX_COMPILER_ID STREQUAL "NVIDIA") # compile.cmake says why
    set(copy ${CMAKE_CURRENT_BINARY_DIR}/${stem}.cpp)
    set_source_files_properties(${copy} PROPERTIES GENERATED ON)
    add_library(${target} OBJECT EXCLUDE_FROM_ALL ${copy})
    target_include_directories(${target} PRIVATE .)
  else()
    add_library(${target} OBJECT EXCLUDE_FROM_ALL ${source})
  endif()
  kufunc_share_parsing(${target} HEADER kufunc_test_header)
  set_target_properties(${target} PROPERTIES UNITY_BUILD OFF)
  target_link_libraries(${target} PRIVATE kufunc::kufunc)
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:Clang>:-ferror-limit=0>)

  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  file(STRINGS ${source} sentences REGEX "// error: ")
  list(LENGTH sentences count)
  set(log -Dlog=${CMAKE_CURRENT_BINARY_DIR}/${stem}.log)

  set(compile "${stem}.cpp gives ${count} errors")
  kufunc_add_compile_test(
    "${compile}" ${log} -Dbuild=${CMAKE_BINARY_DIR} -Dconfig=$<CONFIG> -Dtarget=${target}
    -Dsource=${source} -Dcopy=${copy} -Dcount=${count} -Dexact=${exact}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/compile.cmake)
  set_tests_properties("${compile}" PROPERTIES FIXTURES_SETUP ${target} RESOURCE_LOCK build_tree)

  # A semicolon would split a list, so it becomes a pattern that matches one.
  string(REPLACE "\\;" "." sentences "${sentences}")
  list(TRANSFORM sentences REPLACE ".*// error: " "")
  list(REMOVE_DUPLICATES sentences)
  foreach(sentence IN LISTS sentences)
    set(name "${stem}.cpp does not compile: ${sentence}")
    kufunc_add_compile_test("${name}" ${log} -Dsource=${source} "-Dsentence=${sentence}" -P
                            ${CMAKE_CURRENT_SOURCE_DIR}/match.cmake)
    set_tests_properties("${name}" PROPERTIES FIXTURES_REQUIRED ${target})
  endforeach()
endforeach()
