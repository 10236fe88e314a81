find_package(Catch2 3.4 REQUIRED)
include(Catch)

# Optimising most tests would take far longer than running them. The libraries that they call
# are optimised as usual. nvcc optimises device code at any level.
if(Kokkos_ENABLE_SYCL AND NOT CMAKE_BUILD_TYPE STREQUAL "Debug")
  add_compile_options("SHELL:-Xarch_host -O0")
elseif(NOT CMAKE_BUILD_TYPE STREQUAL "Debug")
  add_compile_options(-O0)
endif()

kufunc_add_precompiled_header(
  kufunc_test_header DEPENDS kufunc::kufunc Catch2::Catch2
  HEADERS <kufunc/kufunc.hpp> <catch2/catch_template_test_macros.hpp> <catch2/catch_test_macros.hpp>)

add_library(kufunc_test_main OBJECT main.cpp)
target_include_directories(kufunc_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(kufunc_test_main PUBLIC Catch2::Catch2 Kokkos::kokkos)

# A GPU's compiler takes about a minute for each source, so its units are small, and build side by side.
# A host's are few, since each unit instantiates many of the same templates.
if(Kokkos_ENABLE_CUDA OR Kokkos_ENABLE_HIP)
  set(test_batch 2)
elseif(Kokkos_ENABLE_SYCL)
  set(test_batch 6)
else()
  set(test_batch 16)
endif()

# Builds <folder>/*.cpp into kufunc_<folder>_tests, whose tests carry the label <folder>. A folder
# whose library is not built is skipped. One with OWN_HEADERS does without the precompiled umbrella.
# One that is OPTIMISED has loops that would run long otherwise.
function(kufunc_add_tests folder library)
  cmake_parse_arguments(PARSE_ARGV 2 arg "OPTIMISED;OWN_HEADERS" "" "")
  set_property(DIRECTORY APPEND PROPERTY KUFUNC_TEST_FOLDERS ${folder})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(NOT sources)
    message(FATAL_ERROR "kufunc: tests/${folder} has no sources")
  elseif(NOT TARGET ${library})
    return()
  endif()
  set(target kufunc_${folder}_tests)
  add_executable(${target} ${sources})
  target_link_libraries(${target} PRIVATE kufunc_test_main ${library})
  if(arg_OWN_HEADERS)
    kufunc_share_parsing(${target} HEADER none)
  elseif(arg_OPTIMISED AND NOT CMAKE_BUILD_TYPE STREQUAL "Debug")
    # At this level g++ takes the copy of an empty struct for a read of uninitialised memory.
    target_compile_options(${target} PRIVATE -O1 $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
    kufunc_share_parsing(${target} BATCH ${test_batch})
  else()
    kufunc_share_parsing(${target} HEADER kufunc_test_header BATCH ${test_batch})
  endif()
  catch_discover_tests(${target} DISCOVERY_MODE PRE_TEST PROPERTIES LABELS ${folder})
endfunction()

kufunc_add_tests(views kufunc::views OWN_HEADERS)
kufunc_add_tests(types kufunc::types OWN_HEADERS)
kufunc_add_tests(device kufunc::kufunc)
kufunc_add_tests(engine kufunc::kufunc OPTIMISED)
kufunc_add_tests(ufunc kufunc::kufunc)
kufunc_add_tests(gufunc kufunc::kufunc)
kufunc_add_tests(methods kufunc::kufunc OPTIMISED)
kufunc_add_tests(lazy kufunc::kufunc)
target_include_directories(kufunc_lazy_tests PRIVATE ${PROJECT_SOURCE_DIR}/examples)
kufunc_add_tests(algorithms kufunc::kufunc)
target_include_directories(kufunc_algorithms_tests PRIVATE ${PROJECT_SOURCE_DIR}/examples)
kufunc_add_tests(foreign kufunc::kufunc)
kufunc_add_tests(reproducible kufunc::kufunc OPTIMISED)
kufunc_add_tests(stress kufunc::kufunc)
kufunc_add_tests(linalg kufunc::linalg)
kufunc_add_tests(math kufunc::builtins OPTIMISED)

if(TARGET kufunc::builtins) # ./dev arm-check runs this part alone
  add_executable(kufunc_vector_math_tests EXCLUDE_FROM_ALL math/vector_math_test.cpp)
  set_target_properties(kufunc_vector_math_tests PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_compile_options(kufunc_vector_math_tests PRIVATE -O2)
  target_link_libraries(kufunc_vector_math_tests PRIVATE kufunc_test_main kufunc::builtins)
endif()

# These switches of Kokkos change only its headers, so one program can set them for itself.
kufunc_add_tests(debug kufunc::kufunc OWN_HEADERS)
target_compile_definitions(kufunc_debug_tests PRIVATE KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK=)
if(Kokkos_VERSION VERSION_GREATER_EQUAL 5.0 AND Kokkos_VERSION VERSION_LESS 5.3 AND NOT kufunc_has_device)
  kufunc_add_tests(legacy_view Kokkos::kokkos OWN_HEADERS)
  target_include_directories(kufunc_legacy_view_tests PRIVATE $<TARGET_PROPERTY:kufunc::views,INTERFACE_INCLUDE_DIRECTORIES>)
  target_sources(kufunc_legacy_view_tests PRIVATE ${PROJECT_SOURCE_DIR}/components/backend/src/owner.cpp)
  target_compile_definitions(kufunc_legacy_view_tests PRIVATE KOKKOS_ENABLE_IMPL_VIEW_LEGACY=)
endif()

if(TARGET kufunc::mpi)
  add_subdirectory(mpi)
endif()
if(TARGET kufunc::python)
  kufunc_add_tests(dlpack kufunc::kufunc)
  target_link_libraries(kufunc_dlpack_tests PRIVATE dlpack::dlpack)
endif()
if(TARGET kufunc_module_kufunc)
  add_subdirectory(numpy)
  add_subdirectory(python)
endif()

add_test(NAME "kernels ask for scratch only where its limits are tested"
         COMMAND ${CMAKE_COMMAND} -Droot=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/engine/scratch_requests.cmake)
set_tests_properties("kernels ask for scratch only where its limits are tested" PROPERTIES LABELS engine)

add_subdirectory(aborts)
add_subdirectory(docs)
# These are about the optimiser, and slow to build with sanitizers.
if(NOT CMAKE_BUILD_TYPE STREQUAL "Debug" AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  add_subdirectory(fast_math)
endif()
add_subdirectory(package)
add_subdirectory(compile_fail)

# Other builds compile these sources. Naming them here gives clang-tidy and editors their flags.
file(GLOB built_elsewhere CONFIGURE_DEPENDS gpu/*.cpp gpu/architectures/*.cpp fuzz/*.cpp package/consumer/*.cpp)
add_library(kufunc_built_elsewhere OBJECT EXCLUDE_FROM_ALL ${built_elsewhere})
target_link_libraries(kufunc_built_elsewhere PRIVATE kufunc::kufunc)
target_link_libraries(kufunc_built_elsewhere PRIVATE $<TARGET_NAME_IF_EXISTS:kufunc_linalg>
                                                     $<TARGET_NAME_IF_EXISTS:kufunc_mpi>)

# Sources in a folder that nothing above names would never run.
get_property(named DIRECTORY PROPERTY KUFUNC_TEST_FOLDERS)
file(GLOB sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS */*.cpp)
list(APPEND named aborts compile_fail dlpack docs fast_math fuzz gpu legacy_view mpi numpy package python support)
foreach(source IN LISTS sources)
  cmake_path(GET source PARENT_PATH folder)
  if(NOT folder IN_LIST named)
    message(FATAL_ERROR "kufunc: tests/${folder} needs a line in tests/CMakeLists.txt")
  endif()
endforeach()
