find_package(benchmark REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(kufunc_bench ${sources})
target_include_directories(kufunc_bench PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(kufunc_bench PRIVATE kufunc::builtins benchmark::benchmark)
