# A Python that can import the modules of this build, as build/<preset>/python/bin/python.
#
# It is a program of this build, so that it has the build's loader and sanitizers. Its folder is a
# virtual environment, which also sees the packages of the Python that CMake found.
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module Development.Embed)

set(environment ${PROJECT_BINARY_DIR}/python)
file(CONFIGURE OUTPUT ${environment}/main.cpp
     CONTENT "#include <Python.h>\nint main(int argc, char** argv) { return Py_BytesMain(argc, argv); }\n")
add_executable(kufunc_interpreter ${environment}/main.cpp)
set_target_properties(kufunc_interpreter PROPERTIES OUTPUT_NAME python RUNTIME_OUTPUT_DIRECTORY ${environment}/bin)
# A sanitizer looks for the C++ library's functions as the program starts.
target_link_libraries(kufunc_interpreter PRIVATE Python::Python -Wl,--no-as-needed stdc++)

set(version ${Python_VERSION_MAJOR}.${Python_VERSION_MINOR})
file(REAL_PATH ${Python_EXECUTABLE} base)
cmake_path(GET base PARENT_PATH home)
file(CONFIGURE OUTPUT ${environment}/pyvenv.cfg CONTENT "home = ${home}\n")
file(CONFIGURE OUTPUT ${environment}/lib/python${version}/site-packages/kufunc.pth
     CONTENT "${kufunc_python_folder}\n${Python_SITELIB}\n")

# The remaining arguments are settings of the environment. Python does not free all that it takes,
# and the threads of NumPy's BLAS would spin beside Kokkos's.
function(kufunc_add_python_test name label script)
  add_test(NAME ${name} COMMAND kufunc_interpreter -B ${script})
  set_tests_properties(${name} PROPERTIES LABELS ${label} ENVIRONMENT "ASAN_OPTIONS=detect_leaks=0;OPENBLAS_NUM_THREADS=1;${ARGN}")
endfunction()
