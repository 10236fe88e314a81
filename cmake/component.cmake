include(GNUInstallDirs)

# Defines kufunc::<name> from the calling folder's include/ and, if it has one, src/. A component
# sees the headers of its DEPENDS alone, which is what keeps the layers apart.
function(kufunc_add_component name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "DEPENDS")
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS include/*.hpp)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)

  set(target kufunc_${name})
  if(sources)
    add_library(${target} ${sources})
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    # nvcc spends 16 s on Kokkos's headers in every source.
    if(Kokkos_ENABLE_CUDA)
      set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
    endif()
    set_property(GLOBAL APPEND PROPERTY KUFUNC_COMPILED_COMPONENTS ${target})
    set(scope PUBLIC)
  else()
    add_library(${target} INTERFACE)
    set(scope INTERFACE)
  endif()
  add_library(kufunc::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})

  target_sources(${target} ${scope} FILE_SET HEADERS BASE_DIRS include FILES ${headers})
  target_compile_features(${target} ${scope} cxx_std_20)
  target_link_libraries(${target} ${scope} ${arg_DEPENDS})
  install(TARGETS ${target} EXPORT kufunc FILE_SET HEADERS)
endfunction()
