# Defines SLEEF::SLEEF. SLEEF has a package of its own only from version 3.6 on.
find_path(SLEEF_INCLUDE_DIR sleef.h)
find_library(SLEEF_LIBRARY sleef)

# Version 4 has dropped the functions whose lanes do not depend on each other.
if(SLEEF_INCLUDE_DIR)
  file(STRINGS ${SLEEF_INCLUDE_DIR}/sleef.h SLEEF_VERSION_3 REGEX "define SLEEF_VERSION_MAJOR 3$")
endif()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(SLEEF REQUIRED_VARS SLEEF_LIBRARY SLEEF_INCLUDE_DIR SLEEF_VERSION_3)

if(SLEEF_FOUND AND NOT TARGET SLEEF::SLEEF)
  add_library(SLEEF::SLEEF UNKNOWN IMPORTED)
  set_target_properties(SLEEF::SLEEF PROPERTIES IMPORTED_LOCATION "${SLEEF_LIBRARY}"
                                                INTERFACE_INCLUDE_DIRECTORIES "${SLEEF_INCLUDE_DIR}")
endif()
