include(GNUInstallDirs)
include(${CMAKE_CURRENT_LIST_DIR}/build_time.cmake)

# As a subproject that installs nothing, a target is compiled only if the parent links it.
function(kufunc_install target export)
  if(NOT KUFUNC_ENABLE_INSTALL)
    set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ${kufunc_is_subproject})
  elseif(export)
    install(TARGETS ${target} EXPORT ${export} FILE_SET HEADERS)
  else()
    install(TARGETS ${target})
  endif()
endfunction()

# Installed binaries find their fellows wherever the prefix is moved.
function(kufunc_set_rpath target folder)
  set_target_properties(${target} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  if(BUILD_SHARED_LIBS)
    file(RELATIVE_PATH libraries ${folder} ${CMAKE_INSTALL_FULL_LIBDIR})
    set(origin "$ORIGIN")
    if(APPLE)
      set(origin @loader_path)
    endif()
    set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH "${origin}/${libraries}")
  endif()
endfunction()

# Programs are compatible from release to release, but binaries are not: most of kufunc is headers.
function(kufunc_add_library target)
  add_library(${target} ${ARGN})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON VERSION ${PROJECT_VERSION}
                                             SOVERSION ${PROJECT_VERSION})
  kufunc_set_rpath(${target} ${CMAKE_INSTALL_FULL_LIBDIR})
endfunction()

# Gives `target` its SOURCES, of which those that match PLAIN, under src/, are compiled without Kokkos.
function(kufunc_add_sources target)
  cmake_parse_arguments(arg "" "BATCH" "SOURCES;PLAIN" ${ARGN})
  if(arg_PLAIN)
    list(TRANSFORM arg_PLAIN PREPEND src/)
    file(GLOB plain CONFIGURE_DEPENDS ${arg_PLAIN})
    kufunc_add_plain_sources(${target} ${plain})
    list(REMOVE_ITEM arg_SOURCES ${plain})
  endif()
  if(arg_SOURCES)
    target_sources(${target} PRIVATE ${arg_SOURCES})
    kufunc_share_parsing(${target} BATCH ${arg_BATCH})
    kufunc_compress_kernels(${target})
  endif()
endfunction()

# Defines kufunc::<name> from the calling folder's include/ and, if it has one, src/. A component
# sees the headers of its DEPENDS alone, which is what keeps the layers apart. One with an EXPORT of
# its own can be left out by a user who lacks its dependencies. PLAIN lists the sources, or
# patterns for them, that need no Kokkos. BATCH is as for kufunc_share_parsing.
function(kufunc_add_component name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "BATCH;EXPORT" "DEPENDS;PLAIN")
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS include/*.hpp)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)

  set(target kufunc_${name})
  if(sources)
    kufunc_add_library(${target})
    kufunc_add_sources(${target} SOURCES ${sources} PLAIN ${arg_PLAIN} BATCH ${arg_BATCH})
    set(scope PUBLIC)
  else()
    add_library(${target} INTERFACE)
    set(scope INTERFACE)
  endif()
  set_property(GLOBAL APPEND PROPERTY KUFUNC_COMPONENTS ${target})
  add_library(kufunc::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})

  if(headers)
    target_sources(${target} ${scope} FILE_SET HEADERS BASE_DIRS include FILES ${headers})
  endif()
  target_compile_features(${target} ${scope} cxx_std_20)
  target_link_libraries(${target} ${scope} ${arg_DEPENDS})
  if(NOT arg_EXPORT)
    set(arg_EXPORT kufunc)
  endif()
  kufunc_install(${target} ${arg_EXPORT})
endfunction()

# Looks for a package as a switch says: ON requires it, OFF ignores it, and AUTO takes what there is.
# Further arguments go to find_package.
macro(kufunc_find_optional switch package)
  set(${package}_FOUND FALSE)
  if("${${switch}}" STREQUAL "AUTO")
    find_package(${package} QUIET ${ARGN})
    if(NOT ${package}_FOUND)
      message(STATUS "kufunc: no ${package} was found, so ${switch} is off")
    endif()
  elseif(${switch})
    find_package(${package} ${ARGN})
    if(NOT ${package}_FOUND)
      message(FATAL_ERROR "kufunc: ${switch} is ${${switch}}, but no ${package} was found. Add its "
                          "prefix to CMAKE_PREFIX_PATH, or set ${switch} to OFF.")
    endif()
  endif()
endmacro()
