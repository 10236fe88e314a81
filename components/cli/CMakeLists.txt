file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
add_executable(kufunc_cli)
kufunc_add_sources(kufunc_cli SOURCES ${sources} PLAIN main.cpp number.cpp request.cpp)
set_target_properties(kufunc_cli PROPERTIES OUTPUT_NAME kufunc)
kufunc_set_rpath(kufunc_cli ${CMAKE_INSTALL_FULL_BINDIR})

# Reading the command line takes no time to speak of, and optimising CLI11 takes the compiler long.
target_compile_options(kufunc_cli_plain PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)
target_compile_definitions(kufunc_cli_plain PRIVATE KUFUNC_VERSION="${PROJECT_VERSION}")
target_link_libraries(kufunc_cli_plain PRIVATE CLI11::CLI11)

target_link_libraries(kufunc_cli PRIVATE kufunc::builtins CLI11::CLI11)
if(TARGET kufunc::linalg)
  target_link_libraries(kufunc_cli PRIVATE kufunc::linalg)
endif()
kufunc_install(kufunc_cli "")
