# What find_package(kufunc) reads.
include(CMakePackageConfigHelpers)

set(destination ${CMAKE_INSTALL_LIBDIR}/cmake/kufunc)
install(EXPORT kufunc NAMESPACE kufunc:: FILE kufuncTargets.cmake DESTINATION ${destination})

# A program written against one release works with every later one.
write_basic_package_version_file(kufuncConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
set(uses_sleef FALSE)
if(TARGET kufunc_sleef)
  set(uses_sleef TRUE)
endif()
configure_file(cmake/kufuncConfig.cmake.in kufuncConfig.cmake @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/kufuncConfig.cmake ${PROJECT_BINARY_DIR}/kufuncConfigVersion.cmake
              cmake/modules/FindSLEEF.cmake
        DESTINATION ${destination})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/kufunc)
