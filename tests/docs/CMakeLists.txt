# The manual's code, compiled from its own text; see extract.cmake. Sanitizers would only repeat
# the other tests here, slowly.
if(NOT TARGET kufunc::builtins OR CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  return()
endif()

include(extract.cmake)

add_executable(kufunc_docs_tests examples.cpp)
target_link_libraries(kufunc_docs_tests PRIVATE kufunc_test_main kufunc::builtins)
kufunc_share_parsing(kufunc_docs_tests HEADER kufunc_test_header)

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md
     ${PROJECT_SOURCE_DIR}/docs/reference/*.md)

# The pages NAME.md are tested only in a build that has `library`.
function(kufunc_link_or_skip_pages name library)
  if(TARGET ${library})
    string(TOUPPER KUFUNC_DOCS_${name} switch)
    target_link_libraries(kufunc_docs_tests PRIVATE ${library})
    target_compile_definitions(kufunc_docs_tests PRIVATE ${switch})
  else()
    list(FILTER pages EXCLUDE REGEX "/${name}\\.md$")
    set(pages ${pages} PARENT_SCOPE)
  endif()
endfunction()
kufunc_link_or_skip_pages(linalg kufunc::linalg)
kufunc_link_or_skip_pages(dlpack dlpack::dlpack)

if(TARGET kufunc::mpi)
  target_link_libraries(kufunc_docs_tests PRIVATE kufunc::mpi)
  target_compile_definitions(kufunc_docs_tests PRIVATE KUFUNC_DOCS_MPI)
  set(name "the manual's examples run across ranks")
  kufunc_add_mpi_test("${name}" RANKS 2 THREADS 1 TARGET kufunc_docs_tests ARGUMENTS [mpi])
  set_property(TEST "${name}" APPEND PROPERTY LABELS docs)
endif()

# The pages are read while configuring, so that clang-tidy finds the blocks without a build.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})
set(blocks_folder ${CMAKE_CURRENT_BINARY_DIR}/blocks)
set(fragments "")
set(programs "")
foreach(page IN LISTS pages)
  extract_blocks(${page})
endforeach()
write_reference_cases()

# A block that has left the manual must not go on compiling.
file(GLOB_RECURSE stale RELATIVE ${blocks_folder} ${blocks_folder}/*.hpp ${blocks_folder}/*.inc)
list(REMOVE_ITEM stale ${fragments})
foreach(file IN LISTS stale)
  file(REMOVE ${blocks_folder}/${file})
endforeach()

list(JOIN fragments "\",\n\"" quoted)
write_block(fragments.list "\"${quoted}\"\n")
target_include_directories(kufunc_docs_tests PRIVATE ${blocks_folder})
target_compile_definitions(
  kufunc_docs_tests PRIVATE KUFUNC_DOCS_PAGE="${PROJECT_SOURCE_DIR}/docs/builtins.md")

function(kufunc_add_docs_test name)
  add_test(NAME "${name}" COMMAND ${ARGN})
  set_tests_properties("${name}" PROPERTIES LABELS docs)
endfunction()

kufunc_add_docs_test("the manual's examples all run as it says" kufunc_docs_tests [examples] --order decl)
kufunc_add_docs_test("the manual's table of ufuncs is the registry's" kufunc_docs_tests [table])
foreach(name IN LISTS programs)
  string(MAKE_C_IDENTIFIER kufunc_docs_${name} target)
  add_executable(${target} ${blocks_folder}/${name}.cpp)
  target_link_libraries(${target} PRIVATE kufunc::kufunc)
  kufunc_add_docs_test(
    "the manual's program ${name} prints what it says" ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:${target}>
    -DEXPECTED=${blocks_folder}/${name}.txt -P ${CMAKE_CURRENT_SOURCE_DIR}/run_program.cmake)
endforeach()
if(TARGET kufunc::python)
  kufunc_add_python_module(example ${module_source})
  kufunc_add_python_test("the manual's Python module does what it says" docs "-m;doctest;${module_page}")
endif()
