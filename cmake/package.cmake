# What find_package(kufunc) reads, and the archive that CPack makes of it.
include(CMakePackageConfigHelpers)

set(destination ${CMAKE_INSTALL_LIBDIR}/cmake/kufunc)
install(EXPORT kufunc NAMESPACE kufunc:: FILE kufuncTargets.cmake DESTINATION ${destination})

set(uses_mpi FALSE)
if(TARGET kufunc::mpi)
  set(uses_mpi TRUE)
  install(EXPORT kufunc_mpi NAMESPACE kufunc:: FILE kufuncMpiTargets.cmake DESTINATION ${destination})
endif()
set(uses_python FALSE)
if(TARGET kufunc::python)
  set(uses_python TRUE)
  install(EXPORT kufunc_python NAMESPACE kufunc:: FILE kufuncPythonTargets.cmake DESTINATION ${destination})
endif()
set(uses_sleef FALSE)
if(TARGET kufunc_sleef)
  set(uses_sleef TRUE)
endif()
get_directory_property(blas_libraries DIRECTORY components/backend DEFINITION LAPACK_LIBRARIES)
get_directory_property(uses_blas DIRECTORY components/backend DEFINITION LAPACK_FOUND)
set(components kufunc)
foreach(name builtins linalg mpi python)
  if(TARGET kufunc::${name})
    string(APPEND components ", ${name}")
  endif()
endforeach()

# A program written against one release works with every later one.
write_basic_package_version_file(kufuncConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
configure_file(cmake/kufuncConfig.cmake.in kufuncConfig.cmake @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/kufuncConfig.cmake ${PROJECT_BINARY_DIR}/kufuncConfigVersion.cmake
              cmake/modules/FindSLEEF.cmake
        DESTINATION ${destination})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/kufunc)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES "/\\\\.[a-z_]+/" "/build[^/]*/")
  include(CPack)
endif()
