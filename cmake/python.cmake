# What kufunc's own Python modules need: the library's, the example's and the tests'.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED HINTS ${Python_SITELIB}/nanobind/cmake)
find_package(dlpack REQUIRED)

set(kufunc_python_folder ${PROJECT_BINARY_DIR}/python/modules)

# Builds the module `name` from the remaining arguments, as the target kufunc_module_<name>.
function(kufunc_add_python_module name)
  set(target kufunc_module_${name})
  nanobind_add_module(${target} NOMINSIZE NOSTRIP NB_SUPPRESS_WARNINGS ${ARGN})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${kufunc_python_folder})
  target_link_libraries(${target} PRIVATE kufunc::python)
  # kufunc's warnings are not for nanobind's own sources.
  target_compile_options(nanobind-static PRIVATE -w)
endfunction()
